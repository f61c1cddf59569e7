//! Reports. They read summaries only, so their cost follows the days asked for, not the clicks.

use std::cmp::Reverse;

use futures_util::future::OptionFuture;
use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::{SignedDuration, Timestamp};
use linnet_clicks::{Cut, DateRange, Report, ReportBuilder, Timeline};
use linnet_domain::{Calendar, LinkId, LinkKey, Role, Subject, Summary, Workspace};

use crate::{Analytics, Caller, ErrorKind, LinkName, Result, ServiceError, parse_tag};

const DEFAULT_TOP_LINKS: usize = 10;
const MAX_TOP_LINKS: usize = 100;
/// The workspace's summaries rank links only roughly, so more than are shown get counted exactly.
const SPARE_CANDIDATES: usize = 10;
const COUNTED_AT_ONCE: usize = 32;

/// A report's dates, as a caller gives them.
#[derive(Clone, Debug)]
pub struct RangeRequest {
    pub from: Option<String>,
    pub to: Option<String>,
    pub cut: Cut,
}

#[derive(Clone, Debug)]
pub struct ReportRequest {
    pub range: RangeRequest,
    /// Refuse a range that is too long to have its hours.
    pub needs_hours: bool,
    pub compares: bool,
}

#[derive(Debug)]
pub struct Reports {
    pub report: Report,
    /// Of as many days just before, if that was asked for.
    pub previous: Option<Report>,
    /// Empty for a link.
    pub top_links: Vec<TopLink>,
    pub freshness: Freshness,
}

#[derive(Clone, Copy, Debug)]
pub struct Freshness {
    pub usual_delay: SignedDuration,
    /// When counting last took in a click, of any link.
    pub counted_at: Option<Timestamp>,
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
        asked: &ReportRequest,
    ) -> Result<Reports> {
        let link = self.links.reachable(caller, name).await?;
        self.reports(&Subject::Link(link.id), link.workspace.as_ref(), asked).await
    }

    /// The report of a whole workspace, or of one of its tags.
    pub async fn workspace_report(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
        tag: Option<&str>,
        top: Option<usize>,
        asked: &ReportRequest,
    ) -> Result<Reports> {
        let workspace =
            caller.scope(Role::Read, workspace, "a workspace's report")?.unwrap_or_default();
        let subject = match parse_tag(tag)? {
            Some(tag) => Subject::Tag(workspace.clone(), tag),
            None => Subject::Workspace(workspace.clone()),
        };
        let top = top.unwrap_or(DEFAULT_TOP_LINKS);
        if top > MAX_TOP_LINKS {
            return Err(
                ErrorKind::InvalidLimit.on("top", format!("may be at most {MAX_TOP_LINKS}"))
            );
        }
        let reports = self.reports(&subject, Some(&workspace), asked).await?;
        Ok(Reports { top_links: self.top_links(&reports.report, top).await?, ..reports })
    }

    /// Links of no workspace are counted in UTC.
    pub async fn calendar_of(&self, workspace: Option<&Workspace>) -> Result<Calendar> {
        match workspace {
            Some(workspace) => Ok(self.store.calendar(workspace).await?),
            None => Ok(Calendar::default()),
        }
    }

    pub(crate) async fn date_range(
        &self,
        workspace: Option<&Workspace>,
        RangeRequest { from, to, cut }: &RangeRequest,
    ) -> Result<DateRange> {
        let calendar = self.calendar_of(workspace).await?;
        Ok(DateRange::parse(from.as_deref(), to.as_deref(), cut, calendar, self.clock.now())?)
    }

    async fn reports(
        &self,
        subject: &Subject,
        workspace: Option<&Workspace>,
        asked: &ReportRequest,
    ) -> Result<Reports> {
        let range = self.date_range(workspace, &asked.range).await?;
        if asked.needs_hours {
            range.check_by_hour()?;
        }
        let previous =
            OptionFuture::from(asked.compares.then(|| self.report(subject, range.previous())));
        let (report, previous, counted_at) =
            tokio::join!(self.report(subject, range), previous, self.store.last_counted_at());
        let freshness =
            Freshness { usual_delay: self.links.policy.counting_delay, counted_at: counted_at? };
        Ok(Reports {
            report: report?,
            previous: previous.transpose()?,
            top_links: Vec::new(),
            freshness,
        })
    }

    async fn report(&self, subject: &Subject, range: DateRange) -> Result<Report> {
        let dates = range.summary_dates();
        let mut report = ReportBuilder::new(range);
        let add = |day, summary| report.add(day, summary).map_err(ServiceError::from);
        self.store.each_daily_summary(subject, &dates, add).await?;
        Ok(report.finish())
    }

    /// A link's own count also has its clicks from before it got a tag or was moved here, which are not this report's.
    async fn top_links(&self, report: &Report, top: usize) -> Result<Vec<TopLink>> {
        let candidates =
            report.busiest_links().take(if top == 0 { 0 } else { top + SPARE_CANDIDATES });
        let counts: Vec<_> = candidates
            .map(|(id, most)| self.count_link(id, most, &report.timeline.range))
            .collect();
        let counted: Vec<_> =
            stream::iter(counts).buffer_unordered(COUNTED_AT_ONCE).try_collect().await?;
        let mut top_links: Vec<_> = counted.into_iter().flatten().collect();
        top_links.sort_by_key(|top| (Reverse(top.clicks), top.link.clone()));
        top_links.truncate(top);
        Ok(top_links)
    }

    /// `None` if the link has no click in the range.
    async fn count_link(
        &self,
        id: LinkId,
        most: u64,
        range: &DateRange,
    ) -> Result<Option<TopLink>> {
        let mut timeline = Timeline::new(range.clone());
        let mut key = None;
        let add = |day, summary: Summary| {
            timeline.add(day, &summary);
            key = key.take().or(summary.link);
            Ok::<_, ServiceError>(())
        };
        self.store.each_daily_summary(&Subject::Link(id), &range.summary_dates(), add).await?;
        Ok(key
            .map(|link| TopLink { link, clicks: timeline.clicks().min(most) })
            .filter(|top| top.clicks > 0))
    }
}
