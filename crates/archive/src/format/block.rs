//! Some columns of one row group, in memory.

use std::borrow::Cow;
use std::io;
use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::{Int32Type, Int64Type};
use arrow_array::{
    Array, ArrayRef, BooleanArray, Int32Array, RecordBatch, StringArray, new_null_array,
};
use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};
use linnet_domain::{Day, Dimension};
use strum::EnumCount;

use super::columns::READ;
use super::{Column, TAG_SEPARATOR};
use crate::files::place::Place;
use crate::{Row, RowId};

const MILLISECONDS_IN_AN_HOUR: i32 = 60 * 60 * 1000;

pub struct Block {
    pub day: Day,
    pub len: usize,
    /// Those that were not read are `None`.
    columns: [Option<ArrayRef>; Column::COUNT],
}

/// A column of names. Each row has a *key*, the place of its name in a list.
pub struct Labels<'a> {
    names: &'a StringArray,
    keys: &'a Int32Array,
}

impl Block {
    /// With no batch, it has no rows. A column that the batch lacks is null throughout.
    pub(super) fn new(day: Date, read: &[Column], batch: Option<RecordBatch>) -> Self {
        let len = batch.as_ref().map_or(0, RecordBatch::num_rows);
        let mut columns = [const { None }; Column::COUNT];
        for &column in read {
            let found = batch.as_ref().and_then(|batch| batch.column_by_name(column.into_str()));
            let nulls = || new_null_array(READ.field(column as usize).data_type(), len);
            columns[column as usize] = Some(found.map_or_else(nulls, Clone::clone));
        }
        Self { day: Day::utc(day), len, columns }
    }

    pub fn labels(&self, column: Column) -> Labels<'_> {
        Labels::of(self.column(column))
    }

    pub fn texts(&self, column: Column) -> &StringArray {
        self.column(column).as_string()
    }

    pub fn milliseconds(&self) -> &[i32] {
        self.column(Column::Millisecond).as_primitive::<Int32Type>().values()
    }

    pub fn bots(&self) -> &BooleanArray {
        self.column(Column::Bot).as_boolean()
    }

    /// A time as the column of milliseconds would have it, or the nearer end of the day.
    pub fn millisecond_of(&self, time: Timestamp) -> i32 {
        time.clamp(self.day.start, self.day.end).duration_since(self.day.start).as_millis() as i32
    }

    pub fn rows_in(&self, times: &Range<Timestamp>) -> Vec<usize> {
        if times.start <= self.day.start && self.day.end <= times.end {
            return (0..self.len).collect();
        }
        let wanted = self.millisecond_of(times.start)..self.millisecond_of(times.end);
        let rows = self.milliseconds().iter().enumerate();
        rows.filter(|(_, millisecond)| wanted.contains(millisecond)).map(|(row, _)| row).collect()
    }

    pub fn time_at(&self, millisecond: i32) -> Timestamp {
        self.day.start + SignedDuration::from_millis(millisecond.into())
    }

    pub fn hour(&self, row: usize) -> i8 {
        (self.milliseconds()[row] / MILLISECONDS_IN_AN_HOUR) as i8
    }

    pub fn place(&self, row: usize) -> io::Result<Place> {
        let id = RowId::parse(self.texts(Column::Id).value(row));
        Ok(Place {
            day: self.day.date,
            hour: self.hour(row),
            id: id.ok_or(io::ErrorKind::InvalidData)?,
        })
    }

    pub fn rows(&self) -> impl Iterator<Item = io::Result<Row<'_>>> {
        let row = self.row_reader();
        (0..self.len).map(row)
    }

    /// It finds each column once, for any number of rows.
    pub fn row_reader<'a>(&'a self) -> impl Fn(usize) -> io::Result<Row<'a>> {
        let labels = self.columns.each_ref().map(|array| {
            array.as_ref().filter(|array| array.as_any_dictionary_opt().is_some()).map(Labels::of)
        });
        let texts = self.columns.each_ref().map(|array| array.as_ref()?.as_string_opt::<i32>());
        let archived_at = self.column(Column::ArchivedAt).as_primitive::<Int64Type>();
        let (milliseconds, bots) = (self.milliseconds(), self.bots());
        move |row| {
            let value = |column: Column| labels[column as usize].as_ref()?.of_row(row);
            let text = |column: Column| {
                Some(texts[column as usize].filter(|texts| texts.is_valid(row))?.value(row))
            };
            let optional = |column| value(column).map(Cow::from);
            let name = |column| optional(column).unwrap_or_default();
            Ok(Row {
                id: text(Column::Id).and_then(RowId::parse).ok_or(io::ErrorKind::InvalidData)?,
                clicked_at: self.time_at(milliseconds[row]),
                workspace: optional(Column::Workspace),
                link_id: name(Column::LinkId),
                domain: optional(Column::Domain),
                code: name(Column::Code),
                tags: value(Column::TagSet)
                    .unwrap_or_default()
                    .split_terminator(TAG_SEPARATOR)
                    .map(Cow::from)
                    .collect(),
                bot: bots.value(row),
                country: name(Column::Country),
                referrer: name(Column::Referrer),
                device: name(Column::Device),
                browser: name(Column::Browser),
                system: name(Column::System),
                variant: optional(Column::Variant),
                rule: optional(Column::Rule),
                is_scan: value(Column::Via) == Some(Dimension::SCAN),
                utm_source: optional(Column::UtmSource),
                utm_medium: optional(Column::UtmMedium),
                utm_campaign: optional(Column::UtmCampaign),
                visitor: text(Column::Visitor).map(Cow::from),
                address_hash: text(Column::AddressHash).map(Cow::from),
                archived_at: archived_at.is_valid(row).then(|| archived_at.value(row)),
            })
        }
    }

    fn column(&self, column: Column) -> &ArrayRef {
        self.columns[column as usize].as_ref().expect("a reader names the columns that it uses")
    }
}

impl<'a> Labels<'a> {
    pub(super) fn of(array: &'a ArrayRef) -> Self {
        let dictionary = array.as_dictionary::<Int32Type>();
        Self { names: dictionary.values().as_string(), keys: dictionary.keys() }
    }

    /// One more than the names, since the last key stands for none.
    pub fn key_count(&self) -> usize {
        self.names.len() + 1
    }

    #[inline]
    pub fn key(&self, row: usize) -> usize {
        if self.keys.is_valid(row) { self.keys.value(row) as usize } else { self.names.len() }
    }

    pub fn name(&self, key: usize) -> Option<&'a str> {
        (key < self.names.len()).then(|| self.names.value(key))
    }

    pub fn of_row(&self, row: usize) -> Option<&'a str> {
        self.name(self.key(row))
    }

    pub(super) fn rows_with(&self, name: &str) -> BooleanArray {
        let wanted = self.names.iter().position(|each| each == Some(name));
        BooleanArray::from_unary(self.keys, |key| Some(key as usize) == wanted)
    }
}
