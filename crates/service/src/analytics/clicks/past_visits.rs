//! Adds the visits that another service recorded to the dated reports.
//!
//! They are counted in a shard of their own, and numbered within the link's day. So the marks that keep a
//! stream's records from being counted twice do the same for a repeated import. A link's all-time total
//! includes them already, as its imported clicks.

use std::collections::BTreeMap;
use std::iter::empty;
use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use jiff::civil::Date;
use linnet_archive::{Archive, Row, RowId};
use linnet_clicks::{ClickedLink, Run, Traits};
use linnet_domain::{
    Campaign, Day, Host, Link, LinkId, Period, Role, Sequence, ShardId, StreamId, Subject, Summary,
    SummaryKey,
};
use linnet_store::backend::Read;
use linnet_store::{StoredSummary, SummaryWrite, Write};
use linnet_wire::{PastVisit, PastVisitsRequest};
use sha2::{Digest, Sha256};
use tracing::instrument;

use crate::{Analytics, Caller, ErrorKind, LinkName, Result, ServiceError, boxed, pauses};

const MAX_VISITS: usize = 1_000;
/// More says nothing new about a browser, and only takes longer to read.
const USER_AGENT_BYTES: usize = 512;

const STREAM: &str = "past";

type Visits = [(Sequence, (Timestamp, Traits))];

impl Analytics {
    /// Returns how many were new to the link's reports.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn add_past_visits(
        &self,
        caller: &Caller,
        archive: &Archive,
        name: &LinkName,
        PastVisitsRequest { visits }: &PastVisitsRequest,
    ) -> Result<u64> {
        caller.require_role(Role::Write, "adding past visits")?;
        let link = self.links.reachable(caller, name).await?;
        self.links.rate_limits.admit_write(caller).await?;
        let is_past =
            |visit: &PastVisit| (Timestamp::UNIX_EPOCH..=self.clock.now()).contains(&visit.at);
        if link.origin.imported_clicks.is_none() {
            return Err(ErrorKind::NotImported
                .because("the link was made here, so it has no visits from another service"));
        } else if visits.len() > MAX_VISITS {
            return Err(ServiceError::too_many("visits", MAX_VISITS));
        } else if let Some(index) = visits.iter().position(|visit| !is_past(visit)) {
            return Err(ErrorKind::InvalidTime
                .on(format!("visits[{index}].at"), "must be a time in the past"));
        }
        let mut days = BTreeMap::<_, BTreeMap<_, _>>::new();
        let campaign =
            Arc::new(Campaign::from_query(Campaign::query_of(link.routing.target.as_str())));
        for visit in visits {
            let traits = traits_of(visit, campaign.clone());
            days.entry(traits.date)
                .or_default()
                .insert(Sequence::from(u64::from(visit.number)), (visit.at, traits));
        }
        let clicked = &ClickedLink::from(&link);
        let adds = stream::iter(days).map(|(date, visits)| async move {
            self.add_day(archive, clicked, date, &visits.into_iter().collect::<Vec<_>>()).await
        });
        let adds = adds.buffer_unordered(self.store.writes_at_once());
        let added = adds.try_fold(0, async |sum, added| Ok(sum + added)).await?;

        // A total that is lower than its own visits would put more in the chart than in all time.
        let dated = Some(self.dated_imports(&link.id).await?);
        let raise = |link: &mut Link| {
            link.origin.imported_clicks = link.origin.imported_clicks.max(dated);
            Ok(())
        };
        if !link.state.erased {
            self.links.change(caller, link, &raise).await?;
        }
        Ok(added)
    }

    /// How many of a link's imported clicks came with their times, and so are in its reports.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn dated_imports(&self, link: &LinkId) -> Result<u64> {
        Ok(self.store.past_visit_totals(link).await?.people)
    }

    /// All of a day's summaries change in one commit, with the marks that guard them. The archive comes first.
    async fn add_day(
        &self,
        archive: &Archive,
        link: &ClickedLink,
        date: Date,
        visits: &Visits,
    ) -> Result<u64> {
        let key = |subject| SummaryKey {
            subject,
            period: Period::Day(Day::utc(date)),
            shard: ShardId::PAST_VISITS,
        };
        let mut keys = vec![key(Subject::Link(link.id.clone()))];
        if let Some(workspace) = &link.workspace {
            keys.push(key(Subject::PastVisits(workspace.clone(), link.key.clone())));
            keys.push(key(Subject::Workspace(workspace.clone())));
            keys.extend(
                link.tags.iter().map(|tag| key(Subject::Tag(workspace.clone(), tag.clone()))),
            );
        }
        for pause in pauses() {
            let stored = self
                .store
                .summaries(&keys.iter().collect::<Vec<_>>(), self.clock.now(), Read::Consistent)
                .await?;
            let summaries =
                stored.iter().map(StoredSummary::read).collect::<Result<Vec<_>, _>>()?;
            let mut writes = Vec::new();
            let mut new_to_link = 0;
            let mut new = visits;
            for (key, mut summary) in keys.iter().zip(summaries) {
                // The summaries of the workspace and the tags take the visits that were new to this mark.
                if matches!(key.subject, Subject::Link(_) | Subject::PastVisits(..)) {
                    new = take_beyond_mark(&mut summary, visits);
                }
                if matches!(key.subject, Subject::Link(_)) {
                    new_to_link = new.len() as u64;
                    if Day::utc(date).start >= self.clicks_kept_since() {
                        archive.add_past_visits(&rows(link, date, new)).await?;
                    }
                }
                if !matches!(key.subject, Subject::PastVisits(..)) {
                    let run = |traits| Run { link, traits, clicks: 1, visitors: empty() };
                    linnet_clicks::fold(
                        &mut summary,
                        key,
                        new.iter().map(|(_, (_, each))| run(each)),
                    )?;
                }
                if !new.is_empty() {
                    writes.push(SummaryWrite::new(key, summary)?);
                }
            }
            if writes.is_empty() || self.store.save_summaries(writes).await? == Write::Done {
                return Ok(new_to_link);
            }
            tokio::time::sleep(pause).await;
        }
        Err(ServiceError::contended())
    }
}

