//! JSON whose links are in an array, which objects may wrap. It is streamed, so its size costs no memory.

use std::io::{BufReader, Read, Take};
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};
use struson::reader::{JsonReader, JsonStreamReader, ReaderSettings, ValueType};

use super::database::Database;
use super::{Opened, json_object};
use crate::layout::columns::ColumnCache;
use crate::layout::field::plain;
use crate::layout::is_address;
use crate::text::decoded::Decoded;
use crate::text::decoded::MAX_BYTES;
use crate::{Field, FileError, ReadOptions};

const MAX_DEPTH: u32 = 32;
/// Under these names, even an element of an array holds rows: phpMyAdmin's tables, or an API's pages.
const WRAPPERS: [&str; 7] = ["data", "links", "shorturls", "items", "results", "rows", "records"];
/// These belong to a link, even outside an array.
#[rustfmt::skip]
const PARTS_OF_A_LINK: [&str; 12] = [
    "tags", "rules", "variants", "card", "geo", "meta", "visitssummary", "devicelongurls", "deeplinks",
    "custombitlinks", "references", "metadata",
];
/// Where a page says how many links there are in all.
const TOTALS: [&str; 3] = ["totalitems", "total", "totallinks"];

/// The limit is set anew for each row, so that none can take more.
type Json = JsonStreamReader<Take<BufReader<Box<dyn Read + Send>>>>;

struct Walk {
    json: Json,
    columns: ColumnCache,
    database: Database,
    /// What the wrappers say about the rows that the file lacks.
    stated_total: u64,
    has_more: bool,
    is_phpmyadmin: bool,
}

/// How an object is held.
#[derive(Clone, Copy)]
enum Place<'a> {
    Top,
    Element,
    Member(&'a str),
}

pub fn begins_with(start: &str) -> bool {
    // phpMyAdmin before 4.7 begins with comments.
    static START: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"^(?:\s|//[^\r\n]*[\r\n]|/\*(?:[^*]|\*+[^*/])*\*+/)*(?:\{|\[\s*[\[\]{"])"#;
        Regex::new(pattern).expect("the pattern is valid")
    });
    START.is_match(start)
}

pub fn is_wrapper(object: &Map<String, Value>) -> bool {
    let is_nested = |value: &Value| value.is_array() || value.is_object();
    let has_rows =
        object.iter().any(|(name, value)| is_nested(value) && holds_rows(name, Place::Top));
    let names_a_link = object.keys().any(|name| {
        ["url", "longurl", "target", "long", "longlink", "destination", "originalurl"]
            .contains(&plain(name).as_str())
    });
    (has_rows || is_table_of_targets(object)) && !names_a_link
}

/// As `{"menu": "https://example.com/menu.pdf"}`.
fn is_table_of_targets(object: &Map<String, Value>) -> bool {
    let is_target = |value: &Value| value.as_str().is_some_and(is_address);
    object.len() > 1 && object.values().all(is_target)
}

pub fn read(source: Decoded, options: &ReadOptions) -> Result<Opened, FileError> {
    let settings = ReaderSettings {
        allow_comments: true,
        allow_trailing_comma: true,
        allow_multiple_top_level: true,
        track_path: false,
        max_nesting_depth: Some(MAX_DEPTH),
        ..ReaderSettings::default()
    };
    let mut walk = Walk {
        json: JsonStreamReader::new_custom(source.bytes.take(0), settings),
        columns: ColumnCache::new(options),
        database: Database::new(options),
        stated_total: 0,
        has_more: false,
        is_phpmyadmin: false,
    };
    loop {
        walk.value("", Place::Top)?;
        if !walk.step(JsonReader::has_next)? {
            break;
        }
    }
    let (mut opened, rows) = walk.database.into_links("JSON")?.ok_or(FileError::NoLinks)?;
    if walk.has_more || walk.stated_total > rows {
        let warning =
            "The file is one page of a longer list; import the other pages too, or use --from";
        opened.findings.warnings.insert(warning.to_owned());
    }
    Ok(opened)
}

impl Walk {
    /// `table` names the rows that are found in it.
    fn value(&mut self, table: &str, place: Place<'_>) -> Result<(), FileError> {
        self.json.reader_mut().set_limit(MAX_BYTES as u64);
        let kind = self.step(JsonReader::peek)?;
        let line = self.line();
        match kind {
            ValueType::Array => {
                let table = inner_table(table, place);
                self.step(JsonReader::begin_array)?;
                while self.step(JsonReader::has_next)? {
                    self.value(&table, Place::Element)?;
                }
                self.step(JsonReader::end_array)
            }
            ValueType::Object => self.object(table, place, line),
            // A bare list of URLs.
            _ => {
                let url = self.step(JsonReader::deserialize_next)?;
                self.add(table, Place::Element, line, Map::from_iter([("url".to_owned(), url)]))
            }
        }
    }

