//! Counts links by looking at each, for the two rare questions of root's that no index answers.

use jiff::SignedDuration;
use linnet_domain::Link;
use linnet_store::Owner;

use crate::{Links, ServiceError};

/// A person is waiting, and API Gateway gives up at 30 s.
const MAX_TIME: SignedDuration = SignedDuration::from_secs(10);
const STRETCH: usize = 4_000;

#[derive(Default)]
pub struct Survey {
    pub examined: u64,
    /// False if time ran out before the last link.
    pub is_complete: bool,
}

impl Links {
    /// Hands the owner's links to `take`, newest first, for as long as there is time.
    pub(crate) async fn survey(
        &self,
        owner: &Owner,
        mut take: impl FnMut(&Link),
    ) -> Result<Survey, ServiceError> {
        let (deadline, mut survey, mut next) =
            (self.clock.now() + MAX_TIME, Survey::default(), None);
        while !survey.is_complete && self.clock.now() < deadline {
            let stretch = self.store.links_before(owner, next.as_ref(), STRETCH).await?;
            stretch.items.iter().for_each(&mut take);
            survey.examined += stretch.items.len() as u64;
            (survey.is_complete, next) = (stretch.next.is_none(), stretch.next);
        }
        Ok(survey)
    }
}
