//! Cuts a dump into pieces that are small enough to parse.
//!
//! The SQL library takes a whole text, and one `INSERT` can hold a whole table. So this finds where
//! statements and rows end, for which it need only know strings, comments and brackets.

use std::io::{self, BufRead};

use super::Flavour;
use crate::text::decoded::Decoded;
use crate::text::decoded::MAX_BYTES;
use crate::{FileError, RowError};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Without its semicolon.
    Statement,
    /// An `INSERT` up to and with `VALUES`. Its rows follow.
    InsertHead,
    Row,
}

pub struct Piece {
    pub kind: Kind,
    pub line: u64,
    pub text: String,
    pub flaw: Option<RowError>,
}

pub struct Splitter {
    source: Decoded,
    flavour: Flavour,
    line: u64,
    /// The piece so far. It stops growing just past the limit.
    text: Vec<u8>,
    text_line: u64,
    is_among_rows: bool,
}

impl Splitter {
    pub fn new(source: Decoded, flavour: Flavour) -> Self {
        Self { source, flavour, line: 1, text: Vec::new(), text_line: 1, is_among_rows: false }
    }

    pub fn next_piece(&mut self) -> Result<Option<Piece>, FileError> {
        let mut depth = 0_usize;
        let mut previous = b' ';
        while let Some(byte) = self.peek()? {
            if byte == b'(' && depth == 0 && self.is_insert_head() {
                self.is_among_rows = true;
                return Ok(Some(self.piece(Kind::InsertHead)));
            }
            self.take()?;
            if self.pass_aside(byte)? {
                continue;
            }
            if self.text.is_empty() {
                self.text_line = self.line;
                self.is_among_rows &= byte == b'(';
            }
            if byte == b';' && depth == 0 {
                return Ok(Some(self.piece(Kind::Statement)));
            }
            self.keep(byte);
            match byte {
                b'(' => depth += 1,
                b')' if depth == 1 && self.is_among_rows => return Ok(Some(self.piece(Kind::Row))),
                b')' => depth = depth.saturating_sub(1),
                b'\'' | b'"' | b'`' => self.keep_string(byte, previous)?,
                b'$' if self.flavour == Flavour::Postgres && !is_word(previous) => {
                    self.keep_dollar_string()?;
                }
                b' ' if self.text.eq_ignore_ascii_case(b"DELIMITER ") => self.pass_routines()?,
                _ => {}
            }
            previous = byte;
        }
        if self.text.is_empty() && !self.is_among_rows { Ok(None) } else { Err(self.cut_off()) }
    }

    /// The next line after the `COPY` on `statement_line`, until the one that ends them.
    pub fn next_copied_row(&mut self, statement_line: u64) -> Result<Option<Piece>, FileError> {
        loop {
            self.text_line = self.line;
            let is_ended = self.keep_line()?;
            match self.text.trim_ascii() {
                b"\\." => {
                    self.text.clear();
                    return Ok(None);
                }
                _ if !is_ended => return Err(FileError::DumpCutOff(statement_line)),
                [] => self.text.clear(),
                _ => return Ok(Some(self.piece(Kind::Row))),
            }
        }
    }

    /// Passes over what begins with `byte` if it is no part of a piece: a comment, a command for
    /// `psql`, or what stands between two pieces.
    fn pass_aside(&mut self, byte: u8) -> Result<bool, FileError> {
        let is_between = self.text.is_empty();
        match byte {
            b'-' if self.peek()? == Some(b'-') => self.pass_line()?,
            b'#' if self.flavour == Flavour::MySql => self.pass_line()?,
            b'\\' if is_between => self.pass_line()?,
            b'/' if self.peek()? == Some(b'*') => {
                self.take()?;
                let mut previous = b' ';
                while (std::mem::replace(&mut previous, self.expect()?), previous) != (b'*', b'/') {
                }
            }
            _ => return Ok(is_between && (byte.is_ascii_whitespace() || byte == b',')),
        }
        if !is_between {
            self.keep(b' ');
        }
        Ok(true)
    }

