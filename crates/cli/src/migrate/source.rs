//! The file or the old service that `import` and `verify` read.

use std::path::PathBuf;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use jiff::tz::TimeZone;
use linnet_domain::Host;
use linnet_link_files::{
    DateOrder, Dates, DomainId, Encoding, Findings, Mapping, ReadOptions, Reader, Row, Spool,
};

use super::old_service::{Kind, Listing, OldService};
use crate::input::Input;

/// Once it is unpacked. It is copied to a temporary file.
const MAX_FILE_BYTES: u64 = 20 << 30;

#[derive(clap::Args)]
pub struct SourceOptions {
    /// A CSV, JSON, .xlsx or .ods file, an SQL dump, a web server's redirects or a list of URLs, gzipped or not; - for standard input. With --from, the service's address
    #[arg(required = true, value_name = "FILE|URL")]
    file: Option<PathBuf>,
    /// Read the links from this service's API. Its key goes in LINNET_SOURCE_KEY
    #[arg(long, value_name = "SERVICE")]
    pub from: Option<Kind>,
    /// Continue an import that broke off. Its error message gives the value to use
    #[arg(long, value_name = "PLACE", requires = "from")]
    resume: Option<String>,
    /// Put every link on this domain [default: the link's old domain if you have added it, else the
    /// default domain]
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
    /// Ignore a column, even if its name sounds like a restriction; repeat it for more
    #[arg(long = "ignore", value_name = "COLUMN")]
    ignored: Vec<String>,
    /// The table or sheet of links, in a dump or a workbook that has several
    #[arg(long, value_name = "NAME")]
    table: Option<String>,
    /// The host behind a domain_id, for a table that was exported alone; repeat it for more
    #[arg(long = "domain-id", value_name = "ID=HOST")]
    domain_ids: Vec<DomainId>,
    /// The file is a list of URLs, and its commas are part of them
    #[arg(long)]
    whole_lines: bool,
    /// Every link passes a visit's query on to its target, as Shlink's do by default
    #[arg(long)]
    forward_query: bool,

    /// No link has a password, an expiry or a limit. Dub's and Shlink's CSV files need this, since they
    /// cannot show those
    #[arg(long)]
    pub unrestricted: bool,
}

pub struct Source {
    pub rows: Rows,
    /// It shows only on a terminal.
    pub progress: ProgressBar,
}

pub enum Rows {
    File(Box<Reader>),
    Service(Box<Listing>),
}

impl SourceOptions {
    pub fn open(&self) -> Result<Source> {
        let file = self.file.as_ref().context("name a file")?;
        let options = self.read_options();
        let progress =
            ProgressBar::no_length().with_style(ProgressStyle::with_template("{spinner} {msg}")?);
        if let Some(kind) = self.from {
            let service = OldService::new(kind, &file.to_string_lossy())?;
            let rows = Rows::Service(Listing::new(service, options, self.resume.clone()).into());
            return Ok(Source { rows, progress });
        }
        let Input { name, source, length } = Input::open(file)?;
        if let Some(length) = length {
            measure(&progress, length)?;
        }
        let reader = Spool::of(progress.wrap_read(source), MAX_FILE_BYTES)
            .and_then(|file| Reader::open(&file, options));
        let reader = reader.inspect_err(|_| progress.finish_and_clear());
        Ok(Source {
            rows: Rows::File(Box::new(reader.with_context(|| format!("cannot read {name}"))?)),
            progress,
        })
    }

    /// Without its folder or its address, which may be private.
    pub fn name(&self) -> Option<String> {
        let file = || {
            Some(self.file.as_ref()?.file_name()?.display().to_string()).filter(|name| name != "-")
        };
        self.from.map(|service| service.to_string()).or_else(file)
    }

    fn read_options(&self) -> ReadOptions {
        ReadOptions {
            encoding: self.encoding,
            dates: Dates { zone: self.tz.clone().unwrap_or(TimeZone::UTC), order: self.dates },
            mappings: self.mappings.clone(),
            ignored: self.ignored.clone(),
            whole_lines: self.whole_lines,
            table: self.table.clone(),
            domain_ids: self.domain_ids.clone(),
            has_one_domain: self.domain.is_some(),
            forward_query: self.forward_query,
            unrestricted: self.unrestricted,
            ..ReadOptions::default()
        }
    }
}

impl Source {
    pub async fn next_row(&mut self) -> Result<Option<Row>> {
        let (row, total) = match &mut self.rows {
            Rows::File(reader) => (reader.next().transpose()?, Some(reader.total_rows())),
            Rows::Service(listing) => (listing.next_row().await?, listing.total),
        };
        if let Some(total) = total.filter(|&total| self.progress.length() != Some(total)) {
            measure(&self.progress, total)?;
        }
        self.progress.inc(1);
        Ok(row)
    }

    pub fn findings(&self) -> &Findings {
        match &self.rows {
            Rows::File(reader) => reader.findings(),
            Rows::Service(listing) => listing.findings(),
        }
    }
}

fn measure(progress: &ProgressBar, length: u64) -> Result<()> {
    progress.set_style(ProgressStyle::with_template("{wide_bar} {percent}%  {msg}  {eta} left")?);
    progress.set_length(length);
    progress.reset();
    Ok(())
}

fn parse_encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("is not a known encoding, such as utf-8, utf-16le, windows-1252 or shift_jis")
}
