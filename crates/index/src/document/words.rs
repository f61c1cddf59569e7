//! Cuts text into the words by which it is found. A search matches the beginning of each.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

const MAX_WORD_BYTES: usize = 64;
/// Text without spaces has a word at each character, which is this long.
const UNSPACED_CHARS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Letter,
    /// Of a script that puts no spaces between its words, or an emoji.
    Unspaced,
    Separator,
}

/// A word, and whether a single slash comes right before it, as it does before a code and in a path.
pub type Word<'a> = (&'a str, bool);

/// Without letter case, accents, and forms that only look different.
pub fn folded(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        let has_capitals = text.bytes().any(|byte| byte.is_ascii_uppercase());
        return if has_capitals { text.to_ascii_lowercase().into() } else { text.into() };
    }
    let plain = text.nfkd().filter(|&each| !is_accent(each));
    // Going through capitals makes ß into ss, and ς into σ.
    plain
        .flat_map(char::to_lowercase)
        .flat_map(char::to_uppercase)
        .flat_map(char::to_lowercase)
        .flat_map(in_plain_letters)
        .flatten()
        .nfc()
        .collect()
}

/// Also the vowel marks of Hebrew and Arabic, which most writing leaves out.
fn is_accent(character: char) -> bool {
    matches!(character,
        '\u{300}'..='\u{36f}'
        | '\u{591}'..='\u{5bd}' | '\u{5bf}' | '\u{5c1}' | '\u{5c2}' | '\u{5c7}'
        | '\u{640}' | '\u{64b}'..='\u{65f}' | '\u{670}'
        | '\u{fe00}'..='\u{fe0f}' // Variants of an emoji
    )
}

/// Unicode does not take these letters apart.
fn in_plain_letters(letter: char) -> [Option<char>; 2] {
    match letter {
        'æ' => [Some('a'), Some('e')],
        'œ' => [Some('o'), Some('e')],
        'đ' | 'ð' => [Some('d'), None],
        'ħ' => [Some('h'), None],
        'ł' => [Some('l'), None],
        'ø' => [Some('o'), None],
        other => [Some(other), None],
    }
}

/// The words of a folded text that is to be found.
pub fn of_text(text: &str) -> impl Iterator<Item = Word<'_>> {
    runs(text).flat_map(|(kind, run, follows_slash)| {
        let starts = run.char_indices().take(if kind == Kind::Letter { 1 } else { usize::MAX });
        starts.map(move |(start, _)| (cut(kind, &run[start..]), follows_slash && start == 0))
    })
}

/// The words that a folded search asks for. Those at the end of unspaced text would only repeat the one before.
pub fn of_search(text: &str) -> impl Iterator<Item = Word<'_>> {
    runs(text).flat_map(|(kind, run, follows_slash)| {
        let beyond_first = match kind {
            Kind::Unspaced => run.chars().count().saturating_sub(UNSPACED_CHARS),
            _ => 0,
        };
        let starts = run.char_indices().take(1 + beyond_first);
        starts.map(move |(start, _)| (cut(kind, &run[start..]), follows_slash && start == 0))
    })
}

fn cut(kind: Kind, run: &str) -> &str {
    let end = match kind {
        Kind::Unspaced => run.char_indices().nth(UNSPACED_CHARS).map_or(run.len(), |(end, _)| end),
        _ => run.floor_char_boundary(MAX_WORD_BYTES),
    };
    &run[..end]
}

fn runs(text: &str) -> impl Iterator<Item = (Kind, &str, bool)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text[end..].find(|each| kind_of(each) != Kind::Separator)?;
        let (before, rest) = text.split_at(start);
        let kind = kind_of(rest.chars().next()?);
        end = start + rest.find(|each| kind_of(each) != kind).unwrap_or(rest.len());
        Some((kind, &text[start..end], before.ends_with('/') && !before.ends_with("//")))
    })
}

fn kind_of(character: char) -> Kind {
    use GeneralCategoryGroup::*;
    if character.is_ascii() {
        return if character.is_ascii_alphanumeric() { Kind::Letter } else { Kind::Separator };
    }
    match character.general_category_group() {
        Symbol => Kind::Unspaced,
        Letter | Mark | Number if is_unspaced(character) => Kind::Unspaced,
        Letter | Mark | Number => Kind::Letter,
        _ => Kind::Separator,
    }
}

fn is_unspaced(character: char) -> bool {
    matches!(character,
        '\u{e00}'..='\u{109f}' // Thai, Lao, Tibetan and Myanmar
        | '\u{1780}'..='\u{17ff}' // Khmer
        | '\u{3000}'..='\u{9fff}' | '\u{20000}'..='\u{3ffff}' // Chinese and Japanese
        | '\u{ac00}'..='\u{d7af}' // Korean, whose compounds have no spaces
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn finds(search: &str, text: &str) -> bool {
        let text = folded(text);
        of_search(&folded(search)).all(|(start, needs_slash)| {
            of_text(&text)
                .any(|(word, has_slash)| word.starts_with(start) && (has_slash || !needs_slash))
        })
    }

    #[test]
    fn words_are_found_from_their_beginning_however_they_are_typed() {
        for (search, text, is_found) in [
            ("SALE spr", "Spring-sale_2030", true),
            ("ring", "Spring", false),
            ("cafe", "CAFÉ", true),
            ("STRASSE", "Straße", true),
            ("οδος", "ΟΔΌΣΤΡΩΜΑ", true),
            ("istanbul", "İstanbul", true),
            ("lodz oresund da nang oeuvre", "Łódź Øresund Đà Nẵng Œuvre", true),
            ("مرحبا שלום", "مَرْحَبًا שָׁלוֹם", true),
            ("ａｂｃ", "abc", true),
            ("セール", "春のセール2030", true),
            ("2030", "春のセール2030", true),
            ("ｾｰﾙ", "春のセール", true),
            ("春セ", "春のセール", false),
            ("ลด", "โปรลดราคา", true),
            ("🍕", "menu🍔🍕", true),
            ("/menu", "https://example.com/menu.pdf", true),
            ("/menu", "/lunch-menu", false),
            ("/example", "https://example.com/", false),
        ] {
            assert_eq!(finds(search, text), is_found, "{search} in {text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn unspaced_text_is_found_by_exactly_its_parts(text in "[春の]{1,24}", search in "[春の]{1,8}", start in 0..24_usize) {
            prop_assert_eq!(finds(&search, &text), text.contains(&search));
            prop_assert!(finds(&text.chars().skip(start).collect::<String>(), &text));
        }

        #[test]
        fn any_text_finds_itself(text in "\\PC{0,40}") {
            prop_assert!(finds(&text, &text));
        }
    }
}
