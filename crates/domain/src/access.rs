//! Who may do what: workspaces, keys, secrets and sessions.

pub mod api_key;
pub mod secret;
pub mod session;
pub mod workspace;
