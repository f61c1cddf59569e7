use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value;

use super::escape_json;

/// One JSON object whose first field is a list, written as the list's items come.
pub struct JsonList<W: Write> {
    output: W,
    is_empty: bool,
}

impl<W: Write> JsonList<W> {
    pub fn begin(mut output: W, field: &'static str) -> io::Result<Self> {
        write!(output, "{{\"{field}\": [")?;
        Ok(Self { output, is_empty: true })
    }

    pub fn push(&mut self, item: &impl Serialize) -> io::Result<()> {
        let comma = if std::mem::take(&mut self.is_empty) { "" } else { "," };
        write!(self.output, "{comma}\n  {}", escape_json(&serde_json::to_string(item)?))
    }

    /// `rest` is an object with the other fields.
    pub fn finish(mut self, rest: &Value) -> io::Result<()> {
        write!(self.output, "\n]")?;
        for (field, value) in rest.as_object().into_iter().flatten() {
            write!(self.output, ",\n\"{field}\": {}", escape_json(&value.to_string()))?;
        }
        writeln!(self.output, "}}")
    }
}
