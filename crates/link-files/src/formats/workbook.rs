//! Excel's and LibreOffice's workbooks. Each sheet is written out as text, and then read like any other.

use std::io::{self, BufReader, BufWriter, Read, Write};
use std::sync::LazyLock;

use calamine::{Data, Ods, Reader, SheetType, SheetVisible, Xlsx};
use regex::bytes::Regex;
use zip::CompressionMethod::Stored;
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::{Opened, sheet};
use crate::layout::columns::MAX_COLUMNS;
use crate::{FileError, ReadOptions, Spool};

/// Its texts are in memory all at once. This is about 300,000 links.
const MAX_UNPACKED_BYTES: u64 = 200 << 20;
/// Of an `.ods`, whose empty cells take memory too.
const MAX_CELLS: u64 = 5_000_000;
const ODS_CONTENT: &str = "content.xml";

type Parts = ZipArchive<BufReader<Spool>>;

/// Takes cells in the order of their rows.
struct TextWriter {
    text: csv::Writer<BufWriter<Spool>>,
    rows_written: u32,
    row: Vec<String>,
}

pub fn is_zipped(file: Spool) -> io::Result<bool> {
    let mut start = Vec::new();
    file.take(4).read_to_end(&mut start)?;
    Ok(start == b"PK\x03\x04")
}

/// The one sheet that has links.
pub fn open(file: &Spool, options: &ReadOptions) -> Result<Opened, FileError> {
    let mut parts = ZipArchive::new(BufReader::new(file.clone())).map_err(unreadable)?;
    check_size(&mut parts)?;
    let is_ods = parts.index_for_name(ODS_CONTENT).is_some();
    let mut sheets = if is_ods { ods_sheets(&mut parts)? } else { xlsx_sheets(file)? };
    if let Some(asked) = &options.table {
        sheets.retain(|(name, _)| name.trim() == asked.trim());
        sheets.first().ok_or_else(|| FileError::NoSuchTable(asked.clone()))?;
    }
    let options = &ReadOptions { encoding: None, ..options.clone() };
    let has_rows = |opened: &Opened| (opened.rows)().is_ok_and(|mut rows| rows.next().is_some());
    let mut sheets: Vec<_> =
        sheets.into_iter().map(|(name, text)| (name, sheet::open(&text, options))).collect();
    sheets.retain(|(_, sheet)| sheet.as_ref().map_or(true, has_rows));
    let is_other = |(_, sheet): &(_, Result<_, _>)| {
        matches!(sheet, Err(FileError::NoTargets | FileError::NoSuchColumn(_)))
    };
    if sheets.iter().all(is_other) || options.takes_any_layout {
        sheets.truncate(1);
    } else {
        sheets.retain(|sheet| !is_other(sheet));
    }
    if sheets.len() > 1 {
        return Err(FileError::SeveralTables(sheets.into_iter().map(|(name, _)| name).collect()));
    }
    sheets.pop().ok_or(FileError::NoLinks)?.1
}

/// Refuses one that would take too much memory, whatever the file says of its own size.
fn check_size(parts: &mut Parts) -> Result<(), FileError> {
    let mut room = MAX_UNPACKED_BYTES;
    for index in 0..parts.len() {
        let part = parts.by_index(index).map_err(unreadable)?;
        let bytes = io::copy(&mut part.take(room + 1), &mut io::sink())?;
        room = room.checked_sub(bytes).ok_or(FileError::WorkbookTooLarge)?;
    }
    Ok(())
}

/// A few bytes can repeat a row or a cell a million times, and the library would fill all that is up to the last value.
fn cells_spanned(content: &[u8]) -> u64 {
    static MARK: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?-u)<\w+:(?:covered-)?table(-row|-cell)?\b[ >/]|-repeated\s*=\s*["'](\d+)|:(?:value|formula)"#;
        Regex::new(pattern).expect("the pattern is valid")
    });
    // For the last table: the place reached, and the farthest value.
    let (mut earlier, mut place, mut farthest, mut axis) = (0_u64, [0_u64; 2], [0_u64; 2], 0);
    let area = |[rows, columns]: [u64; 2]| rows.saturating_mul(columns);
    let mut is_filled = false;
    for mark in MARK.captures_iter(content) {
        match (mark[0][0], mark.get(1).map(|part| part.as_bytes()), mark.get(2)) {
            (b'<', None, _) => {
                (earlier, place, farthest) =
                    (earlier.saturating_add(area(farthest)), [0; 2], [0; 2])
            }
            (b'<', Some(b"-row"), _) => (axis, place) = (0, [place[0] + 1, 0]),
            (b'<', ..) => (axis, place) = (1, [place[0], place[1] + 1]),
            (.., Some(times)) if place[0] > 0 => {
                let times = String::from_utf8_lossy(times.as_bytes()).parse().unwrap_or(u32::MAX);
                place[axis] += u64::from(times).saturating_sub(1);
            }
            _ => {}
        }
        is_filled = mark[0][0] == b':' || (is_filled && mark[0][0] != b'<');
        if is_filled {
            farthest = [0, 1].map(|axis| farthest[axis].max(place[axis]));
        }
    }
    earlier.saturating_add(area(farthest))
}

