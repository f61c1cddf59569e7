//! Linnet's vocabulary and rules. Nothing here does I/O: time and randomness are passed in.

#[macro_use]
mod text_type;

mod abuse_report;
mod access;
mod clicks;
mod conversion;
mod hosts;
mod link;
mod page;
mod text;
mod time;
mod visit;
mod webhook;

pub use abuse_report::{AbuseReport, Evidence, Reason, ReasonError};
pub use access::actor::Actor;
pub use access::api_key::{ApiKey, KeyId, Role, descendants};
pub use access::audit::{Action, AuditEntry};
pub use access::email::{Email, EmailError};
pub use access::grant::{Grant, Grantee, GroupName};
pub use access::issuer::{Issuer, is_https_or_loopback};
pub use access::member::{Member, Standing};
pub use access::person::{Person, PersonId};
pub use access::secret::{Secret, SecretHash, SecretKind, WeakSecret};
pub use access::session::{Handover, Holder, Session};
pub use access::share::{Share, ShareId};
pub use access::workspace::{Workspace, WorkspaceError};
pub use clicks::calendar::{Calendar, Day, ZoneChange};
pub use clicks::campaign::{Campaign, UtmPreset};
pub use clicks::checkpoints::Checkpoints;
pub use clicks::head::{Head, Subtotal};
pub use clicks::log_line::{self, Answer, LogLine, Remark};
pub use clicks::stream_position::{Marks, Sequence, ShardId, StreamId};
pub use clicks::summary::{
    Breakdown, ClickTotals, Dimension, Period, QuarterHours, Sketch, Subject, Summary, SummaryKey,
    Tally,
};
pub use clicks::tag_renames::{TagRename, TagRenames};
pub use clicks::visitor_hash::{AddressHash, VisitorHasher, VisitorId};
pub use conversion::token::ConversionToken;
pub use conversion::{
    Attribution, Conversion, ConversionKind, ConversionName, Currency, NameTotal,
};
pub use hosts::base_url::{BaseUrl, BaseUrlError};
pub use hosts::branded_domain::{BrandedDomain, DomainState};
pub use hosts::compatible_apis::CompatibleApis;
pub use hosts::domain_settings::{Brand, DefaultDomain, DomainSettings, Logo, NotFoundTarget};
pub use hosts::host::{Domain, Host, HostError};
pub use hosts::networks::Networks;
pub use hosts::origins::Origins;
pub use hosts::public_suffix::PublicSuffix;
pub use link::access::{ClickLimit, LinkAccess, PasswordHash};
pub use link::code::{AliasError, Code, CodeLength, path_segment};
pub use link::expiry::{ExpiryError, check_schedule, choose_expiry, parse_time};
pub use link::health::{Checkup, Finding, Health, HealthStatus, Sign};
pub use link::history::difference::Difference;
pub use link::history::{LinkChange, restore_field};
pub use link::import_run::{Hold, ImportRun, InvalidRunId, RunId};
pub use link::label::{Card, ExternalId, LabelError, Labels, Metadata, Tag, Title};
pub use link::routing::Routing;
pub use link::routing::rule::{Country, Device, Language, Rule, RuleError, RuleName};
pub use link::routing::schemes::{Schemes, SchemesError};
pub use link::routing::target::{Target, TargetError};
pub use link::routing::variant::{Variant, VariantName};
pub use link::state::{LinkState, Status};
pub use link::{Link, LinkId, LinkKey, LinkOrigin};
pub use page::{Cursor, InvalidCursor, Order, Page};
pub use text::color::{Color, ColorError};
pub use time::clock::{Clock, Deadline, whole_milliseconds};
pub use time::retention::Retention;
pub use time::staleness;
pub use visit::accept_language;
pub use visit::destination::{CountryLookup, Destination, QueryPrecedence, Visitor};
pub use visit::lookup::{Candidate, Lookup, Slot};
pub use visit::{agent, pass, scan};
pub use webhook::delivery::{Attempt, Delivery, EventContent};
pub use webhook::{EventType, Pause, Subscription, Webhook, WebhookId};

/// Property tests run the same cases every time, so a failure can be repeated.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
