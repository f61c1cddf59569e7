//! A row's password, in whatever form its file has it.

use super::values;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OldPassword {
    Plain(String),
    /// argon2id or bcrypt. The server checks the rest.
    Hash(String),
    /// The link had one, which the file does not hold in a form that Linnet can check.
    Withheld,
}

impl OldPassword {
    /// Services write the password itself, its hash, or only whether there is one, all under one heading.
    pub(crate) fn of_cell(text: &str) -> Option<Self> {
        match values::flag(text) {
            _ if values::is_nothing(text) => None,
            Ok(has_one) => has_one.then_some(Self::Withheld),
            Err(_) if text.starts_with('$') && text.matches('$').count() >= 3 => {
                Some(Self::of_hash(text))
            }
            Err(_) => Some(Self::Plain(text.to_owned())),
        }
    }

    pub(crate) fn of_hash(text: &str) -> Self {
        let is_known =
            ["$argon2id$", "$2a$", "$2b$", "$2y$"].iter().any(|kind| text.starts_with(kind));
        if is_known { Self::Hash(text.to_owned()) } else { Self::Withheld }
    }
}
