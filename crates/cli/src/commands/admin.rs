//! People, keys, domains, webhooks and moderation.

pub mod abuse;
pub mod audit;
pub mod denylist;
mod domain_settings;
pub mod domains;
mod fallout;
pub mod grants;
pub mod keys;
mod made_keys;
pub mod members;
pub mod webhooks;
pub mod workspaces;

#[derive(clap::Args)]
pub struct RoleOption {
    /// read sees links and reports, write also makes and changes links, admin also manages people, keys and settings
    #[arg(long, value_parser = ["read", "write", "admin"])]
    role: String,
}
