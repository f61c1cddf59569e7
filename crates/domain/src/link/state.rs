//! Whether a link works, and who has stopped it.

use std::collections::BTreeSet;

use jiff::Timestamp;
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use crate::{Checkup, Hold, Link};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LinkState {
    /// Stopped by its owner.
    pub disabled: bool,
    /// Why an import disabled it, such as a missing password. Empty if no import did, or it was merely
    /// disabled at its old service.
    pub held_for: BTreeSet<Hold>,
    /// Stopped by root. The owner cannot undo this.
    pub blocked: bool,
    /// Its content is gone, and its target is empty. Only the code remains taken.
    pub erased: bool,
    /// `None` until its workspace checks targets.
    pub checkup: Option<Box<Checkup>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case", const_into_str)]
pub enum Status {
    Active,
    Scheduled,
    Expired,
    /// It has reached its click limit.
    UsedUp,
    Disabled,
    Blocked,
    /// Its domain has been retired.
    Retired,
}

impl Link {
    /// Whether its owner has taken it out of use, which other shorteners call deleting.
    pub fn is_withdrawn(&self) -> bool {
        self.state.disabled || self.state.erased
    }
    /// As far as the link itself can tell: the denylist, its domain or its click limit may stop it too.
    pub fn status(&self, now: Timestamp) -> Status {
        if self.state.blocked {
            Status::Blocked
        } else if self.state.disabled {
            Status::Disabled
        } else if self.access.has_expired(now) {
            Status::Expired
        } else if self.access.starts_at.is_some_and(|start| now < start) {
            Status::Scheduled
        } else {
            Status::Active
        }
    }
}
