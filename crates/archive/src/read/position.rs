use linnet_domain::{Cursor, InvalidCursor};

use crate::RowId;
use crate::files::names;
use crate::files::place::Place;

/// How far a walk through the archive has come.
#[derive(Clone, Debug)]
pub struct Position {
    /// Rows before this have been dealt with.
    pub(crate) next: Place,
    /// Where the first loose file begins that may hold a later row. It is in the same hour.
    pub(crate) files_from: Place,
}

impl From<Place> for Position {
    fn from(place: Place) -> Self {
        Self { next: place.clone(), files_from: place }
    }
}

/// It names a row and not a file, so it still works after files are packed together.
impl From<Position> for Cursor {
    fn from(Position { next, files_from }: Position) -> Self {
        Self(format!("{} {}", names::loose_stem(&files_from), next.id))
    }
}

impl TryFrom<Cursor> for Position {
    type Error = InvalidCursor;

    fn try_from(Cursor(text): Cursor) -> Result<Self, InvalidCursor> {
        let (stem, id) = text.split_once(' ').ok_or(InvalidCursor)?;
        let files_from = names::start_of_loose(stem).ok_or(InvalidCursor)?;
        let id = RowId::parse(id).ok_or(InvalidCursor)?;
        Ok(Self { next: Place { id, ..files_from.clone() }, files_from })
    }
}
