//! Everything that the pages say, in each language. `{}` stands for an address or a number.

mod ar;
mod de;
mod en;
mod es;
mod fr;
mod hi;
mod id;
mod ja;
mod pt;
mod ru;
mod zh;

use linnet_domain::accept_language;

const LANGUAGES: [&Words; 11] = [
    &en::WORDS,
    &ar::WORDS,
    &de::WORDS,
    &es::WORDS,
    &fr::WORDS,
    &hi::WORDS,
    &id::WORDS,
    &ja::WORDS,
    &pt::WORDS,
    &ru::WORDS,
    &zh::WORDS,
];

#[derive(Clone, Copy)]
pub struct Message {
    pub title: &'static str,
    pub text: &'static str,
}

pub struct Words {
    /// For the page's `lang` and `dir`.
    pub tag: &'static str,
    pub direction: &'static str,

    pub home: Message,
    pub unknown: Message,
    pub not_started: Message,
    pub expired: Message,
    pub disabled: Message,
    pub used_up: Message,
    pub blocked: Message,
    pub unavailable: Message,
    pub password: Message,
    pub limited: Message,
    pub confirm: Message,
    pub protected: Message,
    pub reported: Message,

    pub password_label: &'static str,
    pub wrong_password: &'static str,
    pub too_many_guesses: &'static str,
    pub open: &'static str,

    pub leads_to: &'static str,
    pub opens_app: &'static str,
    pub several_sites: &'static str,
    pub goes_to: &'static str,
    pub goes_to_one_of: &'static str,
    pub editable: &'static str,
    pub fixed_with_fallback: &'static str,
    pub fixed: &'static str,
    pub report: &'static str,
    pub report_question: &'static str,
    pub send_report: &'static str,
    pub help: &'static str,
}

impl Words {
    /// Those of the language that an `Accept-Language` header likes best, and otherwise English.
    pub fn for_header(header: &str) -> &'static Self {
        let known = |tag: &str| {
            LANGUAGES
                .into_iter()
                .find(|words| primary(words.tag).eq_ignore_ascii_case(primary(tag)))
        };
        accept_language::best(header, known).unwrap_or(&en::WORDS)
    }
}

fn primary(tag: &str) -> &str {
    tag.split(['-', '_']).next().unwrap_or_default()
}
