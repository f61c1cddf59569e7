//! Every host name that the default domain has had, since its links may be printed with any of them.

use std::collections::BTreeSet;

use linnet_domain::Host;
use serde::Serialize;

use crate::backend::{Change, Item, Key, Read, Table, When};
use crate::{Store, StoreError};

#[derive(Serialize)]
struct NameItem<'a> {
    host: &'a str,
}

impl Store {
    /// It writes only those that are new, so a start on a full disk need not write.
    pub async fn note_default_names<'a>(
        &self,
        hosts: impl IntoIterator<Item = &'a Host>,
    ) -> Result<(), StoreError> {
        let hosts: BTreeSet<_> = hosts.into_iter().filter(|host| host.is_domain_name()).collect();
        let known = self.name_items(hosts.iter().map(|host| key(host.as_str()))).await?;
        for host in hosts.into_iter().map(Host::as_str) {
            if known.iter().all(|item| item.key.sort != host) {
                let put = Change::Put(Item::new(key(host), &NameItem { host })?, When::Always);
                self.commit(vec![put]).await.map(drop)?;
            }
        }
        Ok(())
    }

    pub async fn was_default_name(&self, host: &Host) -> Result<bool, StoreError> {
        Ok(self.backend.get(Table::Links, key(host.as_str()), Read::Consistent).await?.is_some())
    }

    /// Whether a branded domain of this host would take over such a name. It also serves `www.` before it.
    pub async fn covers_default_name(&self, host: &Host) -> Result<bool, StoreError> {
        let keys = [key(host.as_str()), key(&format!("www.{host}"))];
        Ok(!self.name_items(keys.into_iter()).await?.is_empty())
    }

    async fn name_items(&self, keys: impl Iterator<Item = Key>) -> Result<Vec<Item>, StoreError> {
        self.backend.get_many(Table::Links, keys.collect(), Read::Consistent).await
    }
}

fn key(host: &str) -> Key {
    Key::new("names", host)
}
