//! Dumps from mysqldump, phpMyAdmin, pg_dump and SQLite. They are read as text, and nothing is run.

mod splitter;
mod statement;
mod values;

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use regex::Regex;
use sqlparser::dialect::{Dialect, MySqlDialect, PostgreSqlDialect, SQLiteDialect};

use self::splitter::{Kind, Piece, Splitter};
use self::statement::Statement;
use super::Opened;
use super::database::{Database, MAX_TABLES};
use crate::layout::columns::{ColumnCache, Columns};
use crate::layout::is_address;
use crate::text::cells::DELIMITERS;
use crate::text::decoded::Decoded;
use crate::{FileError, ReadOptions, Record, RowError};

static STATEMENT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?ix) ^(?: (?:insert|replace) \s (?:\w+\s+){0,2} into \s | (?:create|drop) \s+ (?:table|database|schema) \s
        | copy \s .* \s from \s+ stdin | (?:set|pragma|use|lock|begin|start) \b .* ;$ | /\*M?! )";
    Regex::new(pattern).expect("the pattern is valid")
});

const MAX_NOISE_LINES: usize = 50;
/// What each kind of dump says about itself at its top.
const MARKS: [(Flavour, &[&str]); 3] = [
    (Flavour::MySql, &["MySQL", "MariaDB", "phpMyAdmin", "/*!", "ENGINE="]),
    (Flavour::Sqlite, &["PRAGMA", "BEGIN TRANSACTION"]),
    (Flavour::Postgres, &["PostgreSQL", "standard_conforming_strings"]),
];

/// They differ in how a string is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flavour {
    MySql,
    Postgres,
    Sqlite,
}

struct Dump {
    splitter: Splitter,
    flavour: Flavour,
    cache: ColumnCache,
    database: Database,
    /// From `CREATE TABLE`, for rows that come without their columns' names.
    created: HashMap<String, Arc<Columns>>,
    /// From `USE`, with a final dot.
    schema: String,
    /// Where the rows that come next belong. `None` if they are of no use.
    table: Option<(String, Arc<Columns>)>,
    first_unnamed: Option<String>,
    is_in_trigger: bool,
}

impl Flavour {
    /// `None` if the text, after so many lines of noise, is not the start of a dump.
    pub fn of(start: &str, noise: usize) -> Option<Self> {
        let lines = start.lines().skip(noise).flat_map(|line| line.split('\r')).map(str::trim);
        let lines = &lines.filter(|line| !line.is_empty()).collect::<Vec<_>>()[..];
        let first = lines.iter().find(|line| !is_aside(line))?;
        let is_dump = STATEMENT.is_match(first)
            || (first.starts_with("/*") && lines.iter().any(|line| STATEMENT.is_match(line)));
        // Rows can hold any text, so the marks are looked for above the first.
        let is_rows = |line: &&&str| line.starts_with("INSERT") || line.starts_with("COPY");
        let head = &lines[..lines.iter().take_while(|line| !is_rows(line)).count()];
        let has = |lines: &[&str], marks: &[&str]| {
            lines.iter().any(|line| marks.iter().any(|mark| line.contains(mark)))
        };
        let named =
            MARKS.into_iter().find(|(_, marks)| has(head, marks)).map(|(flavour, _)| flavour);
        let is_like_mysql = has(lines, &["`", "\\'"]) && !has(lines, &["FROM stdin"]);
        is_dump.then_some(named.unwrap_or(if is_like_mysql { Self::MySql } else { Self::Postgres }))
    }

    fn dialect(self) -> &'static dyn Dialect {
        match self {
            Self::MySql => &MySqlDialect {},
            Self::Postgres => &PostgreSqlDialect {},
            Self::Sqlite => &SQLiteDialect {},
        }
    }
}

/// A dump that was made through a shell may begin with a prompt for the password, a warning or a banner.
pub fn lines_of_noise(start: &str) -> usize {
    let is_sql =
        |line: &str| line.starts_with("--") || line.starts_with("/*") || STATEMENT.is_match(line);
    // A row of a sheet is no noise, although a later one may hold SQL.
    let is_row = |line: &str| !is_sql(line) && line.split(DELIMITERS).any(is_address);
    let above = start.lines().map(str::trim).take(MAX_NOISE_LINES).take_while(|line| !is_row(line));
    above.into_iter().position(is_sql).unwrap_or(0)
}

