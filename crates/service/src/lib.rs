//! Linnet's use cases. Each one authorises its caller, so no front end can differ from another.

mod abuse;
mod archived_clicks;
mod batch;
mod caller;
mod change;
mod create;
mod denylist;
mod dns;
mod domains;
mod edit;
mod error;
mod find;
mod imported;
mod inspect;
mod keys;
mod limits;
mod list;
mod new_link;
mod patch;
mod repeats;
mod reports;
mod routing;
mod sessions;
mod targets;
mod workspaces;

use std::sync::Arc;

use jiff::Timestamp;
use linnet_domain::{
    BaseUrl, Clock, CodeLength, Cursor, Host, InvalidCursor, Retention, SecretHash,
};
use linnet_store::Store;

pub use abuse::ReviewedReport;
pub use archived_clicks::ClicksRequest;
pub use batch::{BatchOptions, MAX_BATCH_ROWS};
pub use caller::Caller;
pub use create::Created;
pub use dns::Dns;
pub use domains::{DomainName, DomainTargets, NewDomain};
pub use edit::LinkEdit;
pub use error::ServiceError;
pub use find::LinkName;
pub use imported::Imported;
pub use inspect::LinkDetails;
pub use keys::NewKey;
pub use list::ListRequest;
pub use new_link::{Idempotency, NewLink};
pub use patch::Patch;
pub use reports::{RangeRequest, TopLink, WorkspaceReport};
pub use routing::{NewRule, NewVariant};
pub use sessions::SESSION_LIFE;

/// How often a change is read and tried again when others get in first.
const MAX_TRIES: usize = 8;

#[derive(Clone)]
pub struct Service {
    store: Store,
    clock: Clock,
    policy: Arc<Policy>,
}

/// What the operator has decided.
#[derive(Clone, Debug)]
pub struct Policy {
    pub base_url: BaseUrl,
    /// The other names that lead to the default domain. No link may point at them.
    pub other_hosts: Vec<Host>,
    pub root_key: SecretHash,
    /// Whether links can be made without a key.
    pub anonymous: bool,
    /// The longest that an anonymous link may live.
    pub anonymous_life: Option<Retention>,
    /// Anonymous creates, and abuse reports, a minute from one address. 0 is no limit.
    pub rate_limit: u32,
    /// Write requests a minute with one key. 0 is no limit.
    pub key_rate_limit: u32,
    pub code_length: CodeLength,
    pub expired_retention: Retention,
}

impl Policy {
    pub const DEFAULT_RATE_LIMIT: u32 = 30;
}

impl Service {
    pub fn new(store: Store, clock: Clock, policy: Policy) -> Self {
        Self { store, clock, policy: Arc::new(policy) }
    }

    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    pub fn now(&self) -> Timestamp {
        self.clock.now()
    }
}

fn parse_cursor(text: Option<&str>) -> Result<Option<Cursor>, InvalidCursor> {
    text.map(str::parse).transpose()
}
