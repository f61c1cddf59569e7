//! A file's first rows, for a person to say what each column holds.

use crate::error::start_of;
use crate::layout::is_address;
use crate::survey::ROWS_EXAMINED;
use crate::survey::codes::overlooked_codes;
use crate::{Field, Mapping, ReadOptions, Record, Spool, formats};

const ROWS_SHOWN: usize = 4;
const MAX_COLUMNS_SHOWN: usize = 60;

pub struct SampleColumn {
    /// Empty if the file has no header.
    pub heading: String,
    /// Counted from 1.
    pub number: usize,
    /// What it is read as when nobody says anything.
    pub unaided: Option<Field>,
    pub guess: Option<Field>,
    pub cells: Vec<String>,
}

impl SampleColumn {
    pub fn mapped_to(&self, field: Field) -> Mapping {
        let number = self.number.to_string();
        Mapping::new(field, if self.heading.is_empty() { &number } else { &self.heading })
    }
}

/// None if the file has no columns to choose among.
pub fn sample(file: &Spool, options: &ReadOptions) -> Vec<SampleColumn> {
    let first_rows = |takes_any_layout| {
        let options = ReadOptions {
            mappings: Vec::new(),
            ignored: Vec::new(),
            takes_any_layout,
            ..options.clone()
        };
        let opened =
            formats::open(file, &options).ok().filter(formats::Opened::has_columns_of_its_own)?;
        let found = (opened.rows)().ok()?.take(ROWS_EXAMINED).map_while(Result::ok);
        Some(
            found
                .filter(|found| found.flaw.is_none())
                .map(|found| found.record)
                .collect::<Vec<_>>(),
        )
    };
    let understood = first_rows(false);
    let is_understood = understood.is_some();
    let records = understood.or_else(|| first_rows(true)).unwrap_or_default();
    let Some(layout) =
        records.first().map(|first| &first.columns).filter(|layout| layout.width() > 1)
    else {
        return Vec::new();
    };
    let column = |place: usize| {
        let heading = layout.header.get(place).map_or("", |name| name.trim());
        let field = Field::all().find(|&field| layout.place(field) == Some(place));
        // The objects of a JSON file need not have their members in one order.
        let cell = |record: &Record| match record.columns.header == layout.header {
            true => record.at(place).map(start_of),
            false => {
                record.pairs().find(|(name, _)| *name == heading).map(|(_, cell)| start_of(cell))
            }
        };
        let cells = records
            .iter()
            .take(ROWS_SHOWN)
            .map(|record| cell(record).unwrap_or_default())
            .collect();
        let unaided = field.filter(|_| is_understood);
        SampleColumn {
            heading: heading.to_owned(),
            number: place + 1,
            unaided,
            guess: field,
            cells,
        }
    };
    let mut columns: Vec<_> = (0..layout.width().min(MAX_COLUMNS_SHOWN)).map(column).collect();
    let has_header = columns.iter().any(|column| !column.heading.is_empty());
    columns.retain(|column| !has_header || !column.heading.is_empty());
    if !is_understood || layout.place(Field::Url).is_none() {
        guess_targets(&mut columns);
    }
    let codes = overlooked_codes(&records, &ReadOptions::default());
    let has_codes = columns.iter().any(|column| column.guess == Some(Field::ShortUrl));
    let is_free = |column: &&mut SampleColumn| !has_codes && column.guess != Some(Field::Url);
    if let Some(column) =
        columns.iter_mut().filter(is_free).find(|column| Some(&column.heading) == codes.as_ref())
    {
        column.guess = Some(if column.cells.iter().any(|cell| is_address(cell)) {
            Field::ShortUrl
        } else {
            Field::Code
        });
    }
    columns
}

/// Of two columns of addresses, the longer ones are the targets.
fn guess_targets(columns: &mut [SampleColumn]) {
    let length = |column: &SampleColumn| {
        column.cells.iter().filter(|cell| is_address(cell)).map(String::len).sum::<usize>()
    };
    let mut addresses: Vec<_> = columns.iter_mut().filter(|column| length(column) > 0).collect();
    addresses.sort_by_key(|column| std::cmp::Reverse(length(column)));
    for (column, field) in addresses.into_iter().zip([Field::Url, Field::ShortUrl]) {
        column.guess = Some(field);
    }
}
