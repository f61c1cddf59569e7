//! A file's bytes, turned into UTF-8 as they are read.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::RowError;

/// Of one row. Four times what a link's targets may have together.
pub const MAX_BYTES: usize = 256 * 1024;

pub struct Decoded {
    pub bytes: BufReader<Box<dyn Read + Send>>,
    pub encoding: Option<&'static Encoding>,
}

impl Decoded {
    /// UTF-8 passes through as it is, so that a bad byte can be laid at its own row.
    pub fn new(source: impl Read + Send + 'static, encoding: Option<&'static Encoding>) -> Self {
        let encoding = encoding.filter(|&encoding| encoding != UTF_8);
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(encoding)
            .bom_override(true)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(source);
        Self { bytes: BufReader::new(Box::new(decoded)), encoding }
    }

    /// They are left empty, so that the others keep their numbers.
    pub fn without_first_lines(mut self, count: usize) -> io::Result<Self> {
        (0..count).try_for_each(|_| self.bytes.skip_until(b'\n').map(drop))?;
        let rest = io::repeat(b'\n').take(count as u64).chain(self.bytes);
        Ok(Self { bytes: BufReader::new(Box::new(rest)), ..self })
    }

    /// One row's text. If it comes with a flaw, it is not what the file meant.
    pub fn text_of(&self, bytes: &[u8]) -> (String, Option<RowError>) {
        let text = String::from_utf8_lossy(bytes);
        let is_malformed = text.contains(char::REPLACEMENT_CHARACTER)
            && (self.encoding.is_some() || text.as_bytes() != bytes);
        let flaw = is_malformed.then(|| RowError::Encoding(self.encoding.unwrap_or(UTF_8).name()));
        // Files that were joined each bring their byte-order mark.
        let text = text.trim_start_matches('\u{feff}').to_owned();
        (text, (bytes.len() > MAX_BYTES).then_some(RowError::TooLong).or(flaw))
    }
}
