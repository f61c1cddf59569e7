use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use compact_str::CompactString;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rand::Rng;
use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

use crate::random_text::random_text;

/// Never grows: a new entry could break a printed link. API Gateway answers the pings itself.
const RESERVED: [&str; 7] = ["v1", "api", "app", "ping", "sping", "robots.txt", "favicon.ico"];

const MAX_CHARS: usize = 64;
const ESCAPED_IN_SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

text_type! {
    /// The path of a short link: drawn at random, or chosen as an alias.
    Code
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum AliasError {
    #[error("is empty; leave it out to get a random code")]
    Empty,
    #[error("is longer than {MAX_CHARS} characters")]
    TooLong,
    #[error("contains {0:?}; use letters, digits, '-', '_' and inner dots")]
    Character(char),
    #[error("may not begin or end with a dot")]
    OuterDot,
    #[error("{0:?} is reserved for Linnet's own routes")]
    Reserved(String),
}

impl Code {
    pub fn random(rng: &mut impl Rng, length: CodeLength) -> Self {
        loop {
            let code = random_text(rng, length.0);
            if !RESERVED.contains(&code.as_str()) {
                return Self(code.into());
            }
        }
    }

    /// Reads the path of a short link exactly. A visitor's path is forgiven more: see `Lookup`.
    pub fn from_path(path: &str) -> Result<Self, AliasError> {
        percent_decode_str(path.trim_matches('/')).decode_utf8_lossy().parse()
    }

    /// The lower-case form, where that is another valid code.
    pub fn lower_case(&self) -> Option<Self> {
        let lower = self.0.to_lowercase();
        if lower == self.0 { None } else { lower.parse().ok() }
    }
}

impl FromStr for Code {
    type Err = AliasError;

    fn from_str(text: &str) -> Result<Self, AliasError> {
        let is_normal = text.is_ascii() && text.len() <= MAX_CHARS;
        let code: CompactString =
            if is_normal { text.into() } else { text.nfc().take(MAX_CHARS + 1).collect() };
        if code.is_empty() {
            Err(AliasError::Empty)
        } else if code.chars().count() > MAX_CHARS {
            Err(AliasError::TooLong)
        } else if let Some(character) = code.chars().find(|&character| !is_allowed(character)) {
            Err(AliasError::Character(character))
        } else if code.starts_with('.') || code.ends_with('.') {
            Err(AliasError::OuterDot)
        } else if RESERVED.contains(&code.as_str()) {
            Err(AliasError::Reserved(code.into()))
        } else {
            Ok(Self(code))
        }
    }
}

/// How many characters a random code has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CodeLength(usize);

impl CodeLength {
    const ALLOWED: RangeInclusive<usize> = 4..=32;

    pub fn plus(self, extra: usize) -> Self {
        Self((self.0 + extra).min(MAX_CHARS))
    }
}

impl Default for CodeLength {
    fn default() -> Self {
        Self(7)
    }
}

impl FromStr for CodeLength {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let length = text.parse().ok().filter(|length| Self::ALLOWED.contains(length));
        length.map(Self).ok_or("must be a whole number from 4 to 32")
    }
}

impl fmt::Display for CodeLength {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// Escapes a code, or any text, so that it stays one path segment or query value.
pub fn path_segment(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED_IN_SEGMENT).to_string()
}

fn is_allowed(character: char) -> bool {
    if character.is_ascii() {
        return character.is_ascii_alphanumeric() || matches!(character, '-' | '_' | '.');
    }
    character.general_category() == GeneralCategory::DecimalNumber
        || matches!(
            character.general_category_group(),
            GeneralCategoryGroup::Letter | GeneralCategoryGroup::Mark
        )
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::{prop_assert_eq, proptest};
    use rand::SeedableRng;
    use rand::rngs::StdRng;

    use super::*;

    #[test]
    fn random_codes_use_all_57_characters_and_no_look_alikes() {
        let mut rng = StdRng::seed_from_u64(1);
        let codes = (0..500).map(|_| Code::random(&mut rng, CodeLength::default()));
        let seen: BTreeSet<u8> = codes.flat_map(|code| code.0.into_string().into_bytes()).collect();
        assert_eq!(seen.len(), 57);
        assert!(b"0O1lI".iter().all(|look_alike| !seen.contains(look_alike)));
    }

    #[test]
    fn composed_and_decomposed_spellings_are_one_alias() {
        assert_eq!("cafe\u{301}".parse::<Code>(), "caf\u{e9}".parse());
    }

    #[test]
    fn length_counts_characters_not_bytes() {
        assert!("図".repeat(64).parse::<Code>().is_ok());
        assert_eq!("図".repeat(65).parse::<Code>(), Err(AliasError::TooLong));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn an_accepted_alias_parses_to_itself(text in "[\\p{L}\\p{M}\\p{N}._ -]{0,70}|\\PC{0,4}") {
            if let Ok(code) = text.parse::<Code>() {
                prop_assert_eq!(code.as_str().parse(), Ok(code));
            }
        }
    }
}
