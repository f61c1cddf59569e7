//! The terms that a link has. Each is a letter for its field, and then a value that sorts as it should.

use std::fmt::Write;
use std::ops::Range;

use compact_str::CompactString;
use jiff::{RoundMode, Timestamp, TimestampRound, Unit};
use linnet_domain::{Domain, Host, Link, LinkAccess, LinkKey, Tag, Target, Title};
use percent_encoding::percent_decode_str;
use sha2::{Digest, Sha256};

use super::words::{self, Word};

const MAX_TERM_BYTES: usize = 300;
const HASH_BYTES: usize = 16;
/// Twice what the longest title can have.
const MAX_WORDS: usize = 1_000;

pub type Term = CompactString;
pub type Span = Range<Term>;

/// Each has segments of its own, so that a click does not write a link's words again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    Content,
    Counts,
}

/// Those of [`Layer::Counts`] have capitals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Field {
    /// The rows that a segment covers. It comes before all others.
    Covered = b'!',
    Creator = b'b',
    Code = b'c',
    Domain = b'd',
    Expires = b'e',
    Flag = b'f',
    Host = b'h',
    Health = b'j',
    /// When its targets are next to be checked.
    Due = b'k',
    Title = b'l',
    /// The hosts that replacing a host could move it from.
    Movable = b'm',
    /// When a link was made, and its key. It never changes, and no other link has the same.
    Position = b'p',
    Run = b'r',
    Starts = b's',
    Tag = b't',
    Url = b'u',
    Word = b'w',
    Clicks = b'C',
    Record = b'R',
    Totals = b'T',
    UsedUp = b'U',
    /// Clicks, with those of bots.
    Visits = b'V',
}

#[derive(Clone, Copy, Debug)]
pub enum Flag {
    /// Every link has it. A row without it has been deleted.
    Exists,
    Archived,
    Blocked,
    Disabled,
    Editable,
    Erased,
    /// It has a password, a click limit, a start or an expiry.
    Restricted,
    /// See [`Link::why_unchecked`].
    Checkable,
    /// See [`Link::is_public`].
    Public,
    HasFallback,
    /// Checking has looked at it.
    Seen,
    /// It was busy then.
    Busy,
    /// It has a random code and an expiry, so it is not kept for good.
    Reclaimable,
}

impl Layer {
    pub const ALL: [Self; 2] = [Self::Content, Self::Counts];
}

impl Field {
    pub fn layer(self) -> Layer {
        if (self as u8).is_ascii_uppercase() { Layer::Counts } else { Layer::Content }
    }

    /// A long value ends in its hash, so it still equals no other, and sorts by its beginning.
    pub fn term(self, value: &str) -> Term {
        let mut term = Term::with_capacity(1 + value.len().min(MAX_TERM_BYTES));
        term.push(char::from(self as u8));
        if value.len() < MAX_TERM_BYTES {
            term.push_str(value);
        } else {
            term.push_str(&value[..value.floor_char_boundary(MAX_TERM_BYTES - 2 * HASH_BYTES)]);
            term.push_str(&hex::encode(&Sha256::digest(value)[..HASH_BYTES]));
        }
        term
    }

    /// With the number of its digits first, so that it sorts as a number.
    pub fn number(self, number: u64) -> Term {
        let mut term = self.term("");
        term.push(char::from(b'a' + number.checked_ilog10().unwrap_or(0) as u8));
        write!(term, "{number}").ok();
        term
    }

    pub fn time(self, time: Timestamp) -> Term {
        self.number(time.as_millisecond().abs_diff(Timestamp::MIN.as_millisecond()))
    }

    pub fn all(self) -> Span {
        self.term("")..Term::from_iter([char::from(self as u8 + 1)])
    }
}

pub fn exactly(term: Term) -> Span {
    let end = just_after(&term);
    term..end
}

pub fn beginning_with(start: Term) -> Span {
    let mut end = start.clone();
    end.push(char::MAX);
    start..end
}

pub fn just_after(term: &Term) -> Term {
    term.clone() + "\0"
}

pub fn position(created_at: Timestamp, LinkKey { domain, code }: &LinkKey) -> Term {
    let time = Field::Position.time(created_at);
    Field::Position.term(&[&time[1..], name_of(domain), "/", code.as_str()].concat())
}

pub fn code(key: &LinkKey) -> Term {
    Field::Code.term(key.code.folded().as_str())
}

