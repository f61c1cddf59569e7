use linnet_domain::{AbuseReport, Cursor, Order, Page, Retention, Target};
use serde::{Deserialize, Serialize};

use crate::backend::item::time;
use crate::backend::{Change, Item, Key, When};
use crate::links::link_item::{domain_name, link_key};
use crate::{List, Store, StoreError};

const PARTITION: &str = "abuse";
const PAGE: usize = 25;

#[derive(Serialize, Deserialize)]
struct ReportItem {
    id: String,
    domain: String,
    code: String,
    url: String,
    reason: String,
    created_at: i64,
    ttl: i64,
}

impl Store {
    pub async fn save_abuse_report(&self, report: AbuseReport) -> Result<(), StoreError> {
        let fields = ReportItem {
            id: report.id,
            domain: domain_name(&report.link.domain).to_owned(),
            code: report.link.code.to_string(),
            url: report.target.to_string(),
            reason: report.reason,
            created_at: report.created_at.as_millisecond(),
            ttl: Retention::ABUSE_REPORTS.end(report.created_at).as_second(),
        };
        let put = Change::Put(Item::new(Key::new(PARTITION, &fields.id), &fields)?, When::Always);
        self.commit(vec![put]).await.map(drop)
    }

    /// Newest first.
    pub async fn abuse_reports(
        &self,
        after: Option<&Cursor>,
    ) -> Result<Page<AbuseReport>, StoreError> {
        let page = self
            .list(List {
                partition: PARTITION,
                prefix: "",
                after,
                limit: PAGE,
                order: Order::NewestFirst,
            })
            .await?;
        page.try_map(|item: ReportItem| {
            Ok(AbuseReport {
                id: item.id,
                link: link_key(&item.domain, &item.code),
                target: Target::from_stored(item.url),
                reason: item.reason,
                created_at: time(item.created_at)?,
            })
        })
    }

    pub async fn delete_abuse_report(&self, id: &str) -> Result<(), StoreError> {
        self.commit(vec![Change::Delete(Key::new(PARTITION, id), When::Always)]).await.map(drop)
    }
}
