//! Picks the lines of a batch that may be clicks or misses.

use linnet_domain::log_line::LineError;
use linnet_domain::{LogLine, Sequence};

use super::Record;

pub struct PlacedLine<'a> {
    pub record: &'a Sequence,
    /// The line's place in its record.
    pub index: usize,
    pub line: LogLine<'a>,
}

/// A line that cannot be parsed is skipped: no retry would mend it, and it would block its shard.
#[derive(Default)]
pub struct Unparsed {
    pub lines: u64,
    pub first_error: Option<LineError>,
}

pub fn parse<'a>(part: &'a [Record<'_>], unparsed: &mut Unparsed) -> Vec<PlacedLine<'a>> {
    let mut lines = Vec::new();
    for (record, text) in part {
        for (index, line) in text.lines().enumerate().filter(|(_, line)| !line.is_empty()) {
            match LogLine::parse(line) {
                Ok(line) if line.is_click() || line.is_miss() => {
                    lines.push(PlacedLine { record, index, line })
                }
                Ok(_) => {}
                Err(error) => {
                    unparsed.lines += 1;
                    unparsed.first_error.get_or_insert(error);
                }
            }
        }
    }
    lines
}
