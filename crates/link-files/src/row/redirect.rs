//! A row that is a web server's rule, in whatever kind of file. Only a plain path can be a link, or a folder that is
//! passed on whole.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::values::{flag, is_unset};
use crate::{Field, Record, RowError};

/// Each rule is held against every pattern above it.
const MAX_PATTERNS: usize = 2_000;

static PATTERN: LazyLock<Regex> = LazyLock::new(|| regex(r"^[~^]|[*?$]|\(\.|/:[A-Za-z]"));
/// SharePoint's addresses have parts such as `:w:`, which are none.
static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| regex(r"[/=]:[A-Za-z]\w*[*+]?(?:[/?&#.]|$)|\$[0-9{]|%\{"));
static FOLDER: LazyLock<Regex> = LazyLock::new(|| regex(r"^(.*[^/])/(?:\*|(:\w+\*)|(\(\.\*\)))$"));

/// The first rule that matches a visit wins, even one that is left out. These hold their numbers.
#[derive(Default)]
pub struct EarlierRules {
    left_out: HashMap<String, u64>,
    patterns: Vec<(Regex, u64)>,
}

impl EarlierRules {
    /// The rule as a link's record, and whether that passes the rest of a path on.
    pub fn admit(&mut self, number: u64, rule: &Record) -> Result<(Record, bool), RowError> {
        let from =
            rule.text(Field::ShortUrl).ok_or_else(|| RowError::left_out("it has no source"))?;
        let mut conditions = ["has", "missing"].into_iter().filter_map(|name| rule.named(name));
        if let Some(condition) = conditions.find(|text| !is_unset(text)) {
            return Err(RowError::not_literal(condition, "condition"));
        } else if self.patterns.len() >= MAX_PATTERNS {
            return Err(RowError::left_out(&format!(
                "more than {MAX_PATTERNS} patterns stand above it"
            )));
        } else if let Some(earlier) = self.rule_that_takes(from) {
            return Err(RowError::left_out(&format!("line {earlier} takes all of its visitors")));
        }
        let link = as_link(rule, from);
        if PATTERN.is_match(from) {
            self.patterns.extend(matcher(from).map(|pattern| (pattern, number)));
        } else if link.is_err() {
            self.left_out.insert(from.trim_end_matches('/').to_owned(), number);
        }
        link
    }

    fn rule_that_takes(&self, from: &str) -> Option<u64> {
        let from = from.trim_end_matches('/');
        // Apache's patterns see no host, and in some places no first slash.
        let path = &from[from.find('/').unwrap_or(0)..];
        let forms = [from, path, path.trim_start_matches('/')];
        let by_pattern = || {
            self.patterns
                .iter()
                .find(|(pattern, _)| forms.iter().any(|form| pattern.is_match(form)))
        };
        self.left_out.get(from).or_else(|| by_pattern().map(|(_, number)| number)).copied()
    }
}

fn as_link(rule: &Record, from: &str) -> Result<(Record, bool), RowError> {
    let to = rule.text(Field::Url).ok_or(RowError::NoTarget)?;
    let folder = FOLDER.captures(from).and_then(|parts| {
        let rest = parts
            .get(2)
            .map_or(if parts.get(3).is_some() { "$1" } else { ":splat" }, |name| name.as_str());
        Some((parts.get(1)?.as_str(), to.strip_suffix(rest).filter(|to| to.ends_with('/'))?))
    });
    let (path, target) = folder.unwrap_or((from, to));
    let says = |name| rule.named(name).and_then(|text| flag(text).ok());
    let passes_path = folder.is_some()
        || (says("subpathmatching") == Some(true) && says("preservepathsuffix") != Some(false));
    let status = rule.text(Field::Status).filter(|text| text.parse::<u16>().is_ok());
    if PATTERN.is_match(path) || (passes_path && is_bare(path)) {
        Err(RowError::not_literal(from, "pattern"))
    } else if let Some(status) =
        status.filter(|status| !["301", "302", "303", "307", "308"].contains(status))
    {
        Err(RowError::left_out(&format!("its status {status} is not a redirect")))
    } else if PLACEHOLDER.is_match(target) || (!target.contains('/') && target.contains('=')) {
        Err(RowError::not_literal(to, "pattern"))
    } else if !target.contains(':') && (target.starts_with(['/', '-']) || from.starts_with('/')) {
        Err(RowError::left_out("its target is a path on the old site, with no host"))
    } else {
        Ok((rule.clone().with(Field::ShortUrl, path).with(Field::Url, target), passes_path))
    }
}

/// Whether an address is a domain's own, with no path.
pub fn is_bare(address: &str) -> bool {
    let rest = address.split_once("://").map_or(address, |(_, rest)| rest);
    rest.split_once('/').map_or(rest.contains('.'), |(_, path)| path.is_empty())
}

/// After `~` comes a regular expression. Otherwise, `:name` stands for one part of a path, and `*` for the rest.
fn matcher(pattern: &str) -> Option<Regex> {
    static WILDCARD: LazyLock<Regex> =
        LazyLock::new(|| regex(r"(/?(?::\w+)?\\\*|/\\\(\\\.\\\*\\\))|:[A-Za-z]\w*"));
    let glob = || {
        let escaped = regex::escape(pattern.trim_end_matches('/'));
        let wild = |parts: &regex::Captures<'_>| match parts.get(1) {
            Some(rest) if rest.as_str().starts_with('/') => "(?:/.*)?",
            Some(_) => ".*",
            None => "[^/*]+",
        };
        format!("^{}$", WILDCARD.replace_all(&escaped, wild))
    };
    let expression = pattern.strip_prefix('~').map_or_else(glob, str::to_owned);
    regex::RegexBuilder::new(&expression).size_limit(100_000).dfa_size_limit(20_000).build().ok()
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}
