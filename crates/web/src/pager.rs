use linnet_domain::Cursor;

use crate::request::context::PageContext;
use crate::request::fields::Fields;

/// Keeps an address short. Further back than this, "previous" is the first page.
const MAX_TRAIL: usize = 12;

/// The ways on from a page of a list. A cursor only leads forwards, so the address keeps a trail of them.
pub struct Pager {
    pub previous: Option<String>,
    pub next: Option<String>,
}

impl Pager {
    pub fn cursor(context: &PageContext) -> Option<&str> {
        context.query.all("cursor").last()
    }

    pub fn new(context: &PageContext, path: &str, kept: &Fields, next: Option<&Cursor>) -> Self {
        let trail: Vec<_> = context.query.all("cursor").collect();
        let along = |trail: &[&str]| kept.clone().with_all("cursor", trail);
        let recent = &trail[trail.len().saturating_sub(MAX_TRAIL)..];
        Self {
            previous: trail.split_last().map(|(_, earlier)| along(earlier).at(path)),
            next: next.map(|cursor| along(recent).with("cursor", cursor).at(path)),
        }
    }
}
