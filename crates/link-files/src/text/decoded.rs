//! A file's bytes, turned into UTF-8 as they are read.

use std::io::{BufRead, BufReader, Cursor, Read};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::text::lines::MAX_BYTES;
use crate::{FileError, RowError};

/// What kind of file it is, and where its header is, must show in these.
pub const LINES_EXAMINED: usize = 200;
const FENCE: &str = "```";

pub struct Decoded {
    pub bytes: BufReader<Box<dyn Read + Send>>,
    encoding: &'static Encoding,
}

impl Decoded {
    /// Also returns the first lines, which stay unread.
    pub fn open(
        source: impl Read + Send + 'static,
        encoding: Option<&'static Encoding>,
    ) -> Result<(String, Self), FileError> {
        // UTF-8 passes through unchecked, so that a bad byte can be laid at its own row.
        let encoding = encoding.filter(|&encoding| encoding != UTF_8);
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(encoding)
            .bom_override(true)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(source);
        let (mut rest, mut start) = (BufReader::new(decoded), Vec::new());
        let (mut limited, mut lines) = (rest.by_ref().take(MAX_BYTES as u64), 0);
        // Text that was pasted from a chat has a Markdown fence around it, and is short.
        let is_fenced = |start: &[u8]| start.starts_with(FENCE.as_bytes());
        while (lines < LINES_EXAMINED || is_fenced(&start))
            && limited.read_until(b'\n', &mut start)? > 0
        {
            lines += 1;
        }
        if is_fenced(&start) {
            let kept = start
                .split_inclusive(|&byte| byte == b'\n')
                .map(|line| if is_fenced(line) { b"\n" } else { line });
            start = Vec::from_iter(kept).concat();
        }
        let text = String::from_utf8_lossy(&start).into_owned();
        if text.lines().next().is_some_and(|line| line.contains('\0')) {
            return Err(FileError::Binary);
        }
        let bytes: Box<dyn Read + Send> = Box::new(Cursor::new(start).chain(rest));
        Ok((text, Self { bytes: BufReader::new(bytes), encoding: encoding.unwrap_or(UTF_8) }))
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
