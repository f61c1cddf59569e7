//! The body that a receiver gets.

use std::collections::HashSet;

use jiff::{SignedDuration, Timestamp};
use linnet_domain::{Delivery, EventContent, EventType, Link, Workspace};
use linnet_store::{StoreError, remove_erased_clicks};
use linnet_wire::{ClickReply, LinkReply};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::analytics::clicks::labels::add_labels;
use crate::{Deliverer, LinkDetails};

/// Counting has left out the clicks of any erasure that came this long before it queued them.
const COUNTING_MARGIN: SignedDuration = SignedDuration::from_hours(1);

#[derive(Serialize)]
struct Message<'a> {
    r#type: &'static str,
    timestamp: Timestamp,
    data: &'a RawValue,
}

#[derive(Serialize, Deserialize)]
struct Clicks {
    clicks: Vec<ClickReply>,
}

impl Deliverer {
    /// It never holds what has been erased since the event was read. `None` if nothing else is left.
    pub(super) async fn message(
        &self,
        workspace: &Workspace,
        delivery: &Delivery,
    ) -> Result<Option<String>, StoreError> {
        let mut delivery = delivery.clone();
        if delivery.event == EventType::LinkClicked {
            let erasures =
                self.store.erasures_since(delivery.happened_at - COUNTING_MARGIN).await?;
            if let (_, 0) = remove_erased_clicks(&mut delivery, &erasures, &HashSet::new())? {
                return Ok(None);
            }
        }
        let data = match &delivery.content {
            EventContent::Data(json) if delivery.event == EventType::LinkClicked => {
                let mut data: Clicks = serde_json::from_str(json).map_err(StoreError::malformed)?;
                add_labels(&self.store, Some(workspace), &mut data.clicks).await?;
                serde_json::value::to_raw_value(&data)
            }
            EventContent::Data(json) => RawValue::from_string(json.clone()),
            EventContent::Link(link) => {
                let link = self.unless_erased(link).await?;
                let details =
                    LinkDetails::read(link, &self.store, &self.base_url, self.clock.now()).await?;
                serde_json::value::to_raw_value(&LinkReply::from(details))
            }
        };
        let data = &data.map_err(StoreError::malformed)?;
        let message =
            Message { r#type: delivery.event.into_str(), timestamp: delivery.happened_at, data };
        serde_json::to_string(&message).map(Some).map_err(StoreError::malformed)
    }

    async fn unless_erased(&self, link: &Link) -> Result<Link, StoreError> {
        // An import that is undone leaves no link at all.
        let current = self.store.link(&link.key).await?;
        let is_erased = current.is_none_or(|current| current.id != link.id || current.state.erased);
        Ok(if is_erased { link.clone().without_content() } else { link.clone() })
    }
}
