//! Streams the links of a file, or of a service's replies.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;

use serde_json::{Map, Value};

use crate::formats::{self, FoundRows, json_object};
use crate::layout::columns::{ColumnCache, Columns};
use crate::layout::tool::Tool;
use crate::record::Found;
use crate::row::redirect::EarlierRules;
use crate::survey::survey;
use crate::{Field, FileError, OldLink, Position, ReadOptions, Record, RowError, Spool};

/// JSON could bring new names in every row.
const MAX_UNUSED_NAMED: usize = 100;

#[derive(Debug)]
pub struct Row {
    pub position: Position,
    pub record: Record,
    pub link: Result<OldLink, RowError>,
}

/// What there is to say about a source as a whole, from the rows met so far.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    pub unused_columns: BTreeSet<String>,
    pub lines_above_header: usize,
    pub warnings: BTreeSet<String>,
}

pub struct Reader {
    rest: FoundRows,
    rows: RowReader,
    total_rows: u64,
}

/// Reads links that come as JSON objects from a service's API.
pub struct ObjectReader {
    columns: ColumnCache,
    rows: RowReader,
    count: u64,
}

/// Takes one source's records in their order.
pub(crate) struct RowReader {
    options: ReadOptions,
    findings: Findings,
    last_columns: Arc<Columns>,
    earlier_rules: EarlierRules,
}

impl Reader {
    /// The file is gone through once here, so that one which is broken or ambiguous gives no rows.
    pub fn open(file: &Spool, mut options: ReadOptions) -> Result<Self, FileError> {
        let opened = formats::open(file, &options)?;
        let total_rows = survey(&opened, &mut options)?;
        let rest = (opened.rows)()?;
        Ok(Self {
            rest,
            total_rows,
            rows: RowReader { findings: opened.findings, ..RowReader::new(options) },
        })
    }

    pub fn total_rows(&self) -> u64 {
        self.total_rows
    }

    pub fn findings(&self) -> &Findings {
        &self.rows.findings
    }
}

impl Iterator for Reader {
    type Item = io::Result<Row>;

    fn next(&mut self) -> Option<io::Result<Row>> {
        Some(self.rest.next()?.map(|found| self.rows.read(found)))
    }
}

impl ObjectReader {
    pub fn new(options: ReadOptions) -> Self {
        Self { columns: ColumnCache::new(&options), rows: RowReader::new(options), count: 0 }
    }

    pub fn read(&mut self, object: Map<String, Value>) -> Row {
        self.count += 1;
        let position = Position { line: self.count, row: Some(self.count) };
        let record = json_object::record(object, &mut self.columns);
        self.rows.read(Found { position, record, flaw: None })
    }

    pub fn findings(&self) -> &Findings {
        &self.rows.findings
    }
}

impl RowReader {
    pub fn new(options: ReadOptions) -> Self {
        Self {
            options,
            findings: Findings::default(),
            last_columns: Arc::default(),
            earlier_rules: EarlierRules::default(),
        }
    }

    pub fn read(&mut self, Found { position, record, flaw }: Found) -> Row {
        if !Arc::ptr_eq(&self.last_columns, &record.columns) {
            self.last_columns = record.columns.clone();
            self.note_columns(&record);
        }
        let flaw = record.columns.is_too_wide.then_some(RowError::TooWide).or(flaw);
        Row { position, link: flaw.map_or_else(|| self.link(position, &record), Err), record }
    }

    fn link(&mut self, position: Position, record: &Record) -> Result<OldLink, RowError> {
        if record.columns.tool != Tool::Redirects || !record.has(Field::ShortUrl) {
            return OldLink::read(record, &self.options);
        }
        let (record, passes_path) = self.earlier_rules.admit(position.line, record)?;
        let mut link = OldLink::read(&record, &self.options)?;
        link.options.forward_path = Some(passes_path);
        link.options.permanent.get_or_insert(false);
        Ok(link)
    }

    fn note_columns(&mut self, record: &Record) {
        let Findings { unused_columns, warnings, .. } = &mut self.findings;
        let unused = record.columns.unused().map(|(_, name)| name).filter(|name| !name.is_empty());
        unused_columns
            .extend(unused.take(MAX_UNUSED_NAMED - unused_columns.len()).map(str::to_owned));
        if record.columns.tool == Tool::Shlink
            && !record.has(Field::ForwardQuery)
            && !self.options.forward_query
        {
            let warning = "Shlink passes a visit's query on by default, but this file does not say which links do, \
                           so none will. Add --forward-query, or import with --from shlink, which also brings rules, limits and dates";
            warnings.insert(warning.to_owned());
        }
    }
}
