//! Abuse reports: anyone makes them, and root reviews them.

use futures_util::future::try_join_all;
use linnet_domain::{AbuseReport, AddressHash, Link, LinkKey, Lookup, Page, Status, Target};

use crate::{Caller, Moderation, ServiceError, parse_cursor};

const REVIEW: &str = "reviewing abuse reports";
const MAX_ID_BYTES: usize = 64;

#[derive(Debug)]
pub struct ReviewedReport {
    pub report: AbuseReport,
    pub short_url: String,
    /// The link's, now. `None` once its row has been reclaimed.
    pub status: Option<Status>,
    /// Where the link sends visitors now, and where it led when reported if that has changed.
    pub targets: Vec<Target>,
}

impl Moderation {
    pub async fn report_abuse(
        &self,
        network: AddressHash,
        short_url: &str,
        reason: &str,
    ) -> Result<(), ServiceError> {
        let (host, lookup) = Lookup::from_short_url(short_url).ok_or(ServiceError::ShortUrl)?;
        let reason = AbuseReport::parse_reason(reason)?;
        self.rate_limits.admit_abuse_report(network).await?;

        let domain = self.domains.visited(Some(host)).await?;
        for candidate in lookup.candidates() {
            let key = LinkKey { domain: domain.clone(), code: candidate.code.clone() };
            if let Some(Link { key, target, .. }) =
                self.store.link(&key).await?.filter(|link| candidate.accepts(link))
            {
                let report =
                    AbuseReport::new(key, target, reason, self.clock.now(), &mut rand::rng());
                return Ok(self.store.save_abuse_report(report).await?);
            }
        }
        Err(ServiceError::LinkNotFound)
    }

    pub async fn abuse_reports(
        &self,
        caller: &Caller,
        cursor: Option<&str>,
    ) -> Result<Page<ReviewedReport>, ServiceError> {
        caller.require_root(REVIEW)?;
        let Page { items, next } = self.store.abuse_reports(parse_cursor(cursor)?.as_ref()).await?;
        let links = try_join_all(
            items.iter().map(|report| self.store.link(&report.link)).collect::<Vec<_>>(),
        )
        .await?;
        let screening = self.links.screen_links(links.iter().flatten().collect::<Vec<_>>()).await?;
        let reviewed = items.into_iter().zip(links).map(|(report, link)| ReviewedReport {
            short_url: self.policy.base_url.short_url(&report.link),
            status: link.as_ref().map(|link| self.links.status(link, &screening)),
            targets: targets_to_review(&report, link.as_ref()),
            report,
        });
        Ok(Page { items: reviewed.collect(), next })
    }

    /// Takes a report off the list. One that is not there is closed already.
    pub async fn close_abuse_report(&self, caller: &Caller, id: &str) -> Result<(), ServiceError> {
        caller.require_root(REVIEW)?;
        if id.len() <= MAX_ID_BYTES {
            self.store.delete_abuse_report(id).await?;
        }
        Ok(())
    }
}

fn targets_to_review(report: &AbuseReport, link: Option<&Link>) -> Vec<Target> {
    let former = Some(&report.target).filter(|&then| link.is_none_or(|link| link.target != *then));
    former.into_iter().chain(link.into_iter().flat_map(Link::served_targets)).cloned().collect()
}
