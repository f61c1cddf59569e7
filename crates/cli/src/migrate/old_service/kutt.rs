//! Kutt's API, version 2. An admin's key lists everyone's links, and any other its own.

use anyhow::Result;
use serde::Deserialize;

use super::{Object, OldService, Page, if_offered, number_at};

/// The most that Kutt gives.
const PAGE_SIZE: &str = "50";
/// Words for Kutt's own pages, and the owner's mail address.
const NOT_READ: [&str; 3] = ["relative_created_at", "relative_expire_in", "email"];

#[derive(Deserialize)]
struct LinksReply {
    total: u64,
    data: Vec<Object>,
}

pub(super) async fn page(service: &OldService, place: Option<&str>) -> Result<Page> {
    let skip = number_at(place, 0)?;
    // Before Kutt 3, `all` did what the admin's route does now.
    let query = [("limit", PAGE_SIZE), ("skip", &skip.to_string()), ("all", "true")];
    let LinksReply { total, data: mut links } =
        match if_offered(service.get(&["api", "v2", "links", "admin"], &query).await)? {
            Some(everyones) => everyones,
            None => service.get(&["api", "v2", "links"], &query).await?,
        };
    for link in &mut links {
        link.retain(|field, value| !NOT_READ.contains(&field.as_str()) && !value.is_object());
    }
    let end = skip + links.len() as u64;
    let next = (!links.is_empty() && end < total).then(|| end.to_string());
    Ok(Page { links, total: Some(total), next })
}
