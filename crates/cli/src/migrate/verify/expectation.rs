//! What a row says that a visitor should get.

use jiff::Timestamp;
use linnet_domain::Target;
use linnet_link_files::{OldLink, OldPassword};
use reqwest::StatusCode;

use super::probe::Answer;

pub enum Expectation<'a> {
    Redirect(&'a OldLink),
    Fallback(&'a str),
    /// HEAD uses nothing up, and so learns no target.
    Protected,
    /// The file lacks its password, so it is stopped until it has been given one.
    StoppedOrProtected,
    NoRedirect {
        status: StatusCode,
        because: &'static str,
    },
}

impl<'a> Expectation<'a> {
    pub fn of(link: &'a OldLink, now: Timestamp) -> Self {
        let ended = |because| match link.options.expired_url.value() {
            Some(target) => Self::Fallback(target),
            None => Self::NoRedirect { status: StatusCode::GONE, because },
        };
        if link.is_stopped() || link.blocked || link.erased {
            Self::NoRedirect { status: StatusCode::GONE, because: "is stopped" }
        } else if link.password == Some(OldPassword::Withheld) {
            Self::StoppedOrProtected
        } else if link.expires_at.is_some_and(|end| end <= now) {
            ended("has expired")
        } else if link.starts_at.is_some_and(|start| start > now) {
            Self::NoRedirect { status: StatusCode::NOT_FOUND, because: "has not started" }
        } else if link.clicks_allowed() == Some(0) {
            ended("is used up")
        } else if link.password.is_some() || link.max_clicks.is_some() {
            Self::Protected
        } else {
            Self::Redirect(link)
        }
    }

    /// How the answer falls short, if it does.
    pub fn unmet_by(&self, Answer { status, location }: &Answer) -> Option<String> {
        let found = match location {
            Some(location) => format!("leads to {location}"),
            None => format!("answers {status}"),
        };
        match *self {
            Self::Redirect(link) if location.as_ref().is_some_and(|to| may_lead(link, to)) => None,
            Self::Redirect(link) => Some(format!("{found}, but should lead to {}", link.target)),
            Self::Fallback(target) if location.as_deref() == Some(target) => None,
            Self::Fallback(target) => Some(format!("{found}, but should fall back to {target}")),
            Self::Protected if *status == StatusCode::OK => None,
            Self::StoppedOrProtected if matches!(*status, StatusCode::OK | StatusCode::GONE) => {
                None
            }
            Self::Protected if location.is_none() => {
                Some(format!("{found}, but in the file it still lets visitors through"))
            }
            Self::Protected | Self::StoppedOrProtected => {
                Some(format!("{found}, but in the file it has a password or a click limit"))
            }
            Self::NoRedirect { status: expected, .. } if expected == *status => None,
            Self::NoRedirect { because, .. } => {
                Some(format!("{found}, but in the file it {because}"))
            }
        }
    }
}

/// A rule or a variant may apply to this visitor.
fn may_lead(link: &OldLink, location: &str) -> bool {
    let rules = link.options.rules.iter().flatten().map(|rule| &rule.url);
    let others = rules.chain(link.options.variants.iter().flatten().map(|variant| &variant.url));
    let others = others.filter_map(|url| Target::parse_with_any_scheme(url).ok());
    others.chain([link.target.clone()]).any(|target| target.as_str() == location)
}
