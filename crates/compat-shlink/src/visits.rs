//! Single clicks, which Shlink calls visits. They come from the archive.

use std::cmp::Reverse;

use axum::{Extension, Json};
use isocountry::CountryCode;
use jiff::{SignedDuration, Timestamp};
use linnet_archive::{Archive, Row};
use linnet_domain::{ClickTotals, Code, Domain, Host, LinkKey};
use linnet_http::Segment;
use linnet_service::{ClicksFilter, LinkName, ServiceError};
use linnet_wire::ClickReply;
use serde_json::{Value, json};

use crate::call::{Call, atom, summary};
use crate::error::{Error, Outcome};
use crate::paging::Paging;
use crate::{domains, tags};

/// A reply gives their number, so all that match are read.
const MAX_VISITS: usize = 100_000;

struct Asked {
    paging: Paging,
    from: Option<Timestamp>,
    until: Option<Timestamp>,
    hides_bots: bool,
    domain: Option<Domain>,
    tag: Option<String>,
    link: Option<LinkName>,
}

/// Visits to unknown links are given as 0, as Shlink does for a key that may not see them.
pub async fn overview(mut call: Call) -> Outcome {
    call.finish_query()?;
    let clicks = call.service.links().workspace_totals(&call.caller).await?.clicks;
    Ok(Json(
        json!({"visits": {"nonOrphanVisits": summary(clicks), "orphanVisits": summary(ClickTotals::default())}}),
    ))
}

pub async fn of_link(
    Segment(code): Segment,
    Extension(archive): Extension<Archive>,
    mut call: Call,
) -> Outcome {
    let asked = Asked::read(&mut call)?;
    let link = call.link(code).await?.link;
    // Only an imported link has visits from before it was stored.
    let from =
        asked.from.max(link.origin.imported_clicks.is_none().then_some(link.origin.stored_at));
    Asked { link: Some(LinkName::from(&link.key)), from, ..asked }.answer(call, &archive).await
}

pub async fn of_tag(
    Segment(tag): Segment,
    Extension(archive): Extension<Archive>,
    mut call: Call,
) -> Outcome {
    if !call.service.links().is_tag_in_use(&call.caller, &tag).await? {
        return Err(tags::not_found(&tag));
    }
    Asked { tag: Some(tag), domain: call.domain_in_query()?, ..Asked::read(&mut call)? }
        .answer(call, &archive)
        .await
}

pub async fn of_domain(
    Segment(authority): Segment,
    Extension(archive): Extension<Archive>,
    mut call: Call,
) -> Outcome {
    let domain = call.domain_named(&authority)?;
    if domains::usable(&call).await?.iter().all(|(usable, _)| *usable != domain) {
        return Err(Error::not_found("domain-not-found", "Domain", "authority", &authority));
    }
    Asked { domain: Some(domain), ..Asked::read(&mut call)? }.answer(call, &archive).await
}

pub async fn of_workspace(Extension(archive): Extension<Archive>, mut call: Call) -> Outcome {
    Asked { domain: call.domain_in_query()?, ..Asked::read(&mut call)? }
        .answer(call, &archive)
        .await
}

impl Asked {
    fn read(Call { query, .. }: &mut Call) -> Result<Self, Error> {
        Ok(Self {
            paging: Paging::read(query, None)?,
            from: query.time("startDate")?,
            until: query.time("endDate")?,
            hides_bots: query.flag("excludeBots")?.unwrap_or(false),
            domain: None,
            tag: None,
            link: None,
        })
    }

    async fn answer(self, mut call: Call, archive: &Archive) -> Outcome {
        call.finish_query()?;
        let Self { paging, from, until, hides_bots, domain, tag, link } = self;
        // Visits are shown in whole seconds, and the last one belongs to the range.
        let now = call.service.now();
        let second = SignedDuration::from_secs(1);
        let end = until.unwrap_or(now).clamp(Timestamp::UNIX_EPOCH, now) + second;
        let times = from.unwrap_or_default().clamp(Timestamp::UNIX_EPOCH, end)..end;
        let is_wanted = |row: &Row<'_>| {
            !(hides_bots && row.bot)
                && domain
                    .as_ref()
                    .is_none_or(|domain| domain.host().map(Host::as_str) == row.domain.as_deref())
        };
        let filters = tag.into_iter().map(|tag| ("tag".to_owned(), tag)).collect();
        let filter = ClicksFilter { link, filters, ..ClicksFilter::default() };
        let (analytics, caller) = (call.service.analytics(), &call.caller);
        let rows = analytics
            .archived_clicks_between(caller, archive, &filter, times, &is_wanted, MAX_VISITS);
        let advice = "give a startDate and an endDate that are closer together";
        let mut rows = rows.await?.ok_or_else(|| ServiceError::too_much("these visits", advice))?;
        rows.sort_by_key(|row| Reverse(row.clicked_at));
        Ok(Json(json!({"visits": paging.cut(rows, |row| describe(&call, &row))?})))
    }
}

/// Linnet keeps only the host of a referrer, no user agent, and no place finer than a country.
fn describe(call: &Call, row: &ClickReply) -> Value {
    let location = CountryCode::for_alpha2(&row.country).ok().map(|country| {
        json!({
            "countryCode": country.alpha2(), "countryName": country.name(), "regionName": "", "cityName": "",
            "latitude": 0, "longitude": 0, "timezone": "", "isEmpty": false,
        })
    });
    let domain = row
        .domain
        .as_deref()
        .map_or(Domain::Default, |host| Domain::Branded(Host::from_stored(host)));
    let link = LinkKey { domain, code: Code::from_stored(&*row.code) };
    json!({
        "date": atom(row.clicked_at),
        "referer": if row.referrer.contains('.') { format!("https://{}/", row.referrer) } else { String::new() },
        "userAgent": "",
        "visitLocation": location,
        "potentialBot": row.bot,
        "visitedUrl": call.service.policy().base_url.short_url(&link),
        "redirectUrl": null,
    })
}
