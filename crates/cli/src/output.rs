//! Results go to standard output, and remarks to standard error.

mod escape;
mod json_list;
mod records;
mod table;

use std::fmt::Display;
use std::io::{self, Write};

use serde::Serialize;

pub use self::escape::escape;
use self::escape::escape_json;
pub use self::json_list::JsonList;
pub use self::records::Format;
pub use self::table::{Column, Table, date};

/// Standard output for work that must go on when its reader has left.
pub struct PipeTolerantStdout;

pub fn line(text: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{}", escape(text))
}

pub fn remark(text: impl Display) {
    // There is nowhere left to report that standard error is closed.
    let _ = writeln!(io::stderr(), "{}", escape(text));
}

pub fn json(value: &impl Serialize) -> io::Result<()> {
    writeln!(io::stdout(), "{}", escape_json(&serde_json::to_string_pretty(value)?))
}

pub fn or_blank(value: Option<impl Display>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Write for PipeTolerantStdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match io::stdout().write(bytes) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(bytes.len()),
            outcome => outcome,
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
