//! Bounds the memory in connections' buffers. Those grow with the largest request or reply that they have held, and
//! do not shrink. So only so many connections may have had a large one, and the quietest of them makes way for the next.

use std::io;
use std::pin::Pin;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::PollSemaphore;

use super::connections::Activity;

/// A little less than the buffers that hyper begins with.
const SMALL_BYTES: usize = 8_000;
const MAX_LARGE: usize = 256;

pub struct Buffers {
    room: Arc<Semaphore>,
    large: Mutex<Vec<Weak<Activity>>>,
}

/// Waits for room before it passes anything large.
pub struct MeteredSocket {
    socket: TcpStream,
    activity: Arc<Activity>,
    buffers: Arc<Buffers>,
    /// Since the last reply.
    bytes_read: usize,
    room: PollSemaphore,
    permit: Option<OwnedSemaphorePermit>,
}

impl Buffers {
    pub fn new() -> Arc<Self> {
        Arc::new(Self { room: Semaphore::new(MAX_LARGE).into(), large: Mutex::default() })
    }

    pub fn meter(self: &Arc<Self>, socket: TcpStream, activity: Arc<Activity>) -> MeteredSocket {
        let room = PollSemaphore::new(self.room.clone());
        MeteredSocket { socket, activity, buffers: self.clone(), bytes_read: 0, room, permit: None }
    }

    /// Whoever takes the last room frees another, so none waits for long.
    fn add_large(&self, activity: &Arc<Activity>) {
        let mut large = self.large.lock().unwrap_or_else(PoisonError::into_inner);
        large.retain(|each| each.upgrade().is_some_and(|each| each.is_open()));
        if self.room.available_permits() == 0 {
            let last_active = |&place: &usize| large[place].upgrade().map(|each| each.last());
            let quietest = (0..large.len()).min_by_key(last_active);
            if let Some(quietest) = quietest.and_then(|place| large.swap_remove(place).upgrade()) {
                quietest.close();
            }
        }
        large.push(Arc::downgrade(activity));
    }
}

impl MeteredSocket {
    fn poll_room(&mut self, context: &mut Context<'_>, bytes: usize) -> Poll<()> {
        if bytes > SMALL_BYTES && self.permit.is_none() {
            self.permit = ready!(self.room.poll_acquire(context));
            self.buffers.add_large(&self.activity);
        }
        Poll::Ready(())
    }
}

impl AsyncRead for MeteredSocket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let (bytes_read, before) = (self.bytes_read, buffer.filled().len());
        ready!(self.poll_room(context, bytes_read));
        ready!(Pin::new(&mut self.socket).poll_read(context, buffer))?;
        self.bytes_read += buffer.filled().len() - before;
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for MeteredSocket {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let largest = bytes.len().max(self.bytes_read);
        ready!(self.poll_room(context, largest));
        self.bytes_read = 0;
        Pin::new(&mut self.socket).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_shutdown(context)
    }
}
