//! Streams the rows of a file.

use std::collections::BTreeSet;
use std::io::{self, Read};

use encoding_rs::Encoding;
use jiff::tz::TimeZone;
use serde_json::{Map, Value};

use crate::layout::columns::{Cells, Columns};
use crate::layout::detect::detect;
use crate::layout::field::Field;
use crate::layout::{Layout, is_row};
use crate::row::old_link::ANONYMOUS;
use crate::text::cells::{self, is_blank};
use crate::text::lines::{Line, Lines};
use crate::text::spreadsheet;
use crate::{Dates, FileError, Mapping, OldLink, RowError};

/// JSON Lines could bring new names on every line.
const MAX_UNUSED_NAMED: usize = 100;

#[derive(Default)]
pub struct ReadOptions {
    /// UTF-8 by default. A byte-order mark overrules it.
    pub encoding: Option<&'static Encoding>,
    pub dates: Dates,
    pub mappings: Vec<Mapping>,
    /// In a file without a header, each line is one URL.
    pub whole_lines: bool,
}

#[derive(Debug)]
pub struct Row {
    /// Where it begins, counted from 1.
    pub line: u64,
    pub link: Result<OldLink, RowError>,
}

pub struct Reader {
    lines: Lines,
    layout: Layout,
    options: ReadOptions,
    /// The last JSON line's. Most lines have the same.
    keys: Columns,
    unused: BTreeSet<String>,
    lines_above_header: usize,
    /// How many cells the row before had.
    last_width: usize,
}

impl Reader {
    pub fn open(
        source: impl Read + Send + 'static,
        mut options: ReadOptions,
    ) -> Result<Self, FileError> {
        let mut lines = Lines::new(source, options.encoding);
        let (layout, lines_above_header) = detect(&mut lines, &options)?;
        let mut unused = BTreeSet::new();
        if let Layout::Table { columns, .. } = &layout {
            unused.extend(unused_names(columns));
            if columns.say_utc() {
                options.dates.zone = TimeZone::UTC;
            }
        }
        let keys = Columns::default();
        Ok(Self { lines, layout, options, keys, unused, lines_above_header, last_width: 0 })
    }

    /// Those met so far.
    pub fn unused_columns(&self) -> &BTreeSet<String> {
        &self.unused
    }

    pub fn lines_above_header(&self) -> usize {
        self.lines_above_header
    }

    fn next_row(&mut self) -> io::Result<Option<Row>> {
        while let Some(first) = self.lines.next().transpose()? {
            let (line, is_ended) = (first.number, first.is_ended);
            let cells = match (&self.layout, first.flaw.clone()) {
                (_, None) if is_blank(&first.text) => continue,
                (Layout::Table { delimiter, columns }, _) => {
                    let is_row = |text: &str| is_row(text, columns, *delimiter);
                    match cells::read(first, &mut self.lines, *delimiter, is_row)? {
                        // Files that were joined repeat it.
                        Ok(row) if row == columns.header => continue,
                        // People leave out a last cell. A broken download loses more.
                        Ok(row) if !is_ended && row.len() + 1 < self.last_width => {
                            Err(RowError::CutOff)
                        }
                        Ok(row) => {
                            self.last_width = row.len();
                            table_cells(&row, columns, *delimiter)
                        }
                        Err(cause) => Err(cause),
                    }
                }
                (_, Some(flaw)) => Err(flaw),
                (Layout::List, None) => list_cells(&first),
                (Layout::JsonLines, None) => self.json_cells(&first),
            };
            let link = cells.and_then(|cells| OldLink::read(&cells, &self.options.dates));
            return Ok(Some(Row { line, link }));
        }
        Ok(None)
    }

    fn json_cells(&mut self, line: &Line) -> Result<Cells, RowError> {
        let object: Map<String, Value> = serde_json::from_str(&line.text)
            .map_err(|error| RowError::Json(error.to_string().replace("line 1 ", "")))?;
        if !object.keys().eq(&self.keys.header) {
            self.keys = Columns::by_name(object.keys().cloned().collect(), &self.options.mappings);
            self.unused.extend(
                unused_names(&self.keys).take(MAX_UNUSED_NAMED.saturating_sub(self.unused.len())),
            );
        }
        Ok(self.keys.pick(&Vec::from_iter(object.into_values()), |field, value| match value {
            Value::Null => (field == Field::Workspace).then(|| ANONYMOUS.to_owned()),
            Value::String(text) => Some(text.clone()),
            other => Some(other.to_string()),
        }))
    }
}

impl Iterator for Reader {
    type Item = io::Result<Row>;

    fn next(&mut self) -> Option<io::Result<Row>> {
        self.next_row().transpose()
    }
}

fn table_cells(row: &[String], columns: &Columns, delimiter: char) -> Result<Cells, RowError> {
    let filled = row.iter().rposition(|cell| !cell.trim().is_empty()).map_or(0, |last| last + 1);
    match columns.width() {
        2 if filled > 2 && columns.header.is_empty() => Err(RowError::NotAPair(delimiter)),
        expected if filled > expected => {
            Err(RowError::ExtraCells { found: filled, expected, delimiter })
        }
        // A code may be the word NULL.
        _ => Ok(columns.pick(row, |field, cell| match field {
            Field::Code => spreadsheet::read_cell(cell).or_else(|| Some(cell.clone())),
            _ => spreadsheet::read_cell(cell),
        })),
    }
}

fn list_cells(line: &Line) -> Result<Cells, RowError> {
    // A spreadsheet quotes a URL that has a comma.
    let cells = cells::split(line.text.trim(), '\n').ok_or(RowError::OpenQuote)?;
    match cells.concat() {
        url if url.trim().contains(char::is_whitespace) => Err(RowError::SpaceInList),
        url => Ok([(Field::Url, url)].into()),
    }
}

fn unused_names(columns: &Columns) -> impl Iterator<Item = String> {
    columns.unused().filter(|(_, name)| !name.is_empty()).map(|(_, name)| name.to_owned())
}
