use std::collections::BTreeMap;
use std::fmt::Write;
use std::io;
use std::sync::{Arc, LazyLock};

use arrow_array::builder::{
    BooleanBuilder, Int32Builder, Int64Builder, ListBuilder, StringBuilder,
};
use arrow_array::{ArrayRef, RecordBatch};
use linnet_domain::{ShardId, StreamId};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::basic::{Compression, ZstdLevel};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use strum::{EnumCount, VariantArray};

use super::columns::{WRITTEN, tag_field};
use super::footer::{self, Notes};
use super::{Column, Span, TAG_SEPARATOR};
use crate::Row;
use crate::files::place::Place;

/// A report on one link reads at least one row group of each pack, and one on a workspace makes a request for each.
const ROW_GROUP: usize = 16 * 1024;
/// Rows are handed to the library so many at a time, which keeps few of them in memory as plain text.
const BATCH: usize = 2048;
const MILLISECONDS_IN_A_DAY: i64 = 24 * 60 * 60 * 1000;

static PROPERTIES: LazyLock<WriterProperties> = LazyLock::new(|| {
    let mut properties = WriterProperties::builder()
        .set_max_row_group_row_count(Some(ROW_GROUP))
        .set_statistics_enabled(EnabledStatistics::None)
        .set_offset_index_disabled(true);
    for &column in Column::VARIANTS {
        let path = || column.into_str().into();
        if column == Column::LinkId || column.is_optional_name() {
            properties = properties.set_column_statistics_enabled(path(), EnabledStatistics::Chunk);
        }
        if column.is_unique_text() || column == Column::Millisecond {
            // With small pages, a reader can pass over other links' rows.
            properties = properties
                .set_column_dictionary_enabled(path(), false)
                .set_column_data_page_row_count_limit(path(), BATCH);
        }
        // The others take a few bits a row as they are.
        if column.is_unique_text()
            || matches!(column, Column::LinkId | Column::Code | Column::ArchivedAt)
        {
            properties =
                properties.set_column_compression(path(), Compression::ZSTD(ZstdLevel::default()));
        }
    }
    properties.build()
});

/// Takes the rows of one UTC day.
pub struct FileWriter {
    file: ArrowWriter<Vec<u8>>,
    /// One for each column, though four are not text.
    texts: [StringBuilder; Column::COUNT],
    milliseconds: Int32Builder,
    bots: BooleanBuilder,
    archived_at: Int64Builder,
    tags: ListBuilder<StringBuilder>,
    rows: usize,
    spans: BTreeMap<(i8, StreamId, ShardId), Span>,
}

impl FileWriter {
    pub fn new() -> io::Result<Self> {
        let options = ArrowWriterOptions::new()
            .with_properties(PROPERTIES.clone())
            .with_skip_arrow_metadata(true);
        Ok(Self {
            file: ArrowWriter::try_new_with_options(Vec::new(), WRITTEN.clone(), options)?,
            texts: std::array::from_fn(|_| StringBuilder::with_capacity(0, 0)),
            milliseconds: Int32Builder::new(),
            bots: BooleanBuilder::new(),
            archived_at: Int64Builder::new(),
            tags: ListBuilder::new(StringBuilder::new()).with_field(tag_field()),
            rows: 0,
            spans: BTreeMap::new(),
        })
    }

    /// A file with no rows. Its bytes, and so its version on S3, differ with the salt, and its length does not.
    pub fn empty(salt: &str) -> io::Result<Vec<u8>> {
        Self::new()?.finish_with(crc32fast::hash(salt.as_bytes()))
    }

    pub fn add(&mut self, row: &Row<'_>) -> io::Result<()> {
        for (column, text) in [
            (Column::Workspace, row.workspace.as_deref()),
            (Column::LinkId, Some(&*row.link_id)),
            (Column::TagSet, Some(&row.tags.join(TAG_SEPARATOR))),
            (Column::Country, Some(&row.country)),
            (Column::Referrer, Some(&row.referrer)),
            (Column::Device, Some(&row.device)),
            (Column::Browser, Some(&row.browser)),
            (Column::System, Some(&row.system)),
            (Column::Variant, row.variant.as_deref()),
            (Column::Rule, row.rule.as_deref()),
            (Column::Via, Some(row.via())),
            (Column::UtmSource, row.utm_source.as_deref()),
            (Column::UtmMedium, row.utm_medium.as_deref()),
            (Column::UtmCampaign, row.utm_campaign.as_deref()),
            (Column::Domain, row.domain.as_deref()),
            (Column::Visitor, row.visitor.as_deref()),
            (Column::Code, Some(&row.code)),
            (Column::AddressHash, row.address_hash.as_deref()),
        ] {
            self.texts[column as usize].append_option(text);
        }
        for (column, text) in [
            (Column::Id, format_args!("{}", row.id)),
            (Column::ClickedAt, format_args!("{:.3}", row.clicked_at)),
        ] {
            let texts = &mut self.texts[column as usize];
            texts.write_fmt(text).map_err(io::Error::other)?;
            texts.append_value("");
        }
        self.milliseconds
            .append_value(row.clicked_at.as_millisecond().rem_euclid(MILLISECONDS_IN_A_DAY) as i32);
        self.bots.append_value(row.bot);
        self.archived_at.append_option(row.archived_at);
        self.tags.append_value(row.tags.iter().map(Some));
        self.note(Place::of(row));
        self.rows += 1;
        if self.rows.is_multiple_of(BATCH) { self.write_batch() } else { Ok(()) }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The hour and the id of its first row and of its last, in the order of places.
    pub fn ends(&self) -> Option<(&Span, &Span)> {
        self.spans.values().next().zip(self.spans.values().next_back())
    }

    pub fn finish(self) -> io::Result<Vec<u8>> {
        self.finish_with(0)
    }

    fn finish_with(mut self, salt: u32) -> io::Result<Vec<u8>> {
        self.write_batch()?;
        self.file.flush()?;
        self.file.sync()?;
        let chunks = self.file.flushed_row_groups().iter().flat_map(|group| group.columns());
        let checksums = chunks.map(|chunk| {
            let range = footer::range_of(chunk);
            crc32fast::hash(&self.file.inner()[range.start as usize..range.end as usize])
        });
        let notes = Notes {
            checksums: checksums.collect(),
            spans: self.spans.into_values().collect(),
            salt: format!("{salt:08x}"),
            seal: footer::BLANK_SEAL.to_owned(),
        };
        self.file.append_key_value_metadata(notes.into_entry()?);
        let mut contents = self.file.into_inner()?;
        footer::seal(&mut contents).map(|()| contents)
    }

    fn note(&mut self, Place { hour, id, .. }: Place) {
        let begin = || Span { hour, first: id.clone(), last: id.clone() };
        let span = self.spans.entry((hour, id.stream.clone(), id.shard)).or_insert_with(begin);
        if id < span.first {
            span.first = id;
        } else if id > span.last {
            span.last = id;
        }
    }

    fn write_batch(&mut self) -> io::Result<()> {
        let arrays = Column::VARIANTS.iter().map(|&column| -> ArrayRef {
            match column {
                Column::Millisecond => Arc::new(self.milliseconds.finish()),
                Column::Bot => Arc::new(self.bots.finish()),
                Column::ArchivedAt => Arc::new(self.archived_at.finish()),
                Column::Tags => Arc::new(self.tags.finish()),
                _ => Arc::new(self.texts[column as usize].finish()),
            }
        });
        let batch =
            RecordBatch::try_new(WRITTEN.clone(), arrays.collect()).map_err(io::Error::other)?;
        Ok(self.file.write(&batch)?)
    }
}
