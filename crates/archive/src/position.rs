use linnet_domain::{Cursor, InvalidCursor};
use object_store::path::Path;

use crate::{RowId, file};

/// How far a walk through the archive has come.
///
/// An hour's files are in order of their first ids, and each holds a whole run of ids. So a row
/// at or below the highest id seen in the hour has been seen, and one id is all the memory needed.
#[derive(Clone, Debug, Default)]
pub struct Position {
    /// The file to go on with. It is only ever compared with listed names.
    pub(crate) file: String,
    highest: Option<RowId>,
}

impl Position {
    pub(crate) fn move_to(&mut self, file: &Path) {
        let hour_of = |name: &str| name.rsplit_once('/').map(|(folder, _)| folder.to_owned());
        if hour_of(&self.file) != hour_of(file.as_ref()) {
            self.highest = None;
        }
        self.file = file.to_string();
    }

    pub(crate) fn has_passed(&self, id: &RowId) -> bool {
        self.highest.as_ref().is_some_and(|highest| id <= highest)
    }

    pub(crate) fn pass(&mut self, id: &RowId) {
        self.highest = Some(id.clone());
    }
}

impl From<Position> for Cursor {
    fn from(Position { file, highest }: Position) -> Self {
        Self(highest.map_or_else(|| file.clone(), |id| format!("{file} {id}")))
    }
}

impl TryFrom<Cursor> for Position {
    type Error = InvalidCursor;

    fn try_from(cursor: Cursor) -> Result<Self, InvalidCursor> {
        let mut parts = cursor.0.splitn(2, ' ').map(str::to_owned);
        let file =
            parts.next().filter(|file| file.starts_with(file::FOLDER)).ok_or(InvalidCursor)?;
        Ok(Self {
            file,
            highest: parts.next().map(RowId::try_from).transpose().map_err(|_| InvalidCursor)?,
        })
    }
}
