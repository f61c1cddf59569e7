//! Which function serves which routes.

use axum::extract::{Request, State};
use axum::http::HeaderValue;
use axum::http::header::{ALLOW, CACHE_CONTROL, X_CONTENT_TYPE_OPTIONS};
use axum::middleware::{Next, from_fn_with_state, map_response};
use axum::response::Response;
use axum::routing::{any, post};
use axum::{Extension, Router};
use linnet_archive::Archive;
use linnet_domain::{Domain, VisitorHasher};
use linnet_runtime::{Problem, Viewer};
use linnet_service::{Dns, Service};
use linnet_visitor_pages::UNLOCK_PATH;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::routes::access::{audit, grants, keys, members, workspaces};
use crate::routes::analytics::{clicks, conversions, misses, reports, shares, utm_presets};
use crate::routes::moderation::{abuse, denylist};
use crate::routes::{bulk, create, domains, imports, links, meta, qr, webhooks};
use crate::{ApiError, Readiness, Result, cors, covered_links, mcp, unlock};

/// Paths whose methods are served by several functions. Any other method reaches `manage`, which
/// has to name them all.
const SHARED_PATHS: [(&str, &str); 4] = [
    ("/v1/links", "GET,HEAD,POST"),
    ("/v1/links/{code}", "GET,HEAD,PATCH,DELETE"),
    ("/v1/batch", "POST,PATCH"),
    ("/api/shorten", "POST"),
];

/// What the manage function needs beyond the store.
pub struct ManageConfig {
    pub archive: Archive,
    pub hasher: VisitorHasher,
    pub dns: Dns,
    pub readiness: Readiness,
    /// The routes of other shorteners' APIs.
    pub compatible_apis: Router<Service>,
    /// What answers a visit to a link among those routes.
    pub visits: Router,
}

pub fn create(service: Service, hasher: VisitorHasher) -> Router {
    complete(create_routes().layer(Extension(hasher)).into(), service)
}

/// It is a function of its own so that a takedown never waits behind other work.
pub fn disable(service: Service) -> Router {
    complete(disable_routes().into(), service)
}

/// The dashboard's pages, and whatever in the API is not creating, following or disabling a link.
pub fn manage(service: Service, pages: Router<Service>, config: ManageConfig) -> Router {
    let given = (
        Extension(config.archive),
        Extension(config.hasher),
        Extension(config.dns),
        Extension(config.readiness),
    );
    let links_first =
        from_fn_with_state((service.clone(), config.visits), covered_links::serve_first);
    let on_every_domain = (config.compatible_apis.layer(links_first))
        .route(
            UNLOCK_PATH,
            post(unlock::unlock).get(unlock::return_to_link).fallback(Problem::wrong_method),
        )
        .layer((given.clone(), map_response(keep_private)))
        .with_state(service.clone());
    let pages = pages.route(mcp::PATH, post(mcp::serve).layer(Extension(mcp::Api::default())));
    let routes =
        SHARED_PATHS.into_iter().fold(pages.merge(manage_routes()), |routes, (path, methods)| {
            routes
                .route(path, any(async move || ([(ALLOW, methods)], Problem::wrong_method().await)))
        });
    complete(routes.layer(given), service).merge(on_every_domain)
}

pub(crate) fn all_routes() -> [OpenApiRouter<Service>; 3] {
    [create_routes(), disable_routes(), manage_routes()]
}

fn create_routes() -> OpenApiRouter<Service> {
    OpenApiRouter::default()
        .routes(routes!(create::create_link))
        .routes(routes!(create::create_links))
        .routes(routes!(create::shorten))
}

fn disable_routes() -> OpenApiRouter<Service> {
    OpenApiRouter::default().routes(routes!(links::disable))
}

fn manage_routes() -> OpenApiRouter<Service> {
    OpenApiRouter::default()
        .routes(routes!(meta::health))
        .routes(routes!(meta::ready))
        .routes(routes!(meta::tls_check))
        .routes(routes!(meta::openapi))
        .routes(routes!(links::list))
        .routes(routes!(links::edit))
        .routes(routes!(bulk::edit_links))
        .routes(routes!(bulk::erase_links))
        .routes(routes!(bulk::list_tags))
        .routes(routes!(bulk::rename_tag, bulk::remove_tag))
        .routes(routes!(links::info))
        .routes(routes!(links::history))
        .routes(routes!(links::erase))
        .routes(routes!(links::classic_info))
        .routes(routes!(links::check))
        .routes(routes!(links::winner))
        .routes(routes!(conversions::report))
        .routes(routes!(qr::one))
        .routes(routes!(qr::many))
        .routes(routes!(imports::start, imports::list))
        .routes(routes!(imports::undo))
        .routes(routes!(imports::add_past_visits))
        .routes(routes!(reports::of_link))
        .routes(routes!(reports::of_workspace))
        .routes(routes!(shares::create, shares::list))
        .routes(routes!(shares::revoke))
        .routes(routes!(utm_presets::list, utm_presets::save, utm_presets::remove))
        .routes(routes!(clicks::list))
        .routes(routes!(clicks::erase))
        .routes(routes!(keys::create, keys::list))
        .routes(routes!(keys::revoke))
        .routes(routes!(members::list))
        .routes(routes!(members::set, members::remove))
        .routes(routes!(grants::list, grants::set, grants::remove))
        .routes(routes!(audit::list))
        .routes(routes!(webhooks::create, webhooks::list))
        .routes(routes!(webhooks::read, webhooks::change, webhooks::delete))
        .routes(routes!(webhooks::deliveries))
        .routes(routes!(webhooks::test))
        .routes(routes!(workspaces::create, workspaces::list))
        .routes(routes!(misses::list))
        .routes(routes!(workspaces::read, workspaces::change))
        .routes(routes!(links::password_hash))
        .routes(routes!(domains::claim, domains::list))
        .routes(routes!(domains::read, domains::change, domains::retire))
        .routes(routes!(domains::verify))
        .routes(routes!(domains::release))
        .routes(routes!(denylist::add_many, denylist::list))
        .routes(routes!(denylist::add, denylist::remove))
        .routes(routes!(abuse::report, abuse::list))
        .routes(routes!(abuse::close))
}

/// Completes a function's routes with what all of them have in common.
fn complete(routes: Router<Service>, service: Service) -> Router {
    routes
        .fallback(Problem::no_such_route)
        .method_not_allowed_fallback(Problem::wrong_method)
        .layer(from_fn_with_state(service.clone(), only_on_default_domain))
        .layer(map_response(keep_private))
        .layer(from_fn_with_state(
            cors::layer(&service.policy().settings.cors_origins),
            cors::on_the_api_only,
        ))
        .with_state(service)
}

async fn only_on_default_domain(
    State(service): State<Service>,
    Extension(viewer): Extension<Viewer>,
    request: Request,
    next: Next,
) -> Result<Response> {
    if service.domains().asked_on(&viewer.host).await? != Domain::Default {
        return Err(ApiError(Problem::not_on_this_domain()));
    }
    Ok(next.run(request).await)
}

async fn keep_private(mut response: Response) -> Response {
    response.headers_mut().entry(CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response.headers_mut().insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}
