//! Handing a key to someone by a link that works once, so that the key is never in a mail or a chat.

use jiff::SignedDuration;
use linnet_domain::{Action, ApiKey, Handover, KeyId, Secret, SecretHash, SecretKind};
use linnet_store::Write;
use tracing::instrument;

use crate::{Access, Caller, Result, boxed};

pub const HANDOVER_PATH: &str = "/app/handover";
const HANDOVER_LIFE: SignedDuration = SignedDuration::from_hours(7 * 24);

impl Access {
    /// The key that a ticket would give. Asking does not use the ticket up.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn key_behind(&self, ticket: &Secret) -> Result<Option<ApiKey>> {
        Ok(self.waiting(ticket).await?.map(|(_, key)| key))
    }

    /// Uses the ticket up. `None` if it is of no use.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn take_key(&self, ticket: &Secret) -> Result<Option<(ApiKey, Secret)>> {
        let Some((handover, key)) = self.waiting(ticket).await? else { return Ok(None) };
        let entry = self.key_entry(&Caller::holding(&key), Action::KeyHandedOver, &key);
        let is_first = self.store.finish_handover(&handover, &entry).await? == Write::Done;
        Ok(is_first.then(|| (key, handover.key_secret(ticket))))
    }

    /// With the hash of the key's secret, and the link.
    pub(super) fn new_handover(&self, key: &KeyId) -> (Handover, SecretHash, String) {
        let [ticket, salt] = [(); 2].map(|()| Secret::random(&mut rand::rng(), SecretKind::Ticket));
        let ends_at = self.clock.now() + HANDOVER_LIFE;
        let handover = Handover { ticket: ticket.hash(), key: key.clone(), salt, ends_at };
        let hash = handover.key_secret(&ticket).hash();
        (
            handover,
            hash,
            format!("{}{HANDOVER_PATH}?ticket={}", self.policy.base_url, ticket.reveal()),
        )
    }

    async fn waiting(&self, ticket: &Secret) -> Result<Option<(Handover, ApiKey)>> {
        let now = self.clock.now();
        let handover = self.store.handover(ticket.hash()).await?;
        let Some(handover) = handover.filter(|handover| now < handover.ends_at) else {
            return Ok(None);
        };
        let key = self.store.api_key(&handover.key).await?;
        Ok(key.filter(|key| key.is_live(now)).map(|key| (handover, key)))
    }
}
