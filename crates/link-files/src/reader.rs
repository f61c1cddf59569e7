//! Streams the links of a file, or of a service's replies.

use std::collections::{BTreeSet, VecDeque};
use std::io::{self, Read};
use std::sync::Arc;

use serde_json::{Map, Value};

use crate::formats::{self, FoundRows, Opened, json_object};
use crate::layout::codes::refuse_overlooked_codes;
use crate::layout::columns::{ColumnCache, Columns};
use crate::layout::hidden::refuse_hidden_restrictions;
use crate::layout::tool::Tool;
use crate::record::Found;
use crate::{Field, FileError, OldLink, Position, ReadOptions, Record, RowError};

/// JSON could bring new names in every row.
const MAX_UNUSED_NAMED: usize = 100;
const ROWS_EXAMINED: usize = 100;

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
    last_columns: Arc<Columns>,
}

pub struct Reader {
    examined: VecDeque<Found>,
    rest: FoundRows,
    total_rows: Option<u64>,
    options: ReadOptions,
    findings: Findings,
}

/// Reads links that come as JSON objects from a service's API.
pub struct ObjectReader {
    columns: ColumnCache,
    options: ReadOptions,
    findings: Findings,
    count: u64,
}

impl Reader {
    /// A dump or a JSON document is read to its end here, so that a broken one gives no rows.
    pub fn open(
        source: impl Read + Send + 'static,
        options: ReadOptions,
    ) -> Result<Self, FileError> {
        let Opened { mut rows, total_rows, findings } = formats::open(source, &options)?;
        let examined: VecDeque<_> = rows.by_ref().take(ROWS_EXAMINED).collect::<Result<_, _>>()?;
        let records = examined.iter().map(|found| &found.record);
        refuse_overlooked_codes(records.filter(|record| !record.columns.is_too_wide), &options)?;
        if !options.unrestricted {
            examined
                .iter()
                .try_for_each(|found| refuse_hidden_restrictions(&found.record.columns))?;
        }
        Ok(Self { examined, rest: rows, total_rows, options, findings })
    }

    /// Known for a file that has been read to its end.
    pub fn total_rows(&self) -> Option<u64> {
        self.total_rows
    }

    pub fn findings(&self) -> &Findings {
        &self.findings
    }
}

impl Iterator for Reader {
    type Item = io::Result<Row>;

    fn next(&mut self) -> Option<io::Result<Row>> {
        let found = self.examined.pop_front().map(Ok).or_else(|| self.rest.next())?;
        Some(found.map(|found| self.findings.read(found, &self.options)))
    }
}

impl ObjectReader {
    pub fn new(options: ReadOptions) -> Self {
        let columns = ColumnCache::new(&options);
        Self { columns, options, findings: Findings::default(), count: 0 }
    }

    pub fn read(&mut self, object: Map<String, Value>) -> Row {
        self.count += 1;
        let position = Position { line: self.count, row: Some(self.count) };
        let record = json_object::record(object, &mut self.columns);
        self.findings.read(Found { position, record, flaw: None }, &self.options)
    }

    pub fn findings(&self) -> &Findings {
        &self.findings
    }
}

impl Findings {
    fn read(&mut self, Found { position, record, flaw }: Found, options: &ReadOptions) -> Row {
        let is_known = Arc::ptr_eq(&self.last_columns, &record.columns);
        self.last_columns = record.columns.clone();
        for (_, name) in
            record.columns.unused().take_while(|_| !is_known).filter(|(_, name)| !name.is_empty())
        {
            if self.unused_columns.len() < MAX_UNUSED_NAMED && !self.unused_columns.contains(name) {
                self.unused_columns.insert(name.to_owned());
            }
        }
        if record.columns.tool == Tool::Shlink
            && !record.has(Field::ForwardQuery)
            && !options.forward_query
        {
            let warning = "Shlink passes a visit's query on by default, but this file does not say which links do, \
                so none will. Add --forward-query, or import with --from shlink, which also brings rules, limits and dates";
            self.warnings.insert(warning.to_owned());
        }
        let flaw = record.columns.is_too_wide.then_some(RowError::TooWide).or(flaw);
        let link = flaw.map_or_else(|| OldLink::read(&record, options), Err);
        Row { position, record, link }
    }
}
