//! A file's name and contents.

use std::io::{self, BufRead, BufReader, BufWriter, Write};

use flate2::Compression;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;
use jiff::civil::Date;
use object_store::path::Path;

use crate::{ArchiveError, Row};

pub const FOLDER: &str = "clicks";
const DAY_PREFIX: &str = "day=";
const SUFFIX: &str = ".jsonl.gz";

pub struct FileWriter {
    stem: String,
    text: BufWriter<GzEncoder<Vec<u8>>>,
    rows: usize,
}

impl FileWriter {
    /// Names sort as their first rows' ids do.
    pub fn starting_with(first: &Row<'_>) -> Self {
        let (hour, id) = (first.clicked_at.strftime("%Y-%m-%d/%H"), &first.id);
        let record = id.record.as_str();
        let place = format!("{}-{:012}-{:03}{record}", id.stream, id.shard.0, record.len());
        let text = BufWriter::with_capacity(64 * 1024, encoder());
        Self { stem: format!("{FOLDER}/{DAY_PREFIX}{hour}/{place}"), text, rows: 0 }
    }

    pub fn add(&mut self, row: &Row<'_>) -> Result<(), ArchiveError> {
        serde_json::to_writer(&mut self.text, row).map_err(failed(&self.stem))?;
        self.text.write_all(b"\n").map_err(failed(&self.stem))?;
        self.rows += 1;
        Ok(())
    }

    /// The number of rows in the name keeps a short try, landing late, from replacing a longer one.
    pub fn finish(self) -> Result<(Path, Vec<u8>), ArchiveError> {
        let name = Path::from(format!("{}-{}{SUFFIX}", self.stem, self.rows));
        let encoder = self.text.into_inner().map_err(failed(&self.stem))?;
        Ok((name, encoder.finish().map_err(failed(&self.stem))?))
    }
}

pub fn is_data(file: &Path) -> bool {
    file.as_ref().ends_with(SUFFIX)
}

pub fn day_of_folder(folder: &Path) -> Option<Date> {
    folder.filename()?.strip_prefix(DAY_PREFIX)?.parse().ok()
}

pub fn compress(file: &Path, text: &[u8]) -> Result<Vec<u8>, ArchiveError> {
    let mut encoder = encoder();
    encoder.write_all(text).and_then(|()| encoder.finish()).map_err(failed(file.as_ref()))
}

pub fn lines<'a>(
    file: &'a Path,
    bytes: &'a [u8],
) -> impl Iterator<Item = Result<String, ArchiveError>> {
    BufReader::new(GzDecoder::new(bytes)).lines().map(|line| line.map_err(failed(file.as_ref())))
}

pub fn parse(file: &Path, line: &str) -> Result<Row<'static>, ArchiveError> {
    serde_json::from_str(line).map_err(failed(file.as_ref()))
}

fn encoder() -> GzEncoder<Vec<u8>> {
    GzEncoder::new(Vec::new(), Compression::new(2))
}

fn failed<E: Into<io::Error>>(file: &str) -> impl FnOnce(E) -> ArchiveError {
    move |error| ArchiveError::Damaged { file: file.to_owned(), source: error.into() }
}
