//! Brings an imported link up to date with a fresher row. Unless it is asked to, that never leaves the link
//! more open than it was.

use std::collections::BTreeSet;

use linnet_domain::{Hold, Link, LinkAccess, LinkChange, check_schedule};
use linnet_store::RequestName;
use linnet_wire::UpdatedField;

use crate::links::passwords;
use crate::{Caller, Links, NewLink, Result};

/// What a row that repeats a link can add to it. Its holds come along by themselves.
const RESTRICTIONS: [UpdatedField; 5] = [
    UpdatedField::StartsAt,
    UpdatedField::ExpiresAt,
    UpdatedField::MaxClicks,
    UpdatedField::Password,
    UpdatedField::Blocked,
];

/// A link before and after a row's fields are put in.
pub struct Update<'a> {
    before: Link,
    pub after: Link,
    pub outcome: Updated,
    fields: &'a [UpdatedField],
    fresher: Link,
}

/// Fields, by their names in the API.
#[derive(Default)]
pub struct Updated {
    pub changed: Vec<String>,
    /// Changing these would have lifted a restriction.
    pub kept: Vec<String>,
}

impl NewLink {
    pub(super) fn fields_to_update(&self) -> Option<&[UpdatedField]> {
        self.request.imported.as_ref()?.update.as_deref().filter(|_| !self.is_repeated_row())
    }

    pub(super) fn is_repeated_row(&self) -> bool {
        self.request.imported.as_ref().is_some_and(|imported| imported.repeated == Some(true))
    }

    fn may_lift(&self) -> bool {
        self.request
            .imported
            .as_ref()
            .is_some_and(|imported| imported.lift_restrictions == Some(true))
    }
}

impl Links {
    /// `None` if no update is asked for, or the link is as the row has it.
    pub(super) async fn plan_update<'a>(
        &self,
        new: &'a NewLink,
        draft: &Link,
    ) -> Result<Option<Update<'a>>> {
        let Some(fields) = new.fields_to_update().filter(|_| !draft.state.erased) else {
            return Ok(None);
        };
        let Some(before) = self.updatable(draft).await? else { return Ok(None) };
        let mut fresher = draft.clone();
        // Each hash of one password is different.
        if let Some((hash, password)) =
            before.access.password.as_ref().zip(new.request.password.as_ref())
            && passwords::matches(hash, password).await?
        {
            fresher.access.password = Some(hash.clone());
        }
        let taken = |may_lift| {
            let mut link = before.clone();
            self.take_fields(new, fields, &fresher, may_lift, &mut link).map(|()| link)
        };
        let after = taken(new.may_lift())?;
        let outcome = Updated {
            changed: differences(&before, &after),
            kept: differences(&after, &taken(true)?),
        };
        if after == before && outcome.kept.is_empty() {
            return Ok(None);
        }
        if !before.targets().eq(after.targets()) {
            self.targets.screen_link(&after).await?;
        }
        Ok(Some(Update { before, after, outcome, fields, fresher }))
    }
    pub(super) async fn update_earlier(
        &self,
        caller: &Caller,
        new: &NewLink,
        draft: &Link,
    ) -> Result<Updated> {
        let Some(update) = self.plan_update(new, draft).await? else {
            return Ok(Updated::default());
        };
        let Update { before, outcome, fields, fresher, .. } = update;
        let take = |link: &mut Link| self.take_fields(new, fields, &fresher, new.may_lift(), link);
        self.change_in_run(caller, draft.origin.import_run.as_ref(), before, &take).await?;
        Ok(outcome)
    }

    /// For a row that repeats a link of its own import, or of an update. Also returns the fields that changed.
    pub(super) async fn add_restrictions(
        &self,
        caller: &Caller,
        new: &NewLink,
        draft: &Link,
        before: Link,
    ) -> Result<(Link, Vec<String>)> {
        let is_update = new.request.imported.as_ref().is_some_and(|each| each.update.is_some());
        let is_same_run = before.origin.import_run.is_some()
            && before.origin.import_run == draft.origin.import_run;
        if before.state.erased || !(is_same_run || is_update) {
            return Ok((before, Vec::new()));
        }
        let take = |link: &mut Link| self.take_fields(new, &RESTRICTIONS, draft, false, link);
        let after = self
            .change_in_run(caller, draft.origin.import_run.as_ref(), before.clone(), &take)
            .await?;
        let changed = differences(&before, &after);
        Ok((after, changed))
    }

    /// The link that a row stands for, by its code or else by its external id.
    async fn updatable(&self, draft: &Link) -> Result<Option<Link>> {
        let link = match RequestName::external_of(draft) {
            _ if draft.is_alias => self.store.link(&draft.key).await?,
            None => None,
            Some(name) => match self.store.receipt(name, draft.origin.stored_at).await? {
                Some(receipt) => self.link_of(&receipt).await?,
                None => None,
            },
        };
        Ok(link.filter(|link| {
            link.workspace == draft.workspace && link.editable && !link.state.erased
        }))
    }

    /// `fresher` is the link that `new` would make.
    fn take_fields(
        &self,
        new: &NewLink,
        fields: &[UpdatedField],
        fresher: &Link,
        may_lift: bool,
        link: &mut Link,
    ) -> Result<()> {
        let before = link.access.clone();
        self.apply(&new.request.patch(|field| fields.contains(&field)), true, link)?;
        // What has been used of an existing limit is brought up to date with the link's total.
        if before.click_limit.is_none() {
            link.access.click_limit = link.access.click_limit.and(fresher.access.click_limit);
        }
        if fields.contains(&UpdatedField::Password) {
            link.access.password = fresher.access.password.clone();
        }
        link.state.blocked |= fields.contains(&UpdatedField::Blocked) && fresher.state.blocked;
        if !may_lift {
            keep_restrictions(before, &mut link.access);
        }
        take_holds(fields, fresher, may_lift, link);
        Ok(check_schedule(link.access.starts_at, link.access.expires_at)?)
    }
}

