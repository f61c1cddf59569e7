//! A workspace's tags. They exist only on its links, so a change to one is a change to each of those.

use futures_util::{StreamExt, stream};
use linnet_domain::{Cursor, Link, LinkKey, Page, Role, Tag, TagRename};
use linnet_index::{Filter, LinkQuery, Owner};
use tracing::instrument;

use super::MAX_BATCH_ROWS;
use crate::{Caller, ErrorKind, Links, Result, ServiceError, boxed, parse_cursor};

/// So many stay inside Lambda's 6 MB.
const PAGE: usize = 5_000;

#[derive(Default)]
pub struct TagStep {
    pub changed: u64,
    pub failed: Vec<(LinkKey, ServiceError)>,
    pub next: Option<Cursor>,
}

impl Links {
    /// Each tag with the number of its links, by name. Archived ones count too.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn tags(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
        cursor: Option<&str>,
    ) -> Result<Page<(Tag, u64)>> {
        let workspace = caller.scope(Role::Read, workspace, "listing tags")?.unwrap_or_default();
        let after = parse_cursor(cursor)?.map(|Cursor(name)| Tag::from_stored(name));
        let mut tags = self.index.tags(&workspace, after.as_ref(), PAGE + 1, false).await?;
        let has_more = tags.len() > PAGE;
        tags.truncate(PAGE);
        let next = tags.last().filter(|_| has_more).map(|(last, _)| Cursor(last.to_string()));
        Ok(Page {
            items: tags.into_iter().map(|(tag, totals)| (tag, totals.links)).collect(),
            next,
        })
    }

    /// One step of renaming a tag or, with no new name, of removing it.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn change_tag(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
        tag: &str,
        new_name: Option<&str>,
        cursor: Option<&str>,
    ) -> Result<TagStep> {
        let workspace = caller.scope(Role::Write, workspace, "changing a tag")?.unwrap_or_default();
        let after = parse_cursor(cursor)?;
        let old: &Tag = &tag.parse().map_err(|error| ErrorKind::InvalidText.on("tag", error))?;
        let new: &Option<Tag> = &new_name
            .map(str::parse)
            .transpose()
            .map_err(|error| ErrorKind::InvalidText.on("name", error))?;
        self.rate_limits.admit_write(caller).await?;

        let query =
            LinkQuery::new(Owner::Workspace(workspace.clone()), Filter::tag(old), MAX_BATCH_ROWS);
        let Page { items: tagged, next } = self.matches(LinkQuery { after, ..query }).await?.page;
        let mut step = TagStep { next, ..TagStep::default() };
        let changes = stream::iter(tagged).map(|link| async move {
            let retag = |link: &mut Link| {
                replace_tag(&mut link.labels.tags, old, new.as_ref());
                Ok(())
            };
            (link.key.clone(), self.change(caller, link, &retag).await.map(drop))
        });
        for (key, outcome) in
            changes.buffered(self.store.writes_at_once()).collect::<Vec<_>>().await
        {
            match outcome {
                Ok(()) => step.changed += u64::from(new.as_ref() != Some(old)),
                Err(error) => step.failed.push((key, error)),
            }
        }
        // Only now can no further click of these links have the old name.
        if let Some(new) = new.as_ref().filter(|new| *new != old) {
            let rename = TagRename::at(self.clock.now(), old.clone(), new.clone());
            self.store.note_tag_rename(&workspace, &rename).await?;
        }
        Ok(step)
    }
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
