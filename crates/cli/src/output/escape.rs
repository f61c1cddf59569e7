//! No text can steer the terminal.

use std::fmt::{Display, Write};

pub fn escape(text: impl Display) -> String {
    escape_where(&text.to_string(), |_| true)
}

/// Within strings, JSON has escaped the ASCII controls already. Outside them, they are its layout.
pub fn escape_json(json: &str) -> String {
    escape_where(json, |character| character > '~')
}

/// Spells out control characters, and those that turn the direction of the text after them.
fn escape_where(text: &str, applies: impl Fn(char) -> bool) -> String {
    text.chars().fold(String::with_capacity(text.len()), |mut escaped, character| {
        let steers = character.is_control()
            || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if steers && applies(character) {
            let _ = write!(escaped, "\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
        escaped
    })
}
