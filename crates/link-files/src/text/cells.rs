//! Splits a record into cells.
//!
//! CSV libraries let one stray quote swallow the rows after it, in silence. Here a record goes on
//! past its line only if its quotes are well formed, so a stray one costs only its own row.

use std::io;

use crate::RowError;
use crate::text::lines::{Line, Lines, MAX_BYTES};

pub const DELIMITERS: [char; 4] = [',', ';', '\t', '|'];
const MAX_LINES: usize = 200;

enum Quoted<'a> {
    Closed {
        cell: String,
        rest: &'a str,
    },
    /// Text follows the closing quote, so the quotes were part of the text.
    Stray,
    Open,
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

fn split_record(mut rest: &str, delimiter: char) -> Result<Vec<String>, Unfinished> {
    let (mut cells, has_many_lines) = (Vec::new(), rest.contains('\n'));
    loop {
        let opened = rest.trim_start_matches(' ').strip_prefix('"');
        let (cell, after) = match opened.map(|inside| read_quoted(inside, delimiter)) {
            Some(Quoted::Closed { cell, rest }) => (cell, rest),
            Some(Quoted::Open) => return Err(Unfinished::Open),
            Some(Quoted::Stray) if has_many_lines => return Err(Unfinished::Broken),
            Some(Quoted::Stray) | None => {
                let (cell, after) = rest.split_at(rest.find(delimiter).unwrap_or(rest.len()));
                (cell.to_owned(), after)
            }
        };
        cells.push(cell);
        let Some(next) = after.strip_prefix(delimiter) else { return Ok(cells) };
        rest = next;
    }
}

fn read_quoted(mut inside: &str, delimiter: char) -> Quoted<'_> {
    let mut cell = String::new();
    while let Some((text, after)) = inside.split_once('"') {
        cell.push_str(text);
        let Some(more) = after.strip_prefix('"') else {
            let rest = after.trim_start_matches(' ');
            let ends_cell = rest.is_empty() || rest.starts_with(delimiter);
            return if ends_cell { Quoted::Closed { cell, rest } } else { Quoted::Stray };
        };
        cell.push('"');
        inside = more;
    }
    Quoted::Open
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::text::decoded::Decoded;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn reads_back_whatever_a_csv_library_writes(
            rows in prop::collection::vec(prop::collection::vec("[a-zé ,;\t\"\n]{0,6}", 3), 1..5),
            delimiter in prop::sample::select(&DELIMITERS),
        ) {
            let mut writer = csv::WriterBuilder::new().delimiter(delimiter as u8).from_writer(Vec::new());
            rows.iter().for_each(|row| writer.write_record(row).unwrap());
            let mut lines = Lines::new(Decoded::open(io::Cursor::new(writer.into_inner().unwrap()), None).unwrap().1);
            let mut found = Vec::new();
            while let Some(first) = lines.next() {
                found.push(read(first.unwrap(), &mut lines, delimiter, |_| false).unwrap().unwrap());
            }
            prop_assert_eq!(found, rows);
        }
    }
}
