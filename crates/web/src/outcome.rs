//! How a request ends: with a page, or on the way to one.

use askama::Template;
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Redirect, Response};
use linnet_runtime::Problem;

use crate::failure::Failure;
use crate::fields::Fields;

pub type Outcome = Result<Response, Failure>;

/// What the next page says has happened. The address only picks one, so it cannot put words there.
#[derive(Clone, Copy)]
pub struct Done {
    name: &'static str,
    message: &'static str,
}

impl Done {
    pub const CREATED: Self = Self::new("created", "Your link is ready to share.");
    pub const EXISTED: Self = Self::new("existed", "This link was made earlier, and is unchanged.");
    pub const SAVED: Self = Self::new("saved", "Your changes are saved.");
    pub const DISABLED: Self = Self::new("disabled", "The link is disabled.");
    pub const ENABLED: Self = Self::new("enabled", "The link is enabled.");
    pub const ERASED: Self = Self::new("erased", "The link is erased.");
    pub const BLOCKED: Self = Self::new("blocked", "The link is blocked.");
    pub const UNBLOCKED: Self = Self::new("unblocked", "The block is lifted.");
    pub const REVOKED: Self = Self::new("revoked", "The key is revoked.");
    pub const VERIFIED: Self = Self::new("verified", "The domain is verified.");
    pub const RETIRED: Self = Self::new("retired", "The domain is out of use.");
    pub const DENIED: Self = Self::new("denied", "Added to the denylist.");
    pub const ALLOWED: Self =
        Self::new("allowed", "Off the denylist, unless an entry for a parent domain covers it.");
    pub const DISMISSED: Self = Self::new("dismissed", "The report is dismissed.");

    #[rustfmt::skip]
    const ALL: [Self; 14] = [
        Self::CREATED, Self::EXISTED, Self::SAVED, Self::DISABLED, Self::ENABLED, Self::ERASED, Self::BLOCKED,
        Self::UNBLOCKED, Self::REVOKED, Self::VERIFIED, Self::RETIRED, Self::DENIED, Self::ALLOWED, Self::DISMISSED,
    ];

    const fn new(name: &'static str, message: &'static str) -> Self {
        Self { name, message }
    }

    pub fn message_in(query: &Fields) -> Option<&'static str> {
        Self::ALL.iter().find(|done| done.name == query.text("done")).map(|done| done.message)
    }

    pub fn then_show(self, address: &str) -> Outcome {
        let separator = if address.contains('?') { '&' } else { '?' };
        Ok(see_other(&format!("{address}{separator}done={}", self.name)))
    }
}

pub fn render(page: &impl Template) -> Outcome {
    let html = page
        .render()
        .map_err(|error| Problem::new(StatusCode::INTERNAL_SERVER_ERROR, "page_failed", error))?;
    Ok(Html(html).into_response())
}

pub fn see_other(address: &str) -> Response {
    Redirect::to(address).into_response()
}
