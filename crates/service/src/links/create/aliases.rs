//! Whether an alias is free. Besides its own code, a link also takes the other upper and lower case
//! spellings of it, and the longer paths that it forwards.

use jiff::SignedDuration;
use linnet_domain::{Actor, Link, LinkKey, Lookup, Role};
use linnet_store::{Inserted, Notices, Spellings};
use linnet_wire::CreateRequest;
use tracing::instrument;

use super::repeats::Names;
use crate::{Caller, ErrorKind, Links, NewLink, Result, ServiceError, boxed};

/// Enough for a new or a small deployment, which then need not wait for the scheduled work.
const TIME_FOR_BACKFILL: SignedDuration = SignedDuration::from_secs(2);

impl Links {
    /// The link that an alias would name, or why it cannot be had. Nothing is written.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn try_alias(
        &self,
        caller: &Caller,
        workspace: Option<String>,
        domain: Option<String>,
        alias: String,
    ) -> Result<LinkKey> {
        caller.require_role(Role::Write, "creating a link")?;
        // The answer does not depend on the target, so any will do.
        let url = "https://target.example/".to_owned();
        let request = CreateRequest { url, alias: Some(alias), domain, ..CreateRequest::default() };
        let draft = self.authorised_draft(caller, &NewLink::new(request, workspace, None)).await?;
        self.require_free_alias(&draft).await?;
        Ok(draft.key)
    }

    pub(super) async fn require_free_alias(&self, alias: &Link) -> Result<()> {
        self.free_spellings(alias).await?;
        match self.store.link(&alias.key).await? {
            Some(_) => Err(ServiceError::alias_taken(&alias.key.code)),
            None => Ok(()),
        }
    }

    pub(super) async fn insert_alias(
        &self,
        alias: &Link,
        names: &Names<'_>,
        notices: &Notices,
    ) -> Result<Inserted> {
        let deadline = self.clock.deadline_in(TIME_FOR_BACKFILL);
        let backfill = || self.store.backfill(&deadline);
        let is_backfilled = *self.tried_backfill.get_or_try_init(backfill).await?;
        // Until the backfill is done, an alias from 0.1.0 cannot keep a stranger from taking another
        // spelling of it.
        if !is_backfilled
            && alias.origin.created_by.is_none()
            && !self.store.is_backfilled().await?
        {
            return Err(ErrorKind::TryAgain.because("aliases from before an upgrade are still being indexed; try again, or leave out alias"));
        }
        let spellings = self.free_spellings(alias).await?;
        Ok(self.store.insert_alias(alias, names, &spellings, notices).await?)
    }

    /// Reads the links that have the alias in another letter case. Fails if one of them, or a link that
    /// forwards paths, keeps the alias out.
    async fn free_spellings(&self, alias: &Link) -> Result<Spellings> {
        let spellings = self.store.spellings_of(&alias.key).await?;
        // An imported code is exact, but only root's may take another workspace's visitors.
        let is_imported = alias.origin.imported_clicks.is_some();
        let by_root = is_imported && alias.origin.created_by == Some(Actor::root());
        let is_own = |other: &Link| alias.workspace.is_some() && other.workspace == alias.workspace;
        let holders = [
            spellings.folded.as_ref().filter(|lower| !(is_imported && is_own(lower))),
            spellings.first.as_ref().filter(|first| !is_own(first)),
        ];
        let keeps_out = |other: &&Link| other.is_alias && other.key != alias.key && !by_root;
        let above = self.forwarding_above(alias).await?.filter(|above| !by_root && !is_own(above));
        let holder = holders.into_iter().flatten().find(keeps_out).or(above.as_ref());
        let Some(existing) = holder.map(|other| &other.key.code) else { return Ok(spellings) };
        let code = &alias.key.code;
        let reason =
            format!("\"{code}\" would take visitors from the existing link \"{existing}\"");
        Err(ErrorKind::AliasShadows.on("alias", reason).with_value(code))
    }

    /// The link that now takes the alias's address for one of its extra paths.
    async fn forwarding_above(&self, alias: &Link) -> Result<Option<Link>> {
        let path = Some(format!("/{}", alias.key.code)).filter(|path| path[1..].contains('/'));
        let Some(lookup) = path.as_deref().and_then(Lookup::from_path) else { return Ok(None) };
        let found =
            self.store.first_match(lookup.candidates(alias.key.domain.clone()).collect()).await?;
        Ok(found.filter(|(_, way)| !way.extra_path.is_empty()).map(|(link, _)| link))
    }
}
