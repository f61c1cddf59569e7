use std::fmt::Display;
use std::io::{self, Write};

use jiff::Timestamp;
use tabwriter::TabWriter;

use super::escape;

/// A table's column: its heading, and what fills it.
pub type Column<T> = (&'static str, fn(&T) -> String);

/// Aligns its rows once they are all in.
pub struct Table(TabWriter<io::Stdout>);

impl Table {
    pub fn new() -> Self {
        Self(TabWriter::new(io::stdout()).minwidth(0))
    }

    pub fn of<T>(columns: &[Column<T>], items: &[T]) -> io::Result<()> {
        let mut table = Self::headed(columns)?;
        items.iter().try_for_each(|item| table.item(columns, item))?;
        table.finish()
    }

    pub fn headed<T>(columns: &[Column<T>]) -> io::Result<Self> {
        let mut table = Self::new();
        table.row(columns.iter().map(|(heading, _)| heading))?;
        Ok(table)
    }

    pub fn item<T>(&mut self, columns: &[Column<T>], item: &T) -> io::Result<()> {
        let cells = columns.iter().map(|(_, cell)| cell(item));
        self.row(cells.map(|cell| if cell.is_empty() { "-".to_owned() } else { cell }))
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl Display>) -> io::Result<()> {
        writeln!(self.0, "{}", cells.into_iter().map(escape).collect::<Vec<_>>().join("\t"))
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// In a table, a time is cut to its date.
pub fn date(time: Timestamp) -> String {
    time.strftime("%F").to_string()
}
