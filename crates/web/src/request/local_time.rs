use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};
use linnet_clicks::parse_zone;

/// What an `<input type="datetime-local">` holds.
const INPUT_FORMAT: &str = "%Y-%m-%dT%H:%M";

/// Reads and writes times as the browser's clock shows them.
#[derive(Clone)]
pub struct LocalTime {
    zone: TimeZone,
    now: Timestamp,
}

impl LocalTime {
    /// A zone that is not known is UTC. Pages name the zone that they use.
    pub fn new(zone: &str, now: Timestamp) -> Self {
        Self { zone: parse_zone(zone).unwrap_or(TimeZone::UTC), now }
    }

    pub fn in_zone(&self, zone: &str) -> Self {
        Self::new(zone, self.now)
    }

    pub fn zone_name(&self) -> &str {
        self.zone.iana_name().unwrap_or("UTC")
    }

    pub fn date(&self, time: &Timestamp) -> String {
        self.format(*time, "%b %-d, %Y")
    }

    pub fn moment(&self, time: &Timestamp) -> String {
        self.format(*time, "%b %-d, %Y, %H:%M")
    }

    pub fn until(&self, time: &Timestamp) -> String {
        match time.duration_since(self.now).as_mins() {
            ..120 => format!("at {}", self.format(*time, "%H:%M")),
            minutes @ ..2880 => format!("in {} hours", (minutes + 30) / 60),
            minutes => format!("in {} days", (minutes + 720) / 1440),
        }
    }

    pub fn to_input(&self, time: Timestamp) -> String {
        self.format(time, INPUT_FORMAT)
    }

    /// In RFC 3339. What cannot be read is passed on as it is, for the use case to refuse.
    pub fn read_input(&self, text: String) -> String {
        let time =
            DateTime::strptime(INPUT_FORMAT, &text).and_then(|at| self.zone.to_timestamp(at));
        time.map_or(text, |time| time.to_string())
    }

    /// When the day of an `<input type="date">` begins, or one so many days later. Otherwise as [`Self::read_input`].
    pub fn read_day(&self, text: String, days_later: i64) -> String {
        let day =
            text.parse::<Date>().and_then(|day| day.checked_add(Span::new().days(days_later)));
        day.and_then(|day| self.zone.to_timestamp(day.into())).map_or(text, |time| time.to_string())
    }

    fn format(&self, time: Timestamp, pattern: &str) -> String {
        self.zone.to_datetime(time).strftime(pattern).to_string()
    }
}
