//! Whether a link was stopped or restricted at its old service. Such a link is never imported as an open
//! one.

use jiff::Timestamp;
use linnet_domain::Hold;

use super::{labels, password, rules};
use crate::error::start_of;
use crate::layout::tool::Tool;
use crate::values::status::Status;
use crate::values::{flag, is_unset};
use crate::{Field, OldLink, OldPassword, Record};

/// Stops the link where the row says so, or has something that may say so and is not understood.
pub fn apply(record: &Record, link: &mut OldLink) {
    // Such a column may hold a flag, or the time at which it was set.
    let is_set = |field| record.text(field).is_some_and(|text| !is_unset(text));
    // In Linnet's own export, this status only repeats the column that people edit to enable a link.
    let is_repeated = |text: &&str| {
        record.columns.tool == Tool::Linnet && record.has(Field::Disabled) && *text == "disabled"
    };
    let status_text = record.text(Field::Status).filter(|text| !is_repeated(text));
    let status = status_text.map_or(Status::Live, Status::parse);
    if status == Status::Permanent {
        link.options.permanent = Some(true);
    }
    link.blocked = is_set(Field::Blocked) || status == Status::Blocked;
    link.disabled = is_set(Field::Disabled)
        || record.text(Field::Enabled).is_some_and(|text| flag(text) != Ok(true))
        || status == Status::Disabled;

    let is_explained = match status {
        Status::Expired => link.expires_at.is_some_and(|end| end <= Timestamp::now()),
        Status::Scheduled => link.starts_at.is_some(),
        Status::UsedUp => link.clicks_allowed() == Some(0),
        other => other != Status::Unknown,
    };
    let mut causes = Vec::new();
    if !is_explained {
        let status = start_of(status_text.unwrap_or_default());
        causes.push(format!(
            "its status is {status:?}; if that does not stop a link, add --map status="
        ));
    }
    for &(place, restriction) in &record.columns.restrictions {
        // The cell is not quoted, since it may be a secret.
        if record.at(place).is_some_and(|cell| restriction.holds_for(cell)) {
            let name = start_of(record.columns.name_at(place).trim());
            causes.push(format!(
                "it is marked {name:?}, which may restrict it and is not understood; if it does not, add --ignore {name:?}"
            ));
        }
    }
    if record.named("maxvisits").is_some()
        && record.named("datecreated").is_some()
        && !record.has(Field::Clicks)
    {
        causes.push("the file does not say how many of its visits are used up; import a dump of the whole database, or use --from shlink".to_owned());
    }
    if link.max_clicks.is_some()
        && record.has(Field::Clicks)
        && link.clicks.or(link.clicks_left).is_none()
    {
        causes.push(
            "it has a click limit, and its row does not say how many clicks are used up".to_owned(),
        );
    }
    if rules::depend_on_the_date(record) {
        causes.push("it has a rule by date, which Linnet cannot express".to_owned());
    }
    if link.disabled && is_held_for(record, Hold::Restriction) {
        causes.push("an earlier import found a restriction that it did not understand".to_owned());
    }
    let held = |cause| (Hold::Restriction, format!("it is disabled, because {cause}"));
    link.holds.extend(causes.into_iter().map(held));
    // Without its password, a protected link would be open to everyone.
    if link.password == Some(OldPassword::Withheld) {
        let advice =
            "so it is disabled; give it a password with `linnet edit --password`, then --enable";
        link.holds.push((Hold::Password, format!("{}, {advice}", password::why_withheld(record))));
    }
    // The holds of a Linnet export say why its `disabled` is set, and are no second cause.
    if record.text(Field::HeldFor).is_some() && !link.holds.is_empty() {
        link.disabled = is_held_for(record, Hold::Disabled) || status == Status::Disabled;
    }
}

/// Whether a Linnet export says that an earlier import disabled the link for this cause.
pub fn is_held_for(record: &Record, cause: Hold) -> bool {
    record.text(Field::HeldFor).is_some_and(|cell| labels::split(cell).contains(&cause.to_string()))
}
