//! The dashboard, and the rest of the API: whatever is not creating, following or disabling a link.

mod abuse;
mod clicks;
mod denylist;
mod domains;
mod keys;
mod links;
mod listing;
mod meta;
mod qr;
mod reports;

use axum::{Extension, Router};
use linnet_archive::Archive;
use linnet_domain::VisitorHasher;
use linnet_service::{Dns, Service};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

/// What this function needs beyond the store.
pub struct Config {
    pub archive: Archive,
    pub hasher: VisitorHasher,
    pub dns: Dns,
}

pub fn routes() -> OpenApiRouter<Service> {
    OpenApiRouter::default()
        .routes(routes!(meta::health))
        .routes(routes!(meta::openapi))
        .routes(routes!(listing::list))
        .routes(routes!(links::edit))
        .routes(routes!(links::info))
        .routes(routes!(links::history))
        .routes(routes!(links::erase))
        .routes(routes!(links::classic_info))
        .routes(routes!(qr::draw))
        .routes(routes!(reports::of_link))
        .routes(routes!(reports::of_workspace))
        .routes(routes!(clicks::list))
        .routes(routes!(clicks::erase))
        .routes(routes!(keys::create, keys::list))
        .routes(routes!(keys::revoke))
        .routes(routes!(keys::workspaces))
        .routes(routes!(domains::claim, domains::list))
        .routes(routes!(domains::change, domains::retire))
        .routes(routes!(domains::verify))
        .routes(routes!(denylist::add_many, denylist::list))
        .routes(routes!(denylist::add, denylist::remove))
        .routes(routes!(abuse::report, abuse::list))
        .routes(routes!(abuse::close))
}

pub fn router(service: Service, config: Config) -> Router {
    let pages = linnet_web::routes(service.clone());
    let given = (Extension(config.archive), Extension(config.hasher), Extension(config.dns));
    linnet_api::router(pages.merge(routes()).layer(given), service)
}
