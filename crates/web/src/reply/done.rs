use strum::{Display, EnumMessage, EnumString};

use super::outcome::{Outcome, see_other};

/// What the next page says has happened. The address only picks one, so it cannot put words there.
#[derive(Clone, Copy, Display, EnumMessage, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Done {
    #[strum(message = "Your link is ready to share.")]
    Created,
    #[strum(message = "This link was made earlier, and is unchanged.")]
    Existed,
    #[strum(message = "Your changes are saved.")]
    Saved,
    #[strum(message = "The link is disabled.")]
    Disabled,
    #[strum(message = "The link is enabled.")]
    Enabled,
    #[strum(message = "The link is erased.")]
    Erased,
    #[strum(message = "The link is blocked.")]
    Blocked,
    #[strum(message = "The block is lifted.")]
    Unblocked,
    #[strum(message = "The key is revoked.")]
    Revoked,
    #[strum(message = "The domain is verified.")]
    Verified,
    #[strum(message = "The domain is out of use.")]
    Retired,
    #[strum(message = "Added to the denylist.")]
    Denied,
    #[strum(message = "Off the denylist, unless an entry for a parent domain covers it.")]
    Allowed,
    #[strum(message = "The report is dismissed.")]
    Dismissed,
}

impl Done {
    pub fn message_named(name: &str) -> Option<&'static str> {
        name.parse::<Self>().ok()?.get_message()
    }

    pub fn then_show(self, address: &str) -> Outcome {
        let separator = if address.contains('?') { '&' } else { '?' };
        Ok(see_other(&format!("{address}{separator}done={self}")))
    }
}
