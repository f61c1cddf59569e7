//! Reports that a link does harm. They never say who sent them.

use jiff::Timestamp;
use rand::Rng;

use crate::text::random_text::random_text;
use crate::{Link, LinkKey, Target};

const MAX_REASON_CHARS: usize = 2_000;
/// With these two, a report stays inside one stored item however often it is repeated.
const MAX_REASONS: usize = 20;
const MAX_EVIDENCE_BYTES: usize = 128_000;
/// No longer than any address, so that no reason grows.
const ERASED: &str = "…";

/// All that has been reported of one link since it was last reviewed.
#[derive(Clone, Debug, PartialEq)]
pub struct AbuseReport {
    /// Sorts by time.
    pub id: String,
    pub link: LinkKey,
    /// The link's own target when it was first reported.
    pub target: Target,
    /// Every target that the link had when someone reported it.
    pub evidence: Vec<Evidence>,
    pub first: Reason,
    /// Each differs from those before it. Past the limit, the oldest make room.
    pub later: Vec<Reason>,
    pub count: u64,
    pub last_reported_at: Timestamp,
    /// Counts the report's writes; 0 until it is stored.
    pub revision: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Evidence {
    /// As the API names it, such as `rules[0].url`.
    pub field: String,
    pub target: Target,
    /// False for a link's own target while variants took its place.
    pub was_served: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reason {
    pub text: String,
    pub at: Timestamp,
}

#[derive(Debug, thiserror::Error)]
#[error("reason must have 1 to {MAX_REASON_CHARS} characters")]
pub struct ReasonError;

impl AbuseReport {
    pub fn new(link: &Link, reason: Reason, rng: &mut impl Rng) -> Self {
        let evidence = link.named_targets().map(|(field, target)| Evidence {
            field,
            target: target.clone(),
            was_served: link.routing.served_targets().any(|served| served == target),
        });
        Self {
            id: format!("{:015}{}", reason.at.as_millisecond(), random_text(rng, 8)),
            link: link.key.clone(),
            target: link.routing.target.clone(),
            evidence: evidence.filter(|_| !link.state.erased).collect(),
            last_reported_at: reason.at,
            first: reason,
            later: Vec::new(),
            count: 1,
            revision: 0,
        }
    }

    /// Oldest first.
    pub fn reasons(&self) -> impl Iterator<Item = &Reason> {
        std::iter::once(&self.first).chain(&self.later)
    }

    /// What is left once its link is erased. A reason may quote a target, with or without its scheme.
    pub fn without_targets(mut self) -> Self {
        let evidence = std::mem::take(&mut self.evidence).into_iter().map(|each| each.target);
        for target in evidence.chain([std::mem::take(&mut self.target)]) {
            let whole = target.as_str().trim_end_matches('/');
            let bare = whole.split_once("://").map_or(whole, |(_, rest)| rest);
            for reason in
                std::iter::once(&mut self.first).chain(&mut self.later).filter(|_| !bare.is_empty())
            {
                reason.text = reason.text.replace(whole, ERASED).replace(bare, ERASED);
            }
        }
        self
    }

    /// Whether [`Self::absorb`] would keep every reason of both.
    pub fn has_room_for(&self, other: &Self) -> bool {
        self.reasons().count() + other.reasons().count() <= MAX_REASONS
    }

    /// Takes in another report of the same link, earlier or later.
    pub fn absorb(&mut self, other: &Self) {
        let mut reasons: Vec<_> = self.reasons().chain(other.reasons()).cloned().collect();
        reasons.sort_by_key(|reason| reason.at);
        if other.first.at < self.first.at {
            (self.first, self.target) = (other.first.clone(), other.target.clone());
        }
        self.later.clear();
        for reason in reasons {
            if self.reasons().all(|known| known.text != reason.text) {
                self.later.push(reason);
            }
        }
        self.later.drain(..self.later.len().saturating_sub(MAX_REASONS - 1));

        other.evidence.iter().for_each(|evidence| self.add_evidence(evidence));
        self.count += other.count;
        self.last_reported_at = self.last_reported_at.max(other.last_reported_at);
    }

    fn add_evidence(&mut self, new: &Evidence) {
        if let Some(known) = self.evidence.iter_mut().find(|known| known.target == new.target) {
            known.was_served |= new.was_served;
        } else if self.evidence.iter().chain([new]).map(Evidence::bytes).sum::<usize>()
            <= MAX_EVIDENCE_BYTES
        {
            self.evidence.push(new.clone());
        }
    }
}

impl Evidence {
    /// Whether the link no longer holds this target. `link` is `None` once its row is gone.
    pub fn has_changed(&self, link: Option<&Link>) -> bool {
        link.is_none_or(|link| link.targets().all(|target| *target != self.target))
    }

    /// As stored, with room for the attributes' names.
    fn bytes(&self) -> usize {
        self.target.as_str().len() + 50
    }
}

impl Reason {
    /// Keeps line breaks. Other control characters become spaces, since a terminal would obey them.
    pub fn parse(text: &str, at: Timestamp) -> Result<Self, ReasonError> {
        let text = text.trim().replace("\r\n", "\n");
        let plain =
            text.chars().map(|each| if each.is_control() && each != '\n' { ' ' } else { each });
        (1..=MAX_REASON_CHARS)
            .contains(&text.chars().count())
            .then(|| Self { text: plain.collect(), at })
            .ok_or(ReasonError)
    }
}
