//! What every handler needs on either platform: logs, metrics, error replies and the viewer.

pub mod logs;
mod metrics;
mod problem;
mod viewer;

pub use metrics::{Metric, Metrics};
pub use problem::Problem;
pub use viewer::{Viewer, header_text};
