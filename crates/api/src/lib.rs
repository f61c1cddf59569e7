//! The JSON API: its routes, what they extract from a request, and the one mapping from errors to statuses.

mod cors;
pub mod covered_links;
mod error;
mod extract;
mod lambda;
pub mod openapi;
mod qr;
mod readiness;

pub mod routers;
mod routes;
mod unlock;

pub use error::ApiError;
pub use extract::form_body::read_form;
pub use extract::json_body::{JsonBody, MAX_BODY_BYTES, body_cut_off, read_body};
pub use extract::{Network, Segment};
pub use lambda::ApiFunction;
pub use qr::draw_qr;
pub use readiness::{Readiness, Verdict};
pub use routes::create::row_reply;

use extract::{Authenticated, IdempotencyKey, NamedDomain, NamedLink, Query, link_name};
