//! A file of several tables. Which of them holds the links, and what the others add, is known only at its
//! end, so the rows wait in a temporary file.

mod related;

use std::collections::{BTreeMap, HashMap};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use self::related::{Related, Relation};
use super::{FoundRows, Opened};
use crate::layout::columns::{ColumnCache, Columns};
use crate::layout::tool::Tool;
use crate::record::Found;
use crate::{Field, FileError, Findings, Position, ReadOptions, Record, RowError, Spool};

pub const MAX_TABLES: usize = 10_000;

pub struct Database {
    options: ReadOptions,
    waiting: BufWriter<Spool>,
    last_columns: Arc<Columns>,
    tables: BTreeMap<String, Table>,
    /// By what their tables' names begin with, since one database can hold two installations.
    related: HashMap<String, Related>,
}

struct Table {
    number: usize,
    rows: u64,
    likeness: Likeness,
}

/// How much a table looks like one of short links. An earlier field counts for more.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Likeness {
    has_targets: bool,
    has_codes: bool,
    is_known: bool,
}

#[derive(Serialize, Deserialize)]
struct WaitingRow {
    table: usize,
    line: u64,
    /// Only if it is not the row's before.
    header: Option<Vec<String>>,
    cells: Vec<Option<String>>,
    flaw: Option<String>,
}

impl Database {
    pub fn new(options: &ReadOptions) -> Self {
        Self {
            options: options.clone(),
            waiting: BufWriter::new(Spool::empty()),
            last_columns: Arc::default(),
            tables: BTreeMap::new(),
            related: HashMap::new(),
        }
    }

    /// Notes that the file has this table, even if with no rows. Returns whether they would be of use.
    pub fn declare(&mut self, table: &str, columns: &Columns) -> bool {
        let Some((prefix, relation)) = Relation::of(table, columns) else {
            return columns.place(Field::Url).is_some();
        };
        self.related.entry(prefix.to_owned()).or_default().declare(relation);
        true
    }

    pub fn add(
        &mut self,
        table: &str,
        line: u64,
        record: Record,
        flaw: Option<RowError>,
    ) -> Result<(), FileError> {
        if let Some((prefix, relation)) = Relation::of(table, &record.columns) {
            self.related.entry(prefix.to_owned()).or_default().add(relation, &record);
            return Ok(());
        }
        let number = self.tables.len();
        if number > MAX_TABLES {
            return Err(FileError::TooManyTables(MAX_TABLES));
        }
        let new = Table { number, rows: 0, likeness: Likeness::default() };
        let table = self.tables.entry(table.to_owned()).or_insert(new);
        table.rows += 1;
        table.likeness = table.likeness.max(Likeness::of(&record.columns));

        let Record { columns, cells } = record;
        let header = (!Arc::ptr_eq(&columns, &self.last_columns)).then(|| columns.header.clone());
        self.last_columns = columns;
        let flaw = flaw.map(|flaw| flaw.to_string());
        let row = WaitingRow { table: table.number, line, header, cells, flaw };
        serde_json::to_writer(&mut self.waiting, &row).map_err(io::Error::from)?;
        Ok(self.waiting.write_all(b"\n")?)
    }

    pub fn table_count(&self) -> usize {
        self.tables.len()
    }

    /// With the number of its rows. `None` if no table has any.
    pub fn into_links(mut self, kind: &'static str) -> Result<Option<(Opened, u64)>, FileError> {
        let Some((name, &Table { number, rows: total, .. })) = self.links_table()? else {
            return Ok(None);
        };
        let prefix = related::prefix_of_links(name).to_owned();
        let related = Arc::new(self.related.remove(&prefix).unwrap_or_default().packed());
        let waiting = self.waiting.into_inner().map_err(io::IntoInnerError::into_error)?;
        let rows =
            move || Ok(Self::rows(waiting.rewound(), number, related.clone(), &self.options));
        Ok(Some((Opened { rows: Box::new(rows), kind, findings: Findings::default() }, total)))
    }

    fn rows(
        waiting: Spool,
        number: usize,
        related: Arc<Related>,
        options: &ReadOptions,
    ) -> FoundRows {
        let mut cache = ColumnCache::new(options);
        let mut columns = Arc::default();
        let mut count = 0;
        let mut read = move |text: io::Result<String>| {
            let WaitingRow { table, line, header, cells, flaw } = serde_json::from_str(&text?)?;
            if let Some(header) = header {
                columns = cache.columns(header);
            }
            Ok((table == number).then(|| {
                count += 1;
                let record =
                    related.join(Record { columns: Arc::clone(&columns), cells }, &mut cache);
                let position = Position { line, row: Some(count) };
                Found { position, record, flaw: flaw.map(RowError::Unreadable) }
            }))
        };
        Box::new(BufReader::new(waiting).lines().filter_map(move |text| read(text).transpose()))
    }

    /// `None` if no table has rows.
    fn links_table(&self) -> Result<Option<(&String, &Table)>, FileError> {
        let is_named = |name: &str| {
            (self.options.table.as_ref())
                .is_none_or(|asked| name == asked || name.ends_with(&format!(".{asked}")))
        };
        let mut tables: Vec<_> = self.tables.iter().filter(|(name, _)| is_named(name)).collect();
        let Some(best) = tables.iter().map(|(_, table)| table.likeness).max() else {
            return self
                .options
                .table
                .clone()
                .map_or(Ok(None), |asked| Err(FileError::NoSuchTable(asked)));
        };
        tables.retain(|(_, table)| table.likeness == best);
        // Beside them, Vercel has its rewrites, which look the same.
        if tables.iter().any(|(name, _)| is_redirects(name)) {
            tables.retain(|(name, _)| is_redirects(name));
        }
        match tables[..] {
            _ if self.options.takes_any_layout && !best.has_targets => {
                Ok(tables.into_iter().max_by_key(|(_, table)| table.rows))
            }
            _ if !best.has_targets => Err(FileError::NoTargets),
            [only] => Ok(Some(only)),
            _ => Err(FileError::SeveralTables(
                tables.iter().map(|(name, _)| (*name).clone()).collect(),
            )),
        }
    }
}

fn is_redirects(table: &str) -> bool {
    table.rsplit('.').next() == Some("redirects")
}

impl Likeness {
    fn of(columns: &Columns) -> Self {
        Self {
            has_targets: columns.place(Field::Url).is_some(),
            has_codes: columns.has_codes(),
            is_known: columns.tool != Tool::Other,
        }
    }
}
