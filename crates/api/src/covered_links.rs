//! Links whose addresses lie among the paths of another shortener's API, such as `/rest/v2/menu`. They
//! were there before that API was turned on, and still answer their visitors.

use axum::extract::{Request, State};
use axum::http::{Method, Uri};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Extension, Router};
use linnet_runtime::Viewer;
use linnet_service::Service;
use tower::ServiceExt;
use url::form_urlencoded;

use crate::Result;

/// What only a client of one of those APIs sends.
const CLIENT_HEADER: &str = "x-api-key";
const CLIENT_PARAMETERS: [&str; 3] = ["apiKey", "signature", "password"];
const ZERO_WIDTH_SPACE: &str = "%E2%80%8B";

/// For AWS, where CloudFront sends those paths past the redirect function and the click log. The visitor
/// is sent to the same address with an invisible character before it, which the redirect ignores.
pub fn detour() -> Router {
    Router::new().fallback(async |uri: Uri| {
        let address = uri.path_and_query().map_or("", |address| address.as_str());
        Redirect::temporary(&format!("/{ZERO_WIDTH_SPACE}{}", address.trim_start_matches('/')))
    })
}

pub(crate) async fn serve_first(
    State((service, visits)): State<(Service, Router)>,
    Extension(viewer): Extension<Viewer>,
    request: Request,
    next: Next,
) -> Result<Response> {
    let path = request.uri().path().to_owned();
    let may_be_visit =
        service.policy().settings.compatible_apis.serves(&path) && !is_from_client(&request);
    if may_be_visit && service.links().has_link_at(&viewer.host, &path).await? {
        return Ok(visits.oneshot(request).await.into_response());
    }
    Ok(next.run(request).await)
}

fn is_from_client(request: &Request) -> bool {
    let mut query = form_urlencoded::parse(request.uri().query().unwrap_or_default().as_bytes());
    !matches!(*request.method(), Method::GET | Method::HEAD)
        || request.headers().contains_key(CLIENT_HEADER)
        || query.any(|(name, _)| CLIENT_PARAMETERS.contains(&&*name))
}
