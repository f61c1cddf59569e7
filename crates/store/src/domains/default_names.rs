//! Every host name that the default domain has had, since its links may be printed with any of them.

use std::collections::BTreeSet;

use linnet_domain::Host;
use serde::{Deserialize, Serialize};

use crate::backend::{Change, Item, Key, Read, Table};
use crate::{Result, Store};

const PARTITION: &str = "names";
/// The sort key of the item that has the latest base URL's host.
const BASE: &str = "@";

#[derive(Serialize, Deserialize)]
struct NameItem {
    host: String,
}

impl Store {
    /// It writes only those that are new, so a start on a full disk need not write.
    pub async fn note_default_names<'a>(
        &self,
        hosts: impl IntoIterator<Item = &'a Host>,
    ) -> Result<()> {
        let hosts: BTreeSet<_> = hosts.into_iter().filter(|host| host.is_domain_name()).collect();
        let known = self.name_items(hosts.iter().map(|host| key(host.as_str()))).await?;
        for host in hosts.into_iter().map(Host::as_str) {
            if known.iter().all(|item| item.key.sort != host) {
                self.put_name(host, host).await?;
            }
        }
        Ok(())
    }

    pub async fn default_names(&self) -> Result<BTreeSet<Host>> {
        let items: Vec<NameItem> = self.list_all(PARTITION, "").await?;
        let hosts = items.into_iter().map(|item| Host::from_stored(item.host));
        Ok(hosts.filter(Host::is_domain_name).collect())
    }

    /// `None` until a version later than 0.2.0 has noted one.
    pub async fn last_base_host(&self) -> Result<Option<Host>> {
        let item: Option<NameItem> = self.get(key(BASE), Read::Consistent).await?;
        Ok(item.map(|item| Host::from_stored(item.host)))
    }

    pub async fn note_base_host(&self, host: &Host) -> Result<()> {
        self.put_name(BASE, host.as_str()).await
    }

    pub async fn was_default_name(&self, host: &Host) -> Result<bool> {
        Ok(self.backend.get(Table::Links, key(host.as_str()), Read::Consistent).await?.is_some())
    }

    /// Whether this host is such a name, with or without `www.` before it.
    pub async fn covers_default_name(&self, host: &Host) -> Result<bool> {
        let keys = host.and_without_www().map(|each| key(each.as_str()));
        Ok(!self.name_items(keys.chain([key(&format!("www.{host}"))])).await?.is_empty())
    }

    async fn put_name(&self, sort: &str, host: &str) -> Result<()> {
        let item = Item::new(key(sort), &NameItem { host: host.to_owned() })?;
        self.commit(vec![Change::put(item)]).await.map(drop)
    }

    async fn name_items(&self, keys: impl Iterator<Item = Key>) -> Result<Vec<Item>> {
        self.backend.get_many(Table::Links, keys.collect(), Read::Consistent).await
    }
}

fn key(host: &str) -> Key {
    Key::new(PARTITION, host)
}
