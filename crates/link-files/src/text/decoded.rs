//! A file's bytes, turned into UTF-8 as they are read.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::RowError;
use crate::text::lines::MAX_BYTES;

pub struct Decoded {
    pub bytes: BufReader<Box<dyn Read + Send>>,
    encoding: &'static Encoding,
}

impl Decoded {
    pub fn new(source: impl Read + Send + 'static, encoding: Option<&'static Encoding>) -> Self {
        // UTF-8 passes through unchecked, so that a bad byte can be laid at its own row.
        let encoding = encoding.filter(|&encoding| encoding != UTF_8);
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(encoding)
            .bom_override(true)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(source);
        Self { bytes: BufReader::new(Box::new(decoded)), encoding: encoding.unwrap_or(UTF_8) }
    }

    /// The first lines, which stay unread.
    pub fn look_ahead(mut self, lines: usize) -> io::Result<(String, Self)> {
        let (mut start, mut limited) = (Vec::new(), self.bytes.by_ref().take(MAX_BYTES as u64));
        for _ in 0..lines {
            if limited.read_until(b'\n', &mut start)? == 0 {
                break;
            }
        }
        let text = String::from_utf8_lossy(&start).into_owned();
        let bytes: Box<dyn Read + Send> = Box::new(Cursor::new(start).chain(self.bytes));
        Ok((text, Self { bytes: BufReader::new(bytes), ..self }))
    }

    /// One row's text. If it comes with a flaw, it is not what the file meant.
    pub fn text_of(&self, bytes: &[u8]) -> (String, Option<RowError>) {
        let (text, is_malformed) = UTF_8.decode_with_bom_removal(bytes);
        let flaw = if bytes.len() > MAX_BYTES {
            Some(RowError::TooLong)
        } else {
            let was_replaced = self.encoding != UTF_8 && text.contains(char::REPLACEMENT_CHARACTER);
            (is_malformed || was_replaced).then(|| RowError::Encoding(self.encoding.name()))
        };
        (text.into_owned(), flaw)
    }
}
