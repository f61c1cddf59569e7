//! Who a link lets through, and when.

use jiff::Timestamp;

use crate::{Hold, Link, Retention};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LinkAccess {
    pub password: Option<PasswordHash>,
    pub click_limit: Option<ClickLimit>,
    pub starts_at: Option<Timestamp>,
    /// It is checked on every read. The store's TTL only deletes the row later.
    pub expires_at: Option<Timestamp>,
    /// When the store may delete the row.
    pub reclaim_at: Option<Timestamp>,
}

text_type! {
    /// An argon2id hash, or an imported bcrypt one, in its usual text form.
    PasswordHash
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClickLimit {
    pub max: u64,
    /// How many of those an imported link had before it came here.
    pub used_elsewhere: u64,
}

impl LinkAccess {
    pub fn has_expired(&self, at: Timestamp) -> bool {
        self.expires_at.is_some_and(|end| end <= at)
    }
}

impl ClickLimit {
    /// `used` is what the store has counted.
    pub fn left(&self, used: u64) -> u64 {
        self.max.saturating_sub(self.used_elsewhere).saturating_sub(used)
    }
}

impl Link {
    /// Sets the expiry and the row's reclaim time together. An alias keeps its row for good.
    pub fn set_expiry(&mut self, expires_at: Option<Timestamp>, retention: Retention) {
        self.access.expires_at = expires_at;
        self.access.reclaim_at =
            expires_at.filter(|_| !self.is_alias).map(|end| retention.end(end));
    }

    /// If so, its target is shown to its workspace and to an admitted visitor, and to nobody else.
    pub fn is_protected(&self) -> bool {
        self.access.password.is_some() || self.access.click_limit.is_some()
    }

    /// Whether an import disabled it for want of its password, and it still has none.
    pub fn awaits_password(&self) -> bool {
        self.state.held_for.contains(&Hold::Password) && self.access.password.is_none()
    }
}

impl PasswordHash {
    /// An imported hash of this cost takes about a second to check.
    pub const MAX_BCRYPT_COST: u32 = 13;
}
