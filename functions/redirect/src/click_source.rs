use std::time::Duration;

use aws_config::SdkConfig;
use linnet_domain::LogLine;
use linnet_runtime::Metrics;
use linnet_runtime::settings::{self, SettingError};

use crate::{ClickBuffer, ClickStream};

/// The most that a slow stream can add to a redirect.
const INLINE_DEADLINE: Duration = Duration::from_millis(500);

/// Who puts clicks on the stream. A deployment has one source, so no click is logged twice.
pub enum ClickSource {
    /// CloudFront does, cache hits included.
    Edge,
    /// The redirect does, before it answers: Lambda freezes whatever is left running.
    Inline(ClickStream),
    /// The redirect does, in the background.
    Buffered(ClickBuffer),
}

impl ClickSource {
    pub fn from_env(sdk: &SdkConfig, metrics: &Metrics) -> Result<Self, SettingError> {
        match settings::CLICK_SOURCE.required()?.as_str() {
            "edge" => Ok(Self::Edge),
            "origin" => Ok(Self::Inline(ClickStream::new(
                sdk,
                settings::CLICK_STREAM.required()?,
                metrics.clone(),
            ))),
            _ => Err(settings::CLICK_SOURCE.error("must be edge or origin")),
        }
    }

    /// Never fails: a lost click is reported in a metric, and the visitor goes on.
    pub(crate) async fn record<'a>(&self, line: impl FnOnce() -> LogLine<'a>) {
        match self {
            Self::Edge => {}
            Self::Buffered(buffer) => buffer.push(&line().to_string()),
            Self::Inline(stream) => {
                if Box::pin(stream.put(line().to_string().into(), INLINE_DEADLINE)).await.is_err() {
                    stream.report_dropped(1);
                }
            }
        }
    }
}
