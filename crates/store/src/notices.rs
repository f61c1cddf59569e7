use jiff::Timestamp;
use linnet_domain::{AuditEntry, EventType, Link, WebhookId};

use crate::backend::Change;
use crate::{Result, Store};

/// The audit entries and the webhook event for a link's change. They are in the same commit as the
/// change, so neither can exist without the other.
#[derive(Default)]
pub struct Notices {
    pub audit: Vec<AuditEntry>,
    /// `None` if no webhook asks for it.
    pub event: Option<LinkEvent>,
}

pub struct LinkEvent {
    pub webhooks: Vec<WebhookId>,
    pub event: EventType,
    pub at: Timestamp,
    pub link: Link,
}

impl Store {
    pub(crate) fn notice_changes(&self, notices: &Notices) -> Result<Vec<Change>> {
        let deliveries = notices.event.iter().flat_map(|event| {
            event.webhooks.iter().map(move |webhook| self.link_delivery(webhook, event))
        });
        notices.audit.iter().map(|entry| self.audit_change(entry)).chain(deliveries).collect()
    }
}
