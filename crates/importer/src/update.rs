//! Which fields `--update` changes. A field that the file has no column for stays as it is.

use linnet_link_files::{Field, OldLink, OldPassword, Record};
use linnet_wire::UpdatedField;
use serde_json::json;

pub fn fields(link: &OldLink, record: &Record, may_block: bool) -> Vec<UpdatedField> {
    use UpdatedField as Updated;
    let has = |fields: &[Field]| fields.iter().any(|&field| record.has(field));
    let lacks_password = link.password == Some(OldPassword::Withheld);
    let has_passwords = has(&[Field::Password, Field::PasswordHash, Field::HasPassword]);
    let spoken_for = [
        (Updated::Url, true),
        (Updated::StartsAt, has(&[Field::StartsAt])),
        (Updated::ExpiresAt, has(&[Field::ExpiresAt])),
        (Updated::Disabled, has(&[Field::Disabled, Field::Enabled, Field::Status])),
        (Updated::Restrictions, record.has_restriction_column()),
        (Updated::Password, has_passwords && !lacks_password),
        (Updated::Blocked, link.blocked && may_block),
        (Updated::MaxClicks, has(&[Field::MaxClicks])),
    ];
    let restrictions =
        spoken_for.into_iter().filter_map(|(field, is_named)| is_named.then_some(field));
    let options = json!(link.options);
    let options = options.as_object().into_iter().flatten();
    restrictions
        .chain(options.filter_map(|(name, _)| serde_json::from_value(json!(name)).ok()))
        .collect()
}
