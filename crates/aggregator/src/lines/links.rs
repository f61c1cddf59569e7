//! Finds the link that answered each visit.
//!
//! A record that is delivered again must lead to the same link. So this ignores whether a link or a
//! domain has been stopped since, and ignores any that was made after the visit.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;
use jiff::Timestamp;
use linnet_clicks::ClickedLink;
use linnet_domain::{
    BaseUrl, BrandedDomain, Domain, DomainState, Host, Link, LogLine, Lookup, Slot, Workspace,
};
use linnet_store::{Occupant, Store, StoreError};

use super::visits::PlacedLine;

/// An item from the SDK takes several times the memory of the link in it.
const LINKS_A_READ: usize = 200;

/// Reads each link and each domain once.
pub struct LinkFinder<'a> {
    store: &'a Store,
    base_url: &'a BaseUrl,
    /// By logged host: the branded domains that it may mean.
    branded: HashMap<String, Vec<Host>>,
    domains: HashMap<Host, BrandedDomain>,
    links: HashMap<Slot, Option<Arc<Known>>>,
    /// Redirects that no link can have answered.
    pub unmatched: u64,
    /// Links and domains that cannot be read. No retry would mend them, so counting goes on.
    pub damaged: Vec<StoreError>,
}

pub struct Known {
    pub link: Link,
    until: Option<Timestamp>,
    pub clicked: Arc<ClickedLink>,
}

impl Known {
    fn was_there(&self, at: Timestamp) -> bool {
        self.link.origin.stored_at <= at && self.until.is_none_or(|end| at < end)
    }

    /// Whether the visitor got the link's fallback address. CloudFront's log line should say so too, but
    /// this does not rely on that.
    fn fell_back(&self, at: Timestamp) -> bool {
        self.link.routing.fallback.is_some() && self.link.access.has_expired(at)
    }
}

/// A branded domain or the default one, and a path on it.
type Address<'a> = (Option<&'a Host>, &'a str);

impl<'a> LinkFinder<'a> {
    pub fn new(store: &'a Store, base_url: &'a BaseUrl) -> Self {
        Self {
            store,
            base_url,
            branded: HashMap::default(),
            domains: HashMap::default(),
            links: HashMap::default(),
            unmatched: 0,
            damaged: Vec::new(),
        }
    }

    pub fn links_held(&self) -> usize {
        self.links.len()
    }

    pub fn has_link_of_first_release(&self) -> bool {
        self.links.values().flatten().any(|known| known.link.is_from_first_release())
    }

    /// Only for a line whose domains have been read.
    pub fn domain_of(&self, line: &LogLine<'_>) -> Domain {
        address(line, &self.branded, &self.domains).0.cloned().into()
    }

    /// One for each visit, once their domains have been read.
    pub async fn find(
        &mut self,
        lines: &[PlacedLine<'_>],
    ) -> Result<Vec<Option<Arc<Known>>>, StoreError> {
        let Self { store, branded, domains, links, unmatched, damaged, .. } = self;
        let mut earliest: HashMap<Address<'_>, Timestamp> = HashMap::default();
        for PlacedLine { line, .. } in lines {
            let at = earliest.entry(address(line, branded, domains)).or_insert(line.at);
            *at = line.at.min(*at);
        }

        // The exact code is read first. Other spellings of it are read only if that link cannot have
        // answered.
        let by_address = loop {
            let mut unread = BTreeSet::new();
            let by_address: HashMap<_, _> = (earliest.iter())
                .map(|(&(host, path), &since)| {
                    let site = host.map(|host| &domains[host]);
                    ((host, path), links_at(site, path, since, links, &mut unread))
                })
                .collect();
            if unread.is_empty() {
                break by_address;
            }
            for slots in unread.into_iter().collect::<Vec<_>>().chunks(LINKS_A_READ) {
                let found = store.recent_occupants(slots).await?;
                links.extend(slots.iter().map(|slot| (slot.clone(), None)));
                for (slot, Occupant { link, until }) in found.found {
                    let clicked = Arc::new(ClickedLink::from(&link));
                    links.insert(slot, Some(Arc::new(Known { link, until, clicked })));
                }
                damaged.extend(found.damaged);
            }
        };

        let answerer = |PlacedLine { line, .. }: &PlacedLine<'_>| {
            let address = address(line, branded, domains);
            let link = by_address[&address].iter().find(|known| known.was_there(line.at));
            // A branded domain also redirects codes that it does not have.
            let names_a_code = |lookup: Lookup| lookup.candidates(Domain::Default).next().is_some();
            *unmatched += u64::from(
                link.is_none()
                    && address.0.is_none()
                    && Lookup::from_path(line.path).is_some_and(names_a_code),
            );
            link.filter(|known| !known.fell_back(line.at)).cloned()
        };
        Ok(lines.iter().map(answerer).collect())
    }

    pub async fn read_domains(&mut self, lines: &[PlacedLine<'_>]) -> Result<(), StoreError> {
        for logged in lines.iter().map(|click| &*click.line.host) {
            if self.branded.contains_key(logged) {
                continue;
            }
            let mut verified = Vec::new();
            let candidates =
                Host::from_header(logged).map(|host| self.base_url.branded_candidates(&host));
            for host in candidates.into_iter().flatten() {
                if let Some(domain) = self.verified(&host).await? {
                    self.domains.insert(host.clone(), domain.under(self.base_url));
                    verified.push(host);
                }
            }
            self.branded.insert(logged.to_owned(), verified);
        }
        Ok(())
    }

    /// Only a verified host has an item, so even a damaged item shows that it is a branded domain.
    async fn verified(&mut self, host: &Host) -> Result<Option<BrandedDomain>, StoreError> {
        match self.store.domain(host).await {
            Err(error @ StoreError::Malformed(_)) => {
                self.damaged.push(error);
                Ok(Some(BrandedDomain {
                    host: host.clone(),
                    workspace: Workspace::default(),
                    state: DomainState::Active,
                    challenge: String::new(),
                    settings: Arc::default(),
                    created_at: Timestamp::MIN,
                    verified_at: Some(Timestamp::MIN),
                    inherits_until: None,
                    notes_use: false,
                    revision: 0,
                }))
            }
            domain => domain,
        }
    }
}

fn address<'a>(
    line: &'a LogLine<'_>,
    branded: &'a HashMap<String, Vec<Host>>,
    domains: &HashMap<Host, BrandedDomain>,
) -> Address<'a> {
    let was_verified = |host: &&Host| domains[*host].verified_at.is_some_and(|at| at <= line.at);
    (branded[&*line.host].iter().find(was_verified), line.path)
}

/// The links that an address may have led to from `since` on, in the order the redirect tries them.
/// If it takes a link that has not been read yet, that one's key goes into `unread`.
fn links_at(
    site: Option<&BrandedDomain>,
    path: &str,
    since: Timestamp,
    known: &HashMap<Slot, Option<Arc<Known>>>,
    unread: &mut BTreeSet<Slot>,
) -> Vec<Arc<Known>> {
    let mut links = Vec::new();
    for candidate in Lookup::from_path(path).iter().flat_map(|lookup| lookup.candidates_on(site)) {
        let Some(link) = known.get(&candidate.slot) else {
            unread.insert(candidate.slot);
            break;
        };
        links.extend(link.clone().filter(|known| candidate.accepts(&known.link)));
        if links.last().is_some_and(|known| known.was_there(since) && known.until.is_none()) {
            break;
        }
    }
    links
}
