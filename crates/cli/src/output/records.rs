//! Long runs of records, written as they come.

use std::io::{self, BufWriter, Stdout, Write};

use anyhow::Result;
use futures_util::{Stream, TryStreamExt};
use linnet_link_files::SheetWriter;
use serde::Serialize;

use super::escape_json;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Csv,
    Jsonl,
}

impl Format {
    /// `fields` and `write_row` are for CSV.
    pub async fn write<T: Serialize>(
        self,
        mut records: impl Stream<Item = Result<T>> + Unpin,
        fields: &'static [&'static str],
        write_row: impl Fn(T, &mut SheetWriter<Stdout>) -> io::Result<()>,
    ) -> Result<()> {
        if self == Self::Jsonl {
            let mut lines = BufWriter::new(io::stdout());
            while let Some(record) = records.try_next().await? {
                writeln!(lines, "{}", escape_json(&serde_json::to_string(&record)?))?;
            }
            return Ok(lines.flush()?);
        }
        let mut sheet = SheetWriter::new(io::stdout(), fields)?;
        while let Some(record) = records.try_next().await? {
            write_row(record, &mut sheet)?;
        }
        Ok(sheet.finish()?)
    }
}