/// The visits that the summary's mark does not cover. It then covers them all.
fn take_beyond_mark<'a>(summary: &mut Summary, visits: &'a Visits) -> &'a Visits {
    let stream = StreamId::from_stored(STREAM);
    let new =
        &visits[visits.partition_point(|(number, _)| summary.marks.covers(&stream, number))..];
    if let Some((last, _)) = new.last() {
        summary.marks.advance(&stream, last);
    }
    new
}

/// An id is made of the link's address, the date and the visit's number, so it is the same in every import.
fn rows<'a>(link: &'a ClickedLink, date: Date, visits: &'a Visits) -> Vec<Row<'a>> {
    let host = link.key.domain.host().map_or("", Host::as_str);
    let name = format!("{host} {} {date}", link.key.code);
    let record = Sha256::digest(name).first_chunk().map_or(0, |start| u64::from_be_bytes(*start));
    let row = |(number, (at, traits)): &'a (Sequence, _)| {
        let line = number.as_str().parse().unwrap_or_default();
        let id = RowId {
            stream: StreamId::from_stored(STREAM),
            shard: ShardId::PAST_VISITS,
            record: record.into(),
            line,
        };
        Row::without_visitor(id, *at, link, traits)
    };
    visits.iter().map(row).collect()
}

fn traits_of(
    PastVisit { at, referrer, user_agent, country, bot, number: _ }: &PastVisit,
    campaign: Arc<Campaign>,
) -> Traits {
    let [referrer, user_agent, country] =
        [referrer, user_agent, country].map(|text| text.as_deref().unwrap_or_default());
    let user_agent = &user_agent[..user_agent.floor_char_boundary(USER_AGENT_BYTES)];
    Traits::of_past_visit(*at, user_agent, referrer, country, bot.unwrap_or(false), campaign)
}