/// Of two values, the stricter stays. A password stays too, since it may have replaced one that leaked.
fn keep_restrictions(before: LinkAccess, after: &mut LinkAccess) {
    after.password = before.password.or(after.password.take());
    after.starts_at = after.starts_at.max(before.starts_at);
    let limits = before.click_limit.into_iter().chain(after.click_limit);
    after.click_limit = limits.min_by_key(|limit| limit.max);
    if before.expires_at.is_some_and(|end| after.expires_at.is_none_or(|new| new > end)) {
        after.expires_at = before.expires_at;
        after.reclaim_at = before.reclaim_at;
    }
}

fn differences(one: &Link, other: &Link) -> Vec<String> {
    let change = LinkChange::between(one, other, one.origin.stored_at, None);
    change.map(LinkChange::into_field_names).unwrap_or_default()
}

/// A link stays disabled for each cause that the row has, and each that the row's file says nothing about.
/// Unless restrictions may be lifted, only a password can take the place of one.
fn take_holds(fields: &[UpdatedField], fresher: &Link, may_lift: bool, link: &mut Link) {
    let only_disabled = BTreeSet::from([Hold::Disabled]);
    let causes = |link: &Link| {
        if link.state.disabled && link.state.held_for.is_empty() {
            only_disabled.clone()
        } else {
            link.state.held_for.clone()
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
    let is_replaced = |cause: &Hold| *cause == Hold::Password && link.access.password.is_some();
    holds.retain(|cause| !(is_spoken_to(cause) && (may_lift || is_replaced(cause))));
    // It may have been given a password here, in place of the one that the file lacks.
    holds.extend(
        causes(fresher)
            .into_iter()
            .filter(|&cause| cause != Hold::Password || link.access.password.is_none()),
    );
    link.state.disabled = !holds.is_empty();
    link.state.held_for = if holds == only_disabled { BTreeSet::new() } else { holds };
}
