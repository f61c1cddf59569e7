//! Reads the gzipped JSON Lines of earlier releases, until they are converted.

use std::io::{self, BufRead, BufReader};

use bytes::Bytes;
use flate2::bufread::GzDecoder;

use super::FileWriter;

const GZIP: &[u8] = &[0x1f, 0x8b];

/// It goes by the contents, since an erasure rewrites a file under its old name.
pub fn as_parquet(contents: Bytes) -> io::Result<Bytes> {
    if !contents.starts_with(GZIP) {
        return Ok(contents);
    }
    let mut file = FileWriter::new()?;
    for line in BufReader::new(GzDecoder::new(&*contents)).lines() {
        file.add(&serde_json::from_str(&line?)?)?;
    }
    Ok(file.finish()?.into())
}
