//! Why a use case failed. Each message is fit to show the caller; sources are for the log.

mod kind;

use std::error::Error;
use std::fmt;

use linnet_archive::ArchiveError;
use linnet_clicks::{DamagedSketch, FilterError, RangeError};
use linnet_domain::{
    AliasError, Code, EmailError, ExpiryError, Host, InvalidCursor, InvalidRunId, ReasonError,
    WorkspaceError,
};
use linnet_index::IndexError;
use linnet_oidc::OidcError;
use linnet_outbound::{DnsError, ReceiverError};
use linnet_store::StoreError;

pub use kind::ErrorKind;

type BoxError = Box<dyn Error + Send + Sync>;

#[derive(Debug)]
pub struct ServiceError(Box<Parts>);

#[derive(Debug)]
struct Parts {
    kind: ErrorKind,
    field: Option<String>,
    reason: BoxError,
    /// Whether the reason goes on from the field's name, as "must be a date" does.
    is_predicate: bool,
    value: String,
    source: Option<BoxError>,
}

impl ErrorKind {
    /// For a caller to whom an error of this kind only means that there is no answer.
    pub fn to_none<T>(self, outcome: Result<T, ServiceError>) -> Result<Option<T>, ServiceError> {
        match outcome {
            Err(error) if error.kind() == self => Ok(None),
            outcome => outcome.map(Some),
        }
    }
    /// `reason` is a whole sentence.
    pub fn because(self, reason: impl Into<BoxError>) -> ServiceError {
        let reason = reason.into();
        let value = String::new();
        let parts =
            Parts { kind: self, field: None, reason, is_predicate: false, value, source: None };
        ServiceError(Box::new(parts))
    }

    /// `reason` goes on from the field's name.
    pub fn on(self, field: impl Into<String>, reason: impl Into<BoxError>) -> ServiceError {
        let mut error = self.because(reason).about(field);
        error.0.is_predicate = true;
        error
    }
}

impl ServiceError {
    pub const DISK_FULL: &str =
        "the server's disk is full, so nothing can be saved until there is room; links still work";

    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The input that is at fault, as the API names it, such as `rules[2].url`.
    pub fn field(&self) -> Option<&str> {
        self.0.field.as_deref()
    }

    /// Where it is one of `linnet_domain`'s errors, a front end can put it in words of its own.
    pub fn reason(&self) -> &(dyn Error + 'static) {
        &*self.0.reason
    }

    /// The alias or the domain that was refused. Empty for any other error.
    pub fn value(&self) -> &str {
        &self.0.value
    }

    /// The message, with another name for the field if it begins with that.
    pub fn message_with_subject(&self, name: &str) -> String {
        if self.0.is_predicate { format!("{name} {}", self.reason()) } else { self.to_string() }
    }

    pub fn about(mut self, field: impl Into<String>) -> Self {
        self.0.field = Some(field.into());
        self
    }

    pub(crate) fn with_value(mut self, value: impl ToString) -> Self {
        self.0.value = value.to_string();
        self
    }

    fn caused_by(mut self, source: impl Into<BoxError>) -> Self {
        self.0.source = Some(source.into());
        self
    }
}

/// Those that several use cases give.
impl ServiceError {
    pub fn invalid_limit(max: usize) -> Self {
        ErrorKind::InvalidLimit.on("limit", format!("must be from 1 to {max}"))
    }

    pub fn too_many(field: &str, max: usize) -> Self {
        let reason = format!("may have at most {max} entries; send the rest in another request");
        ErrorKind::TooManyEntries.on(field, reason)
    }

    pub fn too_much(what: &str, advice: &str) -> Self {
        let reason = format!("{what} are too many to go through for one reply; {advice}");
        ErrorKind::TooManyEntries.because(reason)
    }

    pub fn credential_needed() -> Self {
        ErrorKind::CredentialNeeded
            .because("send a key, or the link's manage_token, as \"Authorization: Bearer SECRET\"")
    }

    pub fn link_not_found() -> Self {
        ErrorKind::LinkNotFound.because("no link has this code, or it is not yours")
    }

    pub fn erased() -> Self {
        ErrorKind::LinkErased.because("the link has been erased, and cannot be changed")
    }

    pub fn link_damaged(short_url: &str) -> Self {
        ErrorKind::DamagedData.because(format!(
            "the link {short_url} is damaged; with the root key, give it a url again, or erase it"
        ))
    }

    pub(crate) fn key_needed(action: &str) -> Self {
        let reason = format!("{action} needs a key; send it as \"Authorization: Bearer KEY\"");
        ErrorKind::CredentialNeeded.because(reason)
    }

