//! A JSON object on each line, as Linnet and golink export them.

use std::io;

use serde_json::{Map, Value};

use super::{json_document, json_object};
use crate::layout::columns::ColumnCache;
use crate::record::Found;
use crate::text::cells::is_blank;
use crate::text::lines::{Line, Lines};
use crate::{ReadOptions, RowError};

pub fn begins_with(lines: &[&str]) -> bool {
    let Some(first) = lines.first().filter(|line| line.starts_with('{')) else { return false };
    match serde_json::from_str::<Map<String, Value>>(first) {
        Ok(object) => !json_document::is_wrapper(&object),
        // One bad line costs only its own row.
        Err(error) => !error.is_eof() && lines.len() > 1,
    }
}

pub fn rows(
    lines: Lines,
    options: &ReadOptions,
) -> impl Iterator<Item = io::Result<Found>> + use<> {
    let mut columns = ColumnCache::new(options);
    let filled = lines.filter(|line| !line.as_ref().is_ok_and(|line| is_blank(&line.text)));
    filled.map(move |line| {
        let Line { number, text, flaw, .. } = line?;
        let parse = || {
            serde_json::from_str(&text)
                .map_err(|error| RowError::Json(error.to_string().replace("line 1 ", "")))
        };
        Ok(match flaw.map_or_else(parse, Err) {
            Ok(object) => Found::on_line(number, json_object::record(object, &mut columns)),
            Err(flaw) => Found::unread(number, text, flaw),
        })
    })
}
