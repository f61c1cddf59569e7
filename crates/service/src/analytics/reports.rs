//! Reports on a link or a workspace.

use futures_util::future::OptionFuture;
use jiff::{SignedDuration, Timestamp};
use linnet_archive::{Archive, RowFilter, Scope};
use linnet_clicks::{DateRange, Figure, Filters, RangeRequest, Report};
use linnet_domain::{Calendar, Link, Role, Workspace};
use tracing::instrument;

use super::figures::Question;
use super::outcomes::{Conversions, LinksClicked, NoConversions};
use crate::{Analytics, Caller, ErrorKind, LinkName, Result, TopLink, boxed};

const DEFAULT_TOP_LINKS: usize = 10;
const MAX_TOP_LINKS: usize = 100;

#[derive(Clone, Debug, Default)]
pub struct ReportRequest {
    pub range: RangeRequest,
    /// Names and values, as the API has them.
    pub filters: Vec<(String, String)>,
    /// Refuse a range that is too long to have its hours.
    pub needs_hours: bool,
    pub compares: bool,
    /// Count long lists from single clicks, even if those are many.
    pub exact: bool,
    /// Also tell its conversions, and how many links were clicked. A shared report never does.
    pub has_outcomes: bool,
}

#[derive(Debug)]
pub struct Reports {
    pub report: Report,
    /// The totals of as many days just before, if they were asked for and can be told.
    pub previous: Option<Report>,
    /// Empty for a link.
    pub top_links: Vec<TopLink>,
    /// This and the next are there if they were asked for.
    pub conversions: Option<Result<Conversions, NoConversions>>,
    /// `None` for a link.
    pub links_clicked: Option<LinksClicked>,
    pub freshness: Freshness,
}

#[derive(Clone, Copy, Debug)]
pub struct Freshness {
    pub usual_delay: SignedDuration,
    /// When counting last took in a click, of any link.
    pub counted_at: Option<Timestamp>,
    /// No log file has come since a visit at this time, hours ago.
    pub uncounted_since: Option<Timestamp>,
}

impl Analytics {
    #[instrument(skip_all)]
    #[boxed]
    pub async fn link_report(
        &self,
        caller: &Caller,
        archive: &Archive,
        name: &LinkName,
        asked: &ReportRequest,
    ) -> Result<Reports> {
        let link = self.links.reachable(caller, name).await?;
        self.reports(archive, Owner::Link(&link), 0, asked).await
    }

    #[instrument(skip_all)]
    #[boxed]
    pub async fn workspace_report(
        &self,
        caller: &Caller,
        archive: &Archive,
        workspace: Option<&str>,
        top: Option<usize>,
        asked: &ReportRequest,
    ) -> Result<Reports> {
        let workspace =
            caller.scope(Role::Read, workspace, "a workspace's report")?.unwrap_or_default();
        let top = top.unwrap_or(DEFAULT_TOP_LINKS);
        if top > MAX_TOP_LINKS {
            return Err(
                ErrorKind::InvalidLimit.on("top", format!("may be at most {MAX_TOP_LINKS}"))
            );
        }
        self.reports(archive, Owner::Workspace(&workspace), top, asked).await
    }

    /// Links of no workspace are counted in UTC.
    #[boxed]
    pub async fn calendar_of(&self, workspace: Option<&Workspace>) -> Result<Calendar> {
        match workspace {
            Some(workspace) => Ok(self.store.calendar(workspace).await?),
            None => Ok(Calendar::default()),
        }
    }

    pub(super) async fn date_range(
        &self,
        workspace: Option<&Workspace>,
        asked: &RangeRequest,
    ) -> Result<DateRange> {
        Ok(DateRange::parse(asked, self.calendar_of(workspace).await?.zone(), self.clock.now())?)
    }

