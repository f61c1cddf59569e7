//! Joins what a person typed with what a colleague saved while the form was open.
//!
//! A form carries, as `seen`, a fingerprint of each row that it first showed. That tells who
//! changed what.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::str::FromStr;

use crate::request::Fields;

/// One input, or the columns of a table.
pub struct Part {
    pub label: &'static str,
    pub names: &'static [&'static str],
}

/// A part that both changed, each in their own way.
#[derive(Debug)]
pub struct Conflict {
    pub label: &'static str,
    /// The colleague's rows.
    pub theirs: Vec<String>,
    /// Names this version of this part. A form that has shown it carries this in its `overrule` field.
    pub version: String,
}

impl Conflict {
    /// `basis` is whatever tells the colleague's version from any other.
    pub fn new(label: &'static str, theirs: Vec<String>, basis: impl Hash) -> Self {
        Self { label, theirs, version: fingerprint(&(label, basis)) }
    }

    pub fn of_rows(label: &'static str, rows: &[Row<'_>]) -> Self {
        Self::new(label, rows.iter().map(in_words).collect(), rows)
    }

    pub fn is_overruled_by(&self, sent: &Fields) -> bool {
        sent.text("overrule").split(' ').any(|shown| shown == self.version)
    }
}

type Row<'a> = Vec<&'a str>;

/// The value of a form's `seen` field.
pub fn seen(parts: &[Part], shown: &Fields) -> String {
    let of_part =
        |part: &Part| shown.table(part.names).iter().map(fingerprint).collect::<Vec<_>>().join(" ");
    parts.iter().map(of_part).collect::<Vec<_>>().join("/")
}

/// The parts that must be saved, and no others. One that is to be emptied has a blank row.
///
/// `stored` is the record as it is now, written as its form would send it. The person's side wins a
/// conflict only once they have been shown the colleague's version of that very part.
pub fn changes(parts: &[Part], sent: &Fields, stored: &Fields) -> Result<Fields, Vec<Conflict>> {
    let seen = sent.given("seen").unwrap_or_else(|| seen(parts, stored));
    let mut changes = Fields::default();
    let mut conflicts = Vec::new();
    for (part, seen) in parts.iter().zip(seen.split('/').chain(std::iter::repeat(""))) {
        let ours = sent.table(part.names);
        let theirs = stored.table(part.names);
        let conflict = Conflict::of_rows(part.label, &theirs);
        let seen: Vec<_> = seen.split_whitespace().collect();
        match merge(&seen, &ours, &theirs, conflict.is_overruled_by(sent)) {
            Some(rows) if rows == theirs => {}
            Some(rows) => changes = with_part(changes, part, &rows),
            None => conflicts.push(conflict),
        }
    }
    if conflicts.is_empty() { Ok(changes) } else { Err(conflicts) }
}

/// Puts a part among the `changes`, in place of any that is there.
pub fn with_part(changes: Fields, part: &Part, rows: &[Row<'_>]) -> Fields {
    let others = changes.without_all(part.names);
    if rows.is_empty() {
        return others.with(part.names[0], "");
    }
    rows.iter().fold(others, |all, row| all.with_row(part.names, row))
}

/// An input's text as it will be stored, so that the same value is not taken for a conflict.
pub fn canonical<T: FromStr + ToString>(text: &str) -> String {
    text.parse::<T>().map_or_else(|_| text.to_owned(), |value| value.to_string())
}

/// Row by row, unless someone has moved one; then the table as a whole.
fn merge<'a>(
    seen: &[&str],
    ours: &[Row<'a>],
    theirs: &[Row<'a>],
    may_overrule: bool,
) -> Option<Vec<Row<'a>>> {
    let choose = |seen: &[&str], ours: &[Row<'a>], theirs: &[Row<'a>]| {
        let is_unchanged = |rows: &[Row]| rows.iter().map(fingerprint).eq(seen.iter().copied());
        if is_unchanged(ours) || ours == theirs {
            Some(theirs.to_vec())
        } else {
            (is_unchanged(theirs) || may_overrule).then(|| ours.to_vec())
        }
    };
    let Some((our_places, their_places)) = places(seen, ours).zip(places(seen, theirs)) else {
        return choose(seen, ours, theirs);
    };
    let seen_places = seen.chunks(1).flat_map(|row| [&[], row]).chain([&[][..]]);
    let rows = (seen_places.zip(our_places).zip(their_places))
        .map(|((seen, ours), theirs)| choose(seen, ours, theirs));
    Some(rows.collect::<Option<Vec<_>>>()?.concat())
}

/// What now stands before the first row that was seen, in its place, after it, and so on. `None`
/// if a row has moved.
fn places<'t, 'a>(seen: &[&str], table: &'t [Row<'a>]) -> Option<Vec<&'t [Row<'a>]>> {
    let mut places = Vec::new();
    let mut next_seen = 0;
    let mut next_row = 0;
    // New rows take the places of those that are missing, in order. Any more are added after them.
    let fill = |places: &mut Vec<_>, missing: usize, new: &'t [Row<'a>]| {
        let (replacing, added) = new.split_at(missing.min(new.len()));
        places
            .extend((0..missing).flat_map(|at| [&[], replacing.get(at..=at).unwrap_or_default()]));
        places.push(added);
    };
    for (at, row) in table.iter().map(fingerprint).enumerate() {
        match seen[next_seen..].iter().position(|each| *each == row) {
            Some(missing) => {
                fill(&mut places, missing, &table[next_row..at]);
                places.push(&table[at..=at]);
                (next_seen, next_row) = (next_seen + missing + 1, at + 1);
            }
            None if seen.contains(&row.as_str()) => return None,
            None => {}
        }
    }
    fill(&mut places, seen.len() - next_seen, &table[next_row..]);
    Some(places)
}

fn in_words(row: &Row) -> String {
    row.iter().copied().filter(|cell| !cell.is_empty()).collect::<Vec<_>>().join(" · ")
}

pub fn fingerprint(value: &impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:x}", hasher.finish())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each word is a row.
    fn merged(seen: &str, ours: &str, theirs: &str, may_overrule: bool) -> Option<String> {
        let [seen, ours, theirs] = [seen, ours, theirs]
            .map(|rows| rows.split_whitespace().map(|row| vec![row]).collect::<Vec<_>>());
        let seen: Vec<_> = seen.iter().map(fingerprint).collect();
        let seen: Vec<_> = seen.iter().map(String::as_str).collect();
        Some(merge(&seen, &ours, &theirs, may_overrule)?.concat().join(" "))
    }

    #[test]
    fn changes_to_different_rows_are_all_kept() {
        for (ours, theirs, both) in [
            ("A b c", "a B c d", "A B c d"),
            ("a c", "z a b C", "z a C"),
            ("a b c d", "A B C", "A B C d"),
            ("c b a", "a b c", "c b a"),
            ("", "a b c d", "d"),
        ] {
            assert_eq!(merged("a b c", ours, theirs, false).unwrap(), both);
            assert_eq!(merged("a b c", theirs, ours, false).unwrap(), both);
        }
    }

    #[test]
    fn a_conflict_needs_overruling_and_never_mixes_rows_that_were_moved() {
        for (ours, theirs, overruled) in
            [("A b", "x B", "A B"), ("A b", "b", "A b"), ("A b", "b a", "A b")]
        {
            assert_eq!(merged("a b", ours, theirs, false), None);
            assert_eq!(merged("a b", ours, theirs, true).unwrap(), overruled);
        }
    }
}
