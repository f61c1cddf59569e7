//! Reports. They read summaries only, so their cost follows the days asked for, not the clicks.

use std::cmp::Reverse;

use futures_util::future::try_join_all;
use linnet_clicks::{DateRange, RangeError, Report, ReportBuilder, Timeline};
use linnet_domain::{LinkId, LinkKey, Role, Subject, Summary};

use crate::{Analytics, Caller, LinkName, ServiceError};

const TOP_LINKS: usize = 10;
/// The workspace's summaries rank links only roughly, so more than are shown get counted exactly.
const TOP_LINK_CANDIDATES: usize = 2 * TOP_LINKS;

/// A report's dates and time zone, as a caller gives them.
#[derive(Debug)]
pub struct RangeRequest {
    pub from: Option<String>,
    pub to: Option<String>,
    pub zone: Option<String>,
}

#[derive(Debug)]
pub struct WorkspaceReport {
    pub report: Report,
    pub top_links: Vec<TopLink>,
}

#[derive(Debug)]
pub struct TopLink {
    pub link: LinkKey,
    pub clicks: u64,
}

impl Analytics {
    pub async fn link_report(
        &self,
        caller: &Caller,
        name: &LinkName,
        range: &RangeRequest,
    ) -> Result<Report, ServiceError> {
        let link = self.links.reachable(caller, name).await?;
        self.report(&Subject::Link(link.id), self.date_range(range)?).await
    }

    /// The report of a whole workspace, or of one of its tags.
    pub async fn workspace_report(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
        tag: Option<&str>,
        range: &RangeRequest,
    ) -> Result<WorkspaceReport, ServiceError> {
        let workspace =
            caller.scope(Role::Read, workspace, "a workspace's report")?.unwrap_or_default();
        let subject = match tag {
            Some(tag) => Subject::Tag(
                workspace,
                tag.parse().map_err(|error| ServiceError::Label("tag", error))?,
            ),
            None => Subject::Workspace(workspace),
        };
        let range = self.date_range(range)?;
        let report = self.report(&subject, range.clone()).await?;

        let candidates: Vec<_> = report
            .busiest_links()
            .take(TOP_LINK_CANDIDATES)
            .map(|id| self.count_link(id, &range))
            .collect();
        let mut top_links: Vec<_> = try_join_all(candidates).await?.into_iter().flatten().collect();
        top_links.sort_by_key(|top| (Reverse(top.clicks), top.link.clone()));
        top_links.truncate(TOP_LINKS);
        Ok(WorkspaceReport { report, top_links })
    }

    pub(crate) fn date_range(&self, asked: &RangeRequest) -> Result<DateRange, RangeError> {
        DateRange::parse(
            asked.from.as_deref(),
            asked.to.as_deref(),
            asked.zone.as_deref(),
            self.clock.now(),
        )
    }

    async fn report(&self, subject: &Subject, range: DateRange) -> Result<Report, ServiceError> {
        let days = range.utc_days();
        let mut report = ReportBuilder::new(range);
        let add = |date, summary| report.add(date, summary).map_err(ServiceError::from);
        self.store.each_daily_summary(subject, &days, add).await?;
        Ok(report.finish())
    }

    /// `None` if the link has no click in the range.
    async fn count_link(
        &self,
        id: LinkId,
        range: &DateRange,
    ) -> Result<Option<TopLink>, ServiceError> {
        let (mut timeline, mut key) = (Timeline::new(range.clone()), None);
        let add = |date, summary: Summary| {
            timeline.add(date, &summary);
            key = key.take().or(summary.link);
            Ok::<_, ServiceError>(())
        };
        self.store.each_daily_summary(&Subject::Link(id), &range.utc_days(), add).await?;
        Ok(key.map(|link| TopLink { link, clicks: timeline.clicks() }).filter(|top| top.clicks > 0))
    }
}
