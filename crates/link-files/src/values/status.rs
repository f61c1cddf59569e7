use super::{flag, is_nothing, keyword};

/// What a column of statuses says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Live,
    Permanent,
    Disabled,
    Blocked,
    Expired,
    Scheduled,
    UsedUp,
    Unknown,
}

impl Status {
    pub fn parse(text: &str) -> Self {
        match keyword(text).replace([' ', '-'], "_").as_str() {
            // Bitly's hidden and archived links still redirect.
            "active" | "enabled" | "live" | "published" | "ok" | "hidden" | "archived" => {
                Self::Live
            }
            "302" | "303" | "307" => Self::Live,
            "301" | "308" => Self::Permanent,
            "disabled" | "inactive" | "deactivated" | "deleted" | "retired" => Self::Disabled,
            "blocked" | "banned" => Self::Blocked,
            "expired" => Self::Expired,
            "scheduled" => Self::Scheduled,
            "used_up" => Self::UsedUp,
            _ if is_nothing(text) => Self::Live,
            _ => flag(text)
                .map_or(Self::Unknown, |is_on| if is_on { Self::Live } else { Self::Disabled }),
        }
    }
}
