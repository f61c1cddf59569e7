//! The denylist: an item for each host, so a look-up costs the same however long the list is.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use futures_util::future::try_join_all;

use linnet_domain::{AuditEntry, BrandedDomain, Cursor, Host, Link, LinkId, Page};
use serde::{Deserialize, Serialize};

use crate::backend::item::{REVISION, bucket_of};
use crate::backend::{Change, Condition, Item, Key, MAX_CHANGES, Read, Table};
use crate::domains::{self, DomainItem};
use crate::{List, Result, Store};

const PREFIX: &str = "deny#";
const BUCKETS: usize = 16;

/// What can stop some links from outside: denied hosts, retired domains and used-up click limits.
#[derive(Default)]
pub struct Screening {
    listed: HashSet<Host>,
    pub domains: HashMap<Host, BrandedDomain>,
    /// Of the links that were screened and have a click limit.
    pub clicks_left: HashMap<LinkId, u64>,
    /// Of the workspaces of links that were once checked, those that still check targets.
    pub checking: HashSet<linnet_domain::Workspace>,
}

/// The whole list as it was last read, with its revision.
pub(crate) type KnownDenylist = tokio::sync::Mutex<(u64, Arc<[Host]>)>;

#[derive(Serialize, Deserialize)]
struct EntryItem {
    host: String,
}

#[derive(Deserialize)]
struct RevisionItem {
    rev: u64,
}

impl Screening {
    /// The entry that covers the host, if any does.
    pub fn denial(&self, host: &Host) -> Option<Host> {
        host.with_parents().find(|each| self.listed.contains(each))
    }
}

impl Store {
    /// Reads what can stop these links from outside: the denylist, their domains and their limits' counts.
    pub async fn screen_links(&self, links: &[&Link]) -> Result<Screening> {
        let hosts = links
            .iter()
            .flat_map(|link| link.target_hosts().chain(link.key.domain.host().cloned()));
        let screening = self.screen(&hosts.collect()).await?;
        let checked = links.iter().filter(|link| link.noted_health().is_some());
        let workspaces: Vec<_> = checked.filter_map(|link| link.workspace.as_ref()).collect();
        let checking = self.checking_among(workspaces).await?;
        Ok(Screening { clicks_left: self.clicks_left(links).await?, checking, ..screening })
    }

    /// Whether hosts are denied or are branded domains, perhaps a second out of date.
    pub async fn screen(&self, hosts: &BTreeSet<Host>) -> Result<Screening> {
        let entries = hosts.iter().flat_map(Host::with_parents).map(|host| entry_key(&host));
        let holders =
            hosts.iter().filter(|host| host.is_domain_name()).flat_map(Host::and_without_www);
        let holders = holders.map(|host| domains::holder_key(&host));
        let mut screening = Screening::default();
        let keys = entries.chain(holders).collect();
        for item in self.backend.get_many(Table::Links, keys, Read::Eventual).await? {
            if item.key.partition.starts_with(PREFIX) {
                screening.listed.insert(Host::from_stored(item.key.sort));
            } else {
                let domain = BrandedDomain::try_from(item.decode::<DomainItem>()?)?;
                screening.domains.insert(domain.host.clone(), domain);
            }
        }
        Ok(screening)
    }

    /// The entries that cover the host now: its own, and its parents'.
    pub async fn entries_over(&self, host: &Host) -> Result<BTreeSet<Host>> {
        let keys = host.with_parents().map(|host| entry_key(&host)).collect();
        let entries = self.backend.get_many(Table::Links, keys, Read::Consistent).await?;
        Ok(entries.into_iter().map(|entry| Host::from_stored(entry.key.sort)).collect())
    }

    /// Changes with the list, so a verdict holds for as long as this does. 0 if it was never used.
    pub async fn denylist_revision(&self) -> Result<u64> {
        let item: Option<RevisionItem> = self.get(revision_key(), Read::Eventual).await?;
        Ok(item.map_or(0, |item| item.rev))
    }

    /// After a failure some of the hosts may be listed. Adding them again is harmless.
    /// Each commit has an audit entry for the hosts in it.
    pub async fn deny(
        &self,
        hosts: &BTreeSet<Host>,
        entry_for: impl Fn(&[&Host]) -> AuditEntry,
    ) -> Result<()> {
        for hosts in hosts.iter().collect::<Vec<_>>().chunks(MAX_CHANGES - 2) {
            let mut changes = vec![raise_revision(), self.audit_change(&entry_for(hosts))?];
            for host in hosts {
                changes.push(Change::put(Item::new(
                    entry_key(host),
                    &EntryItem { host: host.to_string() },
                )?));
            }
            self.commit_to_denylist(changes).await?;
        }
        Ok(())
    }

    pub async fn allow(&self, host: &Host, entry: &AuditEntry) -> Result<()> {
        self.commit_to_denylist(vec![
            raise_revision(),
            Change::delete(entry_key(host)),
            self.audit_change(entry)?,
        ])
        .await
    }

    /// It is read again only when it has changed.
    pub async fn whole_denylist(&self) -> Result<Arc<[Host]>> {
        let revision = self.denylist_revision().await?;
        let mut known = self.denylist.lock().await;
        if known.0 != revision {
            let partitions: Vec<_> =
                (0..BUCKETS).map(|bucket| format!("{PREFIX}{bucket}")).collect();
            let reads =
                partitions.iter().map(|partition| self.list_all::<EntryItem>(partition, ""));
            let entries = try_join_all(reads).await?.into_iter().flatten();
            *known = (revision, entries.map(|entry| Host::from_stored(entry.host)).collect());
        }
        Ok(known.1.clone())
    }

    /// Goes through the buckets in turn, so hosts come in no order that a person would see.
    pub async fn denied_hosts(&self, after: Option<&Cursor>, limit: usize) -> Result<Page<Host>> {
        let mut hosts = Vec::new();
        let mut after = after;
        for bucket in after.map_or(0, |cursor| bucket_of(&cursor.0, BUCKETS))..BUCKETS {
            let partition = &format!("{PREFIX}{bucket}");
            let list = List::new(partition, after.take(), limit - hosts.len());
            let page: Page<EntryItem> = self.list(list).await?;
            hosts.extend(page.items.into_iter().map(|entry| Host::from_stored(entry.host)));
            if page.next.is_some() || hosts.len() >= limit {
                return Ok(Page {
                    next: hosts.last().map(|last| Cursor(last.to_string())),
                    items: hosts,
                });
            }
        }
        Ok(Page { items: hosts, next: None })
    }
}

fn entry_key(host: &Host) -> Key {
    Key::new(format!("{PREFIX}{}", bucket_of(host.as_str(), BUCKETS)), host.as_str())
}

fn raise_revision() -> Change {
    Change::increment(Item::empty(revision_key()), REVISION, Condition::Always)
}

fn revision_key() -> Key {
    Key::new("denylist", "revision")
}