/// The library reads a number without its format, so one that is shown as 007 is made text first.
fn with_padded_numbers_as_text(parts: &mut Parts, content: &[u8]) -> ZipResult<Spool> {
    static PADDED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u)"float" office:value="\d+"([^>]*><text:p>0\d+<)"#)
            .expect("the pattern is valid")
    });
    let mut copy = ZipWriter::new(BufWriter::new(Spool::empty()));
    for index in 0..parts.len() {
        let part = parts.by_index_raw(index)?;
        if part.name()? != ODS_CONTENT {
            copy.raw_copy_file(part)?;
        }
    }
    copy.start_file(ODS_CONTENT, SimpleFileOptions::default().compression_method(Stored))?;
    copy.write_all(&PADDED.replace_all(content, br#""string"$1"#))?;
    Ok(copy.finish()?.into_inner().map_err(io::IntoInnerError::into_error)?.rewound())
}

fn ods_sheets(parts: &mut Parts) -> Result<Vec<(String, Spool)>, FileError> {
    let mut content = Vec::new();
    parts.by_name(ODS_CONTENT).map_err(unreadable)?.read_to_end(&mut content)?;
    if cells_spanned(&content) > MAX_CELLS {
        return Err(FileError::WorkbookTooLarge);
    }
    let file = with_padded_numbers_as_text(parts, &content).map_err(unreadable)?;
    drop(content);
    let mut workbook = Ods::new(BufReader::new(file)).map_err(unreadable)?;
    let names = visible_sheets(workbook.sheets_metadata());
    let read = |name: String| {
        let range = workbook.worksheet_range(&name).map_err(unreadable)?;
        let (top, left) = range.start().unwrap_or_default();
        let mut text = TextWriter::new();
        for (row, column, value) in range.used_cells() {
            text.add((top + row as u32, left + column as u32), text_of(value))?;
        }
        Ok((name, text.finish()?))
    };
    names.into_iter().map(read).collect()
}

fn xlsx_sheets(file: &Spool) -> Result<Vec<(String, Spool)>, FileError> {
    let mut workbook = Xlsx::new(BufReader::new(file.clone())).map_err(unreadable)?;
    let names = visible_sheets(workbook.sheets_metadata());
    let read = |name: String| {
        let mut cells = workbook.worksheet_cells_reader(&name).map_err(unreadable)?;
        let mut text = TextWriter::new();
        while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(unreadable)? {
            let value = Data::from(cell.get_value().clone());
            let format = cells.styles().get(style).and_then(|style| style.number_format.as_ref());
            let format = format.map_or("", |format| &format.format_code);
            // The number 7, shown as 007, was printed so.
            let is_padded =
                matches!(value, Data::Float(0.0..)) && format.bytes().all(|each| each == b'0');
            let width = if is_padded { format.len() } else { 0 };
            text.add(cell.get_position(), format!("{:0>width$}", text_of(&value)))?;
        }
        Ok((name, text.finish()?))
    };
    names.into_iter().map(read).collect()
}

fn visible_sheets(sheets: &[calamine::Sheet]) -> Vec<String> {
    let visible = sheets.iter().filter(|sheet| {
        sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet
    });
    visible.map(|sheet| sheet.name.clone()).collect()
}

fn text_of(value: &Data) -> String {
    match value {
        Data::DateTime(time) if time.is_datetime() => {
            let (year, month, day, hour, minute, second, millisecond) = time.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{millisecond:03}")
        }
        other => other.to_string(),
    }
}

fn unreadable(error: impl ToString) -> FileError {
    FileError::Workbook(error.to_string())
}

impl TextWriter {
    /// A tab is the one separator that no URL has.
    fn new() -> Self {
        let text = csv::WriterBuilder::new()
            .delimiter(b'\t')
            .flexible(true)
            .from_writer(BufWriter::new(Spool::empty()));
        Self { text, rows_written: 0, row: Vec::new() }
    }

    fn add(&mut self, (row, column): (u32, u32), cell: String) -> Result<(), FileError> {
        if cell.is_empty() {
            return Ok(());
        } else if column as usize >= MAX_COLUMNS {
            return Err(FileError::TooManyColumns);
        }
        while self.rows_written < row {
            self.end_row()?;
        }
        self.row.resize(self.row.len().max(column as usize + 1), String::new());
        self.row[column as usize] = cell;
        Ok(())
    }

    fn end_row(&mut self) -> io::Result<()> {
        self.rows_written += 1;
        Ok(self.text.write_record(self.row.drain(..))?)
    }

    fn finish(mut self) -> io::Result<Spool> {
        self.end_row()?;
        let text = self.text.into_inner().map_err(csv::IntoInnerError::into_error)?;
        Ok(text.into_inner().map_err(io::IntoInnerError::into_error)?.rewound())
    }
}
