use strum::IntoStaticStr;

/// As text, it is the `code` that programs match on, so a released one never changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum ErrorKind {
    ConfirmationNeeded,
    HostDenied,
    InvalidAlias,
    InvalidCursor,
    InvalidEmail,
    InvalidField,
    InvalidHost,
    InvalidIp,
    InvalidLimit,
    InvalidQuery,
    InvalidRange,
    InvalidRole,
    InvalidRule,
    InvalidSince,
    InvalidText,
    InvalidTime,
    InvalidUrl,
    InvalidWorkspace,
    TooManyClicks,
    TooManyEntries,

    CredentialNeeded,
    InvalidCredential,
    #[strum(serialize = "invalid_credential")]
    KeyExpired,
    Forbidden,
    SignOnRefused,

    DomainNotFound,
    GrantNotFound,
    KeyNotFound,
    LinkNotFound,
    MemberNotFound,
    PresetNotFound,
    ReportNotFound,
    RouteNotFound,
    RunNotFound,
    ShareNotFound,
    WebhookNotFound,

    AliasShadows,
    AliasTaken,
    Changed,
    DomainInactive,
    DomainOfOtherWorkspace,
    DomainTaken,
    DomainUnverified,
    DomainUsed,
    ExternalIdUsed,
    IdempotencyKeyUsed,
    LinkErased,
    NotChecked,
    NotEditable,
    NotImported,
    PasswordNeeded,
    RunTooOld,
    TooManyDomains,
    WorkspaceFull,
    WorkspaceTaken,

    RateLimited {
        seconds: u32,
    },
    DamagedData,
    IndexBuilding,
    /// Another service is down, such as DNS or the sign-on provider.
    Unavailable,
    /// Linnet's own trouble, which passes.
    #[strum(serialize = "unavailable")]
    TryAgain,
    #[strum(serialize = "unavailable")]
    DiskFull,
    /// A row of a batch whose time ran out.
    #[strum(serialize = "unavailable")]
    NotBegun,
}
