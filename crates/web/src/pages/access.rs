//! Signing in, and who may: workspaces, members and keys, and the audit trail.

pub mod audit;
mod fallout;
pub mod grants;
pub mod handover;
pub mod keys;
pub mod members;
pub mod sign_in;
pub mod sign_on;
pub mod workspaces;

use linnet_domain::Role;

pub const ROLES: [(Role, &str); 3] = [
    (Role::Read, "Read: view only"),
    (Role::Write, "Write: change links"),
    (Role::Admin, "Admin: links and settings"),
];
