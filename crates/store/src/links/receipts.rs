//! A receipt is a small item that says "this request made that link". It is stored with the link, under
//! the request's idempotency key or external id, so that a repeat of the request finds the same link.

use jiff::{SignedDuration, Timestamp};
use linnet_domain::{ExternalId, Link, LinkId, LinkKey, Secret, SecretHash, Workspace};
use serde::{Deserialize, Serialize};

use super::link_item::{NOBODY, domain_name, link_key};
use crate::backend::{Change, Condition, Item, Key, Predicate, Read, TTL, Table};
use crate::{Result, Store, StoreError};

const IDEMPOTENCY_LIFE: SignedDuration = SignedDuration::from_hours(24);

/// What identifies a request, so that a repeat can be recognised.
#[derive(Clone, Copy)]
pub enum RequestName<'a> {
    /// Lasts for good.
    External(&'a Workspace, &'a ExternalId),
    /// Lasts a day.
    Idempotency(&'a Workspace, &'a str),
    /// An anonymous request, by the manage token that it brought. Lasts a day.
    Token(SecretHash),
}

pub struct Receipt {
    pub link: LinkKey,
    pub link_id: LinkId,
    /// A hash of what was asked for, which a repeat must match.
    pub fingerprint: SecretHash,
}

#[derive(Serialize, Deserialize)]
struct ReceiptItem {
    id: String,
    domain: String,
    code: String,
    fingerprint: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    ttl: Option<i64>,
}

#[derive(Serialize)]
struct BatchItem {
    fingerprint: String,
    ttl: i64,
}

impl<'a> RequestName<'a> {
    /// A link's external id, if it has one.
    pub fn external_of(link: &'a Link) -> Option<Self> {
        Some(Self::External(link.workspace.as_ref()?, link.labels.external_id.as_ref()?))
    }

    pub(crate) fn release(self) -> Change {
        Change::delete(self.key())
    }

    fn key(self) -> Key {
        let hash = |name| Secret::offered(name).hash();
        let partition = match self {
            Self::External(workspace, id) => format!("external#{workspace}#{}", hash(id.as_str())),
            Self::Idempotency(workspace, key) => format!("retry#{workspace}#{}", hash(key)),
            Self::Token(token) => format!("retry#{NOBODY}#{token}"),
        };
        Key::new(partition, "receipt")
    }

    pub(crate) fn claim(self, link: &Link, fingerprint: SecretHash) -> Result<Change> {
        let now = link.origin.stored_at;
        Ok(Change::Put(self.receipt(link, fingerprint, now)?, free_at(now)))
    }

    /// A receipt that no request matches. The name stays taken, and nothing of the request is left.
    pub(crate) fn void(self, link: &Link) -> Result<Change> {
        Ok(Change::put(self.receipt(link, Secret::offered("").hash(), link.origin.stored_at)?))
    }

    fn receipt(self, link: &Link, fingerprint: SecretHash, now: Timestamp) -> Result<Item> {
        let expires = !matches!(self, Self::External(..));
        let fields = ReceiptItem {
            id: link.id.to_string(),
            domain: domain_name(&link.key.domain).to_owned(),
            code: link.key.code.to_string(),
            fingerprint: fingerprint.to_string(),
            ttl: expires.then(|| now.as_second() + IDEMPOTENCY_LIFE.as_secs()),
        };
        Item::new(self.key(), &fields)
    }
}

impl Store {
    /// Ties a batch's idempotency key to its body. Returns whether it is this body's.
    pub async fn claim_batch(
        &self,
        workspace: &Workspace,
        key: &str,
        body: SecretHash,
        now: Timestamp,
    ) -> Result<bool> {
        let place =
            Key { sort: "batch".to_owned(), ..RequestName::Idempotency(workspace, key).key() };
        let fields = BatchItem {
            fingerprint: body.to_string(),
            ttl: now.as_second() + IDEMPOTENCY_LIFE.as_secs(),
        };
        self.claim_for_body(Item::new(place, &fields)?, body, now).await
    }

    /// Ties an idempotency key to a link that was there before it. Returns whether it is this body's.
    pub async fn claim_repeat(
        &self,
        name: RequestName<'_>,
        body: SecretHash,
        link: &Link,
        now: Timestamp,
    ) -> Result<bool> {
        self.claim_for_body(name.receipt(link, body, now)?, body, now).await
    }

    async fn claim_for_body(&self, claim: Item, body: SecretHash, now: Timestamp) -> Result<bool> {
        let put = Change::Put(claim, free_at(now));
        let failed = self.backend.commit(Table::Links, vec![put]).await?;
        let earlier = failed.and_then(|failed| failed.found);
        Ok(earlier.is_none_or(|earlier| earlier.has("fingerprint", body.to_string())))
    }

    pub async fn receipt(&self, name: RequestName<'_>, now: Timestamp) -> Result<Option<Receipt>> {
        let item: Option<ReceiptItem> = self.get(name.key(), Read::Consistent).await?;
        // An expired item stays readable for days.
        let Some(item) = item.filter(|item| item.ttl.is_none_or(|end| now.as_second() <= end))
        else {
            return Ok(None);
        };
        Ok(Some(Receipt {
            link: link_key(&item.domain, &item.code),
            link_id: LinkId::from_stored(item.id),
            fingerprint: item.fingerprint.parse().map_err(StoreError::malformed)?,
        }))
    }
}

fn free_at(now: Timestamp) -> Condition {
    Condition::AbsentOr(Predicate::Below(TTL, now.as_second()))
}
