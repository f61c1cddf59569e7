//! The kinds of file that hold links. What a file begins with decides its kind, never its name.

mod database;
mod json_document;
mod json_lines;
pub mod json_object;
mod redirects;
mod sheet;
mod sql;
mod workbook;

use std::io;

use crate::record::Found;
use crate::text::decoded::Decoded;
use crate::text::lines::Lines;
use crate::text::preview::preview;
use crate::{FileError, Findings, ReadOptions, Spool};

pub type FoundRows = Box<dyn Iterator<Item = io::Result<Found>> + Send>;

pub struct Opened {
    /// Each call begins with the first row.
    pub rows: Box<dyn Fn() -> Result<FoundRows, FileError>>,
    /// As in "it looks like a sheet".
    pub kind: &'static str,
    pub findings: Findings,
}

pub fn open(file: &Spool, options: &ReadOptions) -> Result<Opened, FileError> {
    if workbook::is_zipped(file.clone())? {
        return workbook::open(file, options);
    }
    let (start, source) = preview(Decoded::new(file.clone(), options.encoding))?;
    let lines: Vec<_> =
        start.split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty()).collect();
    let noise = sql::lines_of_noise(&start);
    if json_lines::begins_with(&lines) {
        Ok(Opened::by_lines("JSON", file, options, |lines, options| {
            Ok(Box::new(json_lines::rows(lines, options)))
        }))
    } else if json_document::begins_with(&start) {
        json_document::read(source, options)
    } else if let Some(flavour) = sql::Flavour::of(&start, noise) {
        sql::read(source.without_first_lines(noise)?, flavour, options)
    } else if redirects::begins_with(&lines) && options.mappings.is_empty() {
        let rows = |lines, options: &_| Ok(Box::new(redirects::rows(lines, options)) as FoundRows);
        Ok(Opened::by_lines(redirects::KIND, file, options, rows))
    } else {
        sheet::open(file, options)
    }
}

impl Opened {
    pub fn has_columns_of_its_own(&self) -> bool {
        self.kind != redirects::KIND
    }

    fn by_lines(
        kind: &'static str,
        file: &Spool,
        options: &ReadOptions,
        rows: fn(Lines, &ReadOptions) -> Result<FoundRows, FileError>,
    ) -> Self {
        let (file, options) = (file.clone(), options.clone());
        let rows = move || rows(lines_of(&file, &options)?, &options);
        Self { rows: Box::new(rows), kind, findings: Findings::default() }
    }
}

fn lines_of(file: &Spool, options: &ReadOptions) -> Result<Lines, FileError> {
    Ok(Lines::new(preview(Decoded::new(file.clone(), options.encoding))?.1))
}