pub fn domain(domain: &Domain) -> Term {
    Field::Domain.term(name_of(domain))
}

/// From its last label to its first, so that a host's term begins those of its subdomains.
pub fn host(host: &Host) -> Term {
    Field::Host.term(&host.as_str().rsplit('.').flat_map(|label| [label, "."]).collect::<Term>())
}

pub fn flag(flag: Flag) -> Term {
    Field::Flag.number(flag as u64)
}

pub fn word((word, follows_slash): Word<'_>) -> Term {
    let mut term = Field::Word.term(if follows_slash { "/" } else { "" });
    term.push_str(word);
    term
}

/// All of [`Layer::Content`]. Some may come twice.
pub fn of_link(link: &Link, mut take: impl FnMut(Term)) {
    let Link { key, labels, access, origin, state, .. } = link;
    let title = labels.title.as_ref().map_or("", Title::as_str);
    take(position(origin.created_at, key));
    take(code(key));
    take(domain(&key.domain));
    take(Field::Url.term(link.routing.target.as_str()));
    take(Field::Title.term(&title.to_lowercase()));
    let checkup = state.checkup.as_ref();
    let optional = [
        origin.created_by.as_ref().map(|actor| Field::Creator.term(actor.as_str())),
        origin.import_run.as_ref().map(|run| Field::Run.term(run.as_str())),
        access.starts_at.map(|start| Field::Starts.time(start)),
        access.expires_at.map(|end| Field::Expires.time(end)),
        Some(flag(Flag::Exists)),
        labels.archived.then(|| flag(Flag::Archived)),
        state.blocked.then(|| flag(Flag::Blocked)),
        state.disabled.then(|| flag(Flag::Disabled)),
        link.editable.then(|| flag(Flag::Editable)),
        state.erased.then(|| flag(Flag::Erased)),
        (*access != LinkAccess::default()).then(|| flag(Flag::Restricted)),
        link.why_unchecked().is_none().then(|| flag(Flag::Checkable)),
        link.is_public().then(|| flag(Flag::Public)),
        link.routing.fallback.is_some().then(|| flag(Flag::HasFallback)),
        access.reclaim_at.map(|_| flag(Flag::Reclaimable)),
        checkup.map(|_| flag(Flag::Seen)),
        checkup.filter(|checkup| checkup.is_busy).map(|_| flag(Flag::Busy)),
        checkup.map(|checkup| due(checkup.due_at)),
        link.noted_health().map(|health| Field::Health.term(health.status.into_str())),
    ];
    optional.into_iter().flatten().for_each(&mut take);
    labels.tags.iter().for_each(|tag| take(Field::Tag.term(tag.as_str())));
    let routed = link.routing.targets().count();
    let mut hosts = Vec::from_iter(key.domain.host().cloned());
    for (place, target) in link.targets().enumerate() {
        let Some(name) = target.host() else { continue };
        take(host(&name));
        if place < routed && target.is_web() {
            take(Field::Movable.term(name.as_str()));
        }
        hosts.push(name);
    }

    let address = [name_of(&key.domain), "/", key.code.as_str()].concat();
    let names = [address.as_str(), title].into_iter().chain(labels.tags.iter().map(Tag::as_str));
    let targets = link.targets().map(Target::as_str);
    let targets = targets.map(|url| percent_decode_str(url).decode_utf8_lossy());
    // A name in another script is stored as Punycode, and searched for as it is written.
    let hosts = hosts.iter().map(Host::as_str).filter(|name| name.contains("xn--"));
    let hosts = hosts.map(|name| idna::domain_to_unicode(name).0.into());
    let mut room = MAX_WORDS;
    for text in names.map(Into::into).chain(hosts).chain(targets) {
        for (each, follows_slash) in words::of_text(&words::folded(&text)).take(room) {
            room -= 1;
            take(word((each, false)));
            if follows_slash {
                take(word((each, true)));
            }
        }
    }
}

/// Rounded up, so that many links share a term.
fn due(time: Timestamp) -> Term {
    let step = TimestampRound::new().smallest(Unit::Minute).increment(10).mode(RoundMode::Ceil);
    Field::Due.time(time.round(step).unwrap_or(time))
}

fn name_of(domain: &Domain) -> &str {
    domain.host().map_or("", Host::as_str)
}
