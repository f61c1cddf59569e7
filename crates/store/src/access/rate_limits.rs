//! Counts requests in windows of a minute. A window opens with its first request, not with the
//! clock's minute, so a burst cannot get two allowances by straddling one.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use jiff::{SignedDuration, Timestamp};
use linnet_domain::{Actor, AddressHash, LinkId};
use serde::{Deserialize, Serialize};

use crate::backend::{Change, Condition, Item, Key, Predicate, Table};
use crate::{Result, Store, StoreError};

const WINDOW_MILLISECONDS: i64 = 60_000;
/// A window that ends later than this was opened by a clock that has since been set back.
const LONGEST_MILLISECONDS: i64 = WINDOW_MILLISECONDS + 5_000;
const MAX_TRIES: usize = 4;
const MAX_UNSTORED: usize = 20_000;

/// Whose requests, of which kind.
pub enum Limited<'a> {
    AnonymousCreates(AddressHash),
    AbuseReports(AddressHash),
    SignOns(AddressHash),
    KeyWrites(&'a Actor),
    Guesses(&'a LinkId, AddressHash),
}

#[derive(Debug, PartialEq, Eq)]
#[must_use]
pub enum Allowance {
    Granted,
    Spent { renewed_in: SignedDuration },
}

#[derive(Default, Serialize, Deserialize)]
struct WindowItem {
    used: u32,
    ends_at: i64,
    ttl: i64,
}

/// The windows that cannot be stored. A full disk must not keep visitors out, nor lift their limits.
#[derive(Default)]
pub struct UnstoredWindows(Mutex<HashMap<String, WindowItem>>);

impl UnstoredWindows {
    fn take(&self, name: String, limit: u32, now: i64) -> Allowance {
        let mut windows = self.windows();
        if windows.len() >= MAX_UNSTORED {
            windows.retain(|_, window| now < window.ends_at);
        }
        if windows.len() >= MAX_UNSTORED && !windows.contains_key(&name) {
            return Allowance::Spent {
                renewed_in: SignedDuration::from_millis(WINDOW_MILLISECONDS),
            };
        }
        let window = windows.entry(name).or_default();
        if !(1..LONGEST_MILLISECONDS).contains(&(window.ends_at - now)) {
            *window = WindowItem { ends_at: now + WINDOW_MILLISECONDS, ..WindowItem::default() };
        }
        if window.used >= limit {
            return Allowance::Spent {
                renewed_in: SignedDuration::from_millis(window.ends_at - now),
            };
        }
        window.used += 1;
        Allowance::Granted
    }

    fn windows(&self) -> MutexGuard<'_, HashMap<String, WindowItem>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Store {
    pub async fn take_allowance(
        &self,
        limited: Limited<'_>,
        limit: u32,
        now: Timestamp,
    ) -> Result<Allowance> {
        let now = now.as_millisecond();
        match self.take_stored_allowance(&limited, limit, now).await {
            Err(StoreError::DiskFull(_) | StoreError::Malformed(_)) => {
                Ok(self.unstored_windows.take(limited.name(), limit, now))
            }
            allowance => allowance,
        }
    }

    async fn take_stored_allowance(
        &self,
        limited: &Limited<'_>,
        limit: u32,
        now: i64,
    ) -> Result<Allowance> {
        let key = Key::new(limited.name(), "window");
        let ends_at = now + WINDOW_MILLISECONDS;
        let commit = |change| self.backend.commit(Table::Limits, vec![change]);
        for _ in 0..MAX_TRIES {
            let has_room = vec![
                Predicate::Above("ends_at", now),
                Predicate::Below("ends_at", now + LONGEST_MILLISECONDS),
                Predicate::Below("used", limit.into()),
            ];
            let count =
                Change::increment(Item::empty(key.clone()), "used", Condition::All(has_room));
            let Some(failed) = commit(count).await? else { return Ok(Allowance::Granted) };
            let found = failed.found.map(|window| window.decode::<WindowItem>()).transpose()?;
            let old_end = found.map_or(0, |window| window.ends_at);
            if let left @ 1..LONGEST_MILLISECONDS = old_end - now {
                let renewed_in = SignedDuration::from_millis(left.min(WINDOW_MILLISECONDS));
                return Ok(Allowance::Spent { renewed_in });
            }
            let window = WindowItem { used: 1, ends_at, ttl: ends_at / 1000 + 1 };
            let has_ended = Condition::AbsentOr(Predicate::Equals("ends_at", old_end.into()));
            if commit(Change::Set(Item::new(key.clone(), &window)?, has_ended)).await?.is_none() {
                return Ok(Allowance::Granted);
            }
        }
        Err(StoreError::unavailable("a rate limit's window kept changing"))
    }

    /// Makes the whole allowance available again.
    pub async fn renew_allowance(&self, limited: Limited<'_>, now: Timestamp) -> Result<()> {
        let ended = WindowItem { used: 0, ends_at: now.as_millisecond(), ttl: now.as_second() + 1 };
        let end =
            Change::Set(Item::new(Key::new(limited.name(), "window"), &ended)?, Condition::Always);
        self.unstored_windows.windows().remove(&limited.name());
        match self.backend.commit(Table::Limits, vec![end]).await {
            Ok(_) | Err(StoreError::DiskFull(_)) => Ok(()),
            Err(error) => Err(error),
        }
    }
}

impl Limited<'_> {
    fn name(&self) -> String {
        match self {
            Self::AnonymousCreates(network) => format!("creates#{network}"),
            Self::AbuseReports(network) => format!("reports#{network}"),
            Self::SignOns(network) => format!("sign-ons#{network}"),
            Self::KeyWrites(key) => format!("writes#{key}"),
            Self::Guesses(link, network) => format!("guesses#{link}#{network}"),
        }
    }
}
