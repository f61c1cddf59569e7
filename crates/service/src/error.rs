use hickory_resolver::net::NetError;
use jiff::Timestamp;
use linnet_archive::ArchiveError;
use linnet_clicks::{DamagedSketch, RangeError};
use linnet_domain::{
    AliasError, Code, ColorError, DomainState, Email, EmailError, ExpiryError, Host, HostError,
    ImportRun, InvalidCursor, InvalidRunId, LabelError, ReasonError, Role, RuleError, TargetError,
    Workspace, WorkspaceError,
};
use linnet_oidc::OidcError;
use linnet_store::StoreError;
use linnet_webhooks::ReceiverError;

use crate::PasswordError;

/// Why a use case failed. Each message is fit to show the caller; sources are for the log.
///
/// Where a cause can come from several fields, the variant begins with the field's name.
#[derive(Debug, thiserror::Error)]
pub enum ServiceError {
    #[error("{0} {1}")]
    Target(String, TargetError),
    #[error("a link's targets may have at most {0} bytes together")]
    TargetsTooLong(usize),
    #[error("{0} {1}")]
    Rule(String, RuleError),
    #[error("imported.clicks may be at most {0}")]
    ImportedClicks(u64),
    #[error("imported.held_for may have password, restriction and disabled")]
    Hold,
    #[error("imported.run {0}")]
    RunId(#[from] InvalidRunId),
    #[error("visits[{0}].at must be a time in the past")]
    VisitTime(usize),
    #[error("status must be active, scheduled, expired, used_up, disabled, blocked or retired")]
    Status,
    #[error(transparent)]
    Password(#[from] PasswordError),
    #[error("max_clicks must be a whole number from 1 to {0}")]
    MaxClicks(u64),
    #[error("query_precedence must be target or visit")]
    QueryPrecedence,
    #[error("brand.color {0}")]
    BrandColor(ColorError),
    #[error("{0} must be a JSON {1} of at most {2} bytes")]
    AppFile(&'static str, &'static str, usize),
    #[error("all_workspaces cannot be combined with workspace, anonymous or external_id")]
    AllWorkspaces,
    #[error("alias {0}")]
    Alias(#[from] AliasError),
    #[error(transparent)]
    Expiry(#[from] ExpiryError),
    #[error("{0} {1}")]
    Host(&'static str, HostError),
    #[error("host {0:?} {1}")]
    ListedHost(String, HostError),
    #[error(
        "{0} is a public ending such as co.uk, shared by sites that have nothing to do with each other; name one site under it"
    )]
    RegistrySuffix(Host),
    #[error("{0} hosts the sites of many unrelated people; confirm that you mean to deny them all")]
    HostingSuffix(Host),
    #[error("workspace {0}")]
    Workspace(#[from] WorkspaceError),
    #[error("role must be read, write or admin")]
    Role,
    #[error(transparent)]
    Range(#[from] RangeError),
    #[error("{0} {1}")]
    Label(&'static str, LabelError),
    #[error(transparent)]
    Cursor(#[from] InvalidCursor),
    #[error(
        "since must be the resume of an earlier reply, unchanged, and no older than the archive's retention"
    )]
    Since,
    #[error("limit must be from 1 to {0}")]
    Limit(usize),
    #[error("{0} may have at most {1} entries; send the rest in another request")]
    TooMany(&'static str, usize),
    #[error("{0} are too many to go through for one reply; {1}")]
    TooMuch(&'static str, &'static str),
    #[error("top may be at most {0}")]
    Top(usize),
    #[error("time_zone must be an IANA time zone such as Europe/Berlin")]
    TimeZone,
    #[error("a workspace's time zone can be changed at most {0} times")]
    TooManyZoneChanges(usize),
    #[error("ip must be an IPv4 or IPv6 address")]
    Address,
    #[error("short_url must be a short link, such as https://short.example/abc")]
    ShortUrl,
    #[error("short_url is on {0}, which is not one of this service's domains")]
    ForeignHost(Host),
    #[error(transparent)]
    Reason(#[from] ReasonError),
    #[error("several workspaces claim {0}; name one with ?workspace=")]
    ClaimAmbiguous(Host),
    #[error("email {0}")]
    Email(#[from] EmailError),
    #[error(
        "anyone can get an address at {0}, so it cannot be granted a role; add its people one by one"
    )]
    PublicMailDomain(Host),
    #[error("give either domain or group")]
    Grantee,
    #[error("url {0}")]
    Receiver(#[from] ReceiverError),
    #[error(
        "events must be one or more of link.created, link.updated, link.erased and link.clicked"
    )]
    Events,

    #[error("{0} needs a key; send it as \"Authorization: Bearer KEY\"")]
    KeyNeeded(&'static str),
    #[error("send a key, or the link's manage_token, as \"Authorization: Bearer SECRET\"")]
    CredentialNeeded,
    #[error("the key that was sent is wrong, or has been revoked")]
    BadCredential,
    #[error("the key expired at {0:.0}")]
    KeyExpired(Timestamp),
    #[error(transparent)]
    SignOn(#[from] OidcError),
    #[error("this sign-in took too long, was used before or began in another browser; start again")]
    SignOnStale,
    #[error("{0} has no role in any workspace; ask an admin to add you")]
    NoMembership(Email),
    #[error("{0} first signed in with another account; ask an admin to remove it and add it again")]
    EmailOfAnother(Email),
    #[error("{action} needs the {needed} role")]
    RoleNeeded { action: &'static str, needed: Role },
    #[error("{0} needs the root key")]
    RootNeeded(&'static str),

    #[error("no link has this code, or it is not yours")]
    LinkNotFound,
    #[error("no key has this id, or it is not your workspace's")]
    KeyNotFound,
    #[error("{0} is not a member of this workspace")]
    MemberNotFound(Email),
    #[error("this workspace has no such grant")]
    GrantNotFound,
    #[error("no webhook has this id, or it is not your workspace's")]
    WebhookNotFound,
    #[error("single sign-on is not set up here")]
    NoSignOn,
    #[error("no open report has this id")]
    ReportNotFound,
    #[error("no import has this run id, or it was not your workspace's")]
    RunNotFound,
    #[error("{0} is not one of your workspace's domains")]
    DomainNotFound(Host),

    #[error("alias \"{0}\" is taken")]
    AliasTaken(Code),
    #[error("alias \"{alias}\" would take visitors from the existing link \"{existing}\"")]
    AliasShadows { alias: Code, existing: Code },
    #[error("alias would take visitors from {0}, which was handed out before its domain was added")]
    AddressInUse(String),
    #[error(
        "{host} cannot be the base URL or a further domain, since the links of the branded domain {domain} answer there{}",
        .links.iter().map(|link| format!(", {link}")).collect::<String>().replacen(',', ":", 1)
    )]
    HostHasLinks { host: Host, domain: Host, links: Vec<String> },
    #[error(
        "the link had a password before it was imported; to enable it, give it one, or say in the same change that it needs none (--enable --no-password, or password: null)"
    )]
    PasswordNeeded,
    #[error("external_id is used by a link with another url, or by one that has been deleted")]
    ExternalIdUsed,
    #[error("Idempotency-Key was used in the last 24 hours with another body")]
    IdempotencyKeyUsed,
    #[error(
        "the link was not made editable, so its url, rules, variants, expired_url and forwarding are fixed"
    )]
    NotEditable,
    #[error("the link has been erased, and cannot be changed")]
    Erased,
    #[error("the link was made here, so it has no visits from another service")]
    NotImported,
    #[error(
        "the import is more than {} days old, and its codes may be in use; disable its links instead",
        ImportRun::UNDO_DAYS
    )]
    RunTooOld,
    #[error(
        "the link is on {0}, and a branded domain's links stay in the workspace that has the domain"
    )]
    OnOthersDomain(Host),
    #[error("{0} has changed since it was shown, so nothing was done")]
    Changed(&'static str),
    #[error("{0} has had links, which may be printed, so it cannot be released")]
    DomainUsed(Host),
    #[error(
        "{0} was added by Linnet 0.1.0, and its workspace has too many links to make sure that none is on it"
    )]
    DomainUseUnknown(Host),
    #[error("host {0} is the default domain")]
    DomainIsDefault(Host),
    #[error("host {0} is already registered")]
    DomainTaken(Host),
    #[error("domain {0} is {1}; verify it first")]
    DomainInactive(Host, DomainState),
    #[error("a workspace may have at most {0} domains")]
    TooManyDomains(usize),
    #[error("a workspace may have at most {0} {1}")]
    WorkspaceFull(usize, &'static str),
    #[error("the workspace {0} exists already")]
    WorkspaceTaken(Workspace),
    #[error(
        "{name} has {found} TXT records, and none is \"{value}\"; a new one can take minutes to show"
    )]
    Unverified { name: String, value: String, found: usize },

    #[error("the limit is {limit} {what} a minute; try again in {seconds} s")]
    RateLimited { limit: u32, what: &'static str, seconds: u32 },

    #[error("the request ran out of time before it reached this row; send the row again")]
    NotBegun,
    #[error(
        "aliases from before an upgrade are still being indexed; try again, or leave out alias"
    )]
    Backfilling,
    #[error("too many other requests changed the same thing at once; try again")]
    Contended,
    #[error("the database is unavailable; try again")]
    Store(#[source] StoreError),
    #[error("{}", ServiceError::DISK_FULL)]
    DiskFull(#[source] StoreError),
    #[error("a stored item is damaged")]
    DamagedItem(#[source] StoreError),
    #[error("the DNS look-up failed; try again")]
    Dns(#[from] NetError),
    #[error(transparent)]
    Archive(#[from] ArchiveError),
    #[error("a stored summary is damaged")]
    Summary(#[from] DamagedSketch),
}

impl ServiceError {
    pub const DISK_FULL: &str =
        "the server's disk is full, so nothing can be saved until there is room; links still work";
}

/// No retry mends a damaged item, so the caller is not told to try again.
impl From<StoreError> for ServiceError {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Malformed(_) => Self::DamagedItem(error),
            StoreError::DiskFull(_) => Self::DiskFull(error),
            _ => Self::Store(error),
        }
    }
}
