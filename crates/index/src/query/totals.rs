//! The sums for a workspace and for each of its tags. Each has a row of its own, as if it were a link.

use linnet_domain::{Tag, Workspace};
use roaring::MultiOps;

use crate::document::record::WORKSPACE;
use crate::document::terms::{Field, Layer, Span, exactly, just_after};
use crate::view::View;
use crate::{Index, Result, Totals, retrying};

impl Index {
    /// The tags that any link has, by name. Unless `needs_clicks`, those may be some seconds old.
    pub async fn tags(
        &self,
        workspace: &Workspace,
        after: Option<&Tag>,
        limit: usize,
        needs_clicks: bool,
    ) -> Result<Vec<(Tag, Totals)>> {
        let start = just_after(&Field::Totals.term(after.map_or(WORKSPACE, Tag::as_str)));
        self.totals_in(workspace, start..Field::Totals.all().end, limit, needs_clicks).await
    }

    /// Its clicks may be some seconds old.
    pub async fn totals(&self, workspace: &Workspace, tag: Option<&Tag>) -> Result<Totals> {
        let span = exactly(Field::Totals.term(tag.map_or(WORKSPACE, Tag::as_str)));
        let found = self.totals_in(workspace, span, 1, false).await?.pop();
        Ok(found.map(|(_, totals)| totals).unwrap_or_default())
    }

    async fn totals_in(
        &self,
        workspace: &Workspace,
        span: Span,
        limit: usize,
        needs_clicks: bool,
    ) -> Result<Vec<(Tag, Totals)>> {
        let generation = self.ready(needs_clicks).await?;
        let entries = retrying(|| async {
            let manifest = self.manifest(Some(workspace)).await?.in_generation(generation);
            let view = View::open(&self.blocks, &manifest).await?;
            let rows = view.segments(Layer::Counts).iter().map(|open| &open.live).union();
            view.first(Layer::Counts, &span, false, &rows, limit).await
        });
        let entries = entries.await?.into_iter();
        entries
            .map(|entry| {
                Ok((Tag::from_stored(&entry.term[1..]), postcard::from_bytes(&entry.value)?))
            })
            .collect()
    }
}
