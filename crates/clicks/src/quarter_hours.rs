//! A UTC day in 96 parts.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;

pub fn containing(time: Timestamp) -> (Date, u8) {
    let utc = Offset::UTC.to_datetime(time);
    (utc.date(), (utc.hour() * 4 + utc.minute() / 15).cast_unsigned())
}
