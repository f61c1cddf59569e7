//! What the API, the dashboard and the compatible APIs have in common: reading a request, and the one
//! mapping from errors to statuses.

mod error;
mod extract;
mod form_body;
mod json_body;
mod outcome;
pub mod qr;

pub use error::ApiError;
pub use extract::{Network, Segment};
pub use form_body::read_form;
pub use json_body::{JsonBody, MAX_BODY_BYTES, body_cut_off, parse_json, read_body};
pub use outcome::{created_reply, failed_row, row_reply};
