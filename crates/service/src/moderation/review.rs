//! Root reviews abuse reports, and decides each.

use futures_util::future::try_join_all;
use linnet_domain::{AbuseReport, Link, Page, Status, Target};
use linnet_store::Write;
use linnet_wire::LinkPatch;
use tracing::instrument;

use crate::{Caller, ErrorKind, Moderation, Result, ServiceError, boxed, parse_cursor};

const ACTION: &str = "reviewing abuse reports";
const MAX_ID_BYTES: usize = 64;

#[derive(Debug)]
pub struct ReviewedReport {
    pub report: AbuseReport,
    pub short_url: String,
    /// As it is now, like `status`. Both are `None` once its row has been reclaimed.
    pub link: Option<Link>,
    pub status: Option<Status>,
}

pub enum Decision {
    Dismiss,
    Block,
    /// Blocks the link, and puts a host on the denylist, be it a hosting service's: the reviewer has been
    /// asked.
    Deny(String),
}

impl Moderation {
    #[instrument(skip_all)]
    #[boxed]
    pub async fn abuse_reports(
        &self,
        caller: &Caller,
        cursor: Option<&str>,
    ) -> Result<Page<ReviewedReport>> {
        caller.require_root(ACTION)?;
        let Page { items, next } = self.store.abuse_reports(parse_cursor(cursor)?.as_ref()).await?;
        Ok(Page { items: self.with_their_links(items).await?, next })
    }

    #[instrument(skip_all)]
    #[boxed]
    pub async fn abuse_report(&self, caller: &Caller, id: &str) -> Result<ReviewedReport> {
        caller.require_root(ACTION)?;
        let report = if may_be_an_id(id) { self.store.abuse_report(id).await? } else { None };
        let mut reviewed = self.with_their_links(report.into_iter().collect::<Vec<_>>()).await?;
        reviewed
            .pop()
            .ok_or_else(|| ErrorKind::ReportNotFound.because("no open report has this id"))
    }

    /// Acts on a report and closes it, in that order, so that it stays open if the action fails.
    ///
    /// It also stays open if it is no longer at the `version` that was shown, unless its link is
    /// being blocked: nobody has looked at what is new.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn decide(
        &self,
        caller: &Caller,
        id: &str,
        version: &str,
        decision: Decision,
    ) -> Result<()> {
        let reviewed = self.abuse_report(caller, id).await?;
        match decision {
            Decision::Dismiss => {}
            Decision::Deny(host) => {
                self.deny_hosts(caller, &[host], true).await?;
                self.block(caller, &reviewed).await?;
            }
            Decision::Block => {
                self.block(caller, &reviewed).await?;
                return self.close_abuse_report(caller, id).await;
            }
        }
        let is_closed = reviewed.version() == version
            && self.store.delete_abuse_report(id, Some(reviewed.report.revision)).await?
                == Write::Done;
        is_closed.then_some(()).ok_or_else(|| ServiceError::changed("the report"))
    }

    /// Takes a report off the list. One that is not there is closed already.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn close_abuse_report(&self, caller: &Caller, id: &str) -> Result<()> {
        caller.require_root(ACTION)?;
        if may_be_an_id(id) {
            self.store.delete_abuse_report(id, None).await.map(drop)?;
        }
        Ok(())
    }

    async fn block(&self, caller: &Caller, reviewed: &ReviewedReport) -> Result<()> {
        if reviewed.link.as_ref().is_some_and(|link| !link.state.erased) {
            let block = LinkPatch { blocked: Some(true), ..LinkPatch::default() };
            self.links.edit(caller, &(&reviewed.report.link).into(), &block).await?;
        }
        Ok(())
    }

    async fn with_their_links(&self, mut reports: Vec<AbuseReport>) -> Result<Vec<ReviewedReport>> {
        let reads: Vec<_> = reports.iter().map(|report| self.store.link(&report.link)).collect();
        let links = try_join_all(reads).await?;
        // An erasure can miss a report that is sent at the same moment, and those of 0.2.0 missed all.
        for (report, link) in reports.iter_mut().zip(&links) {
            if link.as_ref().is_some_and(|link| link.state.erased) {
                *report = self.store.erase_evidence(report.clone()).await?;
            }
        }
        let screening = self.links.screen_links(links.iter().flatten().collect::<Vec<_>>()).await?;
        let reviewed = reports.into_iter().zip(links).map(|(report, link)| ReviewedReport {
            short_url: self.policy.base_url.short_url(&report.link),
            status: link.as_ref().map(|link| self.links.status(link, &screening)),
            link,
            report,
        });
        Ok(reviewed.collect())
    }
}

impl ReviewedReport {
    /// Changes when the report or its link does.
    pub fn version(&self) -> String {
        format!("{}.{}", self.report.revision, self.link.as_ref().map_or(0, |link| link.revision))
    }

    /// Where the link sends visitors now, as far as the report does not already say so.
    pub fn new_targets(&self) -> impl Iterator<Item = &Target> {
        let served = self
            .link
            .iter()
            .filter(|link| !link.state.erased)
            .flat_map(|link| link.routing.served_targets());
        served.filter(|&target| {
            self.report.evidence.iter().all(|known| known.target != *target || !known.was_served)
        })
    }
}

fn may_be_an_id(text: &str) -> bool {
    (1..=MAX_ID_BYTES).contains(&text.len())
}