    fn object(&mut self, table: &str, place: Place<'_>, line: u64) -> Result<(), FileError> {
        let mut object = Map::new();
        let mut is_wrapper = false;
        self.step(JsonReader::begin_object)?;
        while self.step(JsonReader::has_next)? {
            let name = self.step(JsonReader::next_name_owned)?;
            let is_nested =
                matches!(self.step(JsonReader::peek)?, ValueType::Array | ValueType::Object);
            if !is_nested || !holds_rows(&name, place) {
                object.insert(name, self.step(JsonReader::deserialize_next)?);
                continue;
            }
            is_wrapper = true;
            // A table whose name comes after its rows is at least kept apart from the others.
            match phpmyadmin_table(&object).or(self
                .is_phpmyadmin
                .then(|| format!("table {}", self.database.table_count() + 1)))
            {
                Some(table) => self.value(&table, Place::Element)?,
                None => self.value(&inner_table(table, place), Place::Member(&name))?,
            }
        }
        self.step(JsonReader::end_object)?;
        self.is_phpmyadmin |= object.get("type").is_some_and(|kind| kind == "header");
        if is_wrapper || !matches!(place, Place::Element) {
            self.note_totals(&object);
        }
        if is_wrapper { Ok(()) } else { self.add(table, place, line, object) }
    }

    fn add(
        &mut self,
        table: &str,
        place: Place<'_>,
        line: u64,
        mut object: Map<String, Value>,
    ) -> Result<(), FileError> {
        if matches!(place, Place::Top | Place::Member("redirects" | "links"))
            && !object.contains_key("next")
            && is_table_of_targets(&object)
            && is_wrapper(&object)
        {
            let pair = |(code, url): (String, Value)| {
                Map::from_iter([("short_url".to_owned(), code.into()), ("url".to_owned(), url)])
            };
            return object
                .into_iter()
                .map(pair)
                .try_for_each(|row| self.add(table, Place::Element, line, row));
        }
        // It may be the link's code, which `--map` can then name.
        if let Place::Member(name) = place {
            object.insert("json_key".to_owned(), name.into());
        }
        let record = json_object::record(object, &mut self.columns);
        if matches!(place, Place::Element) || record.has(Field::Url) {
            self.database.add(table, line, record, None)?;
        }
        Ok(())
    }

    fn note_totals(&mut self, object: &Map<String, Value>) {
        for (name, value) in object.iter().map(|(name, value)| (plain(name), value)) {
            let total = value.as_u64().or_else(|| value.as_str()?.parse().ok());
            self.stated_total = self
                .stated_total
                .max(total.filter(|_| TOTALS.contains(&name.as_str())).unwrap_or(0));
            self.has_more |= name == "listcomplete" && *value == false;
        }
    }

    fn step<T, E: ToString>(
        &mut self,
        read: impl FnOnce(&mut Json) -> Result<T, E>,
    ) -> Result<T, FileError> {
        let line = self.line();
        read(&mut self.json).map_err(|error| match self.json.reader_mut().limit() {
            0 => FileError::ValueTooLong(line),
            _ => FileError::Json(describe(&error.to_string(), self.line())),
        })
    }

    fn line(&self) -> u64 {
        self.json.current_position(false).line_pos.map_or(0, |position| position.line) + 1
    }
}

fn holds_rows(name: &str, parent: Place<'_>) -> bool {
    let name = plain(name);
    WRAPPERS.contains(&name.as_str())
        || !(matches!(parent, Place::Element) || PARTS_OF_A_LINK.contains(&name.as_str()))
}

fn inner_table(outer: &str, place: Place<'_>) -> String {
    match place {
        Place::Member(name) if outer.is_empty() => name.to_owned(),
        Place::Member(name) => format!("{outer}.{name}"),
        Place::Top | Place::Element => outer.to_owned(),
    }
}

/// phpMyAdmin names a table before it gives its rows.
fn phpmyadmin_table(object: &Map<String, Value>) -> Option<String> {
    let text = |name| object.get(name).and_then(Value::as_str);
    let name = text("name").filter(|_| text("type") == Some("table"))?;
    Some(text("database").map_or_else(|| name.to_owned(), |database| format!("{database}.{name}")))
}

/// The library counts lines from 0, so its own position is left out.
fn describe(error: &str, line: u64) -> String {
    let cause = error.split(" at line").next().unwrap_or(error);
    let cause = cause.rsplit("syntax error ").next().unwrap_or(cause);
    if cause.contains("UTF-8") {
        format!(
            "line {line} is not UTF-8; name the file's encoding with --encoding, such as windows-1252"
        )
    } else {
        format!("{cause} on line {line}")
    }
}
