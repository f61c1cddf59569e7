//! Who may do what: workspaces, keys, people, secrets and sessions, and the record of what they did.

pub mod actor;
pub mod api_key;
pub mod audit;
pub mod email;
pub mod grant;
pub mod issuer;
pub mod member;
pub mod person;
pub mod secret;
pub mod session;
pub mod share;
pub mod workspace;
