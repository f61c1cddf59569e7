//! Exports that leave out restrictions which their service supports.

use crate::layout::columns::Columns;
use crate::layout::tool::Tool;
use crate::{Field, FileError};

pub fn refuse_hidden_restrictions(columns: &Columns) -> Result<(), FileError> {
    let has_names = |names: &[&str]| names.iter().all(|name| columns.place_of_name(name).is_some());
    let has = |field| columns.place(field).is_some();
    let is_dub = columns.tool == Tool::Dub;
    let is_shlink = has_names(&["longurl", "visits"])
        && (has_names(&["shortcode"]) || has_names(&["shorturl", "createdat"]));
    let shows_passwords =
        [Field::Password, Field::PasswordHash, Field::HasPassword].into_iter().any(has);
    if is_dub && !(shows_passwords && has(Field::ExpiresAt)) {
        Err(FileError::HiddenRestrictions {
            tool: "Dub",
            hidden: "a password or an expiry",
            advice: "Import with --from dub. ",
        })
    } else if is_shlink && !(has(Field::ExpiresAt) && has(Field::MaxClicks)) {
        Err(FileError::HiddenRestrictions {
            tool: "Shlink",
            hidden: "a start, an expiry or a limit of visits",
            advice: "Import with --from shlink, or from a dump of its database. ",
        })
    } else {
        Ok(())
    }
}
