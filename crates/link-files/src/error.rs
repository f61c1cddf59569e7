use crate::layout::columns::MAX_COLUMNS;
use crate::text::decoded::MAX_BYTES;
use crate::{DateError, Position};

const MAX_QUOTED_CHARS: usize = 80;

/// Why a file cannot be read at all.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(
        "it is not text; unpack an archive, save a spreadsheet as .xlsx or CSV, dump a database as plain SQL, or name the encoding with --encoding, such as utf-16le"
    )]
    Binary,
    #[error("it has more than {0} MB")]
    TooLarge(u64),
    #[error(
        "it is zipped, but cannot be read as an .xlsx or .ods workbook ({0}); if it is an archive, unpack it"
    )]
    Workbook(String),
    #[error("the workbook is too large to be read as it is; save its sheet of links as CSV")]
    WorkbookTooLarge,
    #[error("it has no links")]
    NoLinks,
    #[error(
        "it looks like {looks}, but {failed} of {rows} rows fail alike, such as {position}: {cause}"
    )]
    RowsFailAlike {
        failed: u64,
        rows: u64,
        position: Position,
        cause: Box<RowError>,
        looks: String,
    },
    #[error("{position}: {field} {text:?} {}", DateError::Ambiguous)]
    AmbiguousDates { field: &'static str, position: Position, text: String },
    #[error("it is not valid JSON: {0}")]
    Json(String),
    #[error("the value that begins on line {0} is longer than {limit} KB", limit = MAX_BYTES / 1024)]
    ValueTooLong(u64),
    #[error("it ends in the middle of the statement on line {0}; make the dump again")]
    DumpCutOff(u64),
    #[error("the statement on line {0} holds rows, but cannot be read: {1}")]
    Statement(u64, String),
    #[error(
        "it does not name the columns of the table {0}; make the dump with its CREATE TABLE statements, or with --complete-insert"
    )]
    UnnamedColumns(String),
    #[error("it has more than {MAX_COLUMNS} columns")]
    TooManyColumns,
    #[error("it has more than {0} tables")]
    TooManyTables(usize),
    #[error("the links may be in any of the tables or sheets {}; name one with --table", .0.join(", "))]
    SeveralTables(Vec<String>),
    #[error("it has no rows in the table {0:?}, which --table names")]
    NoSuchTable(String),
    #[error(
        "no column of codes was found, but {0:?} may be one; say so with --map code={0:?}, or give every link a new code with --map code="
    )]
    OverlookedCodes(String),
    #[error(
        "no column of targets was found; name it with --map url=COLUMN, and the codes' with --map code=COLUMN"
    )]
    NoTargets,
    #[error(
        "it has no header, and more than a URL, an alias and a title in its rows; add a header, or number the columns, as with --map url=1 --map code=2"
    )]
    NoHeader,
    #[error("line {0} looks like a link, but stands above the header; move it below, or remove it")]
    RowAboveHeader(u64),
    #[error("no header has the column {0:?}, which --map names")]
    NoSuchColumn(String),
    #[error(
        "the columns {0:?} and {1:?} both hold addresses; say which is which with --map url=COLUMN and --map short_url=COLUMN"
    )]
    TwoTargets(String, String),
    #[error(
        "the {delimiter:?} on line {line} may be part of the URL, or may come before an alias; settle it with --whole-lines, or with --map url=1 --map code=2"
    )]
    ListOrPairs { line: u64, delimiter: char },
    #[error(
        "it is {tool}'s CSV, which cannot show {hidden}, so a link that has one would be open to everyone. {advice}If no link has any, add --unrestricted"
    )]
    HiddenRestrictions { tool: &'static str, hidden: &'static str, advice: &'static str },
}

/// Why one row cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RowError {
    #[error(
        "its bytes are not {0} text; name the file's encoding with --encoding, such as windows-1252"
    )]
    Encoding(&'static str),
    #[error("it is longer than {} KB", MAX_BYTES / 1024)]
    TooLong,
    #[error("it has more than {MAX_COLUMNS} fields")]
    TooWide,
    #[error("a cell opens with a quote (\") that is not closed")]
    OpenQuote,
    #[error(
        "it has {found} cells, not {expected}; put quotes around a cell that holds {delimiter:?}"
    )]
    ExtraCells { found: usize, expected: usize, delimiter: char },
    #[error(
        "it has more than a URL, an alias and a title; give the file a header, or use --whole-lines if {0:?} is part of its URLs"
    )]
    NotAPair(char),
    #[error("it has a space; a list has one URL on each line, with a space in it written %20")]
    SpaceInList,
    #[error("it is not a JSON object: {0}")]
    Json(String),
    /// Says why in its own words.
    #[error("{0}")]
    Unreadable(String),
    #[error("{0:?} is a {1}, which Linnet does not support, so the row is left out")]
    NotLiteral(String, &'static str),
    #[error(
        "it is on the domain with the id {0}, whose host is not in the file; name that with --domain-id {0}=HOST, or import a dump of the whole database"
    )]
    UnknownDomain(String),
    #[error("{0}, so it is left out")]
    LeftOut(String),
    #[error("{0} {1:?} {cause}", cause = DateError::Ambiguous)]
    AmbiguousDate(&'static str, String),
    #[error("url is empty")]
    NoTarget,
    #[error(
        "its code is {code:?} but its short link is {short_url:?}; a spreadsheet may have changed the code, so take the short link with --map code="
    )]
    TwoCodes { code: String, short_url: String },
    #[error("the file ends in the middle of it; if it is whole, add a line break after it")]
    CutOff,
    #[error("{field} {value:?} {cause}")]
    Value { field: &'static str, value: String, cause: String },
}

impl RowError {
    pub(crate) fn value(field: &'static str, value: &str, cause: impl ToString) -> Self {
        Self::Value { field, value: start_of(value), cause: cause.to_string() }
    }

    pub(crate) fn left_out(cause: &str) -> Self {
        Self::LeftOut(cause.to_owned())
    }

    /// `kind` is what it is instead of an address, such as "pattern".
    pub(crate) fn not_literal(text: &str, kind: &'static str) -> Self {
        Self::NotLiteral(start_of(text), kind)
    }
}

/// As much of a user's text as a message should quote.
pub fn start_of(text: &str) -> String {
    text.chars().take(MAX_QUOTED_CHARS).collect()
}
