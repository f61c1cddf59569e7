//! Which links a question is about.

use std::ops::Not;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, try_join_all};
use jiff::{SignedDuration, Timestamp};
use linnet_domain::{Checkup, Domain, HealthStatus, Host, Link, RunId, Status, Tag, Target};
use percent_encoding::percent_decode_str;
use roaring::RoaringBitmap;

use crate::document::record::Record;
use crate::document::terms::{self, Field, Span, Term, beginning_with, exactly};
use crate::document::words;
use crate::view::View;
use crate::{Flag, Result, Usage};

#[derive(Clone, Debug)]
pub struct Filter(Node);

#[derive(Clone, Debug)]
enum Node {
    /// A term in any of these spans, which are in order and apart.
    Has(Field, Vec<Span>),
    All(Vec<Filter>),
    Any(Vec<Filter>),
    Not(Box<Filter>),
}

/// Some rows, or all but those.
struct Matches {
    rows: RoaringBitmap,
    is_inverted: bool,
}

impl Filter {
    pub fn everything() -> Self {
        Self::all([])
    }

    pub fn all(filters: impl IntoIterator<Item = Self>) -> Self {
        Self(Node::All(filters.into_iter().collect()))
    }

    pub fn any(filters: impl IntoIterator<Item = Self>) -> Self {
        Self(Node::Any(filters.into_iter().collect()))
    }

    /// Each word of the search begins a word of the link's code, title, tags or targets. A search that has
    /// only punctuation finds nothing, so that it cannot select every link by accident.
    pub fn search(text: &str) -> Self {
        let of = |text: &str| {
            let text = words::folded(text);
            let mut words: Vec<_> = words::of_search(&text).map(terms::word).collect();
            words.sort();
            words.dedup();
            let begin = |word| Self(Node::Has(Field::Word, vec![beginning_with(word)]));
            (!words.is_empty()).then(|| Self::all(words.into_iter().map(begin)))
        };
        if text.trim().is_empty() {
            return Self::everything();
        }
        // Targets are indexed as a browser shows them.
        let decoded = percent_decode_str(text).decode_utf8_lossy();
        Self::any(of(text).into_iter().chain(of(&decoded).filter(|_| decoded != text)))
    }

    pub fn tag(tag: &Tag) -> Self {
        Self::has(Field::Tag, Field::Tag.term(tag.as_str()))
    }

    /// The link's own target.
    pub fn url(target: &Target) -> Self {
        Self::has(Field::Url, Field::Url.term(target.as_str()))
    }

    /// Any of its targets is on exactly this host.
    pub fn host(host: &Host) -> Self {
        Self::has(Field::Host, terms::host(host))
    }

