//! Tells from a column's name that it may stop visitors, though Linnet does not know the column.

use std::sync::LazyLock;

use regex::Regex;

use crate::row::values::{flag, is_unset, keyword};

static WORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\p{Lu}?\p{Ll}+|\p{Lu}+").expect("the pattern is valid"));

/// How the words of a column that stops visitors begin.
#[rustfmt::skip]
const STOPPING_STEMS: [&str; 38] = [
    "passw", "passc", "passphr", "pwd", "secret", "protect", "privat", "restrict", "banned", "block", "disabl",
    "inactiv", "deactiv", "delet", "remov", "trash", "suspen", "lock", "pause", "revok", "expir", "limit", "unsafe",
    "spam", "malware", "malicious", "phish", "abus", "flagged", "quarantin", "allowlist", "allowed", "whitelist",
    "blacklist", "denylist", "schedul", "permission", "embargo",
];
#[rustfmt::skip]
const STOPPING_WORDS: [&str; 24] = [
    "pass", "pin", "ban", "max", "maximum", "until", "start", "starts", "end", "ends", "deadline", "ttl", "once",
    "onetime", "burn", "auth", "login", "role", "roles", "acl", "deny", "draft", "remaining", "uses",
];
/// A column with one of these lets visitors through when it says yes, or has a word such as "public".
#[rustfmt::skip]
const ADMITTING_WORDS: [&str; 12] = [
    "enabled", "active", "public", "published", "approved", "visible", "visibility", "access", "state", "status",
    "valid", "live",
];
const ADMITTING_VALUES: [&str; 9] =
    ["public", "active", "enabled", "live", "published", "approved", "open", "ok", "everyone"];
/// With one of these, a column is about something else: `banned_by_id`, `public_stats`, `http_status`.
const ASIDE_WORDS: [&str; 8] = ["id", "by", "stats", "last", "reason", "http", "code", "utm"];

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
        let joined = words.concat();
        let has_stem = words.iter().any(|word| {
            let word = word.strip_prefix("is").unwrap_or(word);
            STOPPING_STEMS.iter().any(|stem| word.starts_with(stem))
        });
        if ["accesscode", "passcode", "pincode", "onetime", "singleuse"].contains(&joined.as_str())
        {
            Some(Self::WhenSet)
        } else if has(&ASIDE_WORDS) && !joined.starts_with("secret") {
            None
        } else if has_stem || has(&STOPPING_WORDS) {
            Some(Self::WhenSet)
        } else {
            has(&ADMITTING_WORDS).then_some(Self::UnlessAdmitting)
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
        ] {
            assert_eq!(Restriction::named(column), None, "{column}");
        }
    }
}
