//! Which column holds which field.

use std::collections::BTreeMap;

use crate::layout::field::{Field, Mapping, NAMES, plain};

/// A row's cells that are not blank.
pub type Cells = BTreeMap<Field, String>;

#[derive(Clone, Debug, Default)]
pub struct Columns {
    /// Without a header: numbers if `--map` gave some, and otherwise empty.
    pub header: Vec<String>,
    places: BTreeMap<Field, usize>,
}

impl Columns {
    pub fn by_position(places: impl IntoIterator<Item = (Field, usize)>) -> Self {
        Self { header: Vec::new(), places: places.into_iter().collect() }
    }

    pub fn by_name(header: Vec<String>, mappings: &[Mapping]) -> Self {
        let names: Vec<_> = header.iter().map(|name| plain(name)).collect();
        let mut places = BTreeMap::new();
        for Mapping { field, column } in
            mappings.iter().filter(|mapping| !mapping.column.is_empty())
        {
            places.extend(
                names.iter().position(|name| *name == plain(column)).map(|place| (*field, place)),
            );
        }
        for (field, _, known) in NAMES {
            if mappings.iter().all(|mapping| mapping.field != field) {
                let is_free = |place: &usize| !places.values().any(|taken| taken == place);
                let place = known.iter().map(|name| plain(name)).find_map(|name| {
                    (0..names.len()).filter(is_free).find(|&place| names[place] == name)
                });
                places.extend(place.map(|place| (field, place)));
            }
        }
        Self { header, places }
    }

    pub fn place(&self, field: Field) -> Option<usize> {
        self.places.get(&field).copied()
    }

    /// As in `Created (UTC)`.
    pub fn say_utc(&self) -> bool {
        let times = [Field::CreatedAt, Field::StartsAt, Field::ExpiresAt].into_iter();
        let mut names = times.filter_map(|field| self.header.get(self.place(field)?));
        names.any(|name| name.to_lowercase().contains("utc"))
    }

    pub fn fields_found(&self) -> usize {
        self.places.len()
    }

    pub fn width(&self) -> usize {
        self.places.values().map(|place| place + 1).fold(self.header.len(), usize::max)
    }

    pub fn unused(&self) -> impl Iterator<Item = (usize, &str)> {
        let named = self.header.iter().map(|name| name.trim()).enumerate();
        named.filter(|(place, _)| !self.places.values().any(|used| used == place))
    }

    /// `read` gives what a cell means, or `None` for an empty one.
    pub fn pick<T>(&self, row: &[T], read: impl Fn(Field, &T) -> Option<String>) -> Cells {
        let cells = self
            .places
            .iter()
            .filter_map(|(&field, &place)| Some((field, read(field, row.get(place)?)?)));
        cells.filter(|(_, text)| !text.trim().is_empty()).collect()
    }
}
