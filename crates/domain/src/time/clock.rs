use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

/// The source of the current time.
#[derive(Clone)]
pub struct Clock(Arc<dyn Fn() -> Timestamp + Send + Sync>);

/// When long work must stop, and leave the rest to a later call.
#[derive(Clone)]
pub struct Deadline {
    clock: Clock,
    at: Timestamp,
}

impl Clock {
    pub fn new(now: impl Fn() -> Timestamp + Send + Sync + 'static) -> Self {
        Self(Arc::new(now))
    }

    pub fn system() -> Self {
        Self::new(Timestamp::now)
    }

    pub fn now(&self) -> Timestamp {
        whole_milliseconds((self.0)())
    }

    pub fn deadline_in(&self, time: SignedDuration) -> Deadline {
        Deadline { clock: self.clone(), at: self.now() + time }
    }
}

impl Deadline {
    pub fn has_passed(&self) -> bool {
        self.clock.now() >= self.at
    }
}

/// Items and click lines keep milliseconds. Finer times would not compare equal once read back.
pub fn whole_milliseconds(time: Timestamp) -> Timestamp {
    Timestamp::from_millisecond(time.as_millisecond()).unwrap_or(time)
}
