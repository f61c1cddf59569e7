//! Making links.
//!
//! A random code is drawn again after a collision. A counter would be guessable, and a pool of codes would be
//! one more thing to run.

mod aliases;
pub mod batch;
mod imported;
pub mod new_link;
mod repeats;
mod update;

use std::error::Error;

use linnet_domain::{Actor, AddressHash, Code, CodeLength, Domain, Link, Secret, SecretKind};
use linnet_store::{Inserted, Screening, StoreError, Write};
use tracing::instrument;

use self::repeats::{Names, names_of};
use self::update::Updated;
use super::addresses::on_default_domain;
use super::passwords;
use crate::{Caller, LinkDetails, Links, NewLink, Result, ServiceError, boxed};

/// Several collisions in a row mean that codes of this length are running out.
const DRAWS_PER_LENGTH: usize = 3;
const MAX_DRAWS: usize = 4 * DRAWS_PER_LENGTH;

#[derive(Debug)]
pub struct Created {
    pub details: LinkDetails,
    /// For an anonymous link. It is stored hashed, so this is the only time it can be shown.
    pub manage_token: Option<Secret>,
    /// The link was there already, from an earlier try of the same request.
    pub is_repeat: bool,
    /// The fields of that link which `imported.update` changed.
    pub changed: Vec<String>,
    /// Those that it left alone, because the change would have lifted a restriction.
    pub kept: Vec<String>,
}

impl Links {
    /// `network` is where the request came from, which limits anonymous callers.
    #[instrument(name = "create_link", skip_all)]
    #[boxed]
    pub async fn create(
        &self,
        caller: &Caller,
        network: AddressHash,
        new: &NewLink,
    ) -> Result<Created> {
        let link = self.authorised_draft(caller, new).await?;
        match caller.actor() {
            Some(_) => self.rate_limits.admit_write(caller).await?,
            None => self.rate_limits.admit_anonymous_create(network).await?,
        }
        self.store_draft(caller, new, &link).await
    }

    pub(crate) async fn authorised_draft(&self, caller: &Caller, new: &NewLink) -> Result<Link> {
        let (workspace, site) = self.place_of(new, caller).await?;
        let domain = site.as_ref().map(|site| site.host.clone()).into();
        let mut link = self.draft(new, workspace, domain)?;
        link.origin.created_by = caller.actor();
        if let Some(site) = site.filter(|_| link.is_alias) {
            Box::pin(self.respect_inherited(&mut link, &site)).await?;
        }
        if let Some(password) = new.request.password.as_ref().filter(|_| !link.state.erased) {
            link.access.password = Some(passwords::hash(password).await?);
        }
        Ok(link)
    }

    /// A batch runs a thousand of these at once, so the rare cases are boxed to keep each one small.
    pub(crate) async fn store_draft(
        &self,
        caller: &Caller,
        new: &NewLink,
        draft: &Link,
    ) -> Result<Created> {
        let updated = match new.fields_to_update() {
            Some(_) => Box::pin(self.update_earlier(caller, new, draft)).await?,
            None => Updated::default(),
        };
        let names = names_of(draft, new);
        if new.is_repeated_row() {
            let repeat = Box::pin(self.store_repeat(caller, new, draft, &names, updated));
            return repeat.await?.ok_or_else(ServiceError::link_not_found);
        }
        let random_token = || Secret::random(&mut rand::rng(), SecretKind::ManageToken);
        let manage_token = (draft.origin.created_by.is_none())
            .then(|| new.manage_token.clone().unwrap_or_else(random_token));
        let mut link = draft.clone();
        link.origin.manage_token = manage_token.as_ref().map(Secret::hash);
        match self.insert(caller, &mut link, &names).await {
            Ok(()) => Ok(self.created(link, manage_token)),
            Err(error) if error.source().is_some_and(|source| source.is::<StoreError>()) => {
                Err(error)
            }
            // It may be a repeat. Since the first try, its expiry may have passed or its host been denied.
            Err(refusal) => {
                let repeat = Box::pin(self.store_repeat(caller, new, draft, &names, updated));
                repeat.await?.ok_or(refusal)
            }
        }
    }

