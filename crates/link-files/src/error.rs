use crate::text::lines::MAX_BYTES;

const MAX_QUOTED_CHARS: usize = 80;

/// Why a file cannot be read at all.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(
        "it is not text; save a spreadsheet as CSV first, or name the encoding with --encoding, such as utf-16le"
    )]
    Binary,
    #[error("it is one JSON document; give one link on each line, as `jq -c '.[]'` writes them")]
    JsonDocument,
    #[error(
        "no column of targets was found; name it with --map url=COLUMN, and the codes' with --map code=COLUMN"
    )]
    NoTargets,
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
    #[error("a cell opens with a quote (\") that is not closed")]
    OpenQuote,
    #[error(
        "it has {found} cells, not {expected}; put quotes around a cell that holds {delimiter:?}"
    )]
    ExtraCells { found: usize, expected: usize, delimiter: char },
    #[error(
        "it has more than a URL and an alias; give the file a header, or use --whole-lines if {0:?} is part of its URLs"
    )]
    NotAPair(char),
    #[error("it has a space; a list has one URL on each line, with a space in it written %20")]
    SpaceInList,
    #[error("it is not a JSON object: {0}")]
    Json(String),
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
        Self::Value {
            field,
            value: value.chars().take(MAX_QUOTED_CHARS).collect(),
            cause: cause.to_string(),
        }
    }
}
