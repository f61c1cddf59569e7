use jiff::Timestamp;
use rand::Rng;
use strum::{Display, EnumString, IntoStaticStr};

use crate::path_segment;
use crate::random_text::random_text;
use crate::{BaseUrl, Host, Target, TargetError, Workspace};

const PLACEHOLDER: &str = "{code}";
/// Stands in for the placeholder while a URL is serialised, which would encode the braces.
const STAND_IN: &str = "linnet0code0placeholder";
const MAX_FILLED_CHARS: usize = 200;

/// One workspace's claim to a host. Many may claim it, but only one can verify it.
#[derive(Clone, Debug, PartialEq)]
pub struct BrandedDomain {
    pub host: Host,
    pub workspace: Workspace,
    pub state: DomainState,
    /// What the TXT record must hold.
    pub challenge: String,
    pub root_url: Option<Target>,
    pub not_found_url: Option<NotFoundTarget>,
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

/// A target that may hold `{code}`, for the path that was asked for.
#[derive(Clone, Debug, PartialEq)]
pub struct NotFoundTarget(pub Target);

impl BrandedDomain {
    pub fn claim(host: Host, workspace: Workspace, now: Timestamp, rng: &mut impl Rng) -> Self {
        Self {
            host,
            workspace,
            state: DomainState::Pending,
            challenge: format!("linnet-verification={}", random_text(rng, 32)),
            root_url: None,
            not_found_url: None,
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

impl NotFoundTarget {
    pub fn parse(input: &str, own: &BaseUrl) -> Result<Self, TargetError> {
        let target = Target::parse(&input.replace(PLACEHOLDER, STAND_IN), own)?;
        // A visitor would get to choose the host.
        if target.host().is_some_and(|host| host.as_str().contains(STAND_IN)) {
            return Err(TargetError::PlaceholderInHost);
        }
        Ok(Self(Target::from_stored(target.as_str().replace(STAND_IN, PLACEHOLDER))))
    }

    /// Fills in a visitor's text so that it stays one path segment or query value.
    pub fn with_code(&self, code: &str) -> String {
        let code: String = code.chars().take(MAX_FILLED_CHARS).collect();
        self.0.as_str().replace(PLACEHOLDER, &path_segment(&code))
    }
}
