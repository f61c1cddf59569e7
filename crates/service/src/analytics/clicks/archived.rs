//! Single clicks: reading them, and erasing a visitor's.

use std::ops::Range;

use jiff::{SignedDuration, Timestamp};
use linnet_archive::{Archive, Erased, Position, Row, RowFilter, RowTest, Rows, Selection};
use linnet_clicks::{DateRange, Filters, RangeRequest};
use linnet_domain::{Action, Cursor, InvalidCursor, Page, Role, VisitorHasher, Workspace};
use linnet_store::Erasures;
use linnet_wire::ClickReply;
use tracing::instrument;

use super::labels::add_labels;
use super::resume::Resume;
use crate::analytics::reports::Owner;
use crate::{Analytics, Caller, ErrorKind, LinkName, Result, ServiceError, boxed, parse_cursor};

const DEFAULT_PAGE: usize = 1000;
/// A full page stays well inside Lambda's 6 MB, also with long codes and many tags.
const MAX_PAGE: usize = 1500;
/// Past so many bytes of external ids and metadata, a page has at most the clicks that are sure to fit.
const MAX_LABEL_BYTES: usize = 500_000;
const PAGE_OF_LARGE_CLICKS: usize = 500;
/// After this, a request finishes the files that it has begun and answers with a cursor. A function has 29 s.
const TIME_FOR_A_REQUEST: SignedDuration = SignedDuration::from_secs(10);
const TIME_FOR_ALL_AT_ONCE: SignedDuration = SignedDuration::from_secs(20);

#[derive(Debug, Default)]
pub struct ClicksFilter {
    pub workspace: Option<String>,
    pub link: Option<LinkName>,
    /// As a report's.
    pub filters: Vec<(String, String)>,
    pub range: RangeRequest,
}

#[derive(Debug)]
pub struct ClicksRequest {
    pub filter: ClicksFilter,
    pub since: Option<String>,
    pub limit: Option<usize>,
    pub cursor: Option<String>,
}

pub struct ClicksPage {
    pub page: Page<ClickReply>,
    /// The same on every page of a walk.
    pub resume: Cursor,
    /// The files that were left out.
    pub damaged: Vec<String>,
}

