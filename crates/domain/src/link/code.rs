use std::ops::RangeInclusive;
use std::str::FromStr;

use compact_str::CompactString;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rand::Rng;
use unicode_normalization::UnicodeNormalization;
use unicode_properties::{
    GeneralCategory, GeneralCategoryGroup, UnicodeEmoji, UnicodeGeneralCategory,
};

use crate::Domain;
use crate::text::random_text::random_text;

/// Never grows: a new entry could break a printed link. API Gateway answers the pings itself.
const RESERVED: [&str; 7] = ["v1", "api", "app", "ping", "sping", "robots.txt", "favicon.ico"];

/// Only the default domain has pages of its own here. Below these, every domain has.
const FREE_ON_BRANDED_DOMAINS: [&str; 2] = ["api", "app"];

const MAX_SEGMENT_CHARS: usize = 64;
const MAX_CHARS: usize = 128;
pub(crate) const MAX_SEGMENTS: usize = 8;
/// Joins two emoji into one.
const JOINER: char = '\u{200d}';

const ESCAPED_IN_SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

text_type! {
    /// The path of a short link: drawn at random, or chosen as an alias.
    Code
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum AliasError {
    #[error("is empty; leave it out to get a random code")]
    Empty,
    #[error("is longer than {MAX_SEGMENT_CHARS} characters, or with slashes {MAX_CHARS} in all")]
    TooLong,
    #[error("contains {0:?}; use letters, digits, emoji, - _ & @ ~ +, and inner dots and slashes")]
    Character(char),
    #[error("may not begin or end with a dot, or have one beside a slash")]
    OuterDot,
    #[error(
        "may have at most {MAX_SEGMENTS} parts, with one slash between two and none at either end"
    )]
    Segments,
    #[error("may not end in +, which asks for a link's preview")]
    FinalPlus,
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

    /// Reads the path of a short link exactly. `Lookup` reads a visitor's path, and tolerates typing
    /// mistakes.
    pub fn from_path(path: &str) -> Result<Self, AliasError> {
        percent_decode_str(path.trim_matches('/')).decode_utf8_lossy().parse()
    }

    /// The alias in lower case and without invisible marks. Aliases with the same folded form are
    /// *spellings* of each other, such as `Menu` and `MENU`.
    pub fn folded(&self) -> Self {
        let lower = self.0.to_lowercase();
        Self(if lower.is_ascii() {
            lower
        } else {
            // Lower case leaves the dot of İ as a mark of its own.
            lower.replace("i\u{307}", "i").chars().filter(|&each| !is_unseen(each)).nfc().collect()
        })
    }

    /// The check that depends on where the code is to be.
    pub fn check_on(&self, domain: &Domain) -> Result<(), AliasError> {
        let is_taken =
            *domain == Domain::Default && FREE_ON_BRANDED_DOMAINS.contains(&self.as_str());
        if is_taken { Err(AliasError::Reserved(self.to_string())) } else { Ok(()) }
    }
}

impl FromStr for Code {
    type Err = AliasError;

    fn from_str(text: &str) -> Result<Self, AliasError> {
        let is_normal = text.is_ascii() && text.len() <= MAX_CHARS;
        let code: CompactString =
            if is_normal { text.into() } else { text.nfc().take(MAX_CHARS + 1).collect() };
        if code.is_empty() {
            return Err(AliasError::Empty);
        } else if code.chars().count() > MAX_CHARS {
            return Err(AliasError::TooLong);
        }
        code.split('/').enumerate().try_for_each(check_segment)?;
        if code.ends_with('+') {
            Err(AliasError::FinalPlus)
        } else if let Some(name) = reserved_name(&code) {
            Err(AliasError::Reserved(name.to_owned()))
        } else {
            Ok(Self(code))
        }
    }
}

/// How many characters a random code has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
pub struct CodeLength(usize);

impl CodeLength {
    const ALLOWED: RangeInclusive<usize> = 4..=32;

    pub fn of(code: &Code) -> Self {
        Self(code.as_str().len())
    }

    pub fn plus(self, extra: usize) -> Self {
        Self((self.0 + extra).min(MAX_SEGMENT_CHARS))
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

/// Escapes a code, or any text, so that it stays one path segment or query value.
pub fn path_segment(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED_IN_SEGMENT).to_string()
}

fn check_segment((place, segment): (usize, &str)) -> Result<(), AliasError> {
    let is_emoji = |each: char| !each.is_ascii() && each.is_emoji_char();
    let joins_emoji = || segment.split(JOINER).skip(1).all(|rest| rest.starts_with(is_emoji));
    if place == MAX_SEGMENTS || segment.is_empty() {
        Err(AliasError::Segments)
    } else if segment.chars().count() > MAX_SEGMENT_CHARS {
        Err(AliasError::TooLong)
    } else if let Some(character) = segment.chars().find(|&each| !is_allowed(each)) {
        Err(AliasError::Character(character))
    } else if !segment.is_ascii() && (segment.starts_with(JOINER) || !joins_emoji()) {
        Err(AliasError::Character(JOINER))
    } else if segment.starts_with('.') || segment.ends_with('.') {
        Err(AliasError::OuterDot)
    } else {
        Ok(())
    }
}

/// Marks and fillers with no shape of their own, such as the one that some keyboards add to an emoji.
fn is_unseen(character: char) -> bool {
    matches!(character, '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{ffa0}' | '\u{e0100}'..='\u{e01ef}')
}

fn reserved_name(code: &str) -> Option<&'static str> {
    let segments = code.split_once('/');
    RESERVED.into_iter().find(|name| match segments {
        Some((first, _)) => first.eq_ignore_ascii_case(name),
        None => code == *name && !FREE_ON_BRANDED_DOMAINS.contains(name),
    })
}

fn is_allowed(character: char) -> bool {
    if character.is_ascii() {
        return character.is_ascii_alphanumeric()
            || matches!(character, '-' | '_' | '.' | '&' | '@' | '~' | '+');
    }
    character.general_category() == GeneralCategory::DecimalNumber
        || matches!(
            character.general_category_group(),
            GeneralCategoryGroup::Letter | GeneralCategoryGroup::Mark
        )
        || character.is_emoji_char_or_emoji_component()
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
    fn what_looks_or_reads_the_same_is_one_spelling() {
        for (alias, folded) in
            [("docs\u{34f}", "docs"), ("İstanbul", "istanbul"), ("❤\u{fe0f}", "❤")]
        {
            assert_eq!(alias.parse::<Code>().unwrap().folded().as_str(), folded);
        }
    }

    #[test]
    fn length_counts_characters_not_bytes() {
        assert!("図".repeat(64).parse::<Code>().is_ok());
        assert_eq!("図".repeat(65).parse::<Code>(), Err(AliasError::TooLong));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn an_accepted_alias_parses_to_itself(text in "[\\p{L}\\p{M}\\p{N}._ -]{0,70}|[a./+😀\u{200d}\u{fe0f}]{0,20}|\\PC{0,4}") {
            if let Ok(code) = text.parse::<Code>() {
                prop_assert_eq!(code.as_str().parse(), Ok(code));
            }
        }
    }
}
