//! A domain gets its first link or is released, never both: one item says which came first.

use linnet_domain::{AuditEntry, BrandedDomain, Host, Workspace};

use super::{claim_key, holder_key};
use crate::backend::{Attributes, Change, Condition, Item, Key, Predicate};
use crate::{Result, Store, Write};

const FATE: &str = "fate";

impl Store {
    /// Call this before a domain gets a link. It is lost if the workspace no longer holds the host.
    pub async fn note_domain_use(&self, host: &Host, workspace: &Workspace) -> Result<Write> {
        let name = (host.clone(), workspace.clone());
        if self.used_domains.contains(&name) {
            return Ok(Write::Done);
        }
        let holder = self.domain(host).await?.filter(|holder| holder.workspace == *workspace);
        let Some(holder) = holder else { return Ok(Write::Lost) };
        let write = self.commit(vec![settle(&holder, "used")?]).await?;
        if write == Write::Done {
            self.used_domains.insert(name);
        }
        Ok(write)
    }

    /// Forgets a verified claim. It is lost if the domain has had a link, or has changed since it was read.
    pub async fn release_domain(&self, claim: &BrandedDomain, entry: &AuditEntry) -> Result<Write> {
        let own = claim_key(&claim.workspace, &claim.host);
        let changes = vec![
            settle(claim, "released")?,
            Change::Delete(own, Condition::unchanged(claim.revision)),
            Change::delete(holder_key(&claim.host)),
            Change::delete(super::logos::key(Some(claim))),
            self.audit_change(entry)?,
        ];
        self.commit_to(&claim.host, changes).await
    }
}

/// The item is among the links, which are all that the create function may write. Its key has the
/// challenge, so a later claim to the host starts afresh.
fn settle(claim: &BrandedDomain, fate: &str) -> Result<Change> {
    let key = Key::new(format!("link#{}", claim.host), &claim.challenge);
    let item = Item::new(key, &Attributes::from([(FATE.to_owned(), fate.into())]))?;
    Ok(Change::Put(item, Condition::AbsentOr(Predicate::Equals(FATE, fate.into()))))
}
