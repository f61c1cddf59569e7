//! The Previous and Next buttons of a list.
//!
//! A cursor only leads forwards, so an address holds its page's number and the latest few cursors. When
//! going back has used those up, the list is read again from its start.

use linnet_domain::Page;
use linnet_service::Result;

use crate::request::{Fields, PageContext};

/// Keeps an address short.
const MAX_TRAIL: usize = 12;
/// Keeps a walk short. Further on than this, the way back is to the first page, and says so.
const MAX_WALK: usize = 100;

#[derive(Default)]
pub struct Pager {
    /// With its label.
    pub previous: Option<(&'static str, String)>,
    pub next: Option<String>,
}

impl Pager {
    /// Reads the page that the address asks for. `kept` is the rest of its query, such as a filter.
    pub async fn read<T, Reading: Future<Output = Result<Page<T>>>>(
        context: &PageContext,
        path: &str,
        kept: &Fields,
        read_after: impl Fn(Option<String>) -> Reading,
    ) -> Result<(Vec<T>, Self)> {
        let mut trail: Vec<_> = context.query.all("cursor").map(str::to_owned).collect();
        let mut number = context.query.text("page").parse().unwrap_or(0).max(trail.len() + 1);
        if trail.is_empty() {
            while trail.len() + 1 < number.min(MAX_WALK) {
                let Some(next) = read_after(trail.last().cloned()).await?.next else { break };
                trail.push(next.to_string());
            }
            number = trail.len() + 1;
        }
        let Page { items, next } = read_after(trail.last().cloned()).await?;

        let address = |number: usize, trail: &[String]| {
            let recent = &trail[trail.len().saturating_sub(MAX_TRAIL)..];
            let numbered = kept.clone().with_all("page", Some(number).filter(|&number| number > 1));
            numbered.with_all("cursor", recent).at(path)
        };
        let previous = trail.split_last().map(|(_, earlier)| match earlier {
            [] if number - 1 > MAX_WALK => ("First page", address(1, &[])),
            _ => ("Previous", address(number - 1, earlier)),
        });
        let next = next.map(|cursor| {
            trail.push(cursor.to_string());
            address(number.saturating_add(1), &trail)
        });
        Ok((items, Self { previous, next }))
    }
}
