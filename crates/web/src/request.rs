//! What a page knows of its request.

pub mod context;
pub mod cookies;
pub mod fields;
pub mod link_path;
pub mod local_time;
pub mod upload;

pub use context::{Draft, PageContext};
pub use fields::Fields;
pub use link_path::LinkPath;
pub use local_time::LocalTime;
