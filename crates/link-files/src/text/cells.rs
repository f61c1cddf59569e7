//! Splits a record into cells.
//!
//! A CSV reader lets one stray quote swallow the rows after it, in silence. So it is given one line at a
//! time, and more only while the record's quotes are well formed. A stray one then costs only its own row.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder, Terminator};

use crate::RowError;
use crate::text::decoded::MAX_BYTES;
use crate::text::lines::{Line, Lines};

pub const DELIMITERS: [char; 4] = [',', ';', '\t', '|'];
const MAX_LINES: usize = 200;

thread_local! {
    /// By delimiter. One takes far longer to build than a line to read.
    static READERS: RefCell<BTreeMap<char, Reader>> = RefCell::default();
}

/// Also true of a spreadsheet's empty row.
pub fn is_blank(line: &str) -> bool {
    line.chars().all(is_gap)
}

/// What may stand between cells, whatever the delimiter.
pub fn is_gap(character: char) -> bool {
    character.is_whitespace() || character == '"' || DELIMITERS.contains(&character)
}

/// The cells of one line. `None` if a quote is left open.
pub fn split(line: &str, delimiter: char) -> Option<Vec<String>> {
    split_record(line, delimiter).ok()
}

/// The record that begins with `first`. Any more lines that it has are taken from `lines`.
pub fn read(
    first: Line,
    lines: &mut Lines,
    delimiter: char,
    is_row: impl Fn(&str) -> bool,
) -> io::Result<Result<Vec<String>, RowError>> {
    let Line { mut text, mut flaw, .. } = first;
    let mut outcome = split_record(&text, delimiter);
    let mut extra = 0;
    while let Err(Unfinished::Open) = outcome
        && extra < MAX_LINES
        && text.len() < MAX_BYTES
        && let Some(next) = lines.peek(extra + 1)?.get(extra)
    {
        text.push('\n');
        text.push_str(&next.text);
        flaw = flaw.or(next.flaw.clone());
        extra += 1;
        if next.text.contains('"') {
            outcome = split_record(&text, delimiter);
        }
    }
    let Ok(cells) = outcome else { return Ok(Err(RowError::OpenQuote)) };
    // Two stray quotes look like one long cell.
    if cells.iter().flat_map(|cell| cell.lines().skip(1)).any(is_row) {
        return Ok(Err(RowError::OpenQuote));
    }
    lines.pass_over(extra);
    Ok(flaw.map_or(Ok(cells), Err))
}

enum Unfinished {
    Open,
    Broken,
}

fn split_record(text: &str, delimiter: char) -> Result<Vec<String>, Unfinished> {
    READERS.with_borrow_mut(|readers| {
        let reader = readers.entry(delimiter).or_insert_with(|| {
            // No UTF-8 has that byte, so only a delimiter ends a cell.
            ReaderBuilder::new()
                .delimiter(delimiter as u8)
                .terminator(Terminator::Any(0xff))
                .build()
        });
        let has_many_lines = text.contains('\n');
        let text = format!("{text}{delimiter}");
        let mut buffer = vec![0; text.len()];
        let mut rest = text.as_str();
        let mut cells = Vec::new();
        while !rest.is_empty() {
            // People put a space between the delimiter and a quote.
            let start = rest.trim_start_matches(' ');
            if start.starts_with('"') {
                reader.reset();
                let (ReadFieldResult::Field { .. }, read, written) =
                    reader.read_field(start.as_bytes(), &mut buffer)
                else {
                    return Err(Unfinished::Open);
                };
                let raw = &start[..read - 1];
                let quoted = raw.trim_end_matches(' ');
                // The reader passes on whatever follows the closing quote.
                let cell = String::from_utf8_lossy(&buffer[..written - (raw.len() - quoted.len())]);
                if quoted == format!("\"{}\"", cell.replace('"', "\"\"")) {
                    cells.push(cell.into_owned());
                    rest = &start[read..];
                    continue;
                } else if has_many_lines {
                    return Err(Unfinished::Broken);
                }
            }
            // A stray quote is text, so it hides no delimiter.
            let (cell, after) = rest.split_once(delimiter).unwrap_or((rest, ""));
            cells.push(cell.to_owned());
            rest = after;
        }
        Ok(cells)
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::text::decoded::Decoded;

    #[test]
    fn spaces_around_quotes_are_dropped_and_stray_quotes_are_text() {
        let cells = split(r#"a, "b, ""c""" ,"Big" sale,5" disk,,"#, ',').unwrap();
        assert_eq!(cells, ["a", r#"b, "c""#, r#""Big" sale"#, r#"5" disk"#, "", ""]);
        assert_eq!(split(r#"a,"b,c"#, ','), None);
    }

    #[test]
    fn a_stray_quote_swallows_no_cell() {
        let cells = split(r#"menu,"Big sale,hunter2,2020-01-01,"a,b""#, ',').unwrap();
        assert_eq!(cells, ["menu", r#""Big sale"#, "hunter2", "2020-01-01", "a,b"]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn reads_back_whatever_a_csv_library_writes(
            rows in prop::collection::vec(prop::collection::vec("[a-zé ,;\t\"\n]{0,6}", 3), 1..5),
            delimiter in prop::sample::select(&DELIMITERS),
        ) {
            let mut writer = csv::WriterBuilder::new().delimiter(delimiter as u8).from_writer(Vec::new());
            rows.iter().for_each(|row| writer.write_record(row).unwrap());
            let mut lines = Lines::new(Decoded::new(io::Cursor::new(writer.into_inner().unwrap()), None));
            let mut found = Vec::new();
            while let Some(first) = lines.next() {
                found.push(read(first.unwrap(), &mut lines, delimiter, |_| false).unwrap().unwrap());
            }
            prop_assert_eq!(found, rows);
        }
    }
}
