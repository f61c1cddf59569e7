//! Recognises a create that was made before: by idempotency key, external id or imported code.

use jiff::Timestamp;
use linnet_domain::{Link, Secret, SecretHash};
use linnet_store::{Receipt, RequestName};
use linnet_wire::ImportedRequest;

use super::update::Updated;
use crate::links::passwords;
use crate::{Caller, Links, NewLink, Result, ServiceError};

/// The idempotency key and the external id of a request, each with the hash that a repeat must match.
pub(crate) type Names<'a> = Vec<(RequestName<'a>, SecretHash)>;

/// An anonymous request is known only by its manage token. Nothing else proves that a repeat comes from
/// the same caller.
pub(crate) fn names_of<'a>(draft: &'a Link, new: &'a NewLink) -> Names<'a> {
    let Some(workspace) = &draft.workspace else {
        let token = new.manage_token.as_ref().map(Secret::hash);
        return token
            .map(|token| (RequestName::Token(token), token))
            .into_iter()
            .collect::<Names>();
    };
    let by_key = new
        .idempotency
        .as_ref()
        .map(|given| (RequestName::Idempotency(workspace, &given.key), given.body));
    let url = Secret::offered(draft.routing.target.as_str()).hash();
    by_key.into_iter().chain(RequestName::external_of(draft).map(|name| (name, url))).collect()
}

impl Links {
    /// The link that the request made before, if it did.
    pub(crate) async fn earlier_link(
        &self,
        new: &NewLink,
        draft: &Link,
        names: &Names<'_>,
    ) -> Result<Option<Link>> {
        Ok(match self.link_by_name(draft, names).await? {
            None if draft.is_alias && new.request.imported.is_some() => {
                let holder = self.store.link(&draft.key).await?;
                holder.filter(|holder| {
                    holder.workspace == draft.workspace
                        && holder.routing.target == draft.routing.target
                })
            }
            named => named,
        })
    }

    /// A request's fingerprint leaves its password out, so that is compared here.
    pub(crate) async fn refuse_other_password(&self, new: &NewLink, earlier: &Link) -> Result<()> {
        match (&new.idempotency, &new.request.password, &earlier.access.password) {
            (Some(_), Some(password), Some(hash))
                if !passwords::matches(hash, password).await? =>
            {
                Err(ServiceError::idempotency_key_used())
            }
            _ => Ok(()),
        }
    }

    /// Stores a new idempotency key for a link that was found by its external id or its code.
    pub(crate) async fn hold_key(
        &self,
        names: &Names<'_>,
        earlier: &Link,
        now: Timestamp,
    ) -> Result<()> {
        for &(name, body) in names {
            if matches!(name, RequestName::Idempotency(..))
                && !self.store.claim_repeat(name, body, earlier, now).await?
            {
                return Err(ServiceError::idempotency_key_used());
            }
        }
        Ok(())
    }

    /// The total that a row gives a link which is here already, if it gives one. A lower one is noted as a change,
    /// since a total only grows at its old service.
    pub(super) async fn new_total(
        &self,
        new: &NewLink,
        draft: &Link,
        link: &Link,
        updated: &mut Updated,
    ) -> Result<Option<u64>> {
        let Some(imported @ &ImportedRequest { clicks: Some(clicks), .. }) =
            new.request.imported.as_ref()
        else {
            return Ok(None);
        };
        // An external id can find a link at another address, which is not the one that the total is of.
        let is_elsewhere = draft.is_alias && draft.key != link.key;
        if link.state.erased || is_elsewhere || self.has_counted(link, draft, imported).await? {
            return Ok(None);
        }
        updated.changed.extend(
            (Some(clicks) < link.origin.imported_clicks).then(|| "imported_clicks".to_owned()),
        );
        Ok(Some(clicks))
    }

    /// A fresher export replaces a link's old total, and may use up more of its limit.
    pub(crate) async fn refresh_total(
        &self,
        caller: &Caller,
        clicks: u64,
        draft: &Link,
        link: Link,
    ) -> Result<Link> {
        let replace = |link: &mut Link| {
            link.origin.imported_clicks = Some(clicks);
            if let Some((limit, fresher)) =
                link.access.click_limit.as_mut().zip(draft.access.click_limit)
            {
                limit.used_elsewhere = limit.used_elsewhere.max(fresher.used_elsewhere);
            }

            Ok(())
        };
        self.change_in_run(caller, draft.origin.import_run.as_ref(), link, &replace).await
    }

    /// Another file may have the same link under another host.
    pub(crate) async fn add_old_hosts(
        &self,
        caller: &Caller,
        draft: &Link,
        link: Link,
    ) -> Result<Link> {
        if link.state.erased || link.key != draft.key {
            return Ok(link);
        }
        let hosts = self.further_hosts(&link, draft).await?;
        if hosts.is_empty() {
            return Ok(link);
        }
        let add = |link: &mut Link| {
            link.origin.old_hosts.extend(hosts.iter().cloned());
            Ok(())
        };
        self.change(caller, link, &add).await
    }

    /// Whether a total comes from an export of this very link, and so holds clicks that were counted here.
    async fn has_counted(
        &self,
        link: &Link,
        draft: &Link,
        imported: &ImportedRequest,
    ) -> Result<bool> {
        let Some(old_total) = link.origin.imported_clicks else {
            return Ok(link.origin.created_at == draft.origin.created_at);
        };
        // An export from an earlier Linnet at the same address is not this link's own, if it has more
        // clicks than were counted here.
        Ok(imported.short_url == Some(self.policy.base_url.short_url(&link.key))
            && imported.clicks <= Some(old_total + self.store.total_clicks(&link.id).await?))
    }

    pub(super) async fn link_of(&self, receipt: &Receipt) -> Result<Option<Link>> {
        Ok(self.store.link(&receipt.link).await?.filter(|link| link.id == receipt.link_id))
    }

    async fn link_by_name(&self, draft: &Link, names: &Names<'_>) -> Result<Option<Link>> {
        for &(name, fingerprint) in names {
            let Some(receipt) = self.store.receipt(name, draft.origin.stored_at).await? else {
                continue;
            };
            let link = self.link_of(&receipt).await?;
            let is_same = receipt.fingerprint == fingerprint;
            return match (name, link) {
                (RequestName::External(..), Some(link))
                    if is_same || link.routing.target == draft.routing.target =>
                {
                    Ok(Some(link))
                }
                (RequestName::External(..), _) => Err(ServiceError::external_id_used()),
                (_, Some(link)) if is_same => Ok(Some(link)),
                _ => Err(ServiceError::idempotency_key_used()),
            };
        }
        Ok(None)
    }
}
