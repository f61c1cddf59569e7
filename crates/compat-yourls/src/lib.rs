//! YOURLS's `/yourls-api.php`, translated to Linnet's use cases.

mod actions;
mod format;
mod parameters;
mod reply;

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::Response;
use axum::routing::get;
use axum::{Extension, Router};
use linnet_domain::{AddressHash, CompatibleApis, Role, Secret};
use linnet_http::Network;
use linnet_runtime::Viewer;
use linnet_service::{Caller, ErrorKind, Result, Service};

use crate::actions::Call;
use crate::parameters::Parameters;
use crate::reply::Reply;

/// Empty unless this API is among those to serve.
pub fn routes(apis: CompatibleApis) -> Router<Service> {
    let routes = apis
        .yourls
        .then(|| Router::new().route(CompatibleApis::YOURLS_PATH, get(answer).post(answer)));
    routes.unwrap_or_default()
}

async fn answer(
    State(service): State<Service>,
    Extension(viewer): Extension<Viewer>,
    Network(network): Network,
    request: Request,
) -> Response {
    let mut parameters = Parameters::of_query(request.uri());
    let body = parameters.add_body(request).await;
    let reply = match body {
        Ok(()) => act(&service, &viewer, network, &parameters).await.unwrap_or_else(Reply::from),
        Err(problem) => Reply::from(problem),
    };
    format::write(reply, &parameters)
}

async fn act(
    service: &Service,
    viewer: &Viewer,
    network: AddressHash,
    parameters: &Parameters,
) -> Result<Reply> {
    let caller = match authenticate(service, parameters).await {
        Ok(caller) => caller,
        Err(refusal) => return Ok(refusal),
    };
    if let Some(name) = parameters.first_unknown() {
        let message = format!("Linnet does not support the parameter {name:?}");
        return Ok(Reply::error(StatusCode::BAD_REQUEST, message));
    }
    let domain = service.domains().asked_on(&viewer.host).await?;
    Call { service, caller, domain, network, parameters }.run().await
}

/// A Linnet key stands in for the signature or, for clients that have no other field, for the password.
async fn authenticate(service: &Service, parameters: &Parameters) -> Result<Caller, Reply> {
    let refuse = |message: &str| Reply::error(StatusCode::FORBIDDEN, message);
    if parameters.get("timestamp").is_some() {
        return Err(refuse(
            "Linnet keeps no key in the clear, so it cannot check a time-limited signature; send the key itself as signature",
        ));
    }
    let key = parameters
        .get("signature")
        .or(parameters.get("password"))
        .ok_or_else(|| refuse("Please log in"))?;
    let caller = service.access().authenticate(&Secret::offered(key)).await;
    match caller.and_then(|caller| caller.require_role(Role::Read, "this API").map(|()| caller)) {
        Err(error)
            if matches!(
                error.kind(),
                ErrorKind::InvalidCredential | ErrorKind::CredentialNeeded
            ) =>
        {
            Err(refuse("Please log in"))
        }
        outcome => outcome.map_err(Reply::from),
    }
}
