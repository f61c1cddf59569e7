//! Decides whether a visitor gets a link's target, or a page: it checks the status, the password and the
//! click limit.

use axum::http::header::USER_AGENT;
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, Method};
use linnet_domain::pass::{self, Attempt};
use linnet_domain::{Link, Status, Target, agent};
use linnet_runtime::{Viewer, header_text};
use linnet_store::Taken;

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

/// What a visitor has shown, of all that a link can ask for.
#[derive(Clone, Copy)]
pub enum Clearance {
    None,
    Direct,
    /// They pressed the button of the page before the link.
    Pass(Attempt),
}

pub enum Admission<'a> {
    Granted,
    /// They pressed the button twice. The first press used the click, and its answer was dropped.
    Again,
    /// The link is live, and the visitor gets a page in place of its target.
    Withheld,
    Fallback(&'a Target),
}

impl Redirector {
    /// A visitor who has clearance uses up one click of a limit.
    pub async fn admit<'a>(
        &self,
        found: &'a Found,
        clearance: Clearance,
    ) -> Result<Admission<'a>, NoRedirect> {
        let link = &*found.link;
        let ended = |cause| link.routing.fallback.as_ref().map(Admission::Fallback).ok_or(cause);
        match link.status(found.at) {
            Status::Active => {}
            Status::Expired => return ended(NoRedirect::Expired),
            Status::UsedUp => return ended(NoRedirect::UsedUp),
            Status::Scheduled => return Err(NoRedirect::NotStarted),
            Status::Blocked => return Err(NoRedirect::Blocked),
            // A workspace can have its expired links erased, which nobody did by hand.
            Status::Disabled if link.state.erased && link.access.has_expired(found.at) => {
                return Err(NoRedirect::Expired);
            }
            Status::Disabled | Status::Retired => return Err(NoRedirect::Disabled),
        }
        let attempt = match clearance {
            Clearance::Direct => None,
            Clearance::Pass(attempt) => Some(attempt),
            Clearance::None => {
                let is_used_up = link.access.click_limit.is_some()
                    && Box::pin(self.limits.clicks_left(&[link])).await?.get(&link.id) == Some(&0);
                return if is_used_up {
                    ended(NoRedirect::UsedUp)
                } else {
                    Ok(Admission::Withheld)
                };
            }
        };
        let Some(limit) = link.access.click_limit else { return Ok(Admission::Granted) };
        match Box::pin(self.limits.take_click(link, limit, attempt.as_ref(), found.at)).await? {
            Taken::Click => Ok(Admission::Granted),
            Taken::Already => Ok(Admission::Again),
            Taken::NoneLeft => ended(NoRedirect::UsedUp),
        }
    }
}

impl Clearance {
    /// For a request that only looks at a link, and uses nothing up.
    pub fn to_look_at(link: &Link) -> Self {
        if link.is_protected() { Self::None } else { Self::Direct }
    }

    pub fn of(Found { link, at, .. }: &Found, viewer: &Viewer, request: &Parts) -> Self {
        if !has_gate(link) {
            return Self::Direct;
        }
        if link.is_protected() && (request.method != Method::GET || is_prefetch(&request.headers)) {
            return Self::None;
        }
        let header = |name| header_text(&request.headers, name);
        let user_agent = header(USER_AGENT.as_str());
        if let Some(attempt) = pass::attempt_in(request.uri.query().unwrap_or_default(), link, *at)
        {
            return Self::Pass(attempt.by(viewer.address, &user_agent));
        }
        let is_deliberate = || {
            agent::is_deliberate(&user_agent, &header("sec-fetch-mode"), &header("sec-fetch-dest"))
        };
        let is_stopped = link.access.password.is_some()
            || (link.access.click_limit.is_some() && !is_deliberate())
            || agent::is_chat_preview(&user_agent);
        if is_stopped { Self::None } else { Self::Direct }
    }
}

/// Whether a link may show a password form or a button in place of redirecting.
pub fn has_gate(link: &Link) -> bool {
    link.is_protected() || link.labels.card.is_some()
}

pub fn is_prefetch(headers: &HeaderMap) -> bool {
    PURPOSE_HEADERS
        .iter()
        .any(|name| headers.contains_key(name) && agent::is_prefetch(&header_text(headers, name)))
}
