//! What people write on a link to find it again.

use std::str::FromStr;

use serde_json::{Map, Value};
use unicode_normalization::UnicodeNormalization;

const MAX_EXTERNAL_ID_CHARS: usize = 255;

text_type! {
    /// One line of text.
    Title
}

text_type! {
    /// Groups links in reports. Case matters.
    Tag
}

text_type! {
    /// The caller's own name for a link, such as a message's id.
    ExternalId
}

text_type! {
    /// A program's own facts about a link: a JSON object, as text.
    Metadata
}

/// What people write about a link. Erasing it removes all of this.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Labels {
    pub title: Option<Title>,
    pub tags: Vec<Tag>,
    pub card: Option<Box<Card>>,
    pub external_id: Option<ExternalId>,
    pub metadata: Option<Metadata>,
    /// It adds a [token](crate::ConversionToken) to its target. That leads nowhere else, so it needs no editable link.
    pub track_conversions: bool,
    /// It works as before, but lists leave it out unless they are asked for it.
    pub archived: bool,
    /// Linnet never requests its targets.
    pub no_check: bool,
}

/// What a chat or a social network shows for a link. Its owner writes it.
#[derive(Clone, Debug, PartialEq)]
pub struct Card {
    pub title: Title,
    pub description: Option<Title>,
    pub image: Option<crate::Target>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum LabelError {
    #[error("may not be blank")]
    Empty,
    #[error("may have at most {0} characters")]
    TooLong(usize),
    #[error("may not contain the control character {0:?}")]
    Control(char),
    #[error("may have at most {} entries", Tag::MAX_PER_LINK)]
    TooManyTags,
    #[error("may have at most {} bytes as JSON", Metadata::MAX_BYTES)]
    TooMuchMetadata,
    #[error("has a number that is too long to keep exactly; put it in quotes")]
    LongNumber,
}

impl Labels {
    /// What the external id and the metadata add to each of the link's clicks.
    pub fn bytes_in_a_click(&self) -> usize {
        self.external_id.as_ref().map_or(0, |id| id.0.len())
            + self.metadata.as_ref().map_or(0, |metadata| metadata.0.len())
    }
}

impl Title {
    pub const MAX_CHARS: usize = 500;

    /// A blank title is none.
    pub fn parse(text: &str) -> Result<Option<Self>, LabelError> {
        let line = one_line(text, Self::MAX_CHARS)?;
        Ok((!line.is_empty()).then_some(Self(line.into())))
    }
}

impl Tag {
    pub const MAX_CHARS: usize = 64;
    pub const MAX_PER_LINK: usize = 10;

    /// Keeps the order, and drops repeats.
    pub fn parse_all(texts: &[String]) -> Result<Vec<Self>, LabelError> {
        let mut tags = Vec::new();
        for text in texts {
            let tag = text.parse()?;
            if !tags.contains(&tag) {
                tags.push(tag);
            }
            if tags.len() > Self::MAX_PER_LINK {
                return Err(LabelError::TooManyTags);
            }
        }
        Ok(tags)
    }
}

impl Metadata {
    pub const MAX_BYTES: usize = 2_048;

    pub fn of(object: &Map<String, Value>) -> Result<Self, LabelError> {
        if object.values().any(has_long_number) {
            return Err(LabelError::LongNumber);
        }
        let text = serde_json::to_string(object).ok().filter(|text| text.len() <= Self::MAX_BYTES);
        text.map(|text| Self(text.into())).ok_or(LabelError::TooMuchMetadata)
    }

    pub fn to_object(&self) -> Map<String, Value> {
        serde_json::from_str(&self.0).unwrap_or_default()
    }
}

/// A whole number past 64 bits has been read as a float, and so been rounded.
fn has_long_number(value: &Value) -> bool {
    match value {
        Value::Number(number) => {
            number.is_f64() && number.as_f64().is_some_and(|float| float.abs() >= 1e15)
        }
        Value::Array(values) => values.iter().any(has_long_number),
        Value::Object(fields) => fields.values().any(has_long_number),
        _ => false,
    }
}

impl FromStr for Tag {
    type Err = LabelError;

    fn from_str(text: &str) -> Result<Self, LabelError> {
        let line = one_line(&text.nfc().collect::<String>(), Self::MAX_CHARS)?;
        if line.is_empty() { Err(LabelError::Empty) } else { Ok(Self(line.into())) }
    }
}

impl FromStr for ExternalId {
    type Err = LabelError;

    /// Kept exactly, since two ids that differ only in spaces are still two.
    fn from_str(text: &str) -> Result<Self, LabelError> {
        let padding = text.len() - text.trim().len();
        match one_line(text, MAX_EXTERNAL_ID_CHARS.saturating_sub(padding))?.as_str() {
            "" => Err(LabelError::Empty),
            _ => Ok(Self(text.into())),
        }
    }
}

pub(crate) fn one_line(text: &str, max_chars: usize) -> Result<String, LabelError> {
    let text = text.trim();
    if text.chars().nth(max_chars).is_some() {
        return Err(LabelError::TooLong(max_chars));
    }
    match text.chars().find(|character| character.is_control()) {
        Some(control) => Err(LabelError::Control(control)),
        None => Ok(text.to_owned()),
    }
}
