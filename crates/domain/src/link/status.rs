use jiff::Timestamp;
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use crate::Link;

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
    /// As far as the link itself can tell: the denylist, its domain or its click limit may stop it too.
    pub fn status(&self, now: Timestamp) -> Status {
        if self.blocked {
            Status::Blocked
        } else if self.disabled {
            Status::Disabled
        } else if self.expires_at.is_some_and(|end| end <= now) {
            Status::Expired
        } else if self.starts_at.is_some_and(|start| now < start) {
            Status::Scheduled
        } else {
            Status::Active
        }
    }
}
