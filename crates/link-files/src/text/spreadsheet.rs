//! Text that stays text in a spreadsheet, and comes back from one unchanged.

use std::io::{self, Write};

use serde_json::Value;

/// A spreadsheet runs a cell that begins with one of these.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
/// A spreadsheet that expects another separator than the comma ignores our quotes, so a cell may
/// begin after any of these.
const OTHER_SEPARATORS: [char; 5] = [';', '|', '\t', '\r', '\n'];
/// How databases write an empty cell.
const NULLS: [&str; 2] = ["NULL", "\\N"];
pub const TAG_SEPARATORS: [char; 3] = ['|', ',', ';'];

/// Writes chosen fields of JSON objects as CSV.
pub struct SheetWriter<W: Write> {
    csv: csv::Writer<W>,
    fields: Vec<String>,
}

impl<W: Write> SheetWriter<W> {
    pub fn new(output: W, fields: &[&str]) -> io::Result<Self> {
        let mut sheet = Self::continuing(output, fields);
        sheet.csv.write_record(sheet.fields.iter().cloned().map(write_cell)).map_err(io_error)?;
        Ok(sheet)
    }

    /// Without the header, for a later part of a file.
    pub fn continuing(output: W, fields: &[&str]) -> Self {
        let fields = fields.iter().map(ToString::to_string).collect();
        Self { csv: csv::Writer::from_writer(output), fields }
    }

    pub fn write(&mut self, object: &Value) -> io::Result<()> {
        let cells = self.fields.iter().map(|field| write_cell(text_of(&object[field])));
        self.csv.write_record(cells).map_err(io_error)
    }

    /// It may lack the last few rows.
    pub fn written(&self) -> &W {
        self.csv.get_ref()
    }

    pub fn into_output(self) -> io::Result<W> {
        self.csv.into_inner().map_err(csv::IntoInnerError::into_error)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.csv.flush()
    }
}

/// Undoes [`write_cell`], and Excel's `="007"`.
pub fn read_cell(cell: &str) -> Option<String> {
    if let Some(forced) = cell.strip_prefix("=\"").and_then(|text| text.strip_suffix('"')) {
        return Some(forced.to_owned());
    }
    let unescaped = cell.strip_prefix('\'').filter(|text| is_special(text)).unwrap_or(cell);
    let parts = unescaped.split_inclusive(OTHER_SEPARATORS);
    let parts =
        parts.map(|part| part.strip_prefix('\'').filter(|_| is_formula(part)).unwrap_or(part));
    (!NULLS.contains(&cell.trim())).then(|| parts.collect())
}

/// Puts an apostrophe before whatever a spreadsheet would not take for text.
fn write_cell(text: String) -> String {
    let parts = text.split_inclusive(OTHER_SEPARATORS);
    let parts = parts.flat_map(|part| [if is_formula(part) { "'" } else { "" }, part]);
    is_special(&text).then_some("'").into_iter().chain(parts).collect()
}

/// Apostrophes that the text itself has are looked past, here and below, so that they come back too.
fn is_formula(text: &str) -> bool {
    let bare = text.trim_start_matches('\'');
    bare.trim_start_matches(|each: char| each.is_whitespace() || each == '"')
        .starts_with(FORMULA_STARTS)
}

fn is_special(cell: &str) -> bool {
    let bare = cell.trim_start_matches('\'');
    bare.starts_with(['\t', '\r', '\n']) || NULLS.contains(&bare.trim())
}

/// A list of plain words is joined with `|`. Any other list stays JSON.
fn text_of(value: &Value) -> String {
    let plain_word = |item| {
        Value::as_str(item).filter(|word| !word.contains(TAG_SEPARATORS) && !word.starts_with('['))
    };
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items)
            if let Some(words) = items.iter().map(plain_word).collect::<Option<Vec<_>>>() =>
        {
            words.join("|")
        }
        other => other.to_string(),
    }
}

/// Keeps the kind, by which a closed pipe is known.
fn io_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_cell_is_a_formula_with_any_separator_and_each_reads_back(text in "([=+@\t\n;|' \"a-]|NULL){0,8}") {
            let cell = write_cell(text.clone());
            for part in cell.split([';', '|', '\t', '\n']) {
                prop_assert!(!part.trim_start_matches([' ', '"']).starts_with(FORMULA_STARTS), "{cell:?}");
            }
            prop_assert_eq!(read_cell(&cell), Some(text));
        }
    }
}
