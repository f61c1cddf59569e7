use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use linnet_oidc::OidcError;
use linnet_runtime::{Problem, logs};
use linnet_service::{ErrorKind, ServiceError};

/// A failed use case on its way to the caller. This is the one place that gives it a status.
pub struct ApiError(pub Problem);

impl From<ServiceError> for ApiError {
    fn from(error: ServiceError) -> Self {
        let kind = error.kind();
        if status(kind).is_server_error()
            && !matches!(kind, ErrorKind::NotBegun | ErrorKind::IndexBuilding)
        {
            tracing::error!(error = logs::with_causes(&error), "a request failed");
        } else if error.reason().is::<OidcError>() {
            tracing::warn!(error = logs::with_causes(&error), "a sign-in was refused");
        }
        let problem = Problem::new(status(kind), kind.into(), &error);
        Self(match kind {
            ErrorKind::RateLimited { seconds } => problem.retry_after(seconds),
            ErrorKind::IndexBuilding => problem.retry_after(5),
            _ => problem,
        })
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        self.0.into_response()
    }
}

fn status(kind: ErrorKind) -> StatusCode {
    use ErrorKind::*;
    match kind {
        ConfirmationNeeded | HostDenied | InvalidAlias | InvalidCursor | InvalidEmail
        | InvalidField | InvalidHost | InvalidIp | InvalidLimit | InvalidQuery | InvalidRange
        | InvalidRole | InvalidRule | InvalidSince | InvalidText | InvalidTime | InvalidUrl
        | InvalidWorkspace | TooManyClicks | TooManyEntries => StatusCode::BAD_REQUEST,
        CredentialNeeded | InvalidCredential | KeyExpired => StatusCode::UNAUTHORIZED,
        Forbidden | SignOnRefused => StatusCode::FORBIDDEN,
        DomainNotFound | GrantNotFound | KeyNotFound | LinkNotFound | MemberNotFound
        | ReportNotFound | RouteNotFound | RunNotFound | PresetNotFound | ShareNotFound
        | WebhookNotFound => StatusCode::NOT_FOUND,
        AliasShadows | AliasTaken | Changed | DomainInactive | DomainTaken | DomainUnverified
        | DomainUsed | ExternalIdUsed | IdempotencyKeyUsed | LinkErased | NotEditable
        | NotImported | PasswordNeeded | RunTooOld | TooManyDomains | WorkspaceFull
        | WorkspaceTaken => StatusCode::CONFLICT,
        DomainOfOtherWorkspace | NotChecked => StatusCode::CONFLICT,
        RateLimited { .. } => StatusCode::TOO_MANY_REQUESTS,
        DamagedData => StatusCode::INTERNAL_SERVER_ERROR,
        Unavailable | TryAgain | DiskFull | NotBegun | IndexBuilding => {
            StatusCode::SERVICE_UNAVAILABLE
        }
    }
}
