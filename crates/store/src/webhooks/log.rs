//! What became of each attempt to deliver. It is among the summaries, which no other region copies.

use jiff::Timestamp;
use linnet_domain::{Attempt, Code, Cursor, Host, LinkKey, Page, WebhookId};
use serde::{Deserialize, Serialize};

use crate::backend::item::time;
use crate::backend::{Condition, Item, Key, Query, Read, Table};
use crate::{Result, Store, StoreError};

const KEPT_SECONDS: i64 = 7 * 86_400;

#[derive(Serialize, Deserialize)]
struct AttemptItem {
    delivery: String,
    event: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<String>,
    /// Absent for the default domain.
    #[serde(skip_serializing_if = "Option::is_none")]
    domain: Option<String>,
    at: i64,
    number: u32,
    status: Option<u16>,
    error: Option<String>,
    retry_at: Option<i64>,
    ttl: i64,
}

#[derive(Serialize, Deserialize)]
struct SuccessItem {
    at: i64,
    ttl: i64,
}

impl Store {
    pub async fn log_attempt(&self, webhook: &WebhookId, attempt: &Attempt) -> Result<()> {
        let Attempt { delivery, event, link, at, number, status, error, retry_at } =
            attempt.clone();
        let fields = AttemptItem {
            delivery,
            event: event.to_string(),
            code: link.as_ref().map(|link| link.code.to_string()),
            domain: link.as_ref().and_then(|link| link.domain.host()).map(Host::to_string),
            at: at.as_millisecond(),
            number,
            status,
            error,
            retry_at: retry_at.map(Timestamp::as_millisecond),
            ttl: at.as_second() + KEPT_SECONDS,
        };
        let item = Item::new(Key::new(partition(webhook), self.sortable_id(at)), &fields)?;
        self.put_summary(item, Condition::Always).await.map(drop)
    }

    /// Newest first.
    pub async fn attempts(
        &self,
        webhook: &WebhookId,
        after: Option<&Cursor>,
        limit: usize,
    ) -> Result<Page<Attempt>> {
        let partition = partition(webhook);
        let query = Query {
            after: after.map(|cursor| cursor.0.as_str()),
            backwards: true,
            ..Query::new(&partition, limit)
        };
        self.backend.query(Table::Summaries, query).await?.try_map(|item| {
            let AttemptItem {
                delivery,
                event,
                code,
                domain,
                at,
                number,
                status,
                error,
                retry_at,
                ..
            } = item.decode()?;
            let event = event.parse().map_err(StoreError::malformed)?;
            let retry_at = retry_at.map(time).transpose()?;
            let domain = domain.map(Host::from_stored).into();
            let link = code.map(|code| LinkKey { domain, code: Code::from_stored(code) });
            Ok(Attempt { delivery, event, link, at: time(at)?, number, status, error, retry_at })
        })
    }

    pub async fn note_delivered(&self, webhook: &WebhookId, now: Timestamp) -> Result<()> {
        let fields = SuccessItem { at: now.as_millisecond(), ttl: now.as_second() + KEPT_SECONDS };
        self.put_summary(Item::new(success_key(webhook), &fields)?, Condition::Always)
            .await
            .map(drop)
    }

    /// When the receiver last took an event.
    pub async fn last_delivered(&self, webhook: &WebhookId) -> Result<Option<Timestamp>> {
        let item =
            self.backend.get(Table::Summaries, success_key(webhook), Read::Consistent).await?;
        item.map(|item| time(item.decode::<SuccessItem>()?.at)).transpose()
    }
}

fn partition(webhook: &WebhookId) -> String {
    format!("attempts#{webhook}")
}

fn success_key(webhook: &WebhookId) -> Key {
    Key::new(format!("delivered#{webhook}"), "last")
}
