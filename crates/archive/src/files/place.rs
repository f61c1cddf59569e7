//! The order in which rows are read. It does not depend on which files hold them.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use linnet_domain::{ShardId, StreamId};

use super::row::{Row, RowId};

/// Loose files' names sort by their first rows.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub day: Date,
    pub hour: i8,
    pub id: RowId,
}

impl Place {
    pub fn of(row: &Row<'_>) -> Self {
        Self::at(row.clicked_at, row.id.clone())
    }

    pub fn start_of_hour(time: Timestamp) -> Self {
        let stream = StreamId::from_stored("");
        let record = 0.into();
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
