//! The end of a file, which says where its columns are, and what they hold.

use std::io;
use std::ops::Range;

use arrow_array::RecordBatch;
use jiff::civil::Date;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowPredicateFn, ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
    RowFilter,
};
use parquet::file::FOOTER_SIZE;
use parquet::file::metadata::{ColumnChunkMetaData, FooterTail, KeyValue, ParquetMetaDataReader};
use parquet::file::reader::Length;
use serde::{Deserialize, Serialize};
use strum::EnumCount;

use super::columns::READ;
use super::{Block, Column, Labels, Part};
use crate::RowId;

const NOTES: &str = "linnet";
pub(super) const BLANK_SEAL: &str = "00000000";

/// It knows only the row groups that can hold what is looked for.
pub struct Footer {
    day: Date,
    metadata: ArrowReaderMetadata,
    /// For each row group, those of its columns.
    checksums: Vec<Vec<u32>>,
    /// Only rows with this text in this column are decoded.
    only: Option<(Column, String)>,
    pub spans: Vec<Span>,
}

/// The first and the last of a file's rows from one hour and one shard. Two files can have the same row only
/// where their spans overlap.
#[derive(Clone, Serialize, Deserialize)]
pub struct Span {
    pub hour: i8,
    pub first: RowId,
    pub last: RowId,
}

/// What Linnet adds to Parquet's own footer.
#[derive(Serialize, Deserialize)]
pub(super) struct Notes {
    pub spans: Vec<Span>,
    /// The CRC-32 of each column of each row group.
    pub checksums: Vec<u32>,
    pub salt: String,
    /// Room for the footer's own CRC-32, which [`seal`] fills in.
    pub seal: String,
}

impl Notes {
    pub fn into_entry(self) -> io::Result<KeyValue> {
        Ok(KeyValue::new(NOTES.to_owned(), serde_json::to_string(&self)?))
    }
}

impl Footer {
    /// Where it begins, from any end of the file.
    pub fn start(end: &Part) -> io::Result<u64> {
        let tail = FooterTail::try_new(end.bytes.last_chunk().ok_or_else(cut_short)?)?;
        end.len().checked_sub((tail.metadata_length() + FOOTER_SIZE) as u64).ok_or_else(cut_short)
    }

    pub fn read(day: Date, end: &Part, only: Option<(Column, &str)>) -> io::Result<Self> {
        let bytes =
            end.get(Self::start(end)?..end.len() - FOOTER_SIZE as u64).ok_or_else(cut_short)?;
        let seal = seal_in(&bytes).ok_or_else(cut_short)?;
        if bytes[seal.clone()] != *checksum_around(&bytes, &seal).as_bytes() {
            return Err(io::Error::other("its footer fails its checksum"));
        }
        let metadata = ParquetMetaDataReader::decode_metadata(&bytes)?;
        let mut entries = metadata.file_metadata().key_value_metadata().into_iter().flatten();
        let notes =
            entries.find(|entry| entry.key == NOTES).and_then(|entry| entry.value.as_deref());
        let Notes { spans, checksums, .. } = serde_json::from_str(notes.unwrap_or_default())?;
        if checksums.len() != metadata.num_row_groups() * Column::COUNT {
            return Err(io::Error::other("its columns are not those that this version writes"));
        }

        let mut metadata = metadata.into_builder();
        let groups = metadata.take_row_groups().into_iter().zip(checksums.chunks(Column::COUNT));
        let (groups, checksums) = groups
            .filter(|(group, _)| {
                only.is_none_or(|(column, text)| {
                    let bounds = group.columns().get(column as usize).and_then(bounds_of);
                    bounds.is_some_and(|(least, most)| (least..=most).contains(&text.as_bytes()))
                })
            })
            .map(|(group, checksums)| (group, checksums.to_vec()))
            .unzip();
        let metadata = metadata.set_row_groups(groups).build().into();
        Ok(Self {
            day,
            metadata: ArrowReaderMetadata::try_new(
                metadata,
                ArrowReaderOptions::new().with_schema(READ.clone()),
            )?,
            checksums,
            only: only.map(|(column, text)| (column, text.to_owned())),
            spans,
        })
    }

    pub fn row_groups(&self) -> usize {
        self.checksums.len()
    }

    /// The bytes that [`Self::decode`] needs.
    pub fn range(&self, group: usize, columns: &[Column]) -> Range<u64> {
        let ranges = self.fetched(columns).map(|column| range_of(self.chunk(group, column)));
        ranges
            .reduce(|all, each| all.start.min(each.start)..all.end.max(each.end))
            .unwrap_or_default()
    }

