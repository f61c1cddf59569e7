//! CSV with any separator, and plain lists of URLs.

use std::io;
use std::sync::Arc;

use super::{FoundRows, Opened, lines_of};
use crate::layout::columns::Columns;
use crate::layout::detect::detect;
use crate::layout::field::plain;
use crate::layout::tool::Tool;
use crate::layout::{Layout, is_row};
use crate::record::Found;
use crate::text::cells::{self, is_blank};
use crate::text::lines::{Line, Lines};
use crate::text::spreadsheet;
use crate::values::is_nothing;
use crate::{Field, FileError, ReadOptions, Record, RowError, Spool};

struct Table {
    lines: Lines,
    delimiter: char,
    columns: Arc<Columns>,
    /// How many cells the row before had.
    last_width: usize,
}

pub fn open(file: &Spool, options: &ReadOptions) -> Result<Opened, FileError> {
    let (layout, lines_above_header) = detect(&mut lines_of(file, options)?, options)?;
    let kind = if matches!(layout, Layout::List) { "a list of URLs" } else { "a sheet" };
    let mut opened = Opened::by_lines(kind, file, options, rows);
    opened.findings.lines_above_header = lines_above_header;
    Ok(opened)
}

fn rows(mut lines: Lines, options: &ReadOptions) -> Result<FoundRows, FileError> {
    Ok(match detect(&mut lines, options)?.0 {
        Layout::List => {
            let columns = Arc::new(Columns::by_position([(Field::Url, 0)]));
            let filled = lines.filter(|line| !line.as_ref().is_ok_and(is_empty));
            Box::new(filled.map(move |line| Ok(list_row(line?, &columns))))
        }
        Layout::Table { delimiter, columns } => {
            let mut table = Table { lines, delimiter, columns, last_width: 0 };
            Box::new(std::iter::from_fn(move || table.next_row().transpose()))
        }
    })
}

impl Table {
    fn next_row(&mut self) -> io::Result<Option<Found>> {
        while let Some(first) = self.lines.next().transpose()? {
            if is_empty(&first) {
                continue;
            }
            let line = first.number;
            let is_ended = first.is_ended;
            let text = first.text.clone();
            let is_row = |text: &str| is_row(text, &self.columns, self.delimiter);
            let row = match cells::read(first, &mut self.lines, self.delimiter, is_row)? {
                // Files that were joined repeat it.
                Ok(row) if row == self.columns.header => continue,
                Ok(row) if self.is_about_the_columns(&row) => continue,
                Ok(row) => row,
                Err(flaw) => return Ok(Some(Found::unread(line, text, flaw))),
            };
            // People leave out a last cell. A broken download loses more.
            let is_cut_off = !is_ended && row.len() + 1 < self.last_width;
            self.last_width = row.len();
            return Ok(Some(match is_cut_off.then_some(RowError::CutOff).or(self.excess(&row)) {
                Some(flaw) => Found::unread(line, text, flaw),
                None => Found::on_line(line, self.record(row)),
            }));
        }
        Ok(None)
    }

    /// A row of totals below the links, of units below the header, or with only the empty tick boxes of its columns.
    fn is_about_the_columns(&self, row: &[String]) -> bool {
        let mut filled =
            row.iter().map(|cell| cell.trim()).filter(|cell| !cell.is_empty() && !is_nothing(cell));
        let is_total =
            |cell: &str| matches!(plain(cell).as_str(), "total" | "totals" | "sum" | "grandtotal");
        let is_number = |cell: &str| !cell.contains(char::is_alphabetic);
        let is_unit = |cell: &str| cell.starts_with(['(', '[']) && cell.ends_with([')', ']']);
        let has_target = self
            .columns
            .place(Field::Url)
            .and_then(|place| row.get(place))
            .is_some_and(|cell| cell.contains('.'));
        !has_target
            && (filled.clone().all(is_unit)
                || filled.clone().all(|cell| cell.eq_ignore_ascii_case("false"))
                || (filled.next().is_some_and(is_total) && filled.all(is_number)))
    }

    fn excess(&self, row: &[String]) -> Option<RowError> {
        let found = row.iter().rposition(|cell| !cell.trim().is_empty())? + 1;
        let expected = self.columns.width();
        let delimiter = self.delimiter;
        (found > expected).then_some(match self.columns.header[..] {
            [] => RowError::NotAPair(delimiter),
            _ => RowError::ExtraCells { found, expected, delimiter },
        })
    }

    fn record(&self, row: Vec<String>) -> Record {
        let columns = self.columns.clone();
        let read = |(place, cell): (usize, String)| {
            // A code may be the word NULL.
            if columns.place(Field::Code) == Some(place) && cell.trim().eq_ignore_ascii_case("null")
            {
                return Some(cell);
            }
            // Scripts write `null` for nothing. In Linnet's own export it is someone's text.
            spreadsheet::read_cell(&cell).filter(|_| {
                columns.tool == Tool::Linnet || !cell.trim().eq_ignore_ascii_case("null")
            })
        };
        let cells = row.into_iter().take(columns.width()).enumerate().map(read).collect();
        Record { columns, cells }
    }
}

fn is_empty(line: &Line) -> bool {
    line.flaw.is_none() && is_blank(&line.text)
}

fn list_row(Line { number, text, flaw, .. }: Line, columns: &Arc<Columns>) -> Found {
    // A spreadsheet quotes a URL that has a comma.
    let url = match (flaw, cells::split(text.trim(), '\n').map(|cells| cells.concat())) {
        (Some(flaw), _) => Err(flaw),
        (None, None) => Err(RowError::OpenQuote),
        (None, Some(url)) if url.trim().contains(char::is_whitespace) => Err(RowError::SpaceInList),
        (None, Some(url)) => Ok(url),
    };
    match url {
        Ok(url) => {
            Found::on_line(number, Record { columns: columns.clone(), cells: vec![Some(url)] })
        }
        Err(flaw) => Found::unread(number, text, flaw),
    }
}
