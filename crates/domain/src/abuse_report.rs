use jiff::Timestamp;
use rand::Rng;

use crate::random_text::random_text;
use crate::{LinkKey, Target};

const MAX_REASON_CHARS: usize = 2_000;

/// Someone's word that a link does harm. It does not say who they are.
#[derive(Clone, Debug, PartialEq)]
pub struct AbuseReport {
    /// Sorts by time.
    pub id: String,
    pub link: LinkKey,
    /// Where the link led when it was reported.
    pub target: Target,
    pub reason: String,
    pub created_at: Timestamp,
}

#[derive(Debug, thiserror::Error)]
#[error("reason must have 1 to {MAX_REASON_CHARS} characters")]
pub struct ReasonError;

impl AbuseReport {
    pub fn new(
        link: LinkKey,
        target: Target,
        reason: String,
        now: Timestamp,
        rng: &mut impl Rng,
    ) -> Self {
        let id = format!("{:015}{}", now.as_millisecond(), random_text(rng, 8));
        Self { id, link, target, reason, created_at: now }
    }

    /// Keeps line breaks. Other control characters become spaces, since a terminal would obey them.
    pub fn parse_reason(text: &str) -> Result<String, ReasonError> {
        let text = text.trim().replace("\r\n", "\n");
        let plain =
            text.chars().map(|each| if each.is_control() && each != '\n' { ' ' } else { each });
        (1..=MAX_REASON_CHARS)
            .contains(&text.chars().count())
            .then(|| plain.collect())
            .ok_or(ReasonError)
    }
}