    pub fn verify(&self, group: usize, part: &Part, columns: &[Column]) -> io::Result<()> {
        for column in self.fetched(columns) {
            let bytes = part.get(range_of(self.chunk(group, column))).ok_or_else(cut_short)?;
            if crc32fast::hash(&bytes) != self.checksums[group][column as usize] {
                return Err(io::Error::other(format!(
                    "the column {} fails its checksum",
                    column.into_str()
                )));
            }
        }
        Ok(())
    }

    pub fn decode(&self, group: usize, part: Part, columns: &[Column]) -> io::Result<Block> {
        self.verify(group, &part, columns)?;
        let mask = |columns: &[Column]| {
            ProjectionMask::leaves(
                self.metadata.parquet_schema(),
                columns.iter().map(|&column| column as usize),
            )
        };
        // Such a column is common, and the library is slow at one.
        let stored: Vec<_> =
            columns.iter().copied().filter(|&column| !self.has_no_names(group, column)).collect();
        let mut reader =
            ParquetRecordBatchReaderBuilder::new_with_metadata(part, self.metadata.clone())
                .with_row_groups(vec![group])
                .with_batch_size(
                    self.metadata.metadata().row_group(group).num_rows().unsigned_abs() as usize,
                )
                .with_projection(mask(&stored));
        if let Some((column, text)) =
            self.only.clone().filter(|(column, text)| !self.has_only(group, *column, text))
        {
            let is_wanted =
                move |batch: RecordBatch| Ok(Labels::of(batch.column(0)).rows_with(&text));
            let predicate = ArrowPredicateFn::new(mask(&[column]), is_wanted);
            reader = reader.with_row_filter(RowFilter::new(vec![Box::new(predicate)]));
        }
        let batch = reader.build()?.next().transpose().map_err(io::Error::other)?;
        Ok(Block::new(self.day, columns, batch))
    }

    fn fetched(&self, columns: &[Column]) -> impl Iterator<Item = Column> {
        let only =
            self.only.as_ref().map(|(column, _)| *column).filter(|only| !columns.contains(only));
        columns.iter().copied().chain(only)
    }

    fn has_only(&self, group: usize, column: Column, text: &str) -> bool {
        let chunk = self.chunk(group, column);
        bounds_of(chunk) == Some((text.as_bytes(), text.as_bytes()))
            && chunk.statistics().and_then(|statistics| statistics.null_count_opt()) == Some(0)
    }

    /// Whether every row is null.
    fn has_no_names(&self, group: usize, column: Column) -> bool {
        let chunk = self.chunk(group, column);
        let nulls = chunk.statistics().and_then(|statistics| statistics.null_count_opt());
        nulls == Some(chunk.num_values().unsigned_abs())
    }

    fn chunk(&self, group: usize, column: Column) -> &ColumnChunkMetaData {
        self.metadata.metadata().row_group(group).column(column as usize)
    }
}

/// Puts the footer's checksum into a finished file.
pub(super) fn seal(file: &mut [u8]) -> io::Result<()> {
    let tail = FooterTail::try_new(file.last_chunk().ok_or_else(cut_short)?)?;
    let end = file.len() - FOOTER_SIZE;
    let footer = &mut file[end - tail.metadata_length()..end];
    let place = seal_in(footer).ok_or_else(cut_short)?;
    let checksum = checksum_around(footer, &place);
    footer[place].copy_from_slice(checksum.as_bytes());
    Ok(())
}

/// The notes come after all that holds users' text.
fn seal_in(footer: &[u8]) -> Option<Range<usize>> {
    const BEFORE: &[u8] = br#""seal":""#;
    let start = memchr::memmem::rfind(footer, BEFORE)? + BEFORE.len();
    Some(start..start + BLANK_SEAL.len()).filter(|place| place.end <= footer.len())
}

fn checksum_around(footer: &[u8], seal: &Range<usize>) -> String {
    let mut sum = crc32fast::Hasher::new();
    sum.update(&footer[..seal.start]);
    sum.update(&footer[seal.end..]);
    format!("{:08x}", sum.finalize())
}

pub(super) fn range_of(chunk: &ColumnChunkMetaData) -> Range<u64> {
    let start = chunk.dictionary_page_offset().unwrap_or(chunk.data_page_offset()).unsigned_abs();
    start..start.saturating_add(chunk.compressed_size().unsigned_abs())
}

/// `None` if every row is null.
fn bounds_of(chunk: &ColumnChunkMetaData) -> Option<(&[u8], &[u8])> {
    let statistics = chunk.statistics()?;
    statistics.min_bytes_opt().zip(statistics.max_bytes_opt())
}

fn cut_short() -> io::Error {
    io::ErrorKind::UnexpectedEof.into()
}
