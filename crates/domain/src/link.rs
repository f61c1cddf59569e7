//! A link, and everything that it is made of.

pub mod access;
pub mod code;
pub mod expiry;
pub mod health;
pub mod history;
pub mod import_run;
pub mod label;
pub mod routing;
pub mod state;

use std::collections::BTreeSet;

use jiff::Timestamp;
use rand::Rng;

use crate::text::random_text::{random_text_after, sortable_time};
use crate::{
    Actor, Code, Domain, Host, Labels, LinkAccess, LinkState, Routing, RunId, SecretHash, Target,
    Workspace,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub key: LinkKey,
    pub id: LinkId,
    /// Someone chose the code, so it may be printed, and is never given out again.
    pub is_alias: bool,
    /// `None` for an anonymous link.
    pub workspace: Option<Workspace>,
    /// Counts the link's writes. A change is conditional on it.
    pub revision: u64,
    /// Whether `routing` can change. Swapping a shared link's target is a phishing trick, so this is
    /// settled at creation.
    pub editable: bool,
    pub permanent: bool,
    pub routing: Routing,
    pub access: LinkAccess,
    pub labels: Labels,
    pub origin: LinkOrigin,
    pub state: LinkState,
}

/// The default domain is stored without its host name, so changing the base URL keeps every link.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LinkKey {
    pub domain: Domain,
    pub code: Code,
}

text_type! {
    /// The id under which a link's clicks are stored. A code that is used again later therefore
    /// starts with none.
    LinkId
}

/// Who made a link, when and where.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LinkOrigin {
    pub created_by: Option<Actor>,
    pub manage_token: Option<SecretHash>,
    /// For an imported link, when it was made elsewhere.
    pub created_at: Timestamp,
    pub stored_at: Timestamp,
    /// Its total at the service that it came from. `None` if it was made here.
    pub imported_clicks: Option<u64>,
    /// The import that made it.
    pub import_run: Option<RunId>,
    /// For a link that was imported to the default domain: the hosts that it had in its files.
    pub old_hosts: BTreeSet<Host>,
}

impl LinkId {
    /// Tells a link from another that had its code and its date before. It is stored, so it must not change.
    pub fn checksum(&self) -> u32 {
        crc32fast::hash(self.0.as_bytes())
    }
}

impl Link {
    /// An anonymous link with a random code and no options.
    pub fn new(key: LinkKey, target: Target, now: Timestamp, rng: &mut impl Rng) -> Self {
        Self {
            key,
            // With the time first, links that are made together are neighbours in every index by id,
            // and share its pages. The rest is 70 bits, so no two in a millisecond draw the same.
            id: LinkId(random_text_after(now, rng, 12).into()),
            is_alias: false,
            workspace: None,
            revision: 1,
            editable: false,
            permanent: false,
            routing: Routing { target, ..Routing::default() },
            access: LinkAccess::default(),
            labels: Labels::default(),
            origin: LinkOrigin { created_at: now, stored_at: now, ..LinkOrigin::default() },
            state: LinkState::default(),
        }
    }

    /// Its ids were random throughout.
    pub fn is_from_first_release(&self) -> bool {
        !self.id.as_str().starts_with(&sortable_time(self.origin.stored_at))
    }

    /// Every target that the link holds, its own first. The denylist is checked against these.
    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        self.routing.targets().chain(self.labels.card.iter().flat_map(|card| &card.image))
    }

    /// As [`Self::targets`], each with the name of its field in the API.
    pub fn named_targets(&self) -> impl Iterator<Item = (String, &Target)> {
        self.routing.target_names().chain(["card.image_url".to_owned()]).zip(self.targets())
    }

    pub fn target_hosts(&self) -> impl Iterator<Item = Host> {
        self.targets().filter_map(Target::host)
    }

    pub fn target_bytes(&self) -> usize {
        self.targets().map(|target| target.as_str().len()).sum()
    }

    /// Of its targets and its metadata, which are what can make a link large.
    pub fn content_bytes(&self) -> usize {
        self.target_bytes() + self.labels.metadata.as_ref().map_or(0, |text| text.as_str().len())
    }

    /// Whether every visit to one path gets the same answer, so that a shared cache may keep it.
    pub fn is_plain(&self) -> bool {
        !self.routing.depends_on_visit() && !self.is_protected() && self.labels.card.is_none()
    }

    /// Whether it sends every visitor to its target, now and for good.
    pub fn is_unconditional(&self) -> bool {
        self.routing.rules.is_empty()
            && self.routing.variants.is_empty()
            && self.access == LinkAccess::default()
            && !self.state.blocked
    }

    /// What erasing leaves.
    pub fn without_content(self) -> Self {
        // The same paths go on answering 410.
        let Routing { forward_query, query_precedence, forward_path, .. } = self.routing;
        let state = LinkState { disabled: true, erased: true, ..LinkState::default() };
        Self {
            routing: Routing {
                forward_query,
                query_precedence,
                forward_path,
                ..Routing::default()
            },
            access: LinkAccess { password: None, click_limit: None, ..self.access },
            labels: Labels { archived: self.labels.archived, ..Labels::default() },
            state: LinkState { blocked: self.state.blocked, ..state },
            ..self
        }
    }
}
