//! Decides whether a visitor gets a link's target, or a page: it checks the status, the password and the
//! click limit.

use axum::http::header::USER_AGENT;
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, Method};
use linnet_domain::{Link, Status, Target, agent, pass};
use linnet_runtime::header_text;
use linnet_store::Write;

use crate::Redirector;
use crate::resolve::{Found, NoRedirect};

static PURPOSE_HEADERS: [HeaderName; 4] = {
    let [first, second, third, fourth] = agent::PURPOSE_HEADERS;
    [
        HeaderName::from_static(first),
        HeaderName::from_static(second),
        HeaderName::from_static(third),
        HeaderName::from_static(fourth),
    ]
};

pub enum Admission<'a> {
    Granted,
    /// The link is live, and the visitor gets a page in place of its target.
    Withheld,
    Fallback(&'a Target),
}

impl Redirector {
    /// A visitor who `may_pass` uses up one click of a limit.
    pub async fn admit<'a>(
        &self,
        found: &'a Found,
        may_pass: bool,
    ) -> Result<Admission<'a>, NoRedirect> {
        let link = &*found.link;
        let ended = |cause| link.fallback.as_ref().map(Admission::Fallback).ok_or(cause);
        match link.status(found.at) {
            Status::Active => {}
            Status::Expired | Status::UsedUp => return ended(NoRedirect::Gone),
            Status::Scheduled => return Err(NoRedirect::NotStarted),
            Status::Blocked => return Err(NoRedirect::Blocked),
            Status::Disabled | Status::Retired => return Err(NoRedirect::Gone),
        }
        let is_used_up = match link.click_limit {
            None => false,
            Some(limit) if may_pass => {
                Box::pin(self.limits.take_click(&link.id, limit)).await? == Write::Lost
            }
            Some(_) => Box::pin(self.limits.clicks_left(&[link])).await?.get(&link.id) == Some(&0),
        };
        match (is_used_up, may_pass) {
            (true, _) => ended(NoRedirect::UsedUp),
            (false, true) => Ok(Admission::Granted),
            (false, false) => Ok(Admission::Withheld),
        }
    }
}

/// Whether a link may show a password form or a button in place of redirecting.
pub fn has_gate(link: &Link) -> bool {
    link.is_protected() || link.card.is_some()
}

pub fn may_pass(Found { link, at, .. }: &Found, request: &Parts) -> bool {
    if !has_gate(link) {
        return true;
    }
    if link.is_protected() && (request.method != Method::GET || is_prefetch(&request.headers)) {
        return false;
    }
    let user_agent = header_text(&request.headers, USER_AGENT);
    let is_stopped = link.password.is_some()
        || (link.click_limit.is_some() && agent::is_preview_or_crawler(&user_agent))
        || agent::is_chat_preview(&user_agent);
    !is_stopped || pass::is_in(request.uri.query().unwrap_or_default(), link, *at)
}

pub fn is_prefetch(headers: &HeaderMap) -> bool {
    PURPOSE_HEADERS
        .iter()
        .any(|name| headers.contains_key(name) && agent::is_prefetch(&header_text(headers, name)))
}
