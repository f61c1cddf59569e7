//! The line in which visitors wait to have a password checked. Each link has one check under way at a time and a
//! short line, so that a flood of guesses at one link holds up no other.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError, Weak};

use linnet_domain::LinkId;
use tokio::sync::{Mutex as Turns, MutexGuard};

use crate::{ErrorKind, Result};

/// About two seconds of checks.
const MAX_WAITING_AT_A_LINK: usize = 50;
const MAX_LINKS: usize = 100;

static LINES: LazyLock<Mutex<HashMap<LinkId, Weak<Turns<()>>>>> = LazyLock::new(Mutex::default);

/// It is given up when it is dropped.
pub struct PlaceInLine(Arc<Turns<()>>);

impl PlaceInLine {
    pub fn take(link: &LinkId) -> Result<Self> {
        let mut lines = LINES.lock().unwrap_or_else(PoisonError::into_inner);
        lines.retain(|_, line| line.strong_count() > 0);
        let line = lines.get(link).and_then(Weak::upgrade);
        let is_full = |line: &Arc<_>| Arc::strong_count(line) > MAX_WAITING_AT_A_LINK;
        if line.as_ref().map_or(lines.len() >= MAX_LINKS, is_full) {
            let reason = "too many passwords are waiting to be checked; try again in 2 s";
            return Err(ErrorKind::RateLimited { seconds: 2 }.because(reason));
        }
        let line = line.unwrap_or_default();
        lines.insert(link.clone(), Arc::downgrade(&line));
        Ok(Self(line))
    }

    pub async fn turn(&self) -> MutexGuard<'_, ()> {
        self.0.lock().await
    }
}
