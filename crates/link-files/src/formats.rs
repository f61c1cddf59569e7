//! The kinds of file that hold links. What a file begins with decides its kind, never its name.

mod database;
mod json_document;
mod json_lines;
pub mod json_object;
mod redirects;
mod sheet;
mod sql;

use std::io::{self, Read};

use crate::record::Found;
use crate::text::decoded::Decoded;
use crate::text::lines::Lines;
use crate::text::preview::preview;
use crate::{FileError, Findings, ReadOptions};

pub type FoundRows = Box<dyn Iterator<Item = io::Result<Found>> + Send>;

pub struct Opened {
    pub rows: FoundRows,
    pub total_rows: Option<u64>,
    pub findings: Findings,
}

pub fn open(
    source: impl Read + Send + 'static,
    options: &ReadOptions,
) -> Result<Opened, FileError> {
    let (start, source) = preview(Decoded::new(source, options.encoding))?;
    let lines: Vec<_> =
        start.split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty()).collect();
    if json_lines::begins_with(&lines) {
        Ok(Opened::streaming(json_lines::rows(Lines::new(source), options)))
    } else if json_document::begins_with(&start) {
        json_document::read(source, options)
    } else if let Some(flavour) = sql::Flavour::of(&lines) {
        sql::read(source, flavour, options)
    } else if redirects::begins_with(&lines) && options.mappings.is_empty() {
        Ok(Opened::streaming(redirects::rows(Lines::new(source))))
    } else {
        sheet::open(Lines::new(source), options)
    }
}

impl Opened {
    fn streaming(rows: impl Iterator<Item = io::Result<Found>> + Send + 'static) -> Self {
        Self { rows: Box::new(rows), total_rows: None, findings: Findings::default() }
    }
}
