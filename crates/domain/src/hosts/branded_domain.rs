use std::sync::Arc;

use jiff::Timestamp;
use rand::Rng;
use strum::{Display, EnumString, IntoStaticStr};

use crate::text::random_text::random_text;
use crate::{DomainSettings, Host, Workspace};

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
            notes_use: true,
            revision: 0,
        }
    }

    pub fn challenge_name(&self) -> String {
        format!("_linnet.{}", self.host)
    }

    pub fn activate(&mut self, now: Timestamp) {
        self.state = DomainState::Active;
        self.verified_at.get_or_insert(now);
    }
}
