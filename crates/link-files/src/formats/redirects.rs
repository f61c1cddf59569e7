//! The `_redirects` files of Netlify and Cloudflare Pages: `FROM TO [STATUS] [CONDITIONS]`.

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, LazyLock};

use regex::Regex;

use crate::layout::columns::Columns;
use crate::record::Found;
use crate::text::cells::DELIMITERS;
use crate::text::lines::{Line, Lines};
use crate::{Field, Record, RowError};

const FIELDS: [Field; 5] =
    [Field::ShortUrl, Field::Url, Field::Permanent, Field::ForwardPath, Field::ForwardQuery];

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\*|/:[A-Za-z]").expect("the pattern is valid"));

struct Redirects {
    columns: Arc<Columns>,
    /// The paths that forward all below them, each with its line. The first match wins.
    folders: HashMap<String, u64>,
}

pub fn begins_with(lines: &[&str]) -> bool {
    let first = lines.iter().map(|line| words(line)).find(|words| !words.is_empty());
    let is_address = |word: &str| word.starts_with('/') || word.contains("://");
    match first.unwrap_or_default()[..] {
        [from, ..] if from.ends_with(DELIMITERS) || !is_address(from) => false,
        [from, to, ..] if from.starts_with('/') => is_address(to) || to.contains("=:"),
        [_, to, status, ..] => is_address(to) && status_of(status).is_some(),
        _ => false,
    }
}

pub fn rows(lines: Lines) -> impl Iterator<Item = io::Result<Found>> {
    let columns = Arc::new(Columns::by_position(FIELDS.into_iter().zip(0..)));
    let mut redirects = Redirects { columns, folders: HashMap::new() };
    let rules = lines.filter(|line| !line.as_ref().is_ok_and(|line| words(&line.text).is_empty()));
    rules.map(move |line| {
        let Line { number, text, flaw, .. } = line?;
        Ok(match flaw.map_or_else(|| redirects.record(number, &words(&text)), Err) {
            Ok(record) => Found::on_line(number, record),
            Err(flaw) => Found::unread(number, text, flaw),
        })
    })
}

impl Redirects {
    fn record(&mut self, line: u64, words: &[&str]) -> Result<Record, RowError> {
        let left_out = |cause: &str| RowError::Unreadable(format!("{cause}, so it is left out"));
        let [from, to, ref rest @ ..] = *words else { return Err(left_out("it has no target")) };
        if !to.contains('/') && to.contains('=') {
            return Err(RowError::not_literal(&format!("{from} {to}"), "pattern"));
        }
        let (status, conditions) = match rest.first().and_then(|word| status_of(word)) {
            Some(status) => (status, &rest[1..]),
            None => (301, rest),
        };
        let folder =
            from.strip_suffix("/*").zip(to.strip_suffix(":splat").filter(|to| to.ends_with('/')));
        let (path, target) = folder.filter(|(path, _)| !path.is_empty()).unwrap_or((from, to));
        if PLACEHOLDER.is_match(path) || target.contains(":splat") {
            return Err(RowError::not_literal(from, "pattern"));
        } else if !matches!(status, 301..=303 | 307 | 308) {
            return Err(left_out(&format!("its status {status} is not a redirect")));
        } else if !conditions.is_empty() {
            return Err(RowError::not_literal(&conditions.join(" "), "condition"));
        } else if target.starts_with('/') {
            return Err(left_out("its target is a path on the old site, with no host"));
        }
        let mut above = path.match_indices('/').map(|(end, _)| &path[..end]);
        if let Some(earlier) = above.find_map(|folder| self.folders.get(folder)) {
            return Err(left_out(&format!("line {earlier} takes all of its visitors")));
        }
        if folder.is_some() {
            self.folders.insert(path.to_owned(), line);
        }
        // Both services pass a visit's query on.
        let flags =
            [matches!(status, 301 | 308), folder.is_some(), true].map(|flag| flag.to_string());
        let cells = [path.to_owned(), target.to_owned()].into_iter().chain(flags);
        Ok(Record { columns: self.columns.clone(), cells: cells.map(Some).collect() })
    }
}

fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().take_while(|word| !word.starts_with('#')).collect()
}

/// A `!` makes the rule win over a file of that name, which means nothing here.
fn status_of(word: &str) -> Option<u16> {
    word.trim_end_matches('!').parse().ok().filter(|status| (200..600).contains(status))
}
