//! Joins what a person typed with what a colleague saved while the form was open.
//!
//! A form carries, as `seen`, a fingerprint of each row that it first showed. That tells who
//! changed what.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::request::fields::Fields;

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
}

/// A record as it is stored now, written as its form would send it.
pub struct Stored {
    pub fields: Fields,
    pub revision: u64,
}

type Row<'a> = Vec<&'a str>;

/// The value of a form's `seen` field.
pub fn seen(parts: &[Part], shown: &Fields) -> String {
    let of_part =
        |part: &Part| Vec::from_iter(shown.table(part.names).iter().map(fingerprint)).join(" ");
    Vec::from_iter(parts.iter().map(of_part)).join("/")
}

/// The parts that must be saved, and no others. One that is to be emptied has a blank row.
///
/// The person's side wins a conflict once they have been shown it, which the form's `overrule`
/// field says by naming the revision.
pub fn changes(parts: &[Part], sent: &Fields, stored: &Stored) -> Result<Fields, Vec<Conflict>> {
    let may_overrule = sent.text("overrule") == stored.revision.to_string();
    let seen = sent.given("seen").unwrap_or_else(|| seen(parts, &stored.fields));
    let (mut changes, mut conflicts) = (Fields::default(), Vec::new());
    for (part, seen) in parts.iter().zip(seen.split('/').chain(std::iter::repeat(""))) {
        let (ours, theirs) = (sent.table(part.names), stored.fields.table(part.names));
        let seen: Vec<_> = seen.split_whitespace().collect();
        match merge(&seen, &ours, &theirs, may_overrule) {
            Some(rows) if rows == theirs => {}
            Some(rows) if rows.is_empty() => changes = changes.with(part.names[0], ""),
            Some(rows) => {
                changes = rows.iter().fold(changes, |all, row| all.with_row(part.names, row))
            }
            None => conflicts.push(Conflict {
                label: part.label,
                theirs: theirs.iter().map(in_words).collect(),
            }),
        }
    }
    if conflicts.is_empty() { Ok(changes) } else { Err(conflicts) }
}

/// Row by row while nobody has added or removed one; otherwise the table as a whole.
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
    if seen.len() != ours.len() || seen.len() != theirs.len() {
        return choose(seen, ours, theirs);
    }
    let rows = (0..seen.len()).map(|at| choose(&seen[at..=at], &ours[at..=at], &theirs[at..=at]));
    Some(rows.collect::<Option<Vec<_>>>()?.concat())
}

fn in_words(row: &Row) -> String {
    Vec::from_iter(row.iter().copied().filter(|cell| !cell.is_empty())).join(" · ")
}

fn fingerprint(row: &Row) -> String {
    let mut hasher = DefaultHasher::new();
    row.hash(&mut hasher);
    format!("{:x}", hasher.finish())
}
