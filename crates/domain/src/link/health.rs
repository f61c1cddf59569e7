//! Whether a link's targets still answer.

use jiff::{SignedDuration, Timestamp};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use crate::{Link, Target, Title};

/// So many definite failures, an hour apart, make a target broken.
const FAILURES_NEEDED: u8 = 3;

/// An old service's total does not say how many people it was. One person and their mail scanner make fewer.
const IMPORTED_CLICKS_NEEDED: u64 = 10;

/// From best to worst.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "snake_case", const_into_str)]
pub enum HealthStatus {
    Ok,
    Unknown,
    Broken,
}

/// Of a link's worst target.
#[derive(Clone, Debug, PartialEq)]
pub struct Health {
    pub status: HealthStatus,
    pub checked_at: Timestamp,
    pub detail: Option<String>,
    /// Its place among the link's targets.
    pub place: usize,
}

/// What checking has noted in a link.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Checkup {
    /// `None` if it was passed over.
    pub health: Option<Health>,
    pub due_at: Timestamp,
    /// It is looked at daily, because it is busy.
    pub is_busy: bool,
    /// Two people have visited it, so its target is no one-time address.
    pub is_shared: bool,
    /// Webhooks were told that it is broken, and have not been told otherwise.
    pub is_announced: bool,
}

/// What one request for a target showed.
#[derive(Clone, Debug, PartialEq)]
pub enum Sign {
    Alive(Option<Title>),
    /// Many sites turn programs away, so this says nothing of what a person gets.
    Unclear(String),
    Dead(String),
    /// A host on the way was not free to be asked.
    Postponed,
}

/// What is known of one target. The links that share it share this.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub sign: Sign,
    /// Since it was last alive.
    pub failures: u8,
    pub checked_at: Timestamp,
}

impl Checkup {
    /// A link with so many clicks is busy.
    pub const BUSY_CLICKS: u64 = 100;

    pub fn interval(is_busy: bool) -> SignedDuration {
        SignedDuration::from_hours(if is_busy { 24 } else { 7 * 24 })
    }

    /// For when the link's targets change.
    pub fn outdate(&mut self) {
        self.due_at = Timestamp::UNIX_EPOCH;
        if let Some(health) = &mut self.health {
            let detail = Some("its targets have changed since".to_owned());
            *health = Health { status: HealthStatus::Unknown, detail, place: 0, ..*health };
        }
    }
}

impl Finding {
    pub fn after(earlier: Option<&Self>, sign: Sign, checked_at: Timestamp) -> Self {
        let before = earlier.map_or(0, |finding| finding.failures);
        let failures = match sign {
            Sign::Alive(_) => 0,
            Sign::Unclear(_) | Sign::Postponed => before,
            Sign::Dead(_) => before.saturating_add(1),
        };
        Self { sign, failures, checked_at }
    }

    /// For someone who has asked for the check, one definite failure is enough.
    pub fn conclusive(self) -> Self {
        if matches!(self.sign, Sign::Dead(_)) {
            Self { failures: FAILURES_NEEDED, ..self }
        } else {
            self
        }
    }

    pub fn health(&self, place: usize) -> Health {
        let (status, detail) = match &self.sign {
            Sign::Alive(_) => (HealthStatus::Ok, None),
            Sign::Unclear(cause) => (HealthStatus::Unknown, Some(cause.clone())),
            Sign::Postponed => {
                (HealthStatus::Unknown, Some("its site could not be asked just then".to_owned()))
            }
            Sign::Dead(cause) if self.failures < FAILURES_NEEDED => {
                (HealthStatus::Unknown, Some(format!("{cause}, and it will be tried again")))
            }
            Sign::Dead(cause) => (HealthStatus::Broken, Some(cause.clone())),
        };
        Health { status, checked_at: self.checked_at, detail, place }
    }

    pub fn due_at(&self, is_busy: bool) -> Timestamp {
        self.checked_at
            + match (&self.sign, self.failures) {
                (Sign::Dead(_), ..FAILURES_NEEDED) => SignedDuration::from_hours(1),
                (Sign::Postponed, _) => Checkup::interval(true),
                (_, failures) => Checkup::interval(is_busy || failures > 0),
            }
    }
}

impl Link {
    /// A request can spend a one-time address, so some links are left alone even if someone asks.
    pub fn why_unchecked(&self) -> Option<&'static str> {
        let causes = [
            (self.labels.no_check, "its check is turned off"),
            (self.access.password.is_some(), "it has a password"),
            (self.access.click_limit.is_some(), "it has a click limit"),
            (self.labels.external_id.is_some(), "it has an external id"),
            (self.is_withdrawn() || self.state.blocked, "it is disabled or blocked"),
            (!self.routing.targets().any(Target::is_web), "it leads to no web page"),
        ];
        causes.into_iter().find_map(|(holds, cause)| holds.then_some(cause))
    }

    /// Each with its place among all. Of a link that has expired, only the fallback is in use.
    pub fn targets_to_check(&self, now: Timestamp) -> impl Iterator<Item = (usize, &Target)> {
        let is_over = self.access.has_expired(now);
        let is_used = move |target| !is_over || self.routing.fallback.as_ref() == Some(target);
        let is_checked = self.why_unchecked().is_none();
        self.routing
            .targets()
            .enumerate()
            .filter(move |&(_, target)| is_checked && target.is_web() && is_used(target))
    }

    /// Whether its target is surely meant for many. An import makes an alias of every code, so there only
    /// the old service's clicks can tell.
    pub fn is_public(&self) -> bool {
        self.origin.imported_clicks.map_or(self.is_alias, |clicks| clicks >= IMPORTED_CLICKS_NEEDED)
    }

    /// As it was last noted, whether or not the link is still checked.
    pub fn noted_health(&self) -> Option<&Health> {
        self.state.checkup.as_ref()?.health.as_ref()
    }
}
