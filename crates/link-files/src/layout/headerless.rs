//! Tells a list of URLs from `url,alias` and `url,alias,title` rows. A URL may have commas of its own.

use linnet_domain::{Code, Target};

use super::{Layout, is_address};
use crate::layout::columns::{Columns, MAX_COLUMNS};
use crate::layout::field::Field;
use crate::text::cells::{DELIMITERS, is_blank, split};
use crate::text::lines::Line;
use crate::values;
use crate::values::status::Status;
use crate::{DateError, Dates, FileError, ReadOptions};

/// What one line says about a delimiter.
#[derive(Clone, Copy, PartialEq)]
enum Sign {
    Absent,
    /// `example.com/a,promo`
    Separates,
    /// `example.com/?a=1,2`
    Unclear,
}

pub fn detect(start: &[Line], options: &ReadOptions) -> Result<Layout, FileError> {
    let rows: Vec<_> = start.iter().filter(|line| !is_blank(&line.text)).collect();
    if options.whole_lines {
        return Ok(Layout::List);
    }
    if options.mappings.iter().any(|mapping| mapping.names_a_column()) {
        return numbered(&rows, options);
    }

    let mut doubt = None;
    for delimiter in DELIMITERS {
        let rows: Vec<_> =
            rows.iter().filter_map(|line| Some((*line, split(&line.text, delimiter)?))).collect();
        for (url, code) in [(0, 1), (1, 0)] {
            let is_url = |cell: &String| {
                if url == 0 { cell.parse::<Target>().is_ok() } else { is_address(cell) }
            };
            let links: Vec<_> =
                rows.iter().filter(|(_, cells)| cells.get(url).is_some_and(is_url)).collect();
            let signs: Vec<_> =
                links.iter().map(|(line, cells)| sign(line, cells, delimiter)).collect();
            let count = |wanted| signs.iter().filter(|&&sign| sign == wanted).count();
            let separating = count(Sign::Separates);
            let unclear = count(Sign::Unclear);
            if url == 1 && 2 * links.len() <= rows.len() {
                continue;
            }
            if 2 * separating > links.len() || (separating > 0 && count(Sign::Absent) == 0) {
                return pairs(&rows, delimiter, [(Field::Url, url), (Field::Code, code)]);
            }
            if separating > 0 || 2 * unclear > links.len() {
                let first = links.iter().zip(&signs).find(|&(_, &sign)| sign != Sign::Absent);
                doubt = doubt.or(first
                    .map(|((line, _), _)| FileError::ListOrPairs { line: line.number, delimiter }));
            }
        }
    }
    match doubt {
        Some(doubt) => Err(doubt),
        None if rows.iter().any(|line| line.text.trim_matches('"').parse::<Target>().is_ok()) => {
            Ok(Layout::List)
        }
        None => Err(FileError::NoTargets),
    }
}

fn sign(line: &Line, cells: &[String], delimiter: char) -> Sign {
    let [url, after, ..] = cells else { return Sign::Absent };
    let is_never_in_url = delimiter == '\t'
        || line.text.starts_with('"')
        || after.starts_with(' ')
        || after.is_empty();
    let is_number = after.chars().all(|each| each.is_ascii_digit() || each == '.');
    if is_never_in_url || !(url.contains(['?', '#', '@']) || is_number) {
        Sign::Separates
    } else if after.trim().parse::<Code>().is_ok() {
        Sign::Unclear
    } else {
        Sign::Absent
    }
}

/// More columns than three, or a third that is no title, need a header that is understood.
fn pairs(
    rows: &[(&Line, Vec<String>)],
    delimiter: char,
    places: [(Field, usize); 2],
) -> Result<Layout, FileError> {
    let filled = |place: usize| {
        let cells = rows.iter().filter_map(move |(_, cells)| Some(cells.get(place)?.trim()));
        cells.filter(|cell| !cell.is_empty())
    };
    let is_link = |cells: &[String]| {
        cells.get(places[0].1).is_some_and(|cell| cell.parse::<Target>().is_ok())
    };
    let mut above = rows.iter().take_while(|(_, cells)| !is_link(cells));
    let has_header =
        above.any(|(_, cells)| cells.iter().filter(|cell| !is_blank(cell)).count() > 2);
    let links = || rows.iter().filter(|(_, cells)| is_link(cells));
    // Where only a few rows have a third cell, it could be the alias after a URL that has a comma.
    let is_usual = 2 * links().filter(|(_, cells)| cells.len() > 2).count() > links().count();
    let is_no_alias = filled(2).count() > 0 && filled(2).all(|cell| cell.parse::<Code>().is_err());
    let has_titles = !has_header && (is_usual || is_no_alias) && filled(2).all(may_be_title);
    if filled(if has_titles { 3 } else { 2 }).count() == rows.len() {
        return Err(if has_header { FileError::NoTargets } else { FileError::NoHeader });
    }
    if rows.iter().all(|(_, cells)| cells.iter().filter(|cell| is_address(cell)).count() == 2) {
        return Err(FileError::TwoTargets("1".to_owned(), "2".to_owned()));
    }
    let places = places.into_iter().chain(has_titles.then_some((Field::Title, 2)));
    Ok(Layout::Table { delimiter, columns: Columns::by_position(places).into() })
}

/// A date, a flag or a status could be what stops the link.
fn may_be_title(cell: &str) -> bool {
    Dates::default().parse(cell) == Err(DateError::Unknown)
        && values::flag(cell).is_err()
        && Status::parse(cell) == Status::Unknown
        && !is_address(cell)
}

fn numbered(rows: &[&Line], options: &ReadOptions) -> Result<Layout, FileError> {
    let places =
        options.mappings.iter().filter(|mapping| mapping.names_a_column()).map(|mapping| {
            let place = mapping
                .position()
                .ok_or_else(|| FileError::NoSuchColumn(mapping.column.clone()))?;
            Ok((mapping.field, place))
        });
    let mut columns = Columns::by_position(places.collect::<Result<Vec<_>, FileError>>()?);
    columns.place(Field::Url).ok_or(FileError::NoTargets)?;
    let rows_with = |delimiter: &char| {
        rows.iter()
            .filter(|line| split(&line.text, *delimiter).is_some_and(|cells| cells.len() > 1))
            .count()
    };
    // Of equals the last is taken, and a tab is the least likely to be text.
    let delimiter = ['|', ',', ';', '\t'].into_iter().max_by_key(rows_with).unwrap_or(',');
    let mut widths: Vec<_> =
        rows.iter().filter_map(|line| Some(split(&line.text, delimiter)?.len())).collect();
    widths.sort_unstable();
    let usual_width = widths.get(widths.len() / 2).copied().unwrap_or(0);
    if usual_width > MAX_COLUMNS {
        return Err(FileError::TooManyColumns);
    }
    columns.header = (1..=usual_width).map(|number| number.to_string()).collect();
    Ok(Layout::Table { delimiter, columns: columns.into() })
}
