//! The copies of a link's content that lie outside its own item.

use std::collections::BTreeSet;

use futures_util::{StreamExt, TryStreamExt, stream};
use linnet_domain::{Link, Order, Workspace};

use crate::backend::Table;
use crate::{Result, Store};

const CHANGES_A_READ: usize = 1_000;

impl Store {
    /// The last step of erasing or removing links. It covers events that wait for webhooks, abuse reports
    /// and histories, and then wipes whatever all of that has replaced. It can be repeated.
    pub async fn erase_copies(&self, links: &[&Link]) -> Result<()> {
        if links.is_empty() {
            return Ok(());
        }
        let edited = || links.iter().filter(|link| link.revision > 1);
        let mut workspaces: BTreeSet<_> =
            links.iter().filter_map(|link| link.workspace.clone()).collect();
        let reads: Vec<_> = edited().map(|link| self.former_workspaces(link)).collect();
        let former: Vec<_> =
            stream::iter(reads).buffer_unordered(self.writes_at_once()).try_collect().await?;
        workspaces.extend(former.into_iter().flatten());

        self.erase_waiting_links(&workspaces, links).await?;
        self.erase_reported_targets(&links.iter().map(|link| &link.key).collect::<Vec<_>>())
            .await?;
        for link in links {
            self.erase_findings(link).await?;
        }
        // It goes last, since a repeat needs it to find those workspaces.
        let deletions: Vec<_> = links.iter().map(|link| self.delete_history(&link.id)).collect();
        stream::iter(deletions).buffer_unordered(self.writes_at_once()).try_collect::<()>().await?;
        self.backend.wipe_old_content(Table::Links).await
    }

    async fn former_workspaces(&self, link: &Link) -> Result<Vec<Workspace>> {
        let mut workspaces = Vec::new();
        let mut after = None;
        loop {
            let page =
                self.history(&link.id, Order::OldestFirst, CHANGES_A_READ, after.as_ref()).await?;
            let left =
                page.items.iter().filter_map(|change| change.from.get("workspace")?.as_str());
            workspaces.extend(left.map(Workspace::from_stored));
            let Some(next) = page.next else { return Ok(workspaces) };
            after = Some(next);
        }
    }
}
