//! Dub's API. It lists one folder at a time, beginning here with the links that are in none.
//!
//! A folder's first page is in the order of dates, and its other pages in the order of ids. So those are walked
//! from one link, the *anchor*, in both directions.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;

use super::{Object, OldService, Page, bad_resume, if_offered};

/// The most that Dub gives.
const LINKS_A_PAGE: usize = 100;
const FOLDERS_A_PAGE: &str = "50";
const UP: &str = "endingBefore";
const DOWN: &str = "startingAfter";

#[derive(Deserialize)]
struct Folder {
    id: String,
}

/// A place is a folder, and then perhaps the anchor, a direction and a cursor, with commas between them.
pub(super) async fn page(service: &OldService, place: Option<&str>) -> Result<Page> {
    let (folder, walk) = match place.unwrap_or_default().split(',').collect::<Vec<_>>()[..] {
        [folder] => (folder, None),
        [folder, anchor, direction @ (UP | DOWN), cursor] => {
            (folder, Some((anchor, direction, cursor)))
        }
        _ => return Err(bad_resume().into()),
    };
    let size = LINKS_A_PAGE.to_string();
    let mut query = vec![("pageSize", size.as_str()), ("showArchived", "true")];
    query.extend((!folder.is_empty()).then_some(("folderId", folder)));
    query.extend(walk.map(|(_, direction, cursor)| (direction, cursor)));
    let mut links: Vec<Object> = service.get(&["links"], &query).await?;

    let id = |link: Option<&Object>| {
        link.and_then(|link| link.get("id")?.as_str()).unwrap_or_default().to_owned()
    };
    let (first, last) = (id(links.first()), id(links.last()));
    let next = match (walk, links.len() >= LINKS_A_PAGE) {
        (None, true) => Some(format!("{folder},{first},{UP},{first}")),
        (Some((anchor, UP, _)), true) => Some(format!("{folder},{anchor},{UP},{first}")),
        (Some((anchor, UP, _)), false) => Some(format!("{folder},{anchor},{DOWN},{anchor}")),
        (Some((anchor, ..)), true) => Some(format!("{folder},{anchor},{DOWN},{last}")),
        (_, false) => folder_after(service, folder).await?,
    };
    // Every domain has a root link, which leads nowhere until someone gives it a target.
    links.retain(|link| link.get("url").is_some_and(|url| url != ""));
    links.iter_mut().for_each(add_unicode_address);
    Ok(Page { links, total: None, next })
}

/// A plan without folders refuses to list them.
async fn folder_after(service: &OldService, done: &str) -> Result<Option<String>> {
    let mut ids = BTreeSet::new();
    for number in 1_u32.. {
        let query = [("pageSize", FOLDERS_A_PAGE), ("page", &number.to_string())];
        let folders: Vec<Folder> =
            if_offered(service.get(&["folders"], &query).await)?.unwrap_or_default();
        let known = ids.len();
        ids.extend(folders.into_iter().map(|folder| folder.id));
        if ids.len() == known {
            break;
        }
    }
    Ok(ids.into_iter().find(|id| id.as_str() > done))
}

/// Dub stores a key that is not ASCII as Punycode, and answers to both forms.
fn add_unicode_address(link: &mut Object) {
    let key = link.get("key").and_then(Value::as_str).and_then(|key| key.strip_prefix("xn--"));
    if let Some(key) = key.and_then(idna::punycode::decode_to_string) {
        link.insert("custom_url".to_owned(), format!("/{key}").into());
    }
}
