//! What a link's change has to tell: entries for the audit trail, and an event for webhooks.

use std::collections::BTreeSet;

use linnet_domain::{Action, AuditEntry, EventType, Link};
use linnet_store::{LinkEvent, Notices};

use crate::{Caller, Links, Result};

impl Links {
    pub(crate) async fn notices_of_creating(
        &self,
        caller: &Caller,
        link: &Link,
    ) -> Result<Notices> {
        let audit: Vec<_> = link
            .state
            .blocked
            .then(|| self.entry(caller, Action::LinkBlocked, link))
            .into_iter()
            .collect();
        Ok(Notices { audit, event: self.event(EventType::LinkCreated, link, link).await? })
    }

    pub(crate) async fn notices_of_changing(
        &self,
        caller: &Caller,
        before: &Link,
        after: &Link,
    ) -> Result<Notices> {
        let mut audit = Vec::new();
        if before.state.blocked != after.state.blocked {
            let action =
                if after.state.blocked { Action::LinkBlocked } else { Action::LinkUnblocked };
            audit.push(self.entry(caller, action, before));
        }
        if before.workspace != after.workspace {
            audit.push(
                self.entry(caller, Action::LinkMoved, before).with_detail("out of this workspace"),
            );
            audit.push(
                self.entry(caller, Action::LinkMoved, after).with_detail("into this workspace"),
            );
        }
        Ok(Notices { audit, event: self.event(EventType::LinkUpdated, before, after).await? })
    }

    pub(crate) async fn notices_of_erasing(&self, caller: &Caller, link: &Link) -> Result<Notices> {
        let audit = vec![self.entry(caller, Action::LinkErased, link)];
        Ok(Notices { audit, ..self.notices_of_undoing(link).await? })
    }

    /// The undo of an import has an entry for each of its steps, and none for each link.
    pub(crate) async fn notices_of_undoing(&self, link: &Link) -> Result<Notices> {
        let event =
            self.event(EventType::LinkErased, link, &link.clone().without_content()).await?;
        Ok(Notices { audit: Vec::new(), event })
    }

    fn entry(&self, caller: &Caller, action: Action, link: &Link) -> AuditEntry {
        let short_url = self.policy.base_url.short_url(&link.key);
        caller.did(action, short_url, link.workspace.as_ref(), self.clock.now())
    }

    /// A link that moves is news in both workspaces.
    async fn event(
        &self,
        event: EventType,
        before: &Link,
        after: &Link,
    ) -> Result<Option<LinkEvent>> {
        let at = self.clock.now();
        let mut webhooks = Vec::new();
        for workspace in before.workspace.iter().chain(&after.workspace).collect::<BTreeSet<_>>() {
            webhooks.extend(self.store.subscribers(workspace, event, at).await?);
        }
        Ok((!webhooks.is_empty()).then(|| LinkEvent { webhooks, event, at, link: after.clone() }))
    }
}
