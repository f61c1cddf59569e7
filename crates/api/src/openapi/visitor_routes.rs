//! The redirect function's routes. They are described here so that it links no OpenAPI code.

#![expect(dead_code, reason = "these functions only carry descriptions")]

use linnet_wire::{OnDomain, ProblemReply};

/// Follow a short link
///
/// `HEAD` gets the same answer, and is not a click. With `+` after the code, it is a preview page.
#[utoipa::path(
    get, path = "/{code}", tag = "visitors", security(()),
    params(("code" = String, Path, example = "menu")),
    responses(
        (status = 200, description = "The preview page, or the page before a protected link, or a card", content_type = "text/html"),
        (status = 301, description = "A permanent link", headers(("Location" = String))),
        (status = 302, description = "The link's target", headers(("Location" = String))),
        (status = 404, description = "Unknown, or not started", content_type = "text/html"),
        (status = 410, description = "Expired, used up or stopped", content_type = "text/html"),
        (status = 503, description = "The store is unavailable", content_type = "text/html"),
    )
)]
pub fn visit() {}

/// Expand a short link
///
/// The visitor's answer, for programs. It is neither cached nor counted.
#[utoipa::path(
    get, path = "/v1/links/{code}", tag = "visitors", security(()),
    params(("code" = String, Path, example = "menu"), OnDomain),
    responses(
        (status = 301, description = "A permanent link", headers(("Location" = String))),
        (status = 302, description = "The link's target", headers(("Location" = String))),
        (status = 403, description = "It has a password or a click limit", body = ProblemReply, content_type = "application/problem+json"),
        (status = 410, description = "Expired, used up or stopped", body = ProblemReply, content_type = "application/problem+json"),
    )
)]
pub fn expand() {}
