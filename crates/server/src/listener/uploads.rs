//! Reads request bodies, in bounded time and memory.
//!
//! A body takes room only for what has arrived. When room runs out, the upload that began longest
//! ago is cut off, so callers who stall cannot keep out one who does not.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::body::Body;
use axum::http::StatusCode;
use futures_util::TryStreamExt;
use hyper::body::Incoming;
use linnet_runtime::Problem;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;

const BODY_TIMEOUT: Duration = Duration::from_secs(30);
/// For all bodies together, from their first byte until they are answered.
const ROOM_BYTES: usize = 48 * 1024 * 1024;
/// Nearly every request's. This much needs no room.
const SMALL_BYTES: usize = 16 * 1024;
/// No upload is cut off before it has had this long.
const GRACE: Duration = Duration::from_secs(2);
const WAIT_FOR_ROOM: Duration = Duration::from_millis(100);
/// A body that is too large is still read this far. A client that is cut off while it sends
/// reports a broken connection, and never sees the 413.
const MAX_DISCARDED_BYTES: usize = 16 * 1024 * 1024;

pub struct Uploads {
    room: Semaphore,
    /// Those that hold room and are not whole yet, oldest first.
    unfinished: Mutex<BTreeMap<UploadId, CancellationToken>>,
}

/// When it began, and a number to tell apart those that began together.
type UploadId = (Instant, u64);

struct Upload<'a> {
    uploads: &'a Uploads,
    id: UploadId,
    cut_off: CancellationToken,
}

impl Uploads {
    pub fn new() -> Self {
        Self { room: Semaphore::new(ROOM_BYTES), unfinished: Mutex::default() }
    }

    /// The body's room is taken until the permits are dropped.
    pub async fn read(
        &self,
        body: Incoming,
        max_bytes: usize,
    ) -> Result<(Vec<u8>, Vec<SemaphorePermit<'_>>), Problem> {
        let id = (Instant::now(), rand::random());
        let upload = Upload { uploads: self, id, cut_off: CancellationToken::new() };
        let read =
            upload.cut_off.run_until_cancelled(self.read_into_room(&upload, body, max_bytes));
        timeout(BODY_TIMEOUT, read).await.ok().flatten().unwrap_or_else(|| {
            let detail = "the body did not arrive in time";
            Err(Problem::new(StatusCode::REQUEST_TIMEOUT, "request_timeout", detail))
        })
    }

    async fn read_into_room(
        &self,
        upload: &Upload<'_>,
        body: Incoming,
        max_bytes: usize,
    ) -> Result<(Vec<u8>, Vec<SemaphorePermit<'_>>), Problem> {
        let mut chunks = Body::new(body).into_data_stream();
        let mut length = 0;
        let mut bytes = Vec::new();
        let mut room = Vec::<SemaphorePermit<'_>>::new();
        while length <= MAX_DISCARDED_BYTES
            && let Some(chunk) = chunks.try_next().await.map_err(|_| linnet_http::body_cut_off())?
        {
            length += chunk.len();
            let kept = &chunk[..chunk.len().min(max_bytes + 1 - bytes.len())];
            // Taken in steps, so that a trickle of single bytes makes no long list.
            while bytes.len() + kept.len() > SMALL_BYTES * (room.len() + 1) {
                self.unfinished().entry(upload.id).or_insert_with(|| upload.cut_off.clone());
                room.push(self.take_room().await);
            }
            bytes.extend_from_slice(kept);
        }
        Ok((bytes, room))
    }

    async fn take_room(&self) -> SemaphorePermit<'_> {
        loop {
            let room = timeout(WAIT_FOR_ROOM, self.room.acquire_many(SMALL_BYTES as u32));
            if let Ok(Ok(room)) = room.await {
                return room;
            }
            let mut unfinished = self.unfinished();
            if let Some(oldest) = unfinished.first_entry().filter(|it| it.key().0.elapsed() > GRACE)
            {
                oldest.remove().cancel();
            }
        }
    }

    fn unfinished(&self) -> MutexGuard<'_, BTreeMap<UploadId, CancellationToken>> {
        self.unfinished.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Upload<'_> {
    fn drop(&mut self) {
        self.uploads.unfinished().remove(&self.id);
    }
}
