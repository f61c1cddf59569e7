//! A link in Linnet's own exports.

use std::io::{self, Write};

use linnet_wire::LinkReply;
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::{Value, json};

use crate::SheetWriter;
use crate::layout::field::EXPORTED;
use crate::values::ANONYMOUS;

/// A link as the API gives it, cut down to its id and what defines it in any deployment.
pub struct ExportedLink(Value);

impl ExportedLink {
    pub const FIELDS: &[&str] = EXPORTED;

    pub fn new(link: LinkReply, password_hash: Option<String>) -> Self {
        let mut fields = json!(link);
        fields["password_hash"] = password_hash.into();
        // A reply leaves these out while they are empty.
        fields["held_for"] = link.held_for.into();
        fields["old_hosts"] = link.old_hosts.into();
        Self(fields)
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_belongs_to_one_deployment_is_left_out() {
        let ExportedLink(link) = ExportedLink::new(LinkReply::default(), None);
        let names = link.as_object().unwrap().keys().map(String::as_str);
        let mut left_out: Vec<_> = names.filter(|name| !EXPORTED.contains(name)).collect();
        left_out.sort();
        assert_eq!(left_out, ["alias", "created_by", "health", "imported"]);
    }
}