    pub(crate) fn bad_credential() -> Self {
        ErrorKind::InvalidCredential.because("the key that was sent is wrong, or has been revoked")
    }

    pub(crate) fn root_needed(action: &str) -> Self {
        ErrorKind::Forbidden.because(format!("{action} needs the root key"))
    }

    pub(crate) fn domain_not_found(host: &Host) -> Self {
        let reason = format!("{host} is not one of your workspace's domains");
        ErrorKind::DomainNotFound.because(reason).about("domain").with_value(host)
    }

    pub(crate) fn alias_taken(alias: &Code) -> Self {
        ErrorKind::AliasTaken.on("alias", format!("\"{alias}\" is taken")).with_value(alias)
    }

    pub(crate) fn external_id_used() -> Self {
        let reason = "is used by a link with another url, or by one that has been deleted";
        ErrorKind::ExternalIdUsed.on("external_id", reason)
    }

    pub(crate) fn idempotency_key_used() -> Self {
        ErrorKind::IdempotencyKeyUsed
            .because("Idempotency-Key was used in the last 24 hours with another body")
    }

    pub fn changed(what: &str) -> Self {
        ErrorKind::Changed
            .because(format!("{what} has changed since it was shown, so nothing was done"))
    }

    pub(crate) fn not_begun() -> Self {
        ErrorKind::NotBegun
            .because("the request ran out of time before it reached this row; send the row again")
    }

    pub(crate) fn contended() -> Self {
        ErrorKind::TryAgain
            .because("too many other requests changed the same thing at once; try again")
    }
}

impl fmt::Display for ServiceError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.field().filter(|_| self.0.is_predicate) {
            Some(field) => write!(formatter, "{field} {}", self.reason()),
            None => write!(formatter, "{}", self.reason()),
        }
    }
}

impl Error for ServiceError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        self.0.source.as_deref().map(|source| source as _).or_else(|| self.reason().source())
    }
}

/// Lets `?` convert the errors whose kind and field follow from their type.
macro_rules! convert {
    ($($source:ty => |$error:ident| $converted:expr,)*) => {$(
        impl From<$source> for ServiceError {
            fn from($error: $source) -> Self {
                $converted
            }
        }
    )*};
}

convert! {
    AliasError => |error| ErrorKind::InvalidAlias.on("alias", error),
    EmailError => |error| ErrorKind::InvalidEmail.on("email", error),
    FilterError => |error| match error.filter.as_str() {
        "tag" => ErrorKind::InvalidText,
        _ => ErrorKind::InvalidQuery,
    }
    .on(error.filter.clone(), error),
InvalidCursor => |error| ErrorKind::InvalidCursor.because(error),
    InvalidRunId => |error| ErrorKind::InvalidField.on("imported.run", error),
    ReasonError => |error| ErrorKind::InvalidText.because(error).about("reason"),
    ReceiverError => |error| ErrorKind::InvalidUrl.on("url", error),
    WorkspaceError => |error| ErrorKind::InvalidWorkspace.on("workspace", error),
    ExpiryError => |error| ErrorKind::InvalidTime.because(error.clone()).about(error.field()),
    RangeError => |error| ErrorKind::InvalidRange.because(error.clone()).about(error.field()),
    DnsError => |error| ErrorKind::Unavailable.because("the DNS look-up failed; try again").caused_by(error),
    DamagedSketch => |error| ErrorKind::DamagedData.because("a stored summary is damaged").caused_by(error),
    OidcError => |error| match error {
        OidcError::Unavailable(_) | OidcError::NoProvider { .. } | OidcError::WrongIssuer { .. } => ErrorKind::Unavailable.because(error),
        _ => ErrorKind::SignOnRefused.because(error),
    },
    ArchiveError => |error| match error {
        ArchiveError::Damaged { .. } => ErrorKind::DamagedData.because(error),
        ArchiveError::TooManyFiles => ErrorKind::TooManyClicks.because(error),
        _ => ErrorKind::Unavailable.because(error),
    },
    IndexError => |error| match error {
        IndexError::Building => ErrorKind::IndexBuilding.because(error),
        IndexError::Outdated => ErrorKind::TryAgain.because(format!("{error}; try again")),
        IndexError::Cursor(error) => error.into(),
        IndexError::Store(error) => error.into(),
    },
    // No retry mends a damaged item, so the caller is not told to try again.
    StoreError => |error| match error {
        StoreError::Malformed(_) => ErrorKind::DamagedData.because("a stored item is damaged"),
        StoreError::DiskFull(_) => ErrorKind::DiskFull.because(Self::DISK_FULL),
        _ => ErrorKind::TryAgain.because("the database is unavailable; try again"),
    }
    .caused_by(error),
}
