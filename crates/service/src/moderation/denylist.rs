use std::collections::BTreeSet;

use linnet_domain::{Action, Cursor, Host, LabelError, Page, PublicSuffix, Target};
use linnet_index::{Filter, Flag, LinkQuery, Owner};
use tracing::instrument;

use crate::{Caller, ErrorKind, Moderation, Result, ServiceError, boxed, parse_cursor};

const ACTION: &str = "the denylist";
/// About 50 transactions, which leaves a function plenty of its time.
const MAX_HOSTS: usize = 5_000;
const PAGE: usize = 250;
/// A page of a search looks through this many entries.
const MAX_SEARCHED: usize = 50_000;
const MAX_SEARCH_CHARS: usize = 2_000;

/// What denying some hosts would do.
pub struct DenialReach {
    /// The links that lead to them, and are neither stopped nor expired. `None` while the index is being built,
    /// which must not hold up a takedown.
    pub links: Option<u64>,
    /// Those of the hosts that hold many unrelated people's sites.
    pub hosting_suffixes: Vec<Host>,
}

/// What came of taking a host off the list.
pub struct Removal {
    /// Whether it had an entry of its own.
    pub was_listed: bool,
    /// The entry of a parent that still covers it.
    pub covering: Option<Host>,
}

impl Moderation {
    /// Adds all the hosts, or none if one is refused. Returns how many different ones there were.
    /// A hosting service's suffix must be `confirmed`.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn deny_hosts(
        &self,
        caller: &Caller,
        hosts: &[String],
        confirmed: bool,
    ) -> Result<usize> {
        let hosts = deniable(caller, hosts)?;
        if let Some(suffix) = hosts.iter().find(|host| !confirmed && is_hosting(host)) {
            return Err(ErrorKind::ConfirmationNeeded.because(format!("{suffix} hosts the sites of many unrelated people; confirm that you mean to deny them all")));
        }
        let entry_for = |hosts: &[&Host]| {
            let names = hosts.iter().map(|host| host.as_str()).collect::<Vec<_>>().join(", ");
            caller.did(Action::DenylistAdded, names, None, self.clock.now())
        };
        self.store.deny(&hosts, entry_for).await?;
        Ok(hosts.len())
    }

    #[instrument(skip_all)]
    #[boxed]
    pub async fn reach_of_denying(&self, caller: &Caller, hosts: &[String]) -> Result<DenialReach> {
        let hosts = deniable(caller, hosts)?;
        let stops = [
            Filter::flag(Flag::Blocked),
            Filter::flag(Flag::Disabled),
            Filter::expired(self.clock.now()),
        ];
        let filter = Filter::all([Filter::under(&hosts), !Filter::any(stops)]);
        let matches = self.links.matches(LinkQuery::new(Owner::Anyone, filter, 0)).await;
        let links = ErrorKind::IndexBuilding.to_none(matches)?.map(|matches| matches.count);
        let hosting_suffixes = hosts.into_iter().filter(is_hosting).collect();
        Ok(DenialReach { links, hosting_suffixes })
    }

    /// Removes a host's own entry.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn allow_host(&self, caller: &Caller, host: &str) -> Result<Removal> {
        caller.require_root(ACTION)?;
        let host = parse(host)?;
        let mut entries = self.store.entries_over(&host).await?;
        let was_listed = entries.remove(&host);
        if was_listed {
            self.store
                .allow(&host, &caller.did(Action::DenylistRemoved, &host, None, self.clock.now()))
                .await?;
        }
        Ok(Removal { was_listed, covering: entries.pop_first() })
    }

    /// A `search` finds the entries that hold its text. If it is a host or an address, it also
    /// finds those that cover it, on the first page however long the list is.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn denied_hosts(
        &self,
        caller: &Caller,
        search: Option<&str>,
        cursor: Option<&str>,
    ) -> Result<Page<Host>> {
        caller.require_root(ACTION)?;
        let cursor = parse_cursor(cursor)?;
        let Some(search) = search.map(str::trim) else {
            return Ok(self.store.denied_hosts(cursor.as_ref(), PAGE).await?);
        };
        if search.chars().count() > MAX_SEARCH_CHARS {
            return Err(ErrorKind::InvalidText.on("q", LabelError::TooLong(MAX_SEARCH_CHARS)));
        }
        let host =
            Host::parse_listed(search).ok().or_else(|| search.parse::<Target>().ok()?.host());
        // As a host, "203.0" would be the address 203.0.0.0.
        let texts: Vec<_> =
            host.iter().map(Host::to_string).chain([search.to_lowercase()]).collect();
        let matches = |entry: &Host| texts.iter().any(|text| entry.as_str().contains(text));
        let covering = match &host {
            Some(host) => self.store.entries_over(host).await?,
            None => BTreeSet::new(),
        };

        let Page { mut items, mut next } =
            self.store.denied_hosts(cursor.as_ref(), MAX_SEARCHED).await?;
        items.retain(|entry| matches(entry) && !covering.contains(entry));
        if items.len() > PAGE {
            items.truncate(PAGE);
            next = items.last().map(|last| Cursor(last.to_string()));
        }
        let first = covering.into_iter().filter(|_| cursor.is_none());
        Ok(Page { items: first.chain(items).collect(), next })
    }
}

fn deniable(caller: &Caller, texts: &[String]) -> Result<BTreeSet<Host>> {
    caller.require_root(ACTION)?;
    if texts.len() > MAX_HOSTS {
        return Err(ServiceError::too_many("hosts", MAX_HOSTS));
    }
    let check = |host: Host| {
        match PublicSuffix::of(&host) {
        Some(PublicSuffix::Registry) => Err(ErrorKind::InvalidHost.because(format!("{host} is a public ending such as co.uk, shared by sites that have nothing to do with each other; name one site under it")).about("hosts")),
        Some(PublicSuffix::Hosting) | None => Ok(host),
    }
    };
    texts.iter().map(|text| parse(text).and_then(check)).collect()
}

fn is_hosting(host: &Host) -> bool {
    PublicSuffix::of(host) == Some(PublicSuffix::Hosting)
}

fn parse(text: &str) -> Result<Host> {
    Host::parse_listed(text).map_err(|error| {
        ErrorKind::InvalidHost
            .because(format!("host {:?} {error}", &text[..text.floor_char_boundary(100)]))
            .about("hosts")
    })
}
