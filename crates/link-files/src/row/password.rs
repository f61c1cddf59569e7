//! A row's password, in whatever form its file has it.

use std::sync::LazyLock;

use linnet_domain::{Hold, PasswordHash};
use regex::Regex;

use super::state;
use crate::layout::tool::Tool;
use crate::values;
use crate::{Field, Record};

/// What stands for a password and is not one: a mask, a bare digest, or a hash with its method before it.
static STAND_IN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?ix) ^(?: [*•●]{3,} | \[?(?:redacted|filtered|hidden)\]? | __SINK_MASKED__.* | sink-pwd:.*
        | [0-9a-f]{32,} | \$[^$]+\$.{16,} | (?:pbkdf2|scrypt|argon2|bcrypt|sha[0-9]+|md5) .* [$:] .{16,} | \{[a-z0-9-]+\}.{16,} )$";
    Regex::new(pattern).expect("the pattern is valid")
});

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OldPassword {
    Plain(String),
    /// argon2id or bcrypt. The server checks the rest.
    Hash(String),
    /// The link had one, which the file does not hold in a form that Linnet can check.
    Withheld,
}

pub fn read(record: &Record) -> Option<OldPassword> {
    let given = |field| record.text(field).filter(|text| !values::is_unset(text));
    (given(Field::PasswordHash).map(of_hash))
        .or_else(|| {
            record
                .text(Field::Password)
                .filter(|text| !says_none(text, record.columns.tool))
                .map(of_cell)
        })
        .or(given(Field::HasPassword).map(|_| OldPassword::Withheld))
        .or(state::is_held_for(record, Hold::Password).then_some(OldPassword::Withheld))
}

/// Why a link with [`OldPassword::Withheld`] is disabled.
pub fn why_withheld(record: &Record) -> &'static str {
    let cell = record.text(Field::PasswordHash).or(record.text(Field::Password));
    if cell.is_some_and(|text| text.len() > 16) {
        "its password's hash is of a kind that cannot be kept"
    } else {
        "it had a password that the file does not hold"
    }
}

/// Any word can be a password, so few are taken to mean that there is none.
fn says_none(text: &str, tool: Tool) -> bool {
    match tool {
        Tool::Sink => false,
        Tool::Polr => text == "0",
        _ => {
            values::is_unset(text)
                && !["never", "off", "na"].contains(&text.to_lowercase().as_str())
        }
    }
}

/// Services write the password itself, its hash, or only whether there is one, all under one heading.
fn of_cell(text: &str) -> OldPassword {
    if values::flag(text).is_ok() || STAND_IN.is_match(text) {
        of_hash(text)
    } else {
        OldPassword::Plain(text.to_owned())
    }
}

fn of_hash(text: &str) -> OldPassword {
    let is_known = match text.split('$').collect::<Vec<_>>()[..] {
        ["", "argon2id", ..] => true,
        ["", "2a" | "2b" | "2y", cost, rest] => {
            cost.parse().is_ok_and(|cost: u32| cost <= PasswordHash::MAX_BCRYPT_COST)
                && rest.len() == 53
        }
        _ => false,
    };
    if is_known { OldPassword::Hash(text.to_owned()) } else { OldPassword::Withheld }
}
