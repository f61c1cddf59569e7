//! Tells from a column's name that it may stop visitors, though Linnet does not know the column.

use std::sync::LazyLock;

use regex::Regex;

use crate::values::{flag, is_unset, keyword};

static WORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\p{Lu}?\p{Ll}+|\p{Lu}+").expect("the pattern is valid"));

/// How the words of a column that stops visitors begin.
#[rustfmt::skip]
const STOPPING_STEMS: &[&str] = &[
    "passw", "passc", "passphr", "pwd", "secret", "protect", "privat", "restrict", "banned", "blocked", "blocklist",
    "disabl", "inactiv", "deactiv", "activat", "delet", "remov", "trash", "suspen", "lock", "unlock", "pause", "revok",
    "retired", "expir", "limit", "unsafe", "spam", "malware", "malicious", "phish", "abus", "flagged", "quarantin",
    "allowlist", "allowed", "whitelist", "blacklist", "denylist", "schedul", "permission", "embargo", "security",
];
#[rustfmt::skip]
const STOPPING_WORDS: &[&str] = &[
    "pass", "pw", "pin", "ban", "block", "max", "maximum", "cap", "quota", "until", "till", "before", "after", "start",
    "starts", "end", "ends", "deadline", "ttl", "once", "onetime", "burn", "auth", "login", "role", "roles", "acl", "deny",
    "draft", "remaining", "uses",
];
/// Whole names, whose words alone say nothing.
const STOPPING_NAMES: &[&str] = &["accesscode", "pincode", "onetime", "singleuse", "useby"];
/// With one of these, a column is about something else: `banned_by_id`, `public_stats`, `private_note`.
const ASIDE_WORDS: &[&str] = &["id", "stats", "utm", "note", "notes", "comment"];

/// A column with one of these lets visitors through when it says yes, or has a word such as "public".
#[rustfmt::skip]
const ADMITTING_WORDS: &[&str] = &[
    "enabled", "active", "public", "published", "approved", "visible", "visibility", "access", "state", "status",
    "valid", "live",
];
#[rustfmt::skip]
const ADMITTING_VALUES: &[&str] = &[
    "public", "active", "enabled", "live", "published", "approved", "open", "ok", "everyone", "200", "301", "302", "303",
    "307", "308",
];
/// These only keep a record: `last_active`, `approved_by`, `access_count`.
const RECORDING_WORDS: &[&str] = &["last", "by", "count"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Restriction {
    /// As `locked`.
    WhenSet,
    /// As `published`.
    UnlessAdmitting,
}

impl Restriction {
    pub fn named(column: &str) -> Option<Self> {
        let words: Vec<_> =
            WORD.find_iter(column).map(|word| word.as_str().to_lowercase()).collect();
        let has = |list: &[&str]| words.iter().any(|word| list.contains(&word.as_str()));
        let has_stem = words.iter().any(|word| {
            let word = word.strip_prefix("is").unwrap_or(word);
            STOPPING_STEMS.iter().any(|stem| word.starts_with(stem))
        });
        if has(ASIDE_WORDS) {
            None
        } else if has_stem
            || has(STOPPING_WORDS)
            || STOPPING_NAMES.contains(&words.concat().as_str())
        {
            Some(Self::WhenSet)
        } else {
            (has(ADMITTING_WORDS) && (has(&["valid"]) || !has(RECORDING_WORDS)))
                .then_some(Self::UnlessAdmitting)
        }
    }

    /// `cell` is not blank.
    pub fn holds_for(self, cell: &str) -> bool {
        match self {
            Self::WhenSet => !is_unset(cell),
            Self::UnlessAdmitting => {
                flag(cell) != Ok(true) && !ADMITTING_VALUES.contains(&keyword(cell).as_str())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stops(column: &str, cell: &str) -> bool {
        Restriction::named(column).is_some_and(|restriction| restriction.holds_for(cell))
    }

    #[test]
    fn a_column_that_may_stop_visitors_does_so_only_where_it_is_set() {
        for (column, stopping, open) in [
            ("unsafe", "true", "false"),
            ("IS_LOCKED", "1", "0"),
            ("settings.allowedCountries", "[\"DE\"]", "[]"),
            ("Access code", "4711", "n/a"),
            ("suspendedAt", "2024-01-02", "0000-00-00 00:00:00"),
            ("Published?", "no", "yes"),
            ("visibility", "team", "Public"),
            ("Expires by", "2020-01-01", "never"),
            ("Last valid day", "2020-01-01", "yes"),
            ("Ban reason", "phishing", "-"),
            ("http_status", "410", "301"),
            ("not_before", "2040-01-01", "0"),
        ] {
            assert!(stops(column, stopping) && !stops(column, open), "{column}");
        }
    }

    #[test]
    fn the_other_columns_of_shorteners_stop_nobody() {
        for column in [
            "banned_by_id",
            "publicStats",
            "archived",
            "crawlable",
            "is_custom",
            "author_api_key_id",
            "banner",
            "lastClicked",
            "testStartedAt",
            "long_url_hash",
            "title_was_auto_resolved",
            "Owner",
            "sender",
            "access_count",
            "Private note",
            "Blockchain",
        ] {
            assert_eq!(Restriction::named(column), None, "{column}");
        }
    }
}
