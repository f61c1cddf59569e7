//! Which column holds which field.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, LazyLock};

use crate::ReadOptions;
use crate::layout::field::{Field, Mapping, NAMES, plain};
use crate::layout::restrictions::Restriction;
use crate::layout::tool::Tool;

pub const MAX_COLUMNS: usize = 1_000;
const MAX_CACHED: usize = 100;

static PLAIN_NAMES: LazyLock<Vec<(Field, String)>> = LazyLock::new(|| {
    let names =
        NAMES.iter().map(|&(field, _, known)| known.iter().map(move |name| (field, plain(name))));
    names.flatten().collect()
});

#[derive(Clone, Debug, Default)]
pub struct Columns {
    /// Without a header: numbers if `--map` gave some, and otherwise empty.
    pub header: Vec<String>,
    pub tool: Tool,
    /// Columns that are not understood, and whose names say that they may stop visitors.
    pub restrictions: Vec<(usize, Restriction)>,
    /// As in `Created (UTC)`.
    pub say_utc: bool,
    /// If so, the columns beyond [`MAX_COLUMNS`] are not in the header.
    pub is_too_wide: bool,
    plain_names: Vec<String>,
    places: BTreeMap<Field, usize>,
    /// Those that a flag leaves out.
    left_out: BTreeSet<usize>,
}

/// Rows that name their own columns mostly name the same ones.
pub struct ColumnCache {
    options: ReadOptions,
    known: HashMap<Vec<String>, Arc<Columns>>,
}

impl Columns {
    pub fn by_position(places: impl IntoIterator<Item = (Field, usize)>) -> Self {
        Self { places: places.into_iter().collect(), ..Self::default() }
    }

    pub fn by_name(mut header: Vec<String>, options: &ReadOptions) -> Self {
        let is_too_wide = is_too_wide(&header);
        header.truncate(MAX_COLUMNS);
        let plain_names: Vec<_> = header.iter().map(|name| plain(name)).collect();
        let tool = Tool::of(&plain_names);
        let mut columns = Self { header, is_too_wide, tool, plain_names, ..Self::default() };
        for name in &options.ignored {
            columns.left_out.extend(columns.place_of_name(&plain(name)));
        }
        for Mapping { field, column } in
            options.mappings.iter().filter(|each| each.names_a_column())
        {
            columns
                .places
                .extend(columns.place_of_name(&plain(column)).map(|place| (*field, place)));
        }
        let usual = PLAIN_NAMES.iter().map(|(field, name)| (*field, name.as_str()));
        for (field, name) in tool.names().iter().copied().chain(usual) {
            columns.assign(field, name, &options.mappings);
        }
        columns.restrictions = (columns.unexplained())
            .filter_map(|(place, name)| Some((place, Restriction::named(name)?)))
            .collect();
        columns.say_utc = [Field::CreatedAt, Field::StartsAt, Field::ExpiresAt]
            .into_iter()
            .filter_map(|field| columns.header.get(columns.place(field)?))
            .any(|name| name.to_lowercase().contains("utc"));
        columns
    }

    pub fn place(&self, field: Field) -> Option<usize> {
        self.places.get(&field).copied()
    }

    pub fn place_of_name(&self, plain_name: &str) -> Option<usize> {
        let mut places = (0..self.plain_names.len()).filter(|place| !self.left_out.contains(place));
        places.find(|&place| self.plain_names[place] == plain_name)
    }

    /// Without a header, a column goes by the name of its field.
    pub fn name_at(&self, place: usize) -> &str {
        let field = || Some(self.places.iter().find(|(_, at)| **at == place)?.0.name());
        self.header.get(place).map(String::as_str).or_else(field).unwrap_or("unread")
    }

    pub fn has_codes(&self) -> bool {
        [Field::Code, Field::ShortUrl, Field::CustomUrl]
            .iter()
            .any(|field| self.places.contains_key(field))
    }

    pub fn fields_found(&self) -> usize {
        self.places.len()
    }

    pub fn width(&self) -> usize {
        self.places.values().map(|place| place + 1).fold(self.header.len(), usize::max)
    }

    pub fn unused(&self) -> impl Iterator<Item = (usize, &str)> {
        let is_tools = |place| {
            let name = self.plain_names.get(place);
            name.is_some_and(|name: &String| self.tool.own_columns().contains(&name.as_str()))
        };
        let named = self.header.iter().map(|name| name.trim()).enumerate();
        named.filter(move |&(place, _)| !self.is_taken(place) && !is_tools(place))
    }

    /// Unused, and not by anyone's choice.
    pub fn unexplained(&self) -> impl Iterator<Item = (usize, &str)> {
        self.unused().filter(|(place, _)| !self.left_out.contains(place))
    }

    fn is_taken(&self, place: usize) -> bool {
        self.places.values().any(|&taken| taken == place)
    }

    fn assign(&mut self, field: Field, name: &str, mappings: &[Mapping]) {
        let Some(place) = self.place_of_name(name).filter(|&place| !self.is_taken(place)) else {
            return;
        };
        match mappings.iter().find(|mapping| mapping.field == field) {
            None => _ = self.places.entry(field).or_insert(place),
            // `Link` may still be the short link, when another column is the target.
            Some(_) if field == Field::Url => {}
            Some(_) => _ = self.left_out.insert(place),
        }
    }
}

/// A spreadsheet may write thousands of empty cells after the last.
pub fn is_too_wide(cells: &[String]) -> bool {
    cells.iter().skip(MAX_COLUMNS).any(|cell| !cell.trim().is_empty())
}

impl ColumnCache {
    pub fn new(options: &ReadOptions) -> Self {
        Self { options: options.clone(), known: HashMap::new() }
    }

    pub fn columns(&mut self, header: Vec<String>) -> Arc<Columns> {
        if self.known.len() > MAX_CACHED {
            self.known.clear();
        }
        let work_out =
            |header: &Vec<String>| Columns::by_name(header.clone(), &self.options).into();
        self.known.entry(header).or_insert_with_key(work_out).clone()
    }
}