    /// `None` if the request has made no link before.
    async fn store_repeat(
        &self,
        caller: &Caller,
        new: &NewLink,
        draft: &Link,
        names: &Names<'_>,
        mut updated: Updated,
    ) -> Result<Option<Created>> {
        let Some(earlier) = self.earlier_link(new, draft, names).await? else { return Ok(None) };
        self.refuse_other_password(new, &earlier).await?;
        self.hold_key(names, &earlier, draft.origin.stored_at).await?;
        let mut link = match self.new_total(new, draft, &earlier, &mut updated).await? {
            Some(clicks) => self.refresh_total(caller, clicks, draft, earlier).await?,
            None => earlier,
        };
        link = self.add_old_hosts(caller, draft, link).await?;
        if new.is_repeated_row() {
            (link, updated.changed) = self.add_restrictions(caller, new, draft, link).await?;
        }
        self.repeat_of(link, updated).await.map(Some)
    }

    /// What [`Self::store_draft`] would answer, with nothing written.
    pub(crate) async fn dry_run(&self, new: &NewLink, mut draft: Link) -> Result<Created> {
        let earlier = match self.plan_update(new, &draft).await? {
            Some(update) => Some((update.after, update.outcome)),
            None => self
                .earlier_link(new, &draft, &names_of(&draft, new))
                .await?
                .map(|link| (link, Updated::default())),
        };
        if let Some((link, mut updated)) = earlier {
            self.new_total(new, &draft, &link, &mut updated).await?;
            return self.repeat_of(link, updated).await;
        } else if new.is_repeated_row() {
            return Err(ServiceError::link_not_found());
        }
        self.check(&mut draft).await?;
        if draft.is_alias {
            self.require_free_alias(&draft).await?;
        }
        Ok(self.created(draft, None))
    }

    fn created(&self, link: Link, manage_token: Option<Secret>) -> Created {
        let details = self.with_status(link, &Screening::default(), 0);
        Created { details, manage_token, is_repeat: false, changed: Vec::new(), kept: Vec::new() }
    }

    async fn repeat_of(
        &self,
        earlier: Link,
        Updated { changed, kept }: Updated,
    ) -> Result<Created> {
        let details = self.describe(earlier).await?;
        Ok(Created { details, manage_token: None, is_repeat: true, changed, kept })
    }

    async fn check(&self, link: &mut Link) -> Result<()> {
        self.settle_times(link)?;
        self.targets.screen_link(link).await
    }

    async fn insert(&self, caller: &Caller, link: &mut Link, names: &Names<'_>) -> Result<()> {
        self.check(link).await?;
        // Anyone else's workspace was noted with their key, or when they were let in.
        if let Some(workspace) =
            link.workspace.as_ref().filter(|_| link.origin.created_by == Some(Actor::root()))
        {
            self.store.note_workspace(workspace).await?;
        }
        if link.key.domain == Domain::Default {
            Box::pin(self.adopt_names()).await?;
        }
        if let Some((host, workspace)) = link.key.domain.host().zip(link.workspace.as_ref())
            && self.store.note_domain_use(host, workspace).await? == Write::Lost
        {
            return Err(ServiceError::domain_not_found(host));
        }
        let length = CodeLength::of(&link.key.code);
        for collisions in 1..=MAX_DRAWS {
            let notices = &self.notices_of_creating(caller, link).await?;
            let inserted = if link.is_alias {
                self.insert_alias(link, names, notices).await?
            } else if self.may_be_inherited(link).await? {
                Inserted::CodeTaken
            } else {
                self.store.insert_link(link, names, notices).await?
            };
            match inserted {
                Inserted::CaseConflict => {}
                Inserted::Done => return Ok(()),
                Inserted::NameTaken => break,
                Inserted::CodeTaken if link.is_alias => {
                    return Err(ServiceError::alias_taken(&link.key.code));
                }
                Inserted::CodeTaken => {
                    link.key.code =
                        self.draw_code(Some(length.plus(collisions / DRAWS_PER_LENGTH)));
                }
            }
        }
        Err(ServiceError::contended())
    }

    /// A random code is simply drawn again, so it is not worth finding out for sure.
    async fn may_be_inherited(&self, link: &Link) -> Result<bool> {
        Ok(link.key.domain != Domain::Default
            && self.store.link(&on_default_domain(&link.key)).await?.is_some())
    }

    pub(crate) fn draw_code(&self, length: Option<CodeLength>) -> Code {
        Code::random(&mut rand::rng(), length.unwrap_or(self.policy.settings.code_length))
    }
}
