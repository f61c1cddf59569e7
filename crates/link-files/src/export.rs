//! A link in Linnet's own exports.

use std::io::{self, Write};

use linnet_wire::LinkReply;
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::{Value, json};

use crate::SheetWriter;
use crate::row::old_link::ANONYMOUS;

/// A link as the API gives it, cut down to what defines it in any deployment.
pub struct ExportedLink(Value);

/// One list gives the header and the values, and a field that is in neither list does not compile.
macro_rules! fields {
    (exported: $($field:ident),*; after the hash: $($later:ident),*; left out: $($unused:ident),*) => {
        impl ExportedLink {
            pub const FIELDS: &[&str] = &[$(stringify!($field),)* "password_hash", $(stringify!($later),)*];

            pub fn new(LinkReply { $($field,)* $($later,)* $($unused: _),* }: LinkReply, password_hash: Option<String>) -> Self {
                let values = [$(json!($field),)* json!(password_hash), $(json!($later),)*];
                Self(Self::FIELDS.iter().copied().zip(values).collect())
            }
        }
    };
}

// Fields may be added at the end. None will move, or change its meaning.
fields! {
    exported: short_url, url, code, domain, workspace, title, tags, clicks, status, created_at,
        starts_at, expires_at, disabled, blocked, erased, permanent, forward_query, editable,
        rules, variants, external_id, expired_url, query_precedence, forward_path, max_clicks,
        clicks_left, card, has_password;
    after the hash: held_for, old_hosts;
    left out: id, alias, imported, created_by, manage_token
}

impl ExportedLink {
    pub fn write_to(mut self, sheet: &mut SheetWriter<impl Write>) -> io::Result<()> {
        // In a sheet, a blank workspace is one that was not filled in.
        if let Some(workspace @ Value::Null) = self.0.get_mut("workspace") {
            *workspace = ANONYMOUS.into();
        }
        sheet.write(&self.0)
    }
}

impl Serialize for ExportedLink {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(Some(Self::FIELDS.len()))?;
        for &field in Self::FIELDS {
            object.serialize_entry(field, &self.0[field])?;
        }
        object.end()
    }
}
