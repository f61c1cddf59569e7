use async_trait::async_trait;
use linnet_domain::{Answer, LogLine};

/// Who logs clicks. A deployment has one source, so no click is logged twice.
pub enum ClickSource {
    /// CloudFront does, cache hits included.
    Edge,
    /// The redirect does, before it answers: Lambda freezes whatever is left running.
    Inline(Box<dyn ClickStream>),
    /// On one machine, the redirect hands them on, and waits for nothing.
    Local(ClickSink),
}

pub type ClickSink = Box<dyn Fn(Answer<'_>, &LogLine<'_>) + Send + Sync>;

/// The redirect function has the one for Kinesis, whose SDK the server does without.
#[async_trait]
pub trait ClickStream: Send + Sync {
    async fn put(&self, line: &LogLine<'_>);
}

impl ClickSource {
    /// Never fails: a lost click is reported in a metric, and the visitor goes on.
    pub(crate) async fn record<'a>(&self, answer: Answer<'_>, line: impl FnOnce() -> LogLine<'a>) {
        match self {
            Self::Edge => {}
            Self::Inline(stream) => stream.put(&line()).await,
            Self::Local(sink) => sink(answer, &line()),
        }
    }
}
