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

/// Each line is held against every pattern above it.
const MAX_PATTERNS: usize = 2_000;

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\*|/:[A-Za-z]").expect("the pattern is valid"));

struct Redirects {
    columns: Arc<Columns>,
    /// The first line that matches a visit wins, even one that is left out. These hold their numbers.
    left_out: HashMap<String, u64>,
    patterns: Vec<(String, u64)>,
}

pub fn begins_with(lines: &[&str]) -> bool {
    let is_address = |word: &str| word.starts_with('/') || word.contains("://");
    let rules = lines.iter().map(|line| words(line)).filter(|words| !words.is_empty());
    let mut rules =
        rules.take_while(|words| is_address(words[0]) && !words[0].ends_with(DELIMITERS));
    // Two whole addresses alone could be in either order.
    rules.any(|words| match words[..] {
        [from, to, ..] if from.starts_with('/') => is_address(to) || to.contains("=:"),
        [_, to, status, ..] => is_address(to) && status_of(status).is_some(),
        _ => false,
    })
}

pub fn rows(lines: Lines) -> impl Iterator<Item = io::Result<Found>> {
    let columns = Arc::new(Columns::by_position(FIELDS.into_iter().zip(0..)));
    let mut redirects = Redirects { columns, left_out: HashMap::new(), patterns: Vec::new() };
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
        let [from, to, ref rest @ ..] = *words else { return Err(left_out("it has no target")) };
        if !to.contains('/') && to.contains('=') {
            return Err(RowError::not_literal(&format!("{from} {to}"), "pattern"));
        }
        let (status, conditions) = match rest.first().and_then(|word| status_of(word)) {
            Some(status) => (status, &rest[1..]),
            None => (301, rest),
        };
        if !conditions.is_empty() {
            return Err(RowError::not_literal(&conditions.join(" "), "condition"));
        } else if self.patterns.len() >= MAX_PATTERNS {
            return Err(left_out(&format!("more than {MAX_PATTERNS} patterns stand above it")));
        } else if let Some(earlier) = self.line_that_takes(from) {
            return Err(left_out(&format!("line {earlier} takes all of its visitors")));
        }
        let cells = cells(from, to, status);
        if PLACEHOLDER.is_match(from) {
            self.patterns.push((from.to_owned(), line));
        } else if cells.is_err() {
            self.left_out.insert(from.trim_end_matches('/').to_owned(), line);
        }
        Ok(Record { columns: self.columns.clone(), cells: cells?.map(Some).into() })
    }

    fn line_that_takes(&self, path: &str) -> Option<u64> {
        let path = path.trim_end_matches('/');
        let by_pattern = || self.patterns.iter().find(|(pattern, _)| covers(pattern, path));
        self.left_out.get(path).or_else(|| by_pattern().map(|(_, line)| line)).copied()
    }
}

/// One for each of [`FIELDS`].
fn cells(from: &str, to: &str, status: u16) -> Result<[String; 5], RowError> {
    let folder =
        from.strip_suffix("/*").zip(to.strip_suffix(":splat").filter(|to| to.ends_with('/')));
    let (path, target) = folder.filter(|(path, _)| !path.is_empty()).unwrap_or((from, to));
    if PLACEHOLDER.is_match(path) {
        Err(RowError::not_literal(from, "pattern"))
    } else if !matches!(status, 301..=303 | 307 | 308) {
        Err(left_out(&format!("its status {status} is not a redirect")))
    } else if target.split(['/', '=']).any(is_placeholder) {
        Err(RowError::not_literal(to, "pattern"))
    } else if target.starts_with('/') {
        Err(left_out("its target is a path on the old site, with no host"))
    } else if path == "/" {
        Err(left_out("a domain's bare address is no link, but its root_url"))
    } else {
        // Both services pass a visit's query on.
        let [permanent, forward_path, forward_query] =
            [matches!(status, 301 | 308), folder.is_some(), true].map(|flag| flag.to_string());
        Ok([path.to_owned(), target.to_owned(), permanent, forward_path, forward_query])
    }
}

/// `:name` stands for one part of a path, and a final `*` for the rest.
fn covers(pattern: &str, path: &str) -> bool {
    let mut parts = path.split('/');
    for wanted in pattern.trim_end_matches('/').split('/') {
        match (wanted.strip_suffix('*'), parts.next()) {
            (Some(start), part) => return part.unwrap_or_default().starts_with(start),
            (None, Some(part)) if part == wanted || (is_placeholder(wanted) && part != "*") => {}
            (None, _) => return false,
        }
    }
    parts.next().is_none()
}

/// SharePoint's addresses have parts such as `:w:`, which are none.
fn is_placeholder(part: &str) -> bool {
    part.strip_prefix(':')
        .is_some_and(|name| name.starts_with(char::is_alphabetic) && !name.ends_with(':'))
}

fn left_out(cause: &str) -> RowError {
    RowError::Unreadable(format!("{cause}, so it is left out"))
}

fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().take_while(|word| !word.starts_with('#')).collect()
}

/// A `!` makes the rule win over a file of that name, which means nothing here.
fn status_of(word: &str) -> Option<u16> {
    word.trim_end_matches('!').parse().ok().filter(|status| (200..600).contains(status))
}
