//! Whether a file's dates have the day or the month first. One `25/11/2040` settles it for its column.

use std::collections::{BTreeMap, BTreeSet};

use crate::error::start_of;
use crate::{DateError, DateOrder, Dates, Field, FileError, Position, Record};

const FIELDS: [Field; 3] = [Field::CreatedAt, Field::StartsAt, Field::ExpiresAt];

#[derive(Default)]
pub struct DateOrders(BTreeMap<Field, Column>);

#[derive(Default)]
struct Column {
    proven: BTreeSet<DateOrder>,
    /// The first date that could be either.
    unclear: Option<(Position, String)>,
}

impl DateOrders {
    pub fn add(&mut self, position: Position, record: &Record) {
        for field in FIELDS {
            let Some(text) = record.text(field).filter(|text| DateOrder::matters_for(text)) else {
                continue;
            };
            let column = self.0.entry(field).or_default();
            column.proven.extend(DateOrder::proven_by(text));
            if column.unclear.is_none() && Dates::default().parse(text) == Err(DateError::Ambiguous)
            {
                column.unclear = Some((position, start_of(text)));
            }
        }
    }

    /// A column that proves nothing is like the others. Only the day of a link's making may stay unclear.
    pub fn settle(self) -> Result<BTreeMap<Field, DateOrder>, FileError> {
        let in_file: BTreeSet<_> =
            self.0.values().flat_map(|column| column.proven.clone()).collect();
        let mut orders = BTreeMap::new();
        for (field, Column { proven, unclear }) in self.0 {
            match (
                Vec::from_iter(if proven.is_empty() { &in_file } else { &proven }).as_slice(),
                unclear,
            ) {
                ([order], _) => _ = orders.insert(field, **order),
                (_, Some((position, text))) if field != Field::CreatedAt => {
                    return Err(FileError::AmbiguousDates { field: field.name(), position, text });
                }
                _ => {}
            }
        }
        Ok(orders)
    }
}
