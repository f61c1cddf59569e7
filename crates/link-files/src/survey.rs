//! The checks that follow every kind of file. They go through all of it before any link is made.

pub mod codes;
mod date_order;
mod hidden;

use std::collections::HashMap;
use std::mem::{Discriminant, discriminant};

use crate::error::start_of;
use crate::formats::Opened;
use crate::reader::RowReader;
use crate::{Field, FileError, Position, ReadOptions, Record, Row, RowError};
use date_order::DateOrders;

pub const ROWS_EXAMINED: usize = 100;
/// Fewer are as quickly read one by one.
const MIN_FAILURES_ALIKE: u64 = 10;
/// So many in a row from the start say enough.
const MAX_FAILURES_ALIKE: u64 = 10_000;
const COLUMNS_NAMED: usize = 12;

/// For each kind of failure, how many rows had it, and the first of them.
#[derive(Default)]
struct Failures(HashMap<(Discriminant<RowError>, &'static str), (u64, Position, RowError)>);

/// Settles what the options leave open, and returns the number of rows.
pub fn survey(opened: &Opened, options: &mut ReadOptions) -> Result<u64, FileError> {
    let first: Vec<_> = (opened.rows)()?
        .take(ROWS_EXAMINED)
        .map(|found| found.map(|found| found.record))
        .collect::<Result<_, _>>()?;
    if let Some(column) = codes::overlooked_codes(&first, options) {
        return Err(FileError::OverlookedCodes(column));
    } else if !options.unrestricted {
        first.iter().try_for_each(|record| hidden::refuse_hidden_restrictions(&record.columns))?;
    }
    let mut reader = RowReader::new(options.clone());
    let mut orders = DateOrders::default();
    let mut failures = Failures::default();
    let mut rows = 0;
    for found in (opened.rows)()? {
        let row = reader.read(found?);
        rows += 1;
        orders.add(row.position, &row.record);
        if failures.add(row) == MAX_FAILURES_ALIKE && rows == MAX_FAILURES_ALIKE {
            break;
        }
    }
    if let Some((failed, position, cause)) = failures.of_most(rows) {
        let looks = format!(
            "{}{}",
            opened.kind,
            columns_of(&first).filter(|_| opened.has_columns_of_its_own()).unwrap_or_default()
        );
        return Err(FileError::RowsFailAlike {
            failed,
            rows,
            position,
            cause: cause.into(),
            looks,
        });
    }
    if options.dates.order.is_none() {
        options.date_orders = orders.settle()?;
    }
    Ok(rows)
}

impl Failures {
    /// Returns how many rows have failed as this one has.
    fn add(&mut self, Row { position, link, .. }: Row) -> u64 {
        let (field, cause) = match link {
            // The rest of a server's rules are still wanted, and a date may yet be settled.
            Ok(_)
            | Err(RowError::NotLiteral(..) | RowError::LeftOut(_) | RowError::AmbiguousDate(..)) => {
                return 0;
            }
            Err(cause @ RowError::Value { field, .. }) => (field, cause),
            Err(cause) => (Field::Url.name(), cause),
        };
        let (count, ..) =
            self.0.entry((discriminant(&cause), field)).or_insert((0, position, cause));
        *count += 1;
        *count
    }

    fn of_most(self, rows: u64) -> Option<(u64, Position, RowError)> {
        self.0.into_values().find(|&(count, ..)| count >= MIN_FAILURES_ALIKE && 2 * count > rows)
    }
}

fn columns_of(records: &[Record]) -> Option<String> {
    let header =
        records.iter().map(|record| &record.columns.header).find(|header| !header.is_empty())?;
    let names: Vec<_> =
        header.iter().take(COLUMNS_NAMED).map(|name| format!("{:?}", start_of(name))).collect();
    Some(format!(
        " with the columns {}{}",
        names.join(", "),
        if header.len() > COLUMNS_NAMED { " and more" } else { "" }
    ))
}
