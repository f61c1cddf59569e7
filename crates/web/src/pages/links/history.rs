//! A link's changes, as pages show them. A change is never cut short; a page holds fewer instead.

use linnet_domain::{Actor, Difference, Order, Page, Title};
use linnet_service::{LinkName, NamedChange, Result};

use crate::request::{LocalTime, PageContext};

/// How many changes there is room for, and how many bytes of their text.
type Room = (usize, usize);

const ON_THE_LINKS_PAGE: Room = (5, 10_000);
const ON_A_PAGE: Room = (25, 40_000);
/// Two texts that have less in common are told apart at a glance.
const LEAST_COMMON_BYTES: usize = 24;

pub struct Entry {
    pub when: String,
    pub who: String,
    pub lines: Vec<Line>,
}

pub struct Line {
    pub what: String,
    /// `None` where there was no value. A switch has neither: its name says it all.
    pub from: Option<Marked>,
    pub to: Option<Marked>,
}

/// A text in three pieces, of which the middle one differs from the other side's.
pub struct Marked {
    pub start: String,
    pub changed: String,
    pub end: String,
}

/// The newest changes, and whether there are older ones.
pub async fn recent(context: &PageContext, link: &LinkName) -> Result<(Vec<Entry>, bool)> {
    let (most, _) = ON_THE_LINKS_PAGE;
    let mut entries = read(context, link, most + 1, None).await?.items;
    let older = entries.split_off(fitting(&entries, ON_THE_LINKS_PAGE));
    Ok((entries, !older.is_empty()))
}

/// Newest first.
pub async fn page(
    context: &PageContext,
    link: &LinkName,
    cursor: Option<String>,
) -> Result<Page<Entry>> {
    let (most, _) = ON_A_PAGE;
    let page = read(context, link, most, cursor.as_deref()).await?;
    match fitting(&page.items, ON_A_PAGE) {
        fewer if fewer < page.items.len() => read(context, link, fewer, cursor.as_deref()).await,
        _ => Ok(page),
    }
}

pub fn who(actor: &Actor, name: Option<Title>) -> String {
    actor.in_words(name.as_ref().map(Title::as_str))
}

async fn read(
    context: &PageContext,
    link: &LinkName,
    limit: usize,
    cursor: Option<&str>,
) -> Result<Page<Entry>> {
    let PageContext { service, caller, time, .. } = context;
    let changes = service.links().history(caller, link, Order::NewestFirst, limit, cursor).await?;
    changes.try_map(|change| Ok(Entry::of(change, time)))
}

/// The first always fits.
fn fitting(entries: &[Entry], (most, max_bytes): Room) -> usize {
    let totals = entries.iter().take(most).scan(0, |total, entry| {
        *total += entry.bytes();
        Some(*total)
    });
    totals.enumerate().take_while(|&(place, total)| place == 0 || total <= max_bytes).count()
}

impl Entry {
    fn of(NamedChange { change, key_name }: NamedChange, time: &LocalTime) -> Self {
        let differences = Difference::all(&change.from, &change.to, |at| time.moment(at));
        Self {
            when: time.moment(&change.at),
            who: change
                .actor
                .map_or_else(|| "the private link".to_owned(), |actor| who(&actor, key_name)),
            lines: differences.into_iter().map(Line::of).collect(),
        }
    }

    fn bytes(&self) -> usize {
        let texts = self.lines.iter().flat_map(|line| line.from.iter().chain(&line.to));
        texts.map(|text| text.start.len() + text.changed.len() + text.end.len()).sum()
    }
}

impl Line {
    fn of(Difference { what, from, to }: Difference) -> Self {
        let start = common_bytes(from.chars(), to.chars());
        let end = common_bytes(from[start..].chars().rev(), to[start..].chars().rev());
        let mark = |text: &str| {
            let middle =
                if start + end < LEAST_COMMON_BYTES { 0..0 } else { start..text.len() - end };
            (!text.is_empty()).then(|| Marked {
                start: text[..middle.start].to_owned(),
                end: text[middle.end..].to_owned(),
                changed: text[middle].to_owned(),
            })
        };
        Self { what, from: mark(&from), to: mark(&to) }
    }
}

fn common_bytes(one: impl Iterator<Item = char>, other: impl Iterator<Item = char>) -> usize {
    one.zip(other).take_while(|(one, other)| one == other).map(|(each, _)| each.len_utf8()).sum()
}
