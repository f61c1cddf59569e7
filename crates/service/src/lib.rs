//! Linnet's use cases, by subject. Each one authorises its caller, so no front end can differ from another.

mod access;
mod analytics;
mod checks;
mod counting;
mod domains;
mod error;
mod expired_links;
mod links;
mod moderation;
mod policy;
mod rate_limits;
mod targets;
mod webhooks;

use std::sync::Arc;
use std::time::Duration;

// Every public use case returns a boxed future. A plain `async fn` is compiled again, with all that it calls, in each
// crate that awaits it.
use async_recursion::async_recursion as boxed;
use backon::{BackoffBuilder, ExponentialBuilder};
use jiff::{SignedDuration, Timestamp};
use linnet_domain::{Clock, Cursor, Deadline, InvalidCursor, Role};
use linnet_outbound::Sender;
use linnet_store::Store;
use tracing::instrument;

pub use access::Access;
pub use access::caller::Caller;
pub use access::fallout::{Cascade, Fallout};
pub use access::handovers::HANDOVER_PATH;
pub use access::keys::{KeyDetails, NewKey};
pub use access::members::{MemberChange, MemberDetails};
pub use access::sessions::SESSION_LIFE;
pub use access::sign_on::{SIGN_ON_LIFE, SIGN_ON_RETURN_PATH, SignOnStart};
pub use analytics::Analytics;
pub use analytics::clicks::archived::{ClicksFilter, ClicksPage, ClicksRequest};
pub use analytics::misses::Misses;
pub use analytics::outcomes::{ConversionTotal, Conversions, LinksClicked, NoConversions};
pub use analytics::reports::{Freshness, ReportRequest, Reports};
pub use analytics::shares::{LinkLabel, SHARE_PATH, SharedReport};
pub use analytics::top_links::TopLink;
pub use checks::Checks;
pub use checks::checker::Checker;
pub use counting::CatchUp;
pub use domains::advice::SetupStep;
pub use domains::brand_body::brand_body;
pub use domains::logo::QrStyle;
pub use domains::{DomainName, Domains, NewDomain};
pub use error::{ErrorKind, ServiceError};
pub use expired_links::ExpiredLinks;
pub use links::Links;
pub use links::bulk::MAX_BATCH_ROWS;
pub use links::bulk::edits::{Edited, LinkEdit};
pub use links::bulk::runs::RecentImport;
pub use links::bulk::tags::TagStep;
pub use links::bulk::undo::{Kept, UndoStep};
pub use links::create::Created;
pub use links::create::batch::BatchOptions;
pub use links::create::new_link::{Idempotency, NewLink};
pub use links::find::LinkName;
pub use links::history::NamedChange;
pub use links::inspect::LinkDetails;
pub use links::list::compatible::{WorkspaceTotals, read_search};
pub use links::list::{CountedLink, Matches};
pub use links::unlock::Unlocked;
pub use linnet_clicks::RangeRequest;
pub use linnet_index::{Filter, Flag, Index, Progress, Sort, SortKey, Totals, Usage};
pub use linnet_oidc::SignOnOptions;
pub use linnet_outbound::Dns;
pub use moderation::Moderation;
pub use moderation::denylist::{DenialReach, Removal};
pub use moderation::review::{Decision, ReviewedReport};
pub use policy::{Anonymous, Platform, Policy};
pub use webhooks::deliverer::Deliverer;
pub use webhooks::{WebhookStatus, Webhooks};

use rate_limits::RateLimits;
use targets::Targets;

pub type Result<T, E = ServiceError> = std::result::Result<T, E>;

/// Hands out the use cases of each subject. It is cheap to clone.
#[derive(Clone)]
pub struct Service(Arc<Subjects>);

struct Subjects {
    links: Links,
    access: Access,
    domains: Domains,
    moderation: Moderation,
    analytics: Analytics,
    webhooks: Webhooks,
    checks: Checks,
}

impl Service {
    pub fn new(store: Store, clock: Clock, policy: Policy) -> Self {
        let policy = Arc::new(policy);
        let targets = Targets { store: store.clone(), policy: policy.clone() };
        let rate_limits =
            RateLimits { store: store.clone(), clock: clock.clone(), policy: policy.clone() };
        let links = Links {
            index: Index::new(store.clone()),
            store,
            clock,
            policy,
            rate_limits,
            targets,
            tried_backfill: Arc::default(),
            has_adopted_names: Arc::default(),
            catch_up: Arc::default(),
        };

        let Links { store, clock, policy, rate_limits, targets, .. } = links.clone();
        let domains = Domains { store, clock, policy, rate_limits, targets, links: links.clone() };
        let Links { store, clock, policy, rate_limits, .. } = links.clone();
        let access = Access { store, clock, policy, rate_limits };
        let Access { store, clock, policy, rate_limits } = access.clone();
        let analytics =
            Analytics { store: store.clone(), clock: clock.clone(), links: links.clone() };
        let deliverer = Deliverer {
            store: store.clone(),
            clock: clock.clone(),
            base_url: policy.base_url.clone(),
            sender: Sender::new(policy.settings.webhook_networks.clone()),
            attempts: Arc::default(),
        };
        let webhooks = Webhooks {
            store: store.clone(),
            clock: clock.clone(),
            rate_limits: rate_limits.clone(),
            deliverer,
        };
        let checker =
            Checker::new(store.clone(), links.index.clone(), clock.clone(), &policy.settings);
        let checks = Checks { links: links.clone(), checker };
        let moderation = Moderation {
            store,
            clock,
            policy,
            rate_limits,
            links: links.clone(),
            domains: domains.clone(),
        };
        Self(Arc::new(Subjects { links, access, domains, moderation, analytics, webhooks, checks }))
    }

    pub fn links(&self) -> &Links {
        &self.0.links
    }

    pub fn access(&self) -> &Access {
        &self.0.access
    }

    pub fn domains(&self) -> &Domains {
        &self.0.domains
    }

    pub fn moderation(&self) -> &Moderation {
        &self.0.moderation
    }

    pub fn analytics(&self) -> &Analytics {
        &self.0.analytics
    }

    pub fn webhooks(&self) -> &Webhooks {
        &self.0.webhooks
    }

    pub fn checks(&self) -> &Checks {
        &self.0.checks
    }

    /// For the background work of one machine.
    pub fn expired_links(&self) -> ExpiredLinks {
        let Links { store, index, clock, .. } = self.0.links.clone();
        ExpiredLinks { store, index, clock }
    }

    #[instrument(skip_all)]
    #[boxed]
    pub async fn probe_store(&self) -> Result<()> {
        Ok(self.0.links.store.probe(self.now()).await?)
    }

    /// For the background work of one machine.
    pub fn index(&self) -> &Index {
        &self.0.links.index
    }

    pub fn policy(&self) -> &Policy {
        &self.0.links.policy
    }

    pub fn now(&self) -> Timestamp {
        self.0.links.clock.now()
    }

    pub fn deadline_in(&self, time: SignedDuration) -> Deadline {
        self.0.links.clock.deadline_in(time)
    }
}

fn parse_cursor(text: Option<&str>) -> Result<Option<Cursor>, InvalidCursor> {
    text.map(str::parse).transpose()
}

fn parse_role(text: &str) -> Result<Role> {
    text.parse().map_err(|_| ErrorKind::InvalidRole.on("role", "must be read, write or admin"))
}

/// The waits between tries of a write that others keep getting ahead of.
fn pauses() -> impl Iterator<Item = Duration> {
    let pauses = ExponentialBuilder::new().with_min_delay(Duration::from_millis(1));
    pauses.with_max_times(10).with_jitter().build()
}
