//! Requests to other people's servers. Each goes only to an address that the guard allows.

mod dns;
mod guard;
mod probe;
mod webhook;

pub use dns::Dns;
pub use guard::ReceiverError;
pub use hickory_resolver::net::NetError as DnsError;
pub use probe::{Prober, Reply};
pub use webhook::{SendError, Sender};
