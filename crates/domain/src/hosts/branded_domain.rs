use std::sync::Arc;

use jiff::Timestamp;
use rand::Rng;
use strum::{Display, EnumString, IntoStaticStr};

use crate::text::random_text::random_text;
use crate::{Actor, BaseUrl, DomainSettings, Host, Link, Workspace};

/// One workspace's claim to a host. Many may claim it, but only one can verify it.
#[derive(Clone, Debug, PartialEq)]
pub struct BrandedDomain {
    pub host: Host,
    pub workspace: Workspace,
    pub state: DomainState,
    /// What the TXT record must hold.
    pub challenge: String,
    pub settings: Arc<DomainSettings>,
    pub created_at: Timestamp,
    /// The first time. Once it has had a link, the host is this workspace's for good.
    pub verified_at: Option<Timestamp>,
    /// If the host was a name of the default domain before: when that ended.
    pub inherits_until: Option<Timestamp>,
    /// Whether the store has noted its first link, if it had one. Linnet 0.1.0 noted none.
    pub notes_use: bool,
    /// Counts the claim's writes; 0 until it is stored.
    pub revision: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case", const_into_str)]
pub enum DomainState {
    Pending,
    Active,
    Retired,
}

impl BrandedDomain {
    pub fn claim(host: Host, workspace: Workspace, now: Timestamp, rng: &mut impl Rng) -> Self {
        Self {
            host,
            workspace,
            state: DomainState::Pending,
            challenge: format!("linnet-verification={}", random_text(rng, 32)),
            settings: Arc::default(),
            created_at: now,
            verified_at: None,
            inherits_until: None,
            notes_use: true,
            revision: 0,
        }
    }

    pub fn challenge_name(&self) -> String {
        format!("_linnet.{}", self.host)
    }

    pub fn activate(&mut self, now: Timestamp, was_default: bool) {
        self.state = DomainState::Active;
        if self.verified_at.is_none() {
            self.verified_at = Some(now);
            self.inherits_until = was_default.then_some(now);
        }
    }

    /// Whether a link of the default domain was handed out under this host. Such a link goes on answering
    /// here, and keeps its code from the domain's own links.
    pub fn inherits(&self, link: &Link) -> bool {
        let is_this = |old: &Host| old.and_without_www().any(|each| each == self.host);
        let stored_at = Some(link.origin.stored_at);
        stored_at <= self.inherits_until
            || (link.origin.old_hosts.iter().any(is_this)
                && (stored_at <= self.verified_at || self.trusts(link)))
    }

    /// Once the domain is verified, only its workspace and root may say that a link had its host. Otherwise
    /// anyone could put a link on it.
    pub fn trusts(&self, link: &Link) -> bool {
        link.workspace.as_ref() == Some(&self.workspace)
            || link.origin.created_by == Some(Actor::root())
    }

    /// The domain as visitors meet it. If the base URL has its host, every link of the default domain is
    /// being handed out there.
    pub fn under(self, base_url: &BaseUrl) -> Self {
        if self.host != *base_url.host() {
            return self;
        }
        Self { inherits_until: Some(Timestamp::MAX), ..self }
    }
}
