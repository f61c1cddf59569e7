//! What a function needs on Lambda: AWS clients, secrets, and turning an event into a request.

pub mod aws;
mod front;
mod http_event;
mod http_function;
pub mod secrets;

pub use front::Front;
pub use http_event::HttpEvent;
pub use http_function::HttpFunction;
pub use lambda_runtime::Error;