    pub(super) async fn row_filter(
        &self,
        owner: Owner<'_>,
        filters: Filters,
        tags_of: Option<&Workspace>,
    ) -> Result<RowFilter> {
        let renames =
            OptionFuture::from(tags_of.map(|workspace| self.store.tag_renames(workspace)));
        let scope = match owner {
            Owner::Link(link) => Scope::Link(link.id.clone()),
            Owner::Workspace(workspace) => Scope::Workspace(workspace.clone()),
        };
        Ok(RowFilter {
            scope,
            filters,
            renames: renames.await.transpose()?.unwrap_or_default().into(),
        })
    }

    pub(super) fn filters(&self, owner: Owner<'_>, pairs: &[(String, String)]) -> Result<Filters> {
        let allowed =
            if matches!(owner, Owner::Link(_)) { Filters::OF_A_LINK } else { &Filters::DIMENSIONS };
        Ok(Filters::parse(pairs, allowed, &self.links.policy.base_url)?)
    }

    pub(super) async fn reports(
        &self,
        archive: &Archive,
        owner: Owner<'_>,
        top: usize,
        asked: &ReportRequest,
    ) -> Result<Reports> {
        let filters = self.filters(owner, &asked.filters)?;
        // The report of a link names no tags.
        let tags_of = owner.workspace().filter(|_| matches!(owner, Owner::Workspace(_)));
        let (range, ref filter) = tokio::try_join!(
            self.date_range(owner.workspace(), &asked.range),
            self.row_filter(owner, filters, tags_of)
        )?;
        if asked.needs_hours {
            range.check_by_hour()?;
        }
        let question = Question { archive, filter, range, exact: asked.exact, matters: |_| true };
        let before = Question {
            range: question.range.previous(),
            matters: |figure| matches!(figure, Figure::Clicks | Figure::Uniques),
            ..question
        };
        let previous = OptionFuture::from(asked.compares.then(|| self.whole_report(&before)));
        let current = async {
            let mut report = self.report(&question).await?;
            Ok((self.top_links(&mut report, top, question.needs_single_clicks()).await?, report))
        };
        // They cover the same days as the clicks do.
        let mut times = question.range.span().clone();
        if question.needs_single_clicks()
            && let Some((_, start)) = question.range.first_day_from(self.clicks_kept_since())
        {
            times.start = start.min(times.end);
        }
        let conversions =
            OptionFuture::from(asked.has_outcomes.then(|| self.conversions(owner, filter, times)));
        let counted_in = tags_of.filter(|_| asked.has_outcomes);
        let links = OptionFuture::from(
            counted_in
                .map(|workspace| self.total_links(workspace, &filter.filters, &question.range)),
        );
        let (current, previous, freshness, conversions, links): (Result<_>, _, _, _, _) =
            tokio::join!(current, previous, self.freshness(), conversions, links);
        let (top_links, report) = current?;
        let links_clicked = OptionFuture::from(counted_in.map(|workspace| {
            self.links_clicked(workspace, &filter.filters, &report, links.flatten())
        }));
        Ok(Reports {
            links_clicked: links_clicked.await,
            conversions: conversions.transpose()?,
            report,
            previous: previous.transpose()?.flatten(),
            top_links,
            freshness: freshness?,
        })
    }

    async fn freshness(&self) -> Result<Freshness> {
        let policy = &self.links.policy;
        let missing =
            policy.uses_log_files.then(|| self.store.log_files_missing_since(self.clock.now()));
        let (counted_at, missing) =
            tokio::join!(self.store.last_counted_at(), OptionFuture::from(missing));
        Ok(Freshness {
            usual_delay: policy.counting_delay,
            counted_at: counted_at?,
            uncounted_since: missing.transpose()?.flatten(),
        })
    }
}

/// Whose clicks are asked for, once the caller is known to have the right.
#[derive(Clone, Copy)]
pub(super) enum Owner<'a> {
    Link(&'a Link),
    Workspace(&'a Workspace),
}

impl<'a> Owner<'a> {
    pub fn workspace(self) -> Option<&'a Workspace> {
        match self {
            Self::Link(link) => link.workspace.as_ref(),
            Self::Workspace(workspace) => Some(workspace),
        }
    }
}