    fn keep_string(&mut self, quote: u8, before: u8) -> Result<(), FileError> {
        let has_escapes = match self.flavour {
            Flavour::MySql => quote != b'`',
            Flavour::Postgres => quote == b'\'' && before.eq_ignore_ascii_case(&b'e'),
            Flavour::Sqlite => false,
        };
        loop {
            match self.keep_next()? {
                b'\\' if has_escapes => _ = self.keep_next()?,
                byte if byte == quote && self.peek()? == Some(quote) => _ = self.keep_next()?,
                byte if byte == quote => return Ok(()),
                _ => {}
            }
        }
    }

    /// `$tag$ … $tag$`, which holds a function's body.
    fn keep_dollar_string(&mut self) -> Result<(), FileError> {
        let mut tag = vec![b'$'];
        while self.peek()?.is_some_and(is_word) && tag.len() < 64 {
            tag.push(self.keep_next()?);
        }
        if self.peek()? != Some(b'$') {
            return Ok(());
        }
        tag.push(self.keep_next()?);
        let mut matched = 0;
        while matched < tag.len() {
            let byte = self.keep_next()?;
            matched = if byte == tag[matched] { matched + 1 } else { usize::from(byte == b'$') };
        }
        Ok(())
    }

    /// MySQL's triggers and procedures stand between `DELIMITER ;;` and `DELIMITER ;`.
    fn pass_routines(&mut self) -> Result<(), FileError> {
        while self.keep_line()? && !self.text.trim_ascii().eq_ignore_ascii_case(b"DELIMITER ;") {
            self.text.clear();
        }
        self.text.clear();
        Ok(())
    }

    fn is_insert_head(&self) -> bool {
        let text = self.text.trim_ascii_end();
        let has_at = |start: usize, word: &[u8]| {
            text.get(start..start + word.len()).is_some_and(|part| part.eq_ignore_ascii_case(word))
        };
        (has_at(0, b"INSERT") || has_at(0, b"REPLACE"))
            && text
                .len()
                .checked_sub(7)
                .is_some_and(|at| !is_word(text[at]) && has_at(at + 1, b"VALUES"))
    }

    fn piece(&mut self, kind: Kind) -> Piece {
        let (text, flaw) = self.source.text_of(&self.text);
        self.text.clear();
        Piece { kind, line: self.text_line, text, flaw }
    }

    fn pass_line(&mut self) -> io::Result<()> {
        while self.take()?.is_some_and(|byte| !b"\r\n".contains(&byte)) {}
        Ok(())
    }

    /// Returns whether a line break ended it.
    fn keep_line(&mut self) -> io::Result<bool> {
        while let Some(byte) = self.take()? {
            if b"\r\n".contains(&byte) {
                return Ok(true);
            }
            self.keep(byte);
        }
        Ok(false)
    }

    fn keep_next(&mut self) -> Result<u8, FileError> {
        let byte = self.expect()?;
        self.keep(byte);
        Ok(byte)
    }

    fn keep(&mut self, byte: u8) {
        if self.text.len() <= MAX_BYTES {
            self.text.push(byte);
        }
    }

    fn expect(&mut self) -> Result<u8, FileError> {
        self.take()?.ok_or_else(|| self.cut_off())
    }

    fn take(&mut self) -> io::Result<Option<u8>> {
        let byte = self.peek()?;
        self.source.bytes.consume(usize::from(byte.is_some()));
        self.line += u64::from(byte == Some(b'\n'));
        Ok(byte)
    }

    fn peek(&mut self) -> io::Result<Option<u8>> {
        Ok(self.source.bytes.fill_buf()?.first().copied())
    }

    fn cut_off(&self) -> FileError {
        FileError::DumpCutOff(self.text_line)
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}
