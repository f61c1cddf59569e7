//! Which fields `--update` changes. A field that the file has no column for stays as it is.

use linnet_link_files::{Field, OldLink, OldPassword, Record};
use linnet_wire::UpdatedField;

pub fn fields(link: &OldLink, record: &Record, may_block: bool) -> Vec<UpdatedField> {
    use UpdatedField as Updated;
    let has = |fields: &[Field]| fields.iter().any(|&field| record.has(field));
    let lacks_password = link.password == Some(OldPassword::Withheld);
    let has_passwords = has(&[Field::Password, Field::PasswordHash, Field::HasPassword]);
    let spoken_for = [
        (Updated::Url, true),
        (Updated::Title, has(&[Field::Title])),
        (Updated::Tags, has(&[Field::Tags])),
        (Updated::StartsAt, has(&[Field::StartsAt])),
        (Updated::ExpiresAt, has(&[Field::ExpiresAt])),
        (Updated::Disabled, has(&[Field::Disabled, Field::Enabled, Field::Status])),
        (Updated::Restrictions, record.speaks_of_restrictions()),
        (Updated::Password, has_passwords && !lacks_password),
        (Updated::Blocked, link.blocked && may_block),
        (Updated::Permanent, link.permanent || has(&[Field::Permanent])),
        (Updated::ForwardQuery, link.forward_query || has(&[Field::ForwardQuery])),
        (Updated::QueryPrecedence, link.query_precedence.is_some()),
        (Updated::ForwardPath, link.forward_path || has(&[Field::ForwardPath])),
        (
            Updated::Rules,
            !link.rules.is_empty()
                || has(&[Field::Rules])
                || record.named("redirectrules").is_some(),
        ),
        (Updated::Variants, has(&[Field::Variants])),
        (Updated::ExpiredUrl, has(&[Field::ExpiredUrl])),
        (Updated::MaxClicks, has(&[Field::MaxClicks])),
        (Updated::Card, has(&[Field::Card])),
    ];
    spoken_for
        .into_iter()
        .filter_map(|(field, is_spoken_for)| is_spoken_for.then_some(field))
        .collect()
}
