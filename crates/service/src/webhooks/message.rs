//! The body that a receiver gets.

use jiff::{SignedDuration, Timestamp};
use linnet_domain::{Delivery, EventContent, Link};
use linnet_store::StoreError;
use linnet_wire::LinkReply;
use serde::Serialize;
use serde_json::value::RawValue;

use crate::{Deliverer, LinkDetails};

/// An event that is sent within this time is not checked for whether its link has been erased since.
const PROMPT: SignedDuration = SignedDuration::from_secs(5);

#[derive(Serialize)]
struct Message<'a> {
    r#type: &'static str,
    timestamp: Timestamp,
    data: &'a RawValue,
}

impl Deliverer {
    pub(super) async fn message(&self, delivery: &Delivery) -> Result<String, StoreError> {
        let data = match &delivery.content {
            EventContent::Data(json) => RawValue::from_string(json.clone()),
            EventContent::Link(link) => {
                let link = self.unless_erased(link, delivery).await?;
                let details =
                    LinkDetails::read(link, &self.store, &self.base_url, self.clock.now()).await?;
                serde_json::value::to_raw_value(&LinkReply::from(details))
            }
        };
        let data = &data.map_err(StoreError::malformed)?;
        let message =
            Message { r#type: delivery.event.into_str(), timestamp: delivery.happened_at, data };
        serde_json::to_string(&message).map_err(StoreError::malformed)
    }

    /// A late message must not spread what has been erased meanwhile.
    async fn unless_erased(&self, link: &Link, delivery: &Delivery) -> Result<Link, StoreError> {
        let is_late = delivery.failures > 0 || self.clock.now() > delivery.happened_at + PROMPT;
        // An import that is undone leaves no link at all.
        let is_erased = is_late
            && self
                .store
                .link(&link.key)
                .await?
                .is_none_or(|current| current.id != link.id || current.erased);
        Ok(if is_erased { link.clone().without_content() } else { link.clone() })
    }
}
