//! Changing a link: disabling, erasing, and the one path that every change takes.

use linnet_domain::{Link, LinkChange, Order, Page, Role};
use linnet_store::Write;

use crate::{Caller, LinkName, MAX_TRIES, Service, ServiceError, parse_cursor};

impl Service {
    /// Stops a link. Its row stays, so its code answers 410 and cannot be taken.
    ///
    /// No rate limit applies: stopping a link is what one does in an emergency.
    pub async fn disable_link(&self, caller: &Caller, name: &LinkName) -> Result<(), ServiceError> {
        let link = self.stoppable_link(caller, name, "disabling a link").await?;
        let disable = |link: &mut Link| {
            link.disabled = true;
            Ok(())
        };
        self.change_link(caller, link, disable).await.map(drop)
    }

    /// The history goes last, when no edit can add to it. If that is cut off, a repeat finishes it.
    pub async fn erase_link(&self, caller: &Caller, name: &LinkName) -> Result<(), ServiceError> {
        for _ in 0..MAX_TRIES {
            let link = self.stoppable_link(caller, name, "erasing a link").await?;
            if link.erased || self.store.erase_link(&link).await? == Write::Done {
                return Ok(self.store.delete_history(&link.id).await?);
            }
        }
        Err(ServiceError::Contended)
    }

    pub async fn link_history(
        &self,
        caller: &Caller,
        name: &LinkName,
        order: Order,
        limit: usize,
        cursor: Option<&str>,
    ) -> Result<Page<LinkChange>, ServiceError> {
        let link = self.reachable_link(caller, name).await?;
        Ok(self.store.history(&link.id, order, limit, parse_cursor(cursor)?.as_ref()).await?)
    }

    /// Commits a change with its history. If another change gets in first, this one is applied
    /// to the result, so it can never put back a field that it did not mean to touch.
    pub(crate) async fn change_link(
        &self,
        caller: &Caller,
        mut before: Link,
        apply: impl Fn(&mut Link) -> Result<(), ServiceError>,
    ) -> Result<Link, ServiceError> {
        for _ in 0..MAX_TRIES {
            let mut after = before.clone();
            apply(&mut after)?;
            let Some(change) = LinkChange::between(&before, &after, self.clock.now(), caller.key())
            else {
                return Ok(before);
            };
            if before.erased {
                return Err(ServiceError::Erased);
            }
            if self.store.update_link(&after, &change).await? == Write::Done {
                return Ok(after);
            }
            let current = self.store.link(&before.key).await?;
            before = current
                .filter(|current| current.id == before.id)
                .ok_or(ServiceError::LinkNotFound)?;
        }
        Err(ServiceError::Contended)
    }

    /// A link's own manage token may stop it too.
    pub async fn stoppable_link(
        &self,
        caller: &Caller,
        name: &LinkName,
        action: &'static str,
    ) -> Result<Link, ServiceError> {
        let link = self.reachable_link(caller, name).await?;
        if caller.key().is_some() {
            caller.require_role(Role::Write, action)?;
        }
        Ok(link)
    }
}
