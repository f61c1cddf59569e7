//! Waits out a server that is busy, or away for a moment.

use std::convert::identity;
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use reqwest::header::RETRY_AFTER;
use reqwest::{RequestBuilder, Response, StatusCode};

use crate::output;

/// About a minute in all. With jitter, requests that were refused together do not come back together.
pub const PAUSES: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(400))
    .with_max_delay(Duration::from_secs(20))
    .with_max_times(7)
    .with_jitter();
/// However long the server asks for.
const LONGEST_PAUSE: Duration = Duration::from_secs(120);

/// Sends a request that is safe to repeat. What comes back is the last try's outcome.
pub async fn send(request: impl Fn() -> RequestBuilder) -> reqwest::Result<Response> {
    let attempt = || async {
        match request().send().await {
            Ok(reply) if !is_busy(reply.status()) => Ok(reply),
            setback => Err(setback),
        }
    };
    let retried = (attempt.retry(PAUSES))
        // Nobody listening is most often a wrong address, which waiting will not mend.
        .when(|setback| !setback.as_ref().is_err_and(reqwest::Error::is_connect))
        .adjust(|setback, own| {
            let asked = setback.as_ref().ok().and_then(retry_after);
            Some(own?.max(asked.unwrap_or_default()).min(LONGEST_PAUSE))
        })
        .notify(|setback, pause| match setback {
            Ok(reply) => announce(&format!("The server answered {}", reply.status()), pause),
            Err(_) => announce("The server did not answer", pause),
        });
    retried.await.or_else(identity)
}

pub fn announce(cause: &str, pause: Duration) {
    output::remark(format_args!("{cause}; trying again in {:.0} s", pause.as_secs_f32().ceil()));
}

pub(super) fn is_busy(status: StatusCode) -> bool {
    matches!(status.as_u16(), 429 | 502..=504)
}

fn retry_after(reply: &Response) -> Option<Duration> {
    reply.headers().get(RETRY_AFTER)?.to_str().ok()?.parse().ok().map(Duration::from_secs)
}