impl Analytics {
    /// A walk through the pages gives what had been archived when it began.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn archived_clicks(
        &self,
        caller: &Caller,
        archive: &Archive,
        ClicksRequest { filter, since, limit, cursor }: &ClicksRequest,
    ) -> Result<ClicksPage> {
        let deadline = self.clock.deadline_in(TIME_FOR_A_REQUEST);
        let now = self.clock.now();
        let (allowed, range, workspace) = self.allow_clicks(caller, filter).await?;
        let limit = limit.unwrap_or(DEFAULT_PAGE);
        if !(1..=MAX_PAGE).contains(&limit) {
            return Err(ServiceError::invalid_limit(MAX_PAGE));
        }
        let since = self.read_since(since.as_deref()).await?;
        let (position, until) = self.read_clicks_cursor(cursor.as_deref()).await?;

        // A late click can be of any day, so with `since` only the dates that were given are limits.
        let mut times = range.span().clone();
        let since_only = since.is_some() && filter.range.period.is_none();
        if since_only && filter.range.from.is_none() {
            times.start = Timestamp::UNIX_EPOCH;
        }
        if since_only && filter.range.to.is_none() {
            times.end = Timestamp::MAX;
        }
        let is_in_walk = |row: &Row<'_>| match &since {
            Some(since) => since.is_before(row) && until.covers(row),
            None => !until.holds_back(row, now),
        };
        let mut selection = Selection {
            filter: &allowed,
            times,
            written_since: since.as_ref().map_or(Timestamp::MIN, Resume::covers_files_before),
            is_wanted: &is_in_walk,
            limit,
        };
        let Rows { rows, next, damaged } = loop {
            let mut page = archive.page(&selection, position.clone(), &deadline).await?;
            let added = add_labels(&self.store, workspace.as_ref(), &mut page.rows).await?;
            if added <= MAX_LABEL_BYTES || page.rows.len() <= PAGE_OF_LARGE_CLICKS {
                break page;
            }
            selection.limit = PAGE_OF_LARGE_CLICKS;
        };
        let next = next.map(|next| Cursor(format!("{}|{}", Cursor::from(next).0, until.text)));
        Ok(ClicksPage {
            page: Page { items: rows, next },
            resume: until.token(),
            damaged: Vec::from_iter(damaged),
        })
    }

    /// `None` if there are more than `most`, or than can be read in one request.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn all_archived_clicks(
        &self,
        caller: &Caller,
        archive: &Archive,
        filter: &ClicksFilter,
        most: usize,
    ) -> Result<Option<Rows>> {
        let (allowed, range, workspace) = self.allow_clicks(caller, filter).await?;
        let all = self.all_rows(archive, &allowed, range.span().clone(), &|_| true, most).await?;
        let Some(mut all) = all else { return Ok(None) };
        add_labels(&self.store, workspace.as_ref(), &mut all.rows).await?;
        Ok(Some(all))
    }

    /// As [`Self::all_archived_clicks`], for any span of time in place of the filter's days. Other shorteners'
    /// replies have no place to name a damaged file, so it fails on one.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn archived_clicks_between(
        &self,
        caller: &Caller,
        archive: &Archive,
        filter: &ClicksFilter,
        times: Range<Timestamp>,
        is_wanted: &RowTest<'_>,
        most: usize,
    ) -> Result<Option<Vec<ClickReply>>> {
        let (allowed, ..) = self.allow_clicks(caller, filter).await?;
        let all = self.all_rows(archive, &allowed, times, is_wanted, most).await?;
        match all.as_ref().and_then(|all| all.damaged.first()) {
            Some(file) => {
                Err(ErrorKind::DamagedData.because(format!("the archive file {file} is damaged")))
            }
            None => Ok(all.map(|all| all.rows)),
        }
    }

    async fn all_rows(
        &self,
        archive: &Archive,
        filter: &RowFilter,
        times: Range<Timestamp>,
        is_wanted: &RowTest<'_>,
        limit: usize,
    ) -> Result<Option<Rows>> {
        let selection =
            Selection { filter, times, written_since: Timestamp::MIN, is_wanted, limit };
        let deadline = self.clock.deadline_in(TIME_FOR_ALL_AT_ONCE);
        Ok(Some(archive.page(&selection, None, &deadline).await?)
            .filter(|page| page.next.is_none()))
    }

    /// It also covers the clicks that wait to be counted, or to be sent to a webhook. Summaries are left
    /// alone: they hold only totals and sketches.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn erase_address(
        &self,
        caller: &Caller,
        archive: &Archive,
        hasher: &VisitorHasher,
        address: &str,
        cursor: Option<&str>,
    ) -> Result<Erased> {
        caller.require_root("erasing clicks")?;
        let address = address
            .trim()
            .parse()
            .map_err(|_| ErrorKind::InvalidIp.on("ip", "must be an IPv4 or IPv6 address"))?;
        let from = parse_cursor(cursor)?.map(TryInto::try_into).transpose()?.unwrap_or_default();
        // It comes first, since no commit spans the table and the archive. It does not say whose clicks.
        let entry = caller.did(Action::ClicksErased, "one visitor", None, self.clock.now());
        self.store.add_to_audit_trail(&entry).await?;
        // A restore may have replaced the secret since this function started.
        let stored = self.store.hashing_secret().await?.map(|secret| VisitorHasher::new(&secret));
        let address = stored.as_ref().unwrap_or(hasher).address(address);
        if cursor.is_none() {
            // The note is enough, but only clicks that are in the archive show in the reply.
            self.links.wait_for_counting().await;
            self.store.note_erasure(address, self.clock.now()).await?;
        }
        let deadline = self.clock.deadline_in(TIME_FOR_A_REQUEST);
        let erased = archive.erase(address, from, &deadline).await?;
        let ids = erased.clicks.iter().map(ToString::to_string).collect();
        self.store.erase_waiting_clicks(&Erasures::of(address, self.clock.now()), &ids).await?;
        Ok(erased)
    }

    async fn allow_clicks(
        &self,
        caller: &Caller,
        asked: &ClicksFilter,
    ) -> Result<(RowFilter, DateRange, Option<Workspace>)> {
        let workspace = caller
            .scope(Role::Read, asked.workspace.as_deref(), "reading single clicks")?
            .unwrap_or_default();
        let filters =
            Filters::parse(&asked.filters, &Filters::DIMENSIONS, &self.links.policy.base_url)?;
        let link = match &asked.link {
            Some(name) => Some(self.links.reachable(caller, name).await?),
            None => None,
        };
        let owner = link.as_ref().map_or(Owner::Workspace(&workspace), Owner::Link);
        let (filter, range) = tokio::try_join!(
            self.row_filter(owner, filters, owner.workspace()),
            self.date_range(owner.workspace(), &asked.range)
        )?;
        Ok((filter, range, owner.workspace().cloned()))
    }

    async fn read_since(&self, token: Option<&str>) -> Result<Option<Resume>> {
        let reason = "must be the resume of an earlier reply, unchanged, and no older than the archive's retention";
        let invalid = || ErrorKind::InvalidSince.on("since", reason);
        let Some(Cursor(text)) = parse_cursor(token).map_err(|_| invalid())? else {
            return Ok(None);
        };
        self.read_resume(&text).await?.ok_or_else(invalid).map(Some)
    }

    /// Where the walk goes on, and where it ends.
    async fn read_clicks_cursor(&self, cursor: Option<&str>) -> Result<(Option<Position>, Resume)> {
        let Some(Cursor(text)) = parse_cursor(cursor)? else {
            return Ok((None, self.resume_here().await?));
        };
        let (position, until) = text.split_once('|').ok_or(InvalidCursor)?;
        let until = self.read_resume(until).await?.ok_or(InvalidCursor)?;
        Ok((Some(Cursor(position.to_owned()).try_into()?), until))
    }
}
