//! The file that `import` and `verify` read.

use std::path::PathBuf;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use jiff::tz::TimeZone;
use linnet_domain::Host;
use linnet_link_files::{DateOrder, Dates, Encoding, Mapping, ReadOptions, Reader};

use crate::input::Input;

#[derive(clap::Args)]
pub struct FileOptions {
    /// CSV, TSV, JSON Lines or a list of URLs; - for standard input
    file: PathBuf,
    /// The domain for every row [default: its own if that is yours, else the default domain]
    #[arg(long, value_name = "HOST")]
    pub domain: Option<Host>,
    /// The time zone of times that name none, such as Europe/Berlin [default: UTC]
    #[arg(long, value_name = "ZONE", value_parser = TimeZone::get)]
    tz: Option<TimeZone>,
    /// How to read a date such as 01/02/2030
    #[arg(long, value_name = "day-first|month-first")]
    dates: Option<DateOrder>,
    /// The file's encoding, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME", value_parser = parse_encoding)]
    encoding: Option<&'static Encoding>,
    /// Read a field from this column, such as url="Goes to"; repeat it for more. FIELD= leaves the field out
    #[arg(long = "map", value_name = "FIELD=COLUMN")]
    mappings: Vec<Mapping>,
    /// The file is a list of URLs, and its commas are part of them
    #[arg(long)]
    whole_lines: bool,
}

impl FileOptions {
    /// The bar follows the reading, and shows only on a terminal.
    pub fn open(&self) -> Result<(Reader, ProgressBar)> {
        let Input { name, source, length } = Input::open(&self.file)?;
        let (bar, template) = match length {
            Some(length) => (ProgressBar::new(length), "{wide_bar} {percent}%  {msg}  {eta} left"),
            None => (ProgressBar::no_length(), "{spinner} {msg}"),
        };
        bar.set_style(ProgressStyle::with_template(template)?);
        let options = ReadOptions {
            encoding: self.encoding,
            dates: Dates { zone: self.tz.clone().unwrap_or(TimeZone::UTC), order: self.dates },
            mappings: self.mappings.clone(),
            whole_lines: self.whole_lines,
        };
        let reader = Reader::open(bar.wrap_read(source), options);
        Ok((reader.with_context(|| format!("cannot read {name}"))?, bar))
    }
}

fn parse_encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("is not a known encoding, such as utf-8, utf-16le, windows-1252 or shift_jis")
}
