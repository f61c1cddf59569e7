//! Titles and tags. They are cut to fit, since a label must never cost a link.

use linnet_domain::{Tag, Title};
use serde_json::Value;

use crate::layout::tool::Tool;
use crate::text::spreadsheet::TAG_SEPARATORS;
use crate::values::tidy;
use crate::{Field, Record};

pub fn title(record: &Record, notes: &mut Vec<String>) -> Option<String> {
    let text = record.text(Field::Title)?;
    // Titles are mostly taken from web pages, and some services keep them as HTML.
    let text = match record.columns.tool {
        Tool::Linnet => text.to_owned(),
        _ => tidy(&html_escape::decode_html_entities(text)),
    };
    Some(fit(&text, Title::MAX_CHARS, "its title", notes)).filter(|title| !title.is_empty())
}

pub fn tags(record: &Record, notes: &mut Vec<String>) -> Vec<String> {
    let mut tags = Vec::new();
    let mut too_many = 0;
    for name in record.text(Field::Tags).map(split).unwrap_or_default() {
        let tag = fit(&name, Tag::MAX_CHARS, "a tag", notes);
        if tag.is_empty() || tags.contains(&tag) {
            continue;
        } else if tags.len() < Tag::MAX_PER_LINK {
            tags.push(tag);
        } else {
            too_many += 1;
        }
    }
    if too_many > 0 {
        let kept = Tag::MAX_PER_LINK;
        notes
            .push(format!("warning: its tags were cut to the first {kept} of {}", kept + too_many));
    }
    tags
}

/// A JSON list of names or of objects with names, or names with a separator.
pub fn split(cell: &str) -> Vec<String> {
    let name = |tag: Value| match tag.get("name").unwrap_or(&tag) {
        Value::String(name) => name.clone(),
        other => other.to_string(),
    };
    serde_json::from_str(cell).map_or_else(
        |_| {
            let separator = TAG_SEPARATORS.into_iter().find(|&each| cell.contains(each));
            cell.split(separator.unwrap_or('|')).map(str::to_owned).collect()
        },
        |tags: Vec<Value>| tags.into_iter().map(name).collect(),
    )
}

/// One line of at most `max_chars`.
fn fit(text: &str, max_chars: usize, what: &str, notes: &mut Vec<String>) -> String {
    let parts = text.split(char::is_control).map(str::trim).filter(|part| !part.is_empty());
    let mut line = parts.into_iter().collect::<Vec<_>>().join(" ");
    if let Some((end, _)) = line.char_indices().nth(max_chars) {
        line.truncate(line[..end].trim_end().len());
        let warning = format!("warning: {what} was cut to {max_chars} characters");
        notes.extend((notes.last() != Some(&warning)).then_some(warning));
    }
    line
}
