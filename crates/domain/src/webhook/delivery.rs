use jiff::{SignedDuration, Timestamp};

use crate::{EventType, Link, LinkKey};

/// The wait after each failure. Together they are a little over a day.
const RETRY_SECONDS: [i64; 10] = [5, 30, 120, 600, 1_800, 3_600, 7_200, 14_400, 28_800, 32_400];

/// An event on its way to one webhook.
#[derive(Clone, Debug)]
pub struct Delivery {
    /// The same in every attempt, so that a receiver can tell a repeat.
    pub id: String,
    pub event: EventType,
    pub happened_at: Timestamp,
    pub content: EventContent,
    /// For clicks: the fingerprint of each one's address, or 0, by which an erasure finds it. It is not sent.
    pub addresses: Vec<u64>,
    pub failures: u32,
    /// When the first of those failures was.
    pub failing_since: Option<Timestamp>,
}

#[derive(Clone, Debug)]
pub enum EventContent {
    /// As the change left it.
    Link(Box<Link>),
    /// The message's `data`, as JSON.
    Data(String),
}

/// One line of a webhook's log. Of the message it holds only its link's name, and nothing of the answer's body.
#[derive(Clone, Debug, PartialEq)]
pub struct Attempt {
    /// The delivery's id.
    pub delivery: String,
    pub event: EventType,
    /// The link that the event is about. Clicks are of many.
    pub link: Option<LinkKey>,
    pub at: Timestamp,
    /// The first is 1.
    pub number: u32,
    /// `None` if no answer came.
    pub status: Option<u16>,
    /// `None` if the receiver took it.
    pub error: Option<String>,
    pub retry_at: Option<Timestamp>,
}

impl Delivery {
    /// Well above the longest wait. Only a clock that has since been set back makes an event due so late.
    pub const NEVER_DUE_AFTER: SignedDuration = SignedDuration::from_hours(10);

    pub fn link(&self) -> Option<&Link> {
        match &self.content {
            EventContent::Link(link) => Some(link),
            EventContent::Data(_) => None,
        }
    }

    /// How long to wait if the next attempt fails. `None` if that one is the last.
    pub fn next_wait(&self) -> Option<SignedDuration> {
        RETRY_SECONDS.get(self.failures as usize).copied().map(SignedDuration::from_secs)
    }
}
