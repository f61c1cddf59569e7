use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use linnet_domain::click_record;

use crate::ClickStream;
use crate::click_stream::PutError;

/// Well under Kinesis's 1 MB.
const RECORD_BYTES: usize = 256 * 1024;
/// 16 MB in all: about 80,000 clicks.
const MAX_RECORDS: usize = 64;
const PUT_DEADLINE: Duration = Duration::from_secs(10);

/// Click lines that wait for the stream, in a process that can work in the background.
#[derive(Clone)]
pub struct ClickBuffer {
    stream: ClickStream,
    waiting: Arc<Mutex<Waiting>>,
}

#[derive(Default)]
struct Waiting {
    records: VecDeque<String>,
    overflowed: u64,
}

impl ClickBuffer {
    pub fn new(stream: ClickStream) -> Self {
        Self { stream, waiting: Arc::default() }
    }

    pub(crate) fn push(&self, line: &str) {
        let mut waiting = self.waiting();
        let is_full = waiting.records.len() >= MAX_RECORDS;
        match waiting.records.back_mut() {
            Some(record) if record.len() + line.len() <= RECORD_BYTES => record.push_str(line),
            _ if is_full => waiting.overflowed += 1,
            _ => waiting.records.push_back(String::with_capacity(RECORD_BYTES) + line),
        }
    }

    /// Sends what is waiting now. What the stream refuses waits for the next call.
    pub async fn flush(&self) {
        let (records, overflowed) = {
            let mut waiting = self.waiting();
            (waiting.records.len(), std::mem::take(&mut waiting.overflowed))
        };
        self.stream.report_dropped(overflowed);
        for _ in 0..records {
            let Some(record) = self.waiting().records.pop_front() else { return };
            match self.stream.put(click_record::pack(&record), PUT_DEADLINE).await {
                Ok(()) => {}
                Err(PutError::Unknown) => self.stream.report_dropped(record.lines().count() as u64),
                Err(PutError::Refused) => return self.waiting().records.push_front(record),
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.waiting().records.is_empty()
    }

    fn waiting(&self) -> MutexGuard<'_, Waiting> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
