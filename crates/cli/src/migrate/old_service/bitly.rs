//! Bitly's API, version 4: the links of every group that the token can see.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::{Object, OldService, Page, if_offered};
use crate::output;

#[derive(Deserialize)]
struct GroupsReply {
    groups: Vec<Group>,
}

#[derive(Deserialize)]
struct Group {
    guid: String,
}

#[derive(Deserialize)]
struct LinksReply {
    links: Vec<Object>,
    #[serde(default)]
    pagination: Pagination,
}

#[derive(Default, Deserialize)]
struct Pagination {
    /// Empty on the last page.
    next: Option<String>,
    search_after: Option<String>,
}

#[derive(Deserialize)]
struct ClicksReply {
    total_clicks: u64,
}

/// A place is a group, and then perhaps `:` and the query of a later page.
pub(super) async fn page(service: &OldService, place: Option<&str>) -> Result<Page> {
    let (group, later) = place.map(|place| place.split_once(':').unwrap_or((place, ""))).unzip();
    let group = match group {
        Some(group) => group.to_owned(),
        None => group_after(service, None).await?.context("the token has no group at Bitly")?,
    };
    // An archived link still redirects, and is left out unless it is asked for.
    let mut query = vec![("size", "100"), ("archived", "both")];
    let later: Vec<(String, String)> = serde_html_form::from_str(later.unwrap_or_default())?;
    query.extend(later.iter().map(|(name, value)| (name.as_str(), value.as_str())));
    let LinksReply { mut links, pagination } =
        service.get(&["v4", "groups", &group, "bitlinks"], &query).await?;
    add_clicks(service, &mut links, place.is_none()).await?;
    let next = match pagination.query().filter(|_| !links.is_empty()) {
        Some(query) => Some(format!("{group}:{query}")),
        None => group_after(service, Some(&group)).await?,
    };
    Ok(Page { links, total: None, next })
}

async fn group_after(service: &OldService, done: Option<&str>) -> Result<Option<String>> {
    let GroupsReply { groups } = service.get(&["v4", "groups"], &[]).await?;
    Ok(groups.into_iter().map(|group| group.guid).filter(|guid| Some(guid.as_str()) > done).min())
}

/// Each total takes a request of its own, which not every plan may make.
async fn add_clicks(service: &OldService, links: &mut [Object], is_first_page: bool) -> Result<()> {
    let mut has_any = false;
    for link in links {
        let Some((host, code)) =
            link.get("id").and_then(Value::as_str).and_then(|id| id.split_once('/'))
        else {
            continue;
        };
        let path = ["v4", "bitlinks", host, code, "clicks", "summary"];
        match if_offered(service.get(&path, &[("unit", "month"), ("units", "-1")]).await)? {
            Some(ClicksReply { total_clicks }) => {
                link.insert("clicks".to_owned(), total_clicks.into());
                has_any = true;
            }
            None if has_any => {}
            None => {
                if is_first_page {
                    output::remark(
                        "Bitly gives this token no click totals, so links come without them",
                    );
                }
                break;
            }
        }
    }
    Ok(())
}

impl Pagination {
    /// Only the place is taken from the next page's address, so the token goes to no other host.
    fn query(self) -> Option<String> {
        let next = self.next.and_then(|next| Url::parse(&next).ok());
        let pairs = next.iter().flat_map(|url| url.query_pairs().into_owned());
        let after = self
            .search_after
            .filter(|after| !after.is_empty())
            .map(|after| ("search_after".to_owned(), after));
        let mut places = after
            .into_iter()
            .chain(pairs)
            .filter(|(name, _)| name == "search_after" || name == "page");
        serde_html_form::to_string([places.next()?]).ok()
    }
}
