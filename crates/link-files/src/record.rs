//! A row's cells under their columns. Every format is read into this, and every link from it.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::layout::columns::Columns;

use crate::values::is_unset;
use crate::{Field, RowError};

#[derive(Clone, Debug, Default)]
pub struct Record {
    pub(crate) columns: Arc<Columns>,
    pub(crate) cells: Vec<Option<String>>,
}

/// Where a row is in its source. Both numbers count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    /// Where it begins. For a service's rows, which have no lines, this is `row`.
    pub line: u64,
    /// In a format that can have many rows on one line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub row: Option<u64>,
}

/// What a format found at one position.
pub struct Found {
    pub position: Position,
    pub record: Record,
    /// If there is one, the record is not what the file meant.
    pub flaw: Option<RowError>,
}

impl Record {
    /// Each column's name, with its cell.
    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        let cells = self.cells.iter().map(|cell| cell.as_deref().unwrap_or_default());
        cells.enumerate().map(|(place, cell)| (self.columns.name_at(place), cell))
    }

    /// Whether there is a column for the field, though its cell may be empty.
    pub fn has(&self, field: Field) -> bool {
        self.columns.place(field).is_some()
    }

    /// Whether it has a column that may be a restriction, or one that a flag has cleared of that doubt.
    pub fn has_restriction_column(&self) -> bool {
        !self.columns.restrictions.is_empty()
            || self.columns.unused().count() > self.columns.unexplained().count()
    }

    /// A field's cell as it was written. Here and below, a blank cell is `None`.
    pub(crate) fn exact(&self, field: Field) -> Option<&str> {
        self.cells
            .get(self.columns.place(field)?)?
            .as_deref()
            .filter(|cell| !cell.trim().is_empty())
    }

    pub(crate) fn text(&self, field: Field) -> Option<&str> {
        self.at(self.columns.place(field)?)
    }

    /// The cell of a column that only one tool has. `name` is in its plain form.
    pub fn named(&self, name: &str) -> Option<&str> {
        self.at(self.columns.place_of_name(name)?)
    }

    /// Without a column for the field, it stays as it is.
    pub(crate) fn with(mut self, field: Field, text: &str) -> Self {
        if let Some(cell) = self.columns.place(field).and_then(|place| self.cells.get_mut(place)) {
            *cell = Some(text.to_owned());
        }
        self
    }

    /// The cell of a column that means something special in its tool's files, unless that is unset.
    pub(crate) fn own(&self, name: &str) -> Option<&str> {
        let is_tools = self.columns.tool.own_columns().contains(&name);
        is_tools.then(|| self.named(name).filter(|text| !is_unset(text))).flatten()
    }

    pub(crate) fn at(&self, place: usize) -> Option<&str> {
        self.cells.get(place)?.as_deref().map(str::trim).filter(|cell| !cell.is_empty())
    }

    pub(crate) fn parse<T, E: ToString>(
        &self,
        field: Field,
        read: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Option<T>, RowError> {
        let read = |text| read(text).map_err(|cause| RowError::value(field.name(), text, cause));
        self.text(field).map(read).transpose()
    }
}

impl Position {
    /// The row's number, which is unique in its source.
    pub fn number(self) -> u64 {
        self.row.unwrap_or(self.line)
    }

    /// What [`Self::number`] counts.
    pub fn unit(self) -> &'static str {
        if self.row.is_some() { "row" } else { "line" }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.unit(), self.number())?;
        if self.number() == self.line { Ok(()) } else { write!(formatter, " (line {})", self.line) }
    }
}

impl Found {
    pub fn on_line(line: u64, record: Record) -> Self {
        Self { position: Position { line, row: None }, record, flaw: None }
    }

    /// A line that could not be split into cells. It is kept whole, to be shown.
    pub fn unread(line: u64, text: String, flaw: RowError) -> Self {
        let record = Record { columns: Arc::default(), cells: vec![Some(text)] };
        Self { flaw: Some(flaw), ..Self::on_line(line, record) }
    }
}
