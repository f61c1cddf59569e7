//! Works out how a sheet is laid out, from its first lines.

use linnet_domain::Target;

use super::{Layout, headerless, is_address, is_row};
use crate::layout::columns::{Columns, is_too_wide};
use crate::layout::field::{Field, plain};
use crate::text::cells::{DELIMITERS, is_blank, split};
use crate::text::lines::{Line, Lines};
use crate::text::preview::LINES_EXAMINED;
use crate::{FileError, ReadOptions};

/// Leaves `lines` at the first row. Also returns how many lines of text stood above the header.
pub fn detect(lines: &mut Lines, options: &ReadOptions) -> Result<(Layout, usize), FileError> {
    while lines.peek(1)?.first().is_some_and(|line| is_blank(&line.text)) {
        lines.pass_over(1);
    }
    let start = lines.peek(LINES_EXAMINED)?;
    if start.is_empty() {
        return Ok((Layout::List, 0));
    }
    if options.takes_any_layout {
        let (above, layout) = widest_layout(start, options);
        lines.pass_over(above);
        return Ok((layout, above));
    }
    let Some((index, delimiter, columns)) = find_header(start, options) else {
        let is_wide = |line: &Line| {
            DELIMITERS
                .iter()
                .filter_map(|&each| split(&line.text, each))
                .any(|cells| is_too_wide(&cells))
        };
        let layout = headerless::detect(start, options).map_err(|error| {
            if start.iter().any(is_wide) { FileError::TooManyColumns } else { error }
        })?;
        let titles = start.iter().take_while(|line| is_title(&line.text, &layout));
        let count = titles.clone().count();
        let above = titles.filter(|line| !is_blank(&line.text)).count();
        lines.pass_over(count);
        return Ok((layout, above));
    };
    if columns.is_too_wide {
        return Err(FileError::TooManyColumns);
    }
    refuse_doubtful_target(&columns, &start[index + 1..], delimiter, options)?;
    if let Some(row) = start[..index].iter().find(|line| is_row(&line.text, &columns, delimiter)) {
        return Err(FileError::RowAboveHeader(row.number));
    }
    let above = start[..index].iter().filter(|line| !is_blank(&line.text)).count();
    lines.pass_over(index + 1);
    let layout = if columns.header.len() == 1 {
        Layout::List
    } else {
        Layout::Table { delimiter, columns: columns.into() }
    };
    Ok((layout, above))
}

/// The first of the lines with the most cells is the header, unless it has an address. Also returns where the rows begin.
fn widest_layout(start: &[Line], options: &ReadOptions) -> (usize, Layout) {
    let readings = start.iter().enumerate().flat_map(|(index, line)| {
        DELIMITERS
            .into_iter()
            .filter_map(move |delimiter| Some((index, delimiter, split(&line.text, delimiter)?)))
    });
    let filled = |cells: &[String]| cells.iter().filter(|cell| !is_blank(cell)).count();
    match readings.min_by_key(|(.., cells)| std::cmp::Reverse(filled(cells))) {
        Some((index, delimiter, cells)) if !cells.iter().any(|cell| is_address(cell)) => (
            index + 1,
            Layout::Table { delimiter, columns: Columns::by_name(cells, options).into() },
        ),
        Some((_, delimiter, cells)) => {
            let header = vec![String::new(); cells.len()];
            (0, Layout::Table { delimiter, columns: Columns::by_name(header, options).into() })
        }
        None => (0, Layout::List),
    }
}

/// Above rows of several cells, a line with one that is no address cannot be a link.
fn is_title(line: &str, layout: &Layout) -> bool {
    let Layout::Table { delimiter, .. } = layout else { return false };
    let cells = split(line, *delimiter).unwrap_or_default();
    let mut filled = cells.iter().filter(|cell| !is_blank(cell));
    filled.next().is_none_or(|cell| cell.parse::<Target>().is_err()) && filled.next().is_none()
}

/// Of the lines above the rows, the one that names the most fields. A title may name one too.
fn find_header(start: &[Line], options: &ReadOptions) -> Option<(usize, char, Columns)> {
    let mut best = None::<(usize, char, Columns)>;
    let mut addresses_seen = 0;
    for (index, line) in start.iter().enumerate() {
        let readings = DELIMITERS
            .map(|delimiter| (delimiter, split(&line.text, delimiter).unwrap_or_default()));
        if readings.iter().flat_map(|(_, cells)| cells).any(|cell| is_address(cell)) {
            // One may be in a title. A second is in a row.
            addresses_seen += 1;
            if best.is_some() || addresses_seen > 1 {
                break;
            }
            continue;
        }
        for (delimiter, cells) in readings {
            let columns = Columns::by_name(cells, options);
            let mut mapped = options.mappings.iter().filter(|mapping| mapping.names_a_column());
            let is_header = columns.place(Field::Url).is_some()
                && columns.fields_found() > addresses_seen
                && mapped.all(|mapping| columns.place(mapping.field).is_some());
            let rank = |columns: &Columns| (columns.fields_found(), columns.header.len());
            if is_header && best.as_ref().is_none_or(|(.., best)| rank(&columns) > rank(best)) {
                best = Some((index, delimiter, columns));
            }
        }
    }
    best
}

/// `Link` or `URL` may be the short link, with the target under a name that is not known.
fn refuse_doubtful_target(
    columns: &Columns,
    rows: &[Line],
    delimiter: char,
    options: &ReadOptions,
) -> Result<(), FileError> {
    let name = columns.place(Field::Url).map_or("", |place| columns.header[place].trim());
    let is_sure = !matches!(plain(name).as_str(), "link" | "links" | "url" | "urls")
        || options.mappings.iter().any(|mapping| mapping.field == Field::Url)
        || [Field::Code, Field::ShortUrl].into_iter().any(|field| columns.place(field).is_some());
    let rows: Vec<_> = rows.iter().filter_map(|line| split(&line.text, delimiter)).collect();
    let holds_addresses =
        |place: usize| rows.iter().any(|row| row.get(place).is_some_and(|cell| is_address(cell)));
    match columns.unused().find(|&(place, _)| !is_sure && holds_addresses(place)) {
        Some((_, other)) => Err(FileError::TwoTargets(name.to_owned(), other.to_owned())),
        None => Ok(()),
    }
}
