//! The `stats` action of YOURLS's API, which is its only list of links.

use anyhow::{Context, Result};
use reqwest::header::CONTENT_TYPE;
use serde::Deserialize;

use super::{Object, OldService, Page, number_at};

/// The place that asks for every link at once. YOURLS sorts by time alone, so where many links share a
/// second, as after a bulk import, its pages overlap and leave gaps.
pub const ALL: &str = "all";
const PAGE_SIZE: u64 = 1_000;
/// About what PHP can hold by default.
const MOST_AT_ONCE: u64 = 100_000;

#[derive(Deserialize)]
struct StatsReply {
    /// Under `link_1`, `link_2` and so on. It is left out when there are none.
    #[serde(default)]
    links: Object,
    stats: Object,
}

pub(super) async fn page(service: &OldService, place: Option<&str>) -> Result<Page> {
    let is_all = place == Some(ALL);
    let (start, limit) = if is_all { (0, MOST_AT_ONCE) } else { (number_at(place, 0)?, PAGE_SIZE) };
    // As a form, so that the key is in no log.
    let form = serde_html_form::to_string([
        ("action", "stats"),
        ("format", "json"),
        ("filter", "last"),
        ("start", &start.to_string()),
        ("limit", &limit.to_string()),
        ("signature", &service.key),
    ])?;
    let url = service.url(&["yourls-api.php"]);
    let post = || {
        service
            .http
            .post(url.clone())
            .header(CONTENT_TYPE, "application/x-www-form-urlencoded")
            .body(form.clone())
    };
    let StatsReply { links, stats } = service.send(&url, post).await?;

    let total = stats
        .get("total_links")
        .and_then(|total| total.as_u64().or_else(|| total.as_str()?.parse().ok()));
    let total = total.context("YOURLS did not say how many links it has")?;
    let mut links: Vec<_> = links.into_iter().collect();
    links.sort_by_key(|(name, _)| name.len());
    let end = start + links.len() as u64;
    let next = (!is_all && !links.is_empty() && end < total).then(|| end.to_string());
    let links = links.into_iter().map(|(_, link)| serde_json::from_value::<Object>(link));
    Ok(Page { links: links.collect::<Result<_, _>>()?, total: Some(total), next })
}
