//! Brings an imported link up to date with a fresher row.

use std::collections::BTreeSet;

use linnet_domain::{ClickLimit, Hold, Link, LinkChange, check_schedule};
use linnet_store::RequestName;
use linnet_wire::UpdatedField;

use crate::links::passwords;
use crate::{Caller, Links, NewLink, ServiceError};

/// A link before and after a row's fields are put in.
pub struct Update<'a> {
    before: Link,
    pub after: Link,
    /// By their names in the API.
    pub changed: Vec<String>,
    fields: &'a [UpdatedField],
    fresher: Link,
}

impl NewLink {
    pub(super) fn fields_to_update(&self) -> Option<&[UpdatedField]> {
        self.request.imported.as_ref()?.update.as_deref()
    }
}

impl Links {
    /// `None` if no update is asked for, or it would change nothing.
    pub(super) async fn plan_update<'a>(
        &self,
        new: &'a NewLink,
        draft: &Link,
    ) -> Result<Option<Update<'a>>, ServiceError> {
        let Some(fields) = new.fields_to_update().filter(|_| !draft.erased) else {
            return Ok(None);
        };
        let Some(before) = self.updatable(draft).await? else { return Ok(None) };
        let mut fresher = draft.clone();
        // Each hash of one password is different.
        if let Some((hash, password)) = before.password.as_ref().zip(new.request.password.as_ref())
            && passwords::matches(hash, password).await?
        {
            fresher.password = Some(hash.clone());
        }
        let mut after = before.clone();
        self.take_fields(fields, &fresher, &mut after)?;
        let Some(change) = LinkChange::between(&before, &after, draft.stored_at, None) else {
            return Ok(None);
        };
        if !before.targets().eq(after.targets()) {
            self.targets.screen_link(&after).await?;
        }
        let changed = change.into_field_names();
        Ok(Some(Update { before, after, changed, fields, fresher }))
    }

    /// Returns the fields that changed.
    pub(super) async fn update_earlier(
        &self,
        caller: &Caller,
        new: &NewLink,
        draft: &Link,
    ) -> Result<Vec<String>, ServiceError> {
        let Some(update) = self.plan_update(new, draft).await? else { return Ok(Vec::new()) };
        let Update { before, changed, fields, fresher, .. } = update;
        self.change(caller, before, |link| self.take_fields(fields, &fresher, link)).await?;
        Ok(changed)
    }

    /// The link that a row stands for, by its code or else by its external id.
    async fn updatable(&self, draft: &Link) -> Result<Option<Link>, ServiceError> {
        let link = match RequestName::external_of(draft) {
            _ if draft.is_alias => self.store.link(&draft.key).await?,
            None => None,
            Some(name) => match self.store.receipt(name, draft.stored_at).await? {
                Some(receipt) => self.link_of(&receipt).await?,
                None => None,
            },
        };
        Ok(link.filter(|link| link.workspace == draft.workspace && link.editable && !link.erased))
    }

    fn take_fields(
        &self,
        fields: &[UpdatedField],
        fresher: &Link,
        link: &mut Link,
    ) -> Result<(), ServiceError> {
        for field in fields {
            match field {
                UpdatedField::Url => link.target = fresher.target.clone(),
                UpdatedField::Title => link.title = fresher.title.clone(),
                UpdatedField::Tags => link.tags = fresher.tags.clone(),
                UpdatedField::StartsAt => link.starts_at = fresher.starts_at,
                UpdatedField::ExpiresAt => {
                    link.set_expiry(fresher.expires_at, self.policy.expired_retention)
                }
                UpdatedField::Disabled | UpdatedField::Restrictions => {}
                UpdatedField::Blocked => link.blocked |= fresher.blocked,
                UpdatedField::Permanent => link.permanent = fresher.permanent,
                UpdatedField::ForwardQuery => link.forward_query = fresher.forward_query,
                UpdatedField::QueryPrecedence => link.query_precedence = fresher.query_precedence,
                UpdatedField::ForwardPath => link.forward_path = fresher.forward_path,
                UpdatedField::Rules => link.rules = fresher.rules.clone(),
                UpdatedField::Variants => link.variants = fresher.variants.clone(),
                UpdatedField::ExpiredUrl => link.fallback = fresher.fallback.clone(),
                UpdatedField::Card => link.card = fresher.card.clone(),
                UpdatedField::Password => link.password = fresher.password.clone(),

                // What has been used of it is brought up to date with the link's total.
                UpdatedField::MaxClicks => {
                    let own = link.click_limit;
                    link.click_limit = (fresher.click_limit)
                        .map(|limit| ClickLimit { max: limit.max, ..own.unwrap_or(limit) });
                }
            }
        }
        take_holds(fields, fresher, link);
        Ok(check_schedule(link.starts_at, link.expires_at)?)
    }
}

/// A link stays disabled for each cause that the row has, and each that the row's file says nothing about.
fn take_holds(fields: &[UpdatedField], fresher: &Link, link: &mut Link) {
    let only_disabled = BTreeSet::from([Hold::Disabled]);
    let causes = |link: &Link| {
        if link.disabled && link.held_for.is_empty() {
            only_disabled.clone()
        } else {
            link.held_for.clone()
        }
    };
    let is_spoken_to = |cause: &Hold| {
        fields.contains(&match cause {
            Hold::Disabled => UpdatedField::Disabled,
            Hold::Password => UpdatedField::Password,
            Hold::Restriction => UpdatedField::Restrictions,
        })
    };
    let mut holds = causes(link);
    holds.retain(|cause| !is_spoken_to(cause));
    // It may have been given a password here, in place of the one that the file lacks.
    holds.extend(
        causes(fresher)
            .into_iter()
            .filter(|&cause| cause != Hold::Password || link.password.is_none()),
    );
    link.disabled = !holds.is_empty();
    link.held_for = if holds == only_disabled { BTreeSet::new() } else { holds };
}
