//! Passwords and click limits.

use crate::{Hold, Link};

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

impl ClickLimit {
    /// `used` is what the store has counted.
    pub fn left(&self, used: u64) -> u64 {
        self.max.saturating_sub(self.used_elsewhere).saturating_sub(used)
    }
}

impl Link {
    /// If so, its target is shown to its workspace and to an admitted visitor, and to nobody else.
    pub fn is_protected(&self) -> bool {
        self.password.is_some() || self.click_limit.is_some()
    }

    /// Whether an import disabled it for want of its password, and it still has none.
    pub fn awaits_password(&self) -> bool {
        self.held_for.contains(&Hold::Password) && self.password.is_none()
    }
}

impl PasswordHash {
    /// An imported hash of this cost takes about a second to check.
    pub const MAX_BCRYPT_COST: u32 = 13;
}
