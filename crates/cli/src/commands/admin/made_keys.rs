//! The keys that a key made, which keep working when their maker is gone.

use std::io;

use jiff::Timestamp;
use linnet_domain::descendants;
use linnet_wire::KeyReply;
use serde_json::{Value, json};

use crate::output::{self, or_blank};

pub struct MadeKeys {
    keys: Vec<KeyReply>,
    were_revoked: bool,
}

impl MadeKeys {
    /// `keys` must have been read before the maker went, since that may be who is calling.
    pub fn among(keys: Vec<KeyReply>, maker: &str, were_revoked: bool) -> Self {
        let mut keys = descendants(keys, maker, |key| [&key.id, &key.created_by]);
        keys.retain(|key| {
            key.revoked_at.is_none() && key.expires_at.is_none_or(|end| end > Timestamp::now())
        });
        Self { keys, were_revoked }
    }

    pub fn json(&self, maker: &str) -> Value {
        let list = if self.were_revoked { "also_revoked" } else { "still_valid" };
        json!({"revoked": maker, list: self.keys.iter().map(|key| &key.id).collect::<Vec<_>>()})
    }

    pub fn print(&self) -> io::Result<()> {
        if self.keys.is_empty() {
            return Ok(());
        } else if self.were_revoked {
            output::line("Also revoked the keys that came from it:")?;
        } else {
            output::line(
                "These keys came from it, and still work. To revoke them too, run this again with --cascade:",
            )?;
        }
        self.keys.iter().try_for_each(|KeyReply { id, role, name, .. }| {
            output::line(format_args!("  {id}  {role:5}  {}", or_blank(name.as_ref())))
        })
    }
}