fn is_aside(line: &str) -> bool {
    ["--", "#", "\\"].iter().any(|mark| line.starts_with(mark))
}

pub fn read(source: Decoded, flavour: Flavour, options: &ReadOptions) -> Result<Opened, FileError> {
    let mut dump = Dump {
        splitter: Splitter::new(source, flavour),
        flavour,
        cache: ColumnCache::new(options),
        database: Database::new(options),
        created: HashMap::new(),
        schema: String::new(),
        table: None,
        first_unnamed: None,
        is_in_trigger: false,
    };
    while let Some(piece) = dump.splitter.next_piece()? {
        match piece.kind {
            Kind::Row => dump.add_row(piece, |text| values::of_tuple(text, flavour.dialect()))?,
            Kind::Statement | Kind::InsertHead => dump.take_statement(&piece)?,
        }
    }
    let links = dump.database.into_links("a dump of a database")?;
    let (opened, _) =
        links.ok_or(dump.first_unnamed.map_or(FileError::NoTargets, FileError::UnnamedColumns))?;
    Ok(opened)
}

impl Dump {
    fn take_statement(&mut self, piece: &Piece) -> Result<(), FileError> {
        self.table = None;
        let unreadable = |cause| FileError::Statement(piece.line, cause);
        match Statement::parse(piece, self.flavour.dialect()).map_err(unreadable)? {
            Statement::TriggerBegins => self.is_in_trigger = true,
            Statement::End => self.is_in_trigger = false,
            _ if self.is_in_trigger => {}
            Statement::Use(schema) => self.schema = format!("{schema}."),
            Statement::Create { .. } if self.created.len() >= MAX_TABLES => {
                return Err(FileError::TooManyTables(MAX_TABLES));
            }
            Statement::Create { table, columns } => {
                let table = self.schema.clone() + &table;
                let columns = self.cache.columns(columns);
                self.database.declare(&table, &columns);
                self.created.insert(table, columns);
            }
            Statement::Insert { table, columns } => self.begin_rows(&table, columns),
            Statement::Copy { table, columns } => {
                self.begin_rows(&table, columns);
                while let Some(row) = self.splitter.next_copied_row(piece.line)? {
                    self.add_row(row, |text| Ok(values::of_copied_row(text)))?;
                }
            }
            Statement::Other => {}
        }
        Ok(())
    }

    fn begin_rows(&mut self, table: &str, names: Vec<String>) {
        let table = self.schema.clone() + table;
        let named = (!names.is_empty()).then(|| self.cache.columns(names));
        match named.or_else(|| self.created.get(&table).cloned()) {
            Some(columns) => {
                self.table = self.database.declare(&table, &columns).then_some((table, columns));
            }
            None => _ = self.first_unnamed.get_or_insert(table),
        }
    }

    fn add_row(
        &mut self,
        Piece { line, text, flaw, .. }: Piece,
        read: impl Fn(&str) -> Result<Vec<Option<String>>, RowError>,
    ) -> Result<(), FileError> {
        let Some((table, columns)) = &self.table else { return Ok(()) };
        let expected = columns.header.len();
        let (cells, flaw) = match (read(&text), flaw) {
            (Ok(cells), flaw) if cells.len() == expected && flaw != Some(RowError::TooLong) => {
                // A column that is not read may be binary, as Shlink's hash of the target is.
                let is_spoilt = |place: usize| {
                    cells[place]
                        .as_ref()
                        .is_some_and(|cell| cell.contains(char::REPLACEMENT_CHARACTER))
                };
                let is_read = |place: &usize| columns.unused().all(|(unused, _)| unused != *place);
                let flaw = flaw.filter(|_| (0..expected).filter(is_read).any(is_spoilt));
                (cells, flaw)
            }
            (cells, flaw) => {
                let miscount = |cells: Vec<_>| {
                    RowError::Unreadable(format!(
                        "it has {} values for {expected} columns",
                        cells.len()
                    ))
                };
                (vec![Some(text)], flaw.or(Some(cells.map_or_else(|cause| cause, miscount))))
            }
        };
        self.database.add(table, line, Record { columns: columns.clone(), cells }, flaw)
    }
}
