//! The queue of abuse reports. A pointer under each reported link finds the report to add to.

use linnet_domain::{
    AbuseReport, Cursor, Evidence, LinkKey, Order, Page, Reason, Retention, Target,
};
use serde::{Deserialize, Serialize};

use crate::backend::item::{REVISION, is_default, time};
use crate::backend::{Change, Condition, Item, Key, Predicate, Read, Table};
use crate::links::link_item::{domain_name, link_key};
use crate::{List, Result, Store, StoreError, Write};

const PARTITION: &str = "abuse";
const PAGE: usize = 25;
/// Each takes three calls, and the request that waits for them has under 30 s.
const MAX_JOINED_AT_ONCE: usize = 300;

/// Linnet 0.1.0 wrote an item for every single report, with nothing after `ttl`.
#[derive(Serialize, Deserialize)]
struct ReportItem {
    id: String,
    domain: String,
    code: String,
    url: String,
    reason: String,
    created_at: i64,
    ttl: i64,
    #[serde(default)]
    rev: u64,
    count: Option<u64>,
    last_reported_at: Option<i64>,
    targets: Option<Vec<EvidenceItem>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    later: Vec<ReasonItem>,
}

#[derive(Serialize, Deserialize)]
struct EvidenceItem {
    field: String,
    url: String,
    #[serde(default, skip_serializing_if = "is_default")]
    served: bool,
}

#[derive(Serialize, Deserialize)]
struct ReasonItem {
    reason: String,
    at: i64,
}

/// It outlives its report, and then points at nothing.
#[derive(Serialize, Deserialize)]
struct PointerItem {
    id: String,
    ttl: i64,
}

impl Store {
    /// Adds a report to its link's open one, or else opens it.
    pub async fn add_abuse_report(&self, report: &AbuseReport) -> Result<Write> {
        let (open, pointer_is_unchanged) = self.open_report(&report.link).await?;
        let report = open.map_or_else(
            || report.clone(),
            |mut open| {
                open.absorb(report);
                open
            },
        );
        let own = put(&report, Condition::unchanged(report.revision))?;
        self.commit(vec![own, point_at(&report, pointer_is_unchanged)?]).await
    }

    pub async fn abuse_report(&self, id: &str) -> Result<Option<AbuseReport>> {
        let item: Option<ReportItem> = self.get(Key::new(PARTITION, id), Read::Consistent).await?;
        item.map(AbuseReport::try_from).transpose()
    }

    /// Newest first.
    pub async fn abuse_reports(&self, after: Option<&Cursor>) -> Result<Page<AbuseReport>> {
        if after.is_none() {
            self.join_single_reports().await?;
        }
        self.reports(Order::NewestFirst, after, PAGE).await
    }

    /// With a `revision`, only if the report is still at it.
    pub async fn delete_abuse_report(&self, id: &str, revision: Option<u64>) -> Result<Write> {
        let condition = revision.map_or(Condition::Always, stored_at);
        self.commit(vec![Change::Delete(Key::new(PARTITION, id), condition)]).await
    }

    /// Whether anyone has reported the link lately, even if that report is closed.
    pub async fn was_reported(&self, link: &LinkKey) -> Result<bool> {
        Ok(self.get::<PointerItem>(pointer_key(link), Read::Consistent).await?.is_some())
    }

    /// Takes the targets out of a report whose link is erased, and returns what is left.
    pub async fn erase_evidence(&self, mut report: AbuseReport) -> Result<AbuseReport> {
        loop {
            let erased = report.clone().without_targets();
            if erased == report {
                return Ok(erased);
            } else if self.commit(vec![put(&erased, stored_at(report.revision))?]).await?
                == Write::Done
            {
                return Ok(AbuseReport { revision: erased.revision + 1, ..erased });
            }
            match self.abuse_report(&report.id).await? {
                Some(changed) => report = changed,
                None => return Ok(erased),
            }
        }
    }

    /// A link can have several reports, from 0.1.0, so this goes through them all.
    pub(crate) async fn erase_reported_targets(&self, links: &[&LinkKey]) -> Result<()> {
        let pointers = links.iter().copied().map(pointer_key).collect();
        let pointers = self.backend.get_many(Table::Links, pointers, Read::Consistent).await?;
        if pointers.is_empty() && !self.has_single_reports().await? {
            return Ok(());
        }
        let mut after = None;
        loop {
            let page = self.reports(Order::NewestFirst, after.as_ref(), 1_000).await?;
            for report in page.items.into_iter().filter(|report| links.contains(&&report.link)) {
                self.erase_evidence(report).await?;
            }
            let Some(next) = page.next else { return Ok(()) };
            after = Some(next);
        }
    }

    async fn has_single_reports(&self) -> Result<bool> {
        let oldest = self.reports(Order::OldestFirst, None, 1).await?.items.pop();
        Ok(oldest.is_some_and(|report| report.revision == 0))
    }

