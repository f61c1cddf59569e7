//! The dashboard: pages under `/app/`, rendered from the same use cases as the API.

mod analytics;
mod assets;
mod drafts;
mod filters;
mod forms;
mod gate;
mod names;
mod pager;
mod pages;
mod reply;
mod request;

use axum::Router;
use axum::middleware::from_fn_with_state;
use axum::routing::{any, get, post};
use linnet_service::{HANDOVER_PATH, SHARE_PATH, SIGN_ON_RETURN_PATH, Service};

use pages::access::{audit, grants, handover, keys, members, sign_in, sign_on, workspaces};
use pages::bulk::{change, export, qr_codes, sheet, tags};
use pages::import::{undo, upload};
use pages::links::{bookmarklet, edit, health, link, list, moving, preview, shorten, switches};
use pages::moderation::{abuse, denylist, report};
use pages::reports::{downloads, misses, overview, shared, shares};
use pages::settings::{
    default_domain, domain_switches, domains, expired_links, logo, target_checks, time_zone,
    utm_presets, webhooks,
};
use reply::failure;
use request::upload::LOGO_PATH;
pub use request::upload::{MAX_UPLOAD_BYTES, UPLOAD_PATH};

/// The caller adds the archive, the hasher and the DNS resolver as extensions.
pub fn routes(service: Service) -> Router<Service> {
    let pages = pages().route_layer(from_fn_with_state(service.clone(), gate::admit));
    let show_drafts = from_fn_with_state(pages.clone().with_state(service), drafts::show_again);
    pages.route_layer(show_drafts).route("/app/assets/{file}", get(assets::serve))
}

fn pages() -> Router<Service> {
    Router::new()
        .route("/app/", get(shorten::show))
        .route("/app/shorten", get(shorten::show).post(shorten::submit))
        .route("/app/report", get(report::show).post(report::submit))
        .route("/app/sign-in", get(sign_in::show).post(sign_in::submit))
        .route("/app/sign-out", post(sign_in::sign_out))
        .route("/app/sso", get(sign_on::start))
        .route(SIGN_ON_RETURN_PATH, get(sign_on::finish))
        .route(HANDOVER_PATH, get(handover::show).post(handover::take))
        .route("/app/workspaces", get(workspaces::list).post(workspaces::choose))
        .route("/app/workspaces/new", get(workspaces::list).post(workspaces::create))
        .route("/app/overview", get(overview::show))
        .route("/app/overview/{file}", get(downloads::of_workspace))
        .route("/app/shares", get(shares::list).post(shares::create))
        .route("/app/shares/{id}/revoke", post(shares::revoke))
        .route(SHARE_PATH, get(shared::show))
        .route("/app/shared/{file}", get(shared::download))
        .route("/app/utm-presets", get(utm_presets::list).post(utm_presets::submit))
        .route("/app/new", get(edit::show_new).post(edit::create))
        .route("/app/new/preview", get(preview::show))
        .route("/app/new/qr.svg", get(preview::qr_code))
        .route("/app/bookmarklet", get(bookmarklet::show))
        .route("/app/links", get(list::show))
        .route("/app/bulk", get(change::ask).post(change::step))
        .route(
            "/app/bulk/links.csv",
            get(export::download::<sheet::Sheet>).post(export::step::<sheet::Sheet>),
        )
        .route("/app/bulk/qr-codes", get(qr_codes::ask))
        .route(
            "/app/bulk/qr-codes.zip",
            get(export::download::<qr_codes::Codes>).post(export::step::<qr_codes::Codes>),
        )
        .route("/app/tags", get(tags::list))
        .route("/app/tags/rename", get(tags::ask_to_rename).post(tags::rename))
        .route("/app/tags/remove", get(tags::ask_to_remove).post(tags::remove))
        .route("/app/links/{code}", get(link::show))
        .route("/app/links/{code}/ready", get(shorten::ready))
        .route("/app/links/{code}/history", get(link::history))
        .route("/app/links/{code}/edit", get(edit::show).post(edit::save))
        .route("/app/links/{code}/duplicate", get(edit::show_copy))
        .route("/app/links/{code}/disable", get(switches::ask_to_disable).post(switches::disable))
        .route("/app/links/{code}/erase", get(switches::ask_to_erase).post(switches::erase))
        .route("/app/links/{code}/enable", get(switches::ask_to_enable).post(switches::enable))
        .route(
            "/app/links/{code}/winner",
            get(switches::ask_for_winner).post(switches::choose_winner),
        )
        .route("/app/links/{code}/check", post(health::check))
        .route("/app/links/{code}/mend", get(health::ask_to_mend).post(health::mend))
        .route("/app/links/{code}/archive", post(switches::archive))
        .route("/app/links/{code}/unarchive", post(switches::unarchive))
        .route("/app/links/{code}/block", post(switches::block))
        .route("/app/links/{code}/unblock", post(switches::unblock))
        .route("/app/links/{code}/move", get(moving::show).post(moving::submit))
        .route("/app/links/{code}/{file}", get(downloads::of_link))
        .route(UPLOAD_PATH, get(upload::show).post(upload::submit))
        .route("/app/import/undo", get(undo::ask).post(undo::step))
        .route("/app/keys", get(keys::list).post(keys::create))
        .route("/app/keys/{id}/revoke", get(keys::ask_to_revoke).post(keys::revoke))
        .route("/app/members", get(members::list).post(members::set))
        .route("/app/members/remove", get(members::ask_to_remove).post(members::remove))
        .route("/app/members/grants", get(grants::list).post(grants::submit))
        .route("/app/audit", get(audit::list))
        .route("/app/webhooks", get(webhooks::list).post(webhooks::create))
        .route("/app/webhooks/{id}", get(webhooks::show).post(webhooks::save))
        .route("/app/webhooks/{id}/test", post(webhooks::test))
        .route("/app/webhooks/{id}/pause", post(webhooks::pause))
        .route("/app/webhooks/{id}/resume", post(webhooks::resume))
        .route("/app/webhooks/{id}/delete", get(webhooks::ask_to_delete).post(webhooks::delete))
        .route("/app/domains", get(domains::list).post(domains::claim))
        .route("/app/domains/default", get(default_domain::show).post(default_domain::save))
        .route("/app/domains/{host}", get(domains::show).post(domains::save))
        .route("/app/domains/{host}/verify", post(domain_switches::verify))
        .route(
            "/app/domains/{host}/retire",
            get(domain_switches::ask_to_retire).post(domain_switches::retire),
        )
        .route(
            "/app/domains/{host}/release",
            get(domain_switches::ask_to_release).post(domain_switches::release),
        )
        .route(LOGO_PATH, get(logo::show).post(logo::save))
        .route("/app/logo/sample.png", get(logo::sample))
        .route("/app/target-checks", get(target_checks::show).post(target_checks::save))
        .route("/app/expired-links", get(expired_links::show).post(expired_links::save))
        .route("/app/misses", get(misses::show))
        .route("/app/misses/codes.csv", get(misses::download))
        .route("/app/time-zone", get(time_zone::show).post(time_zone::save))
        .route("/app/denylist", get(denylist::list).post(denylist::submit))
        .route("/app/abuse", get(abuse::list).post(abuse::decide))
        .route("/app/abuse/{id}", get(abuse::show))
        .route("/app/{*rest}", any(failure::no_such_page))
        .method_not_allowed_fallback(failure::wrong_method)
}
