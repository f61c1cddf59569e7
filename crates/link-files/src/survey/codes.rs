//! Keeps a file from going in under new codes because its own were not recognised.

use std::collections::{BTreeMap, BTreeSet};

use linnet_domain::Code;

use crate::layout::is_address;
use crate::values::{flag, is_nothing};
use crate::{Dates, Field, ReadOptions, Record};

/// The name of the column that looks most like codes, if none is read as those.
pub fn overlooked_codes(records: &[Record], options: &ReadOptions) -> Option<String> {
    if options.mappings.iter().any(|each| matches!(each.field, Field::Code | Field::ShortUrl)) {
        return None;
    }
    let mut candidates = BTreeMap::<_, Vec<_>>::new();
    for record in records.iter().filter(|record| !record.columns.is_too_wide) {
        let columns = &record.columns;
        if columns.has_codes() {
            return None;
        }
        // `Name` is taken for the title, but people also put codes under it.
        let name = columns.place_of_name("name").map(|place| (place, columns.name_at(place)));
        for (place, name) in columns.unexplained().chain(name) {
            candidates.entry(name).or_default().extend(record.at(place));
        }
    }
    let likely = candidates.into_iter().filter(|(_, cells)| are_codes(cells));
    // A column of numbers is more often an id.
    let has_letters = |cells: &[&str]| cells.iter().any(|cell| cell.contains(char::is_alphabetic));
    likely
        .min_by_key(|(_, cells)| (!has_letters(cells), cells[0].len()))
        .map(|(name, _)| name.to_owned())
}

/// Most of them could be, and few repeat.
fn are_codes(cells: &[&str]) -> bool {
    let is_code = |cell: &&&str| {
        let is_date = cell.contains(['-', '/', '.']) && Dates::default().parse(cell).is_ok();
        let is_word = cell.len() > 1 && (flag(cell).is_ok() || is_nothing(cell));
        (Code::from_path(cell).is_ok() || cell.starts_with('/') || is_address(cell))
            && !is_date
            && !is_word
    };
    3 * cells.iter().filter(is_code).collect::<BTreeSet<_>>().len() > 2 * cells.len()
}
