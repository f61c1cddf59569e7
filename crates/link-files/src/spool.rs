//! A file's bytes, unpacked, and kept so that they can be read more than once.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, PoisonError};

use flate2::bufread::MultiGzDecoder;
use tempfile::SpooledTempFile;

use crate::FileError;

/// A smaller file never touches the disk.
const BYTES_IN_MEMORY: usize = 4 << 20;
const GZIP: &[u8] = b"\x1f\x8b";
/// A browser may pack a file that is packed already.
const MAX_LAYERS: usize = 2;

/// Each clone has a position of its own.
#[derive(Clone)]
pub struct Spool {
    file: Arc<Mutex<SpooledTempFile>>,
    position: u64,
}

impl Spool {
    /// `max_bytes` is of what it holds once it is unpacked.
    pub fn of<'a>(source: impl Read + 'a, max_bytes: u64) -> Result<Self, FileError> {
        let mut source: Box<dyn BufRead + 'a> = Box::new(BufReader::new(source));
        for _ in 0..MAX_LAYERS {
            if source.fill_buf()?.starts_with(GZIP) {
                source = Box::new(BufReader::new(MultiGzDecoder::new(source)));
            }
        }
        let mut spool = Self::empty();
        if io::copy(&mut source.take(max_bytes + 1), &mut spool)? > max_bytes {
            return Err(FileError::TooLarge(max_bytes >> 20));
        }
        Ok(spool.rewound())
    }

    pub(crate) fn empty() -> Self {
        Self { file: Arc::new(SpooledTempFile::new(BYTES_IN_MEMORY).into()), position: 0 }
    }

    pub(crate) fn rewound(&self) -> Self {
        Self { file: self.file.clone(), position: 0 }
    }

    fn at_position<T>(
        &mut self,
        work: impl FnOnce(&mut SpooledTempFile) -> io::Result<T>,
    ) -> io::Result<T> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.position))?;
        let outcome = work(&mut file)?;
        self.position = file.stream_position()?;
        Ok(outcome)
    }
}

impl Read for Spool {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.at_position(|file| file.read(buffer))
    }
}

impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.at_position(|file| file.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for Spool {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.at_position(|file| file.seek(to))
    }
}
