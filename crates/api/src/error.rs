use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use linnet_archive::ArchiveError;
use linnet_domain::TargetError;
use linnet_oidc::OidcError;
use linnet_runtime::{Problem, logs};
use linnet_service::ServiceError;

/// A failed use case on its way to the caller. This is the one place that gives it a status.
pub struct ApiError(pub Problem);

impl From<ServiceError> for ApiError {
    fn from(error: ServiceError) -> Self {
        let (status, code) = classify(&error);
        if status.is_server_error() && !matches!(error, ServiceError::NotBegun) {
            tracing::error!(error = logs::with_causes(&error), "a request failed");
        } else if matches!(error, ServiceError::SignOn(_)) {
            tracing::warn!(error = logs::with_causes(&error), "a sign-in was refused");
        }
        let problem = Problem::new(status, code, &error);
        Self(match error {
            ServiceError::RateLimited { seconds, .. } => problem.retry_after(seconds),
            _ => problem,
        })
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        self.0.into_response()
    }
}

fn classify(error: &ServiceError) -> (StatusCode, &'static str) {
    use ServiceError as E;
    let invalid = |code| (StatusCode::BAD_REQUEST, code);
    let conflict = |code| (StatusCode::CONFLICT, code);
    match error {
        E::Target(_, TargetError::Denied(_)) => invalid("host_denied"),
        E::Target(..) | E::TargetsTooLong(_) | E::ShortUrl | E::ForeignHost(_) | E::Receiver(_) => {
            invalid("invalid_url")
        }
        E::Rule(..) => invalid("invalid_rule"),
        E::ImportedClicks(_)
        | E::RunId(_)
        | E::Hold
        | E::Grantee
        | E::Events
        | E::TimeZone
        | E::TooManyZoneChanges(_)
        | E::Password(_)
        | E::MaxClicks(_)
        | E::QueryPrecedence
        | E::BrandColor(_)
        | E::AppFile(..) => invalid("invalid_field"),
        E::Status | E::AllWorkspaces => invalid("invalid_query"),
        E::Alias(_) => invalid("invalid_alias"),
        E::Expiry(_) | E::VisitTime(_) => invalid("invalid_time"),
        E::Host(..) | E::ListedHost(..) | E::RegistrySuffix(_) | E::PublicMailDomain(_) => {
            invalid("invalid_host")
        }
        E::HostingSuffix(_) => invalid("confirmation_needed"),
        E::Workspace(_) | E::ClaimAmbiguous(_) => invalid("invalid_workspace"),
        E::Role => invalid("invalid_role"),
        E::Range(_) => invalid("invalid_range"),
        E::Label(..) | E::Reason(_) => invalid("invalid_text"),
        E::Cursor(_) => invalid("invalid_cursor"),
        E::Since => invalid("invalid_since"),
        E::Limit(_) | E::Top(_) => invalid("invalid_limit"),
        E::TooMany(..) | E::TooMuch(..) => invalid("too_many_entries"),
        E::Address => invalid("invalid_ip"),
        E::Email(_) => invalid("invalid_email"),

        E::KeyNeeded(_) | E::CredentialNeeded => (StatusCode::UNAUTHORIZED, "credential_needed"),
        E::BadCredential | E::KeyExpired(_) => (StatusCode::UNAUTHORIZED, "invalid_credential"),
        E::RoleNeeded { .. } | E::RootNeeded(_) => (StatusCode::FORBIDDEN, "forbidden"),
        E::SignOn(OidcError::Unavailable(_)) => (StatusCode::SERVICE_UNAVAILABLE, "unavailable"),
        E::SignOn(_) | E::SignOnStale | E::NoMembership(_) | E::EmailOfAnother(_) => {
            (StatusCode::FORBIDDEN, "sign_on_refused")
        }
        E::NoSignOn => (StatusCode::NOT_FOUND, "route_not_found"),
        E::MemberNotFound(_) => (StatusCode::NOT_FOUND, "member_not_found"),
        E::GrantNotFound => (StatusCode::NOT_FOUND, "grant_not_found"),
        E::WebhookNotFound => (StatusCode::NOT_FOUND, "webhook_not_found"),
        E::LinkNotFound => (StatusCode::NOT_FOUND, "link_not_found"),
        E::KeyNotFound => (StatusCode::NOT_FOUND, "key_not_found"),
        E::ReportNotFound => (StatusCode::NOT_FOUND, "report_not_found"),
        E::RunNotFound => (StatusCode::NOT_FOUND, "run_not_found"),
        E::DomainNotFound(_) => (StatusCode::NOT_FOUND, "domain_not_found"),

        E::AliasTaken(_) => conflict("alias_taken"),
        E::AliasShadows { .. } | E::AddressInUse(_) => conflict("alias_shadows"),
        E::PasswordNeeded => conflict("password_needed"),
        E::ExternalIdUsed => conflict("external_id_used"),
        E::IdempotencyKeyUsed => conflict("idempotency_key_used"),
        E::NotEditable => conflict("not_editable"),
        E::Erased => conflict("link_erased"),
        E::NotImported => conflict("not_imported"),
        E::RunTooOld => conflict("run_too_old"),
        E::OnOthersDomain(_) => conflict("domain_of_other_workspace"),
        E::DomainIsDefault(_) | E::DomainTaken(_) | E::HostHasLinks { .. } => {
            conflict("domain_taken")
        }
        E::DomainInactive(..) => conflict("domain_inactive"),
        E::DomainUsed(_) | E::DomainUseUnknown(_) => conflict("domain_used"),
        E::Changed(_) => conflict("changed"),
        E::TooManyDomains(_) => conflict("too_many_domains"),
        E::WorkspaceFull(..) => conflict("workspace_full"),
        E::WorkspaceTaken(_) => conflict("workspace_taken"),
        E::Unverified { .. } => conflict("domain_unverified"),

        E::RateLimited { .. } => (StatusCode::TOO_MANY_REQUESTS, "rate_limited"),
        E::Summary(_) | E::DamagedItem(_) | E::Archive(ArchiveError::Damaged { .. }) => {
            (StatusCode::INTERNAL_SERVER_ERROR, "damaged_data")
        }
        E::NotBegun
        | E::DiskFull(_)
        | E::Backfilling
        | E::Contended
        | E::Store(_)
        | E::Archive(_)
        | E::Dns(_) => (StatusCode::SERVICE_UNAVAILABLE, "unavailable"),
    }
}
