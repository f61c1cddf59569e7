//! A file's contents.

use std::io::{self, BufRead, BufReader, BufWriter, Write};

use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;
use flate2::{Compression, GzBuilder};
use memchr::memmem::Finder;

use crate::{ArchiveError, Row};

/// New files are compressed quickly, to keep up with the clicks. A pack is kept for months, so it gets
/// more effort.
const QUICK: Compression = Compression::new(2);
const THOROUGH: Compression = Compression::new(6);

const BUFFER_BYTES: usize = 64 * 1024;

pub struct FileWriter(BufWriter<GzEncoder<Vec<u8>>>);

impl FileWriter {
    pub fn quick() -> Self {
        Self::new(QUICK)
    }

    fn new(level: Compression) -> Self {
        Self(BufWriter::with_capacity(BUFFER_BYTES, GzEncoder::new(Vec::new(), level)))
    }

    pub fn add_row(&mut self, row: &Row<'_>) -> io::Result<()> {
        row.write_line(&mut self.0)
    }

    pub fn finish(self) -> io::Result<Vec<u8>> {
        self.0.into_inner()?.finish()
    }
}

/// Lines are kept as they are, with any fields that a newer Linnet wrote.
pub fn of_lines<'a>(lines: impl IntoIterator<Item = &'a String>) -> io::Result<Vec<u8>> {
    let mut file = FileWriter::new(THOROUGH);
    lines.into_iter().try_for_each(|line| writeln!(file.0, "{line}"))?;
    file.finish()
}

/// A file with no rows. Its bytes, and so its version on S3, differ with the comment.
pub fn empty(comment: &str) -> io::Result<Vec<u8>> {
    GzBuilder::new().comment(comment).write(Vec::new(), QUICK).finish()
}

pub fn lines(bytes: &[u8]) -> impl Iterator<Item = io::Result<String>> {
    lines_with(bytes, "")
}

pub fn lines_with(bytes: &[u8], text: &str) -> impl Iterator<Item = io::Result<String>> {
    let lines = BufReader::with_capacity(BUFFER_BYTES, GzDecoder::new(bytes)).lines();
    let finder = Finder::new(text);
    lines
        .filter(move |line| !line.as_ref().is_ok_and(|line| finder.find(line.as_bytes()).is_none()))
}

pub fn parse(line: &str) -> io::Result<Row<'static>> {
    Ok(serde_json::from_str(line)?)
}

pub fn damaged(file: impl AsRef<str>) -> impl FnOnce(io::Error) -> ArchiveError {
    move |source| ArchiveError::Damaged { file: file.as_ref().to_owned(), source }
}
