use strum::{Display, EnumMessage, EnumProperty, EnumString};

use super::outcome::{Outcome, see_other};

/// The message on the page after an action. The address only picks one of these, so nobody can put their
/// own words there.
#[derive(Clone, Copy, Display, EnumMessage, EnumProperty, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Done {
    #[strum(message = "Your link is ready to share.")]
    Created,
    #[strum(message = "Your link is made, but does not lead anywhere yet.")]
    Reserved,
    #[strum(message = "This link was made earlier, and is unchanged.")]
    Existed,
    #[strum(message = "Your changes are saved.")]
    Saved,
    #[strum(message = "The link is disabled.")]
    Disabled,
    #[strum(message = "The link is enabled.")]
    Enabled,
    #[strum(message = "The link is archived. It works as before, and the list leaves it out.")]
    Archived,
    #[strum(message = "The link is back in the list.")]
    Unarchived,
    #[strum(message = "The link is erased.")]
    Erased,
    #[strum(message = "The test is over. The winner's address is now the destination.")]
    WinnerChosen,
    #[strum(message = "The link is moved.")]
    Moved,
    #[strum(message = "The link is checked, and it works.")]
    Works,
    #[strum(message = "The link is checked, and it is broken.", props(warning = true))]
    Broken,
    #[strum(
        message = "The check could not tell whether the link works. Try it in your browser.",
        props(warning = true)
    )]
    Unclear,
    #[strum(message = "Reports now go by the days of that zone.")]
    ZoneSet,
    #[strum(message = "That address no longer opens.")]
    Unshared,
    #[strum(message = "The preset is removed.")]
    PresetRemoved,
    #[strum(message = "The link is blocked.")]
    Blocked,
    #[strum(message = "The block is lifted.")]
    Unblocked,
    #[strum(message = "The key is revoked.")]
    Revoked,
    #[strum(
        message = "The key is revoked, and so are the keys that it made. Their webhooks are paused."
    )]
    RevokedAll,
    #[strum(message = "The member is saved.")]
    MemberSaved,
    #[strum(message = "The member is removed.")]
    MemberRemoved,
    #[strum(message = "The grant is taken back.")]
    GrantRemoved,
    #[strum(message = "The workspace is made, and you are in it. Add its members or keys next.")]
    WorkspaceMade,
    #[strum(message = "The receiver took the test message.")]
    TestDelivered,
    #[strum(
        message = "The test message was not delivered. The list below says why.",
        props(warning = true)
    )]
    TestFailed,
    #[strum(message = "The webhook is paused. Its events wait for up to 7 days.")]
    Paused,
    #[strum(message = "The webhook is running again.")]
    Resumed,
    #[strum(message = "The webhook is deleted.")]
    WebhookDeleted,
    #[strum(message = "The domain is verified.")]
    Verified,
    #[strum(message = "The domain is out of use.")]
    Retired,
    #[strum(message = "The domain is released. Links may lead to it again.")]
    Released,
    #[strum(
        message = "Someone changed this domain while your page was open, so nothing was done. This is how it stands now.",
        props(warning = true)
    )]
    DomainChanged,
    #[strum(message = "Added to the denylist.")]
    Denied,
    #[strum(message = "Taken off the denylist.")]
    Allowed,
    #[strum(
        message = "Some of those were not on the denylist. The others are off it now.",
        props(warning = true)
    )]
    PartlyAllowed,
    #[strum(
        message = "That was not on the denylist, so nothing has changed.",
        props(warning = true)
    )]
    NotListed,
    #[strum(
        message = "That site is still denied, because the entry for its parent domain, shown below, covers it.",
        props(warning = true)
    )]
    StillDenied,
    #[strum(message = "The report is dismissed.")]
    Dismissed,
    #[strum(
        message = "That report had been decided already, so nothing was done.",
        props(warning = true)
    )]
    AlreadyDecided,
    #[strum(
        message = "This link was reported again or changed while your page was open, so its report stays open.",
        props(warning = true)
    )]
    ReportChanged,
    #[strum(
        message = "Added to the denylist. This link was reported again or changed meanwhile, so its report stays open.",
        props(warning = true)
    )]
    DeniedButChanged,
}

impl Done {
    pub fn message(self) -> &'static str {
        self.get_message().unwrap_or_default()
    }

    pub fn is_warning(self) -> bool {
        self.get_bool("warning").is_some()
    }

    pub fn then_show(self, address: &str) -> Outcome {
        let separator = if address.contains('?') { '&' } else { '?' };
        Ok(see_other(&format!("{address}{separator}done={self}")))
    }
}
