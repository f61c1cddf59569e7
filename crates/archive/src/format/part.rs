use std::ops::Range;

use bytes::buf::Reader;
use bytes::{Buf, Bytes};
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::{ChunkReader, Length};

/// Some of a file's bytes.
#[derive(Clone)]
pub struct Part {
    pub start: u64,
    pub bytes: Bytes,
}

impl Part {
    /// `None` unless it has all of that range of the file.
    pub fn get(&self, range: Range<u64>) -> Option<Bytes> {
        let start = range.start.checked_sub(self.start)? as usize;
        let end = range.end.checked_sub(self.start)? as usize;
        (start <= end && end <= self.bytes.len()).then(|| self.bytes.slice(start..end))
    }

    fn require(&self, range: Range<u64>) -> Result<Bytes> {
        self.get(range).ok_or_else(|| ParquetError::EOF("a column is cut short".to_owned()))
    }
}

impl Length for Part {
    fn len(&self) -> u64 {
        self.start + self.bytes.len() as u64
    }
}

impl ChunkReader for Part {
    type T = Reader<Bytes>;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        self.require(start..self.len()).map(Buf::reader)
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        self.require(start..start.saturating_add(length as u64))
    }
}
