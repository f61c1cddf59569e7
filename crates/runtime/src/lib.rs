//! What every function needs: settings, AWS clients, logs, metrics and the viewer.

pub mod aws;
mod front;
mod http_function;
pub mod logs;
mod metrics;
mod problem;
pub mod secrets;
pub mod settings;
mod viewer;

pub use front::Front;
pub use http_function::HttpFunction;
pub use lambda_runtime::Error;
pub use metrics::{Metric, Metrics};
pub use problem::Problem;
pub use viewer::{Viewer, header_text};
