//! Numbered lines of text, with a look ahead.

use std::collections::VecDeque;
use std::io::{self, BufRead};

use crate::RowError;
use crate::text::decoded::{Decoded, MAX_BYTES};

pub struct Line {
    pub number: u64,
    pub text: String,
    /// If there is one, `text` is not what the file meant.
    pub flaw: Option<RowError>,
    /// Only the last line can be without its line break.
    pub is_ended: bool,
}

pub struct Lines {
    source: Decoded,
    ahead: VecDeque<Line>,
    count: u64,
    after_return: bool,
}

impl Lines {
    pub fn new(source: Decoded) -> Self {
        Self { source, ahead: VecDeque::new(), count: 0, after_return: false }
    }

    /// The next `count` lines, or as many as are left. They stay unread.
    pub fn peek(&mut self, count: usize) -> io::Result<&[Line]> {
        while self.ahead.len() < count
            && let Some(line) = self.read()?
        {
            self.ahead.push_back(line);
        }
        let ahead = self.ahead.make_contiguous();
        Ok(&ahead[..count.min(ahead.len())])
    }

    pub fn pass_over(&mut self, count: usize) {
        self.ahead.drain(..count);
    }

    /// A line ends with LF, CRLF or, from Excel for Mac, CR.
    fn read(&mut self) -> io::Result<Option<Line>> {
        if self.after_return && self.source.bytes.fill_buf()?.starts_with(b"\n") {
            self.source.bytes.consume(1);
        }
        let mut bytes = Vec::new();
        loop {
            let buffer = self.source.bytes.fill_buf()?;
            let end = buffer.iter().position(|byte| b"\r\n".contains(byte));
            let taken = end.unwrap_or(buffer.len());
            let ending = end.map(|end| buffer[end]);
            if bytes.len() <= MAX_BYTES {
                bytes.extend_from_slice(&buffer[..taken]);
            }
            self.source.bytes.consume(taken + usize::from(ending.is_some()));
            self.after_return = ending == Some(b'\r');
            match (ending, taken) {
                (None, 0) if bytes.is_empty() => return Ok(None),
                (None, 1..) => {}
                _ => return Ok(Some(self.line_of(&bytes, ending.is_some()))),
            }
        }
    }

    fn line_of(&mut self, bytes: &[u8], is_ended: bool) -> Line {
        self.count += 1;
        let (text, flaw) = self.source.text_of(bytes);
        Line { number: self.count, text, flaw, is_ended }
    }
}

impl Iterator for Lines {
    type Item = io::Result<Line>;

    fn next(&mut self) -> Option<io::Result<Line>> {
        self.ahead.pop_front().map(Ok).or_else(|| self.read().transpose())
    }
}