    /// Gives each link one report where 0.1.0 left several. The oldest is done last, so it tells
    /// whether any is left to do.
    async fn join_single_reports(&self) -> Result<()> {
        let is_single = |report: &&AbuseReport| report.revision == 0;
        if !self.has_single_reports().await? {
            return Ok(());
        }
        let mut joined = 0;
        let mut after = None;
        loop {
            let page = self.reports(Order::NewestFirst, after.as_ref(), 100).await?;
            for single in page.items.iter().filter(is_single) {
                joined += 1;
                if joined > MAX_JOINED_AT_ONCE || self.join(single).await? == Write::Lost {
                    return Ok(());
                }
            }
            let Some(next) = page.next else { return Ok(()) };
            after = Some(next);
        }
    }

    /// No stored reason is dropped: a report that does not fit stays one of its own.
    async fn join(&self, single: &AbuseReport) -> Result<Write> {
        let changes = match self.open_report(&single.link).await? {
            (Some(mut open), _) if open.has_room_for(single) => {
                open.absorb(single);
                let delete = Change::Delete(Key::new(PARTITION, &single.id), stored_at(0));
                vec![put(&open, stored_at(open.revision))?, delete]
            }
            (_, unchanged) => vec![put(single, stored_at(0))?, point_at(single, unchanged)?],
        };
        self.commit(changes).await
    }

    /// With the condition that the link's pointer is still as it was read.
    async fn open_report(&self, link: &LinkKey) -> Result<(Option<AbuseReport>, Condition)> {
        match self.get(pointer_key(link), Read::Consistent).await? {
            None => Ok((None, Condition::Absent)),
            Some(PointerItem { id, .. }) => Ok((
                self.abuse_report(&id).await?,
                Condition::AbsentOr(Predicate::Equals("id", id.into())),
            )),
        }
    }

    async fn reports(
        &self,
        order: Order,
        after: Option<&Cursor>,
        limit: usize,
    ) -> Result<Page<AbuseReport>> {
        let page = self.list(List { order, ..List::new(PARTITION, after, limit) }).await?;
        page.try_map(|item: ReportItem| item.try_into())
    }
}

fn stored_at(revision: u64) -> Condition {
    if revision == 0 {
        Condition::All(vec![Predicate::Lacks(REVISION)])
    } else {
        Condition::unchanged(revision)
    }
}

fn put(report: &AbuseReport, condition: Condition) -> Result<Change> {
    Ok(Change::Put(
        Item::new(Key::new(PARTITION, &report.id), &ReportItem::from(report))?,
        condition,
    ))
}

fn point_at(report: &AbuseReport, condition: Condition) -> Result<Change> {
    let fields = PointerItem { id: report.id.clone(), ttl: ttl(report) };
    Ok(Change::Put(Item::new(pointer_key(&report.link), &fields)?, condition))
}

fn pointer_key(link: &LinkKey) -> Key {
    Key::new(format!("reported#{}#{}", domain_name(&link.domain), link.code), "report")
}

fn ttl(report: &AbuseReport) -> i64 {
    Retention::ABUSE_REPORTS.end(report.last_reported_at).as_second()
}

impl From<&AbuseReport> for ReportItem {
    fn from(report: &AbuseReport) -> Self {
        let targets = report.evidence.iter().map(|Evidence { field, target, was_served }| {
            EvidenceItem { field: field.clone(), url: target.to_string(), served: *was_served }
        });
        let later = (report.later.iter()).map(|Reason { text, at }| ReasonItem {
            reason: text.clone(),
            at: at.as_millisecond(),
        });
        Self {
            id: report.id.clone(),
            domain: domain_name(&report.link.domain).to_owned(),
            code: report.link.code.to_string(),
            url: report.target.to_string(),
            reason: report.first.text.clone(),
            created_at: report.first.at.as_millisecond(),
            ttl: ttl(report),
            rev: report.revision + 1,
            count: Some(report.count),
            last_reported_at: Some(report.last_reported_at.as_millisecond()),
            targets: Some(targets.collect()),
            later: later.collect(),
        }
    }
}

impl TryFrom<ReportItem> for AbuseReport {
    type Error = StoreError;

    fn try_from(item: ReportItem) -> Result<Self> {
        let own =
            || vec![EvidenceItem { field: "url".into(), url: item.url.clone(), served: true }];
        let evidence = item.targets.unwrap_or_else(own).into_iter().map(|each| Evidence {
            field: each.field,
            target: Target::from_stored(each.url),
            was_served: each.served,
        });
        let later = (item.later.into_iter())
            .map(|ReasonItem { reason, at }| Ok(Reason { text: reason, at: time(at)? }));
        Ok(Self {
            id: item.id,
            link: link_key(&item.domain, &item.code),
            evidence: evidence.collect(),
            target: Target::from_stored(item.url),
            first: Reason { text: item.reason, at: time(item.created_at)? },
            later: later.collect::<Result<_>>()?,
            count: item.count.unwrap_or(1),
            last_reported_at: time(item.last_reported_at.unwrap_or(item.created_at))?,
            revision: item.rev,
        })
    }
}
