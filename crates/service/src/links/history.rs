//! Who changed a link, and how.

use std::collections::{BTreeSet, HashMap};

use futures_util::future::try_join_all;
use linnet_domain::{Actor, Link, LinkChange, Order, Page, Title};
use tracing::instrument;

use crate::{Caller, LinkName, Links, Result, boxed, parse_cursor};

pub struct NamedChange {
    pub change: LinkChange,
    /// The name of the key that made it, if that has one.
    pub key_name: Option<Title>,
}

impl Links {
    #[instrument(skip_all)]
    #[boxed]
    pub async fn history(
        &self,
        caller: &Caller,
        name: &LinkName,
        order: Order,
        limit: usize,
        cursor: Option<&str>,
    ) -> Result<Page<NamedChange>> {
        let link = self.reachable(caller, name).await?;
        let page =
            self.store.history(&link.id, order, limit, parse_cursor(cursor)?.as_ref()).await?;
        let ids: BTreeSet<_> =
            page.items.iter().filter_map(|change| change.actor.clone()).collect();
        let names =
            try_join_all(ids.iter().map(|id| self.key_name(id)).collect::<Vec<_>>()).await?;
        let names: HashMap<_, _> = ids.into_iter().zip(names).collect();
        page.try_map(|change| {
            let key_name = change.actor.as_ref().and_then(|id| names[id].clone());
            Ok(NamedChange { change, key_name })
        })
    }

    /// The name of the key that made a link. Whoever may see the link may know it.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn maker_name(&self, link: &Link) -> Result<Option<Title>> {
        let Some(id) = &link.origin.created_by else { return Ok(None) };
        self.key_name(id).await
    }

    async fn key_name(&self, actor: &Actor) -> Result<Option<Title>> {
        let Some(id) = actor.key() else { return Ok(None) };
        Ok(self.store.api_key(&id).await?.and_then(|key| key.name))
    }
}
