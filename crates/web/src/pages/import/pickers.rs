//! The file's first rows, with a choice above each column of what it holds.

use linnet_link_files::{Field, ReadOptions, SampleColumn};

use super::choices::Fault;
use crate::request::Fields;

/// Each picker's name is this and its column's number.
pub const PREFIX: &str = "column_";
pub const LEFT_OUT: &str = "ignore";

/// What a person can choose. A column that is read as something else also offers that.
#[rustfmt::skip]
const CHOICES: [(Field, &str); 22] = [
    (Field::Url, "Destination"), (Field::Code, "Short name"), (Field::ShortUrl, "Short link"), (Field::Domain, "Domain"),
    (Field::Title, "Title"), (Field::Tags, "Tags"), (Field::Clicks, "Clicks so far"), (Field::CreatedAt, "Created on"),
    (Field::StartsAt, "Starts on"), (Field::ExpiresAt, "Expires on"), (Field::ExpiredUrl, "Fallback address"),
    (Field::MaxClicks, "Click limit"), (Field::Password, "Password"), (Field::Status, "Status"),
    (Field::Disabled, "Disabled"), (Field::Enabled, "Enabled"), (Field::ExternalId, "External id"),
    (Field::UtmSource, "UTM source"), (Field::UtmMedium, "UTM medium"), (Field::UtmCampaign, "UTM campaign"),
    (Field::UtmTerm, "UTM term"), (Field::UtmContent, "UTM content"),
];

pub struct Picker {
    pub name: String,
    pub heading: String,
    /// A field's name, [`LEFT_OUT`], or nothing.
    pub chosen: String,
    /// Values and their labels.
    pub choices: Vec<(&'static str, String)>,
    pub cells: Vec<String>,
}

/// The choices that the form has sent, or else the guesses.
pub fn pickers(columns: Vec<SampleColumn>, sent: &Fields) -> Vec<Picker> {
    let picker = |column: SampleColumn| {
        let name = format!("{PREFIX}{}", column.number);
        let chosen =
            sent.all(&name).next().unwrap_or(column.guess.map_or("", Field::name)).to_owned();
        let rare = column.guess.filter(|field| CHOICES.iter().all(|(usual, _)| usual != field));
        let rare = rare.map(|field| (field.name(), field.name().replace('_', " ")));
        let usual = CHOICES.iter().map(|&(field, label)| (field.name(), label.to_owned()));
        let none = column.unaided.is_none().then(|| ("", "Not picked".to_owned()));
        let is_secret = chosen.starts_with("password");
        let hide = |cell: String| {
            if is_secret && !cell.is_empty() { "•••".to_owned() } else { cell }
        };
        Picker {
            heading: if column.heading.is_empty() {
                format!("Column {}", column.number)
            } else {
                column.heading
            },
            choices: none
                .into_iter()
                .chain(rare)
                .chain(usual)
                .chain([(LEFT_OUT, "Leave out".to_owned())])
                .collect(),
            cells: column.cells.into_iter().map(hide).collect(),
            name,
            chosen,
        }
    };
    columns.into_iter().map(picker).collect()
}

/// Only what differs from the way that the file is read unaided needs saying. Without a header, all of it does.
pub fn apply(
    columns: &[SampleColumn],
    sent: &Fields,
    options: &mut ReadOptions,
) -> Result<(), Fault> {
    let picks: Vec<_> = columns
        .iter()
        .filter_map(|column| {
            Some((column, sent.all(&format!("{PREFIX}{}", column.number)).next()?))
        })
        .collect();
    let differs =
        |(column, pick): &(&SampleColumn, &str)| column.unaided.map_or("", Field::name) != *pick;
    let has_any = picks.iter().any(differs);
    let mut mapped = Vec::new();
    for (column, pick) in
        picks.into_iter().filter(|each| differs(each) || (has_any && each.0.heading.is_empty()))
    {
        match Field::all().find(|field| field.name() == pick) {
            Some(field) if mapped.contains(&field) => {
                return Err((
                    "",
                    "two columns are picked as the same thing; change one of them".to_owned(),
                ));
            }
            Some(field) => {
                mapped.push(field);
                options.mappings.push(column.mapped_to(field));
            }
            None if pick == LEFT_OUT && !column.heading.is_empty() => {
                options.ignored.push(column.heading.clone())
            }
            None => {}
        }
    }
    Ok(())
}
