//! A workspace's tags. They exist only on its links, so each question goes through those.

use std::collections::BTreeMap;

use futures_util::{StreamExt, stream};
use linnet_domain::{Cursor, Link, LinkKey, Page, Role, Tag};
use linnet_store::Owner;

use super::MAX_BATCH_ROWS;
use crate::{Caller, ErrorKind, Links, Result, ServiceError, parse_cursor};

/// A page is closed once it has this many, to stay inside Lambda's 6 MB.
const FULL_PAGE: usize = 5_000;

#[derive(Default)]
pub struct TagStep {
    pub changed: u64,
    pub failed: Vec<(LinkKey, ServiceError)>,
    pub next: Option<Cursor>,
}

impl Links {
    /// Each tag with the number of its links, by name. A later page counts further links.
    pub async fn tags(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
        cursor: Option<&str>,
    ) -> Result<Page<(Tag, u64)>> {
        let (owner, cursor) = place(caller, Role::Read, workspace, cursor, "listing tags")?;
        let mut walk = self.walk(&owner, cursor);
        let mut counts = BTreeMap::new();
        while counts.len() < FULL_PAGE
            && let Some(links) = walk.stretch().await?
        {
            links
                .into_iter()
                .flat_map(|link| link.labels.tags)
                .for_each(|tag| *counts.entry(tag).or_default() += 1);
        }
        Ok(Page { items: counts.into_iter().collect(), next: walk.next })
    }

    /// One step of renaming a tag or, with no new name, of removing it.
    pub async fn change_tag(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
        tag: &str,
        new_name: Option<&str>,
        cursor: Option<&str>,
    ) -> Result<TagStep> {
        let (owner, cursor) = place(caller, Role::Write, workspace, cursor, "changing a tag")?;
        let old: &Tag = &tag.parse().map_err(|error| ErrorKind::InvalidText.on("tag", error))?;
        let new: &Option<Tag> = &new_name
            .map(str::parse)
            .transpose()
            .map_err(|error| ErrorKind::InvalidText.on("name", error))?;
        self.rate_limits.admit_write(caller).await?;

        let mut walk = self.walk(&owner, cursor);
        let mut tagged = Vec::new();
        while tagged.len() <= MAX_BATCH_ROWS
            && let Some(links) = walk.stretch().await?
        {
            tagged.extend(links.into_iter().filter(|link| link.labels.tags.contains(old)));
        }
        let mut step = TagStep { next: walk.next, ..TagStep::default() };
        if tagged.len() > MAX_BATCH_ROWS {
            tagged.truncate(MAX_BATCH_ROWS);
            step.next = tagged.last().map(|last| owner.cursor_after(last));
        }

        let changes = stream::iter(tagged).map(|link| async move {
            let retag = |link: &mut Link| {
                replace_tag(&mut link.labels.tags, old, new.as_ref());
                Ok(())
            };
            (link.key.clone(), self.change(caller, link, retag).await.map(drop))
        });
        for (key, outcome) in
            changes.buffered(self.store.writes_at_once()).collect::<Vec<_>>().await
        {
            match outcome {
                Ok(()) => step.changed += u64::from(new.as_ref() != Some(old)),
                Err(error) => step.failed.push((key, error)),
            }
        }
        Ok(step)
    }
}

fn place(
    caller: &Caller,
    needed: Role,
    workspace: Option<&str>,
    cursor: Option<&str>,
    action: &'static str,
) -> Result<(Owner, Option<Cursor>)> {
    let owner = Owner::Workspace(caller.scope(needed, workspace, action)?.unwrap_or_default());
    let cursor = parse_cursor(cursor)?;
    cursor.iter().try_for_each(|cursor| owner.check_cursor(cursor))?;
    Ok((owner, cursor))
}

/// The new tag takes the old one's place, unless the link has it already.
fn replace_tag(tags: &mut Vec<Tag>, old: &Tag, new: Option<&Tag>) {
    if let Some(place) = tags.iter().position(|tag| tag == old) {
        tags.remove(place);
        if let Some(new) = new.filter(|new| !tags.contains(new)) {
            tags.insert(place, new.clone());
        }
    }
}
