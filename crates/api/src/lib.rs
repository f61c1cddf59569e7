//! The JSON API: its routes, and the OpenAPI document.

mod cors;
pub mod covered_links;
mod extract;
mod mcp;
pub mod openapi;
mod readiness;

pub mod routers;
mod routes;
mod unlock;

use linnet_http::{ApiError, JsonBody, Network, Segment, read_body};
pub use readiness::{Readiness, Verdict};

use extract::{Call, IdempotencyKey, NamedDomain, NamedLink, Query, link_name};

type Result<T, E = ApiError> = std::result::Result<T, E>;