    /// Any of its targets is on one of these hosts, or on a subdomain.
    pub fn under<'a>(hosts: impl IntoIterator<Item = &'a Host>) -> Self {
        let mut starts: Vec<_> = hosts.into_iter().map(terms::host).collect();
        starts.sort();
        starts.dedup_by(|later, earlier| later.starts_with(earlier.as_str()));
        Self(Node::Has(Field::Host, starts.into_iter().map(beginning_with).collect()))
    }

    /// It sends some visitors to a web address on exactly this host.
    pub fn movable_from(host: &Host) -> Self {
        Self::has(Field::Movable, Field::Movable.term(host.as_str()))
    }

    pub fn link(link: &Link) -> Self {
        Self::has(Field::Position, terms::position(link.origin.created_at, &link.key))
    }

    pub fn domain(domain: &Domain) -> Self {
        Self::has(Field::Domain, terms::domain(domain))
    }

    pub fn creator(actor: &str) -> Self {
        Self::has(Field::Creator, Field::Creator.term(actor))
    }

    pub fn import_run(run: &RunId) -> Self {
        Self::has(Field::Run, Field::Run.term(run.as_str()))
    }

    pub fn flag(flag: Flag) -> Self {
        Self::has(Field::Flag, terms::flag(flag))
    }

    /// See [`Link::is_withdrawn`].
    pub fn withdrawn() -> Self {
        Self::any([Flag::Disabled, Flag::Erased].map(Self::flag))
    }

    /// From the first time, and before the second.
    pub fn created(from: Option<Timestamp>, before: Option<Timestamp>) -> Self {
        match (from, before) {
            (None, None) => Self::everything(),
            _ => Self::between(Field::Position, from, before),
        }
    }

    pub fn expires_before(time: Timestamp) -> Self {
        Self::between(Field::Expires, None, Some(time))
    }

    pub fn expired(now: Timestamp) -> Self {
        Self::expires_before(just_after(now))
    }

    /// By people, here or before an import.
    pub fn clicked() -> Self {
        !Self::has(Field::Clicks, Field::Clicks.number(0))
    }

    pub fn health(status: HealthStatus, now: Timestamp) -> Self {
        Self::all([
            Self::has(Field::Health, Field::Health.term(status.into_str())),
            Self::checkable(now),
        ])
    }

    /// The links whose targets may need checking. Two clicks may still be one person's.
    pub fn due_for_check(now: Timestamp) -> Self {
        let has_clicks = |least| {
            Self(Node::Has(
                Field::Clicks,
                vec![Field::Clicks.number(least)..Field::Clicks.all().end],
            ))
        };
        let has_become_busy =
            Self::all([has_clicks(Checkup::BUSY_CLICKS), !Self::flag(Flag::Busy)]);
        Self::all([
            Self::checkable(now),
            Self::any([Self::flag(Flag::Public), has_clicks(2)]),
            Self::any([
                !Self::flag(Flag::Seen),
                Self::between(Field::Due, None, Some(just_after(now))),
                has_become_busy,
            ]),
        ])
    }

    fn checkable(now: Timestamp) -> Self {
        Self::all([
            Self::flag(Flag::Checkable),
            Self::any([!Self::expired(now), Self::flag(Flag::HasFallback)]),
        ])
    }

    pub fn used_up() -> Self {
        Self::has(Field::UsedUp, Field::UsedUp.term(""))
    }

    /// A link has the first status whose cause it meets.
    pub fn status(status: Status, now: Timestamp, denied: &[Host], retired: &[Domain]) -> Self {
        let causes = [
            (Status::Blocked, Self::any([Self::flag(Flag::Blocked), Self::under(denied)])),
            (Status::Retired, Self::any(retired.iter().map(Self::domain))),
            (Status::Disabled, Self::flag(Flag::Disabled)),
            (Status::Expired, Self::expired(now)),
            (Status::Scheduled, Self::between(Field::Starts, Some(just_after(now)), None)),
            (Status::UsedUp, Self::used_up()),
        ];
        let mut conditions = Vec::new();
        for (caused, cause) in causes {
            if caused == status {
                conditions.push(cause);
                break;
            }
            conditions.push(!cause);
        }
        Self::all(conditions)
    }

    /// For a link that is at hand.
    pub fn admits(&self, link: &Link, usage: Usage) -> bool {
        let mut all: Vec<_> = Record::of(link, &[], false).terms_with(usage).collect();
        terms::of_link(link, |term| all.push(term));
        self.holds_for(&all)
    }

    pub(crate) fn asks_about(&self, field: Field) -> bool {
        match &self.0 {
            Node::Has(own, _) => *own == field,
            Node::All(filters) | Node::Any(filters) => {
                filters.iter().any(|each| each.asks_about(field))
            }
            Node::Not(filter) => filter.asks_about(field),
        }
    }

    pub(crate) async fn rows(self, view: &View<'_>) -> Result<RoaringBitmap> {
        // With one condition that is no negation, the result is none either.
        Ok(Self::all([Self::flag(Flag::Exists), self]).matches(view).await?.rows)
    }

    fn has(field: Field, term: Term) -> Self {
        Self(Node::Has(field, vec![exactly(term)]))
    }

    fn between(field: Field, from: Option<Timestamp>, before: Option<Timestamp>) -> Self {
        let all = field.all();
        let start = from.map_or(all.start, |time| field.time(time));
        let end = before.map_or(all.end, |time| field.time(time));
        Self(Node::Has(field, (start < end).then_some(start..end).into_iter().collect()))
    }

    fn holds_for(&self, terms: &[Term]) -> bool {
        match &self.0 {
            Node::Has(_, spans) => terms.iter().any(|term| {
                let place = spans.partition_point(|span| span.end <= *term);
                spans.get(place).is_some_and(|span| span.contains(term))
            }),
            Node::All(filters) => filters.iter().all(|each| each.holds_for(terms)),
            Node::Any(filters) => filters.iter().any(|each| each.holds_for(terms)),
            Node::Not(filter) => !filter.holds_for(terms),
        }
    }

    fn matches<'a>(&'a self, view: &'a View<'_>) -> BoxFuture<'a, Result<Matches>> {
        let each =
            |filters: &'a [Self]| try_join_all(filters.iter().map(|each| each.matches(view)));
        let matches = async move {
            Ok(match &self.0 {
                Node::Has(field, spans) => {
                    Matches { rows: view.rows(field.layer(), spans).await?, is_inverted: false }
                }
                Node::All(filters) => Matches::all(each(filters).await?),
                Node::Any(filters) => !Matches::all(each(filters).await?.into_iter().map(Not::not)),
                Node::Not(filter) => !filter.matches(view).await?,
            })
        };
        matches.boxed()
    }
}

impl Not for Filter {
    type Output = Self;

    fn not(self) -> Self {
        Self(Node::Not(Box::new(self)))
    }
}

impl Matches {
    fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        let everything = Self { rows: RoaringBitmap::new(), is_inverted: true };
        parts.into_iter().fold(everything, |one, other| Self {
            is_inverted: one.is_inverted && other.is_inverted,
            rows: match (one.is_inverted, other.is_inverted) {
                (false, false) => one.rows & other.rows,
                (false, true) => one.rows - other.rows,
                (true, false) => other.rows - one.rows,
                (true, true) => one.rows | other.rows,
            },
        })
    }
}

impl Not for Matches {
    type Output = Self;

    fn not(self) -> Self {
        Self { is_inverted: !self.is_inverted, ..self }
    }
}

fn just_after(time: Timestamp) -> Timestamp {
    time.checked_add(SignedDuration::from_millis(1)).unwrap_or(time)
}
