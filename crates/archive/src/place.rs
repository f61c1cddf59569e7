//! The order in which rows are read. It does not depend on which files hold them.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use linnet_domain::{Cursor, InvalidCursor, ShardId, StreamId};

use crate::files::names;
use crate::{Row, RowId};

/// Every file has its rows in this order, and loose files' names sort by their first rows.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub day: Date,
    pub hour: i8,
    pub id: RowId,
}

/// How far a walk through the archive has come.
#[derive(Clone, Debug)]
pub struct Position {
    /// Rows before this have been dealt with.
    pub(crate) next: Place,
    /// Where the first loose file begins that may hold a later row. It is in the same hour.
    pub(crate) files_from: Place,
}

impl Place {
    pub fn of(row: &Row<'_>) -> Self {
        Self::at(row.clicked_at, row.id.clone())
    }

    pub fn start_of_hour(time: Timestamp) -> Self {
        let (stream, record) = (StreamId::from_stored(""), 0.into());
        Self::at(time, RowId { stream, shard: ShardId(0), record, line: 0 })
    }

    pub fn start_of_day(day: Date) -> Self {
        Self { day, ..Self::start_of_hour(Timestamp::UNIX_EPOCH) }
    }

    pub fn start_time(&self) -> Timestamp {
        Offset::UTC.to_timestamp(self.day.at(self.hour, 0, 0, 0)).unwrap_or(Timestamp::MAX)
    }

    fn at(time: Timestamp, id: RowId) -> Self {
        let time = Offset::UTC.to_datetime(time);
        Self { day: time.date(), hour: time.hour(), id }
    }
}

impl From<Place> for Position {
    fn from(place: Place) -> Self {
        Self { next: place.clone(), files_from: place }
    }
}

impl From<Position> for Cursor {
    fn from(Position { next, files_from }: Position) -> Self {
        Self(format!("{} {}", names::loose_stem(&files_from), next.id))
    }
}

impl TryFrom<Cursor> for Position {
    type Error = InvalidCursor;

    fn try_from(Cursor(text): Cursor) -> Result<Self, InvalidCursor> {
        let (file, id) = text.split_once(' ').unzip();
        let file = file.unwrap_or(&text);
        let files_from = names::start_of_loose(file).ok_or(InvalidCursor)?;
        let Some(id) = id else { return Ok(files_from.into()) };
        let mut id = RowId::try_from(id.to_owned()).map_err(|_| InvalidCursor)?;
        // A cursor of 0.1.0 has a whole file name, and the last row that was given.
        id.line = id.line.saturating_add(file.ends_with(names::SUFFIX).into());
        Ok(Self { next: Place { id, ..files_from.clone() }, files_from })
    }
}
