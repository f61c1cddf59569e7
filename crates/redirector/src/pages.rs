//! The pages that people see in place of a redirect.

use std::collections::BTreeSet;

use axum::http::StatusCode;
use linnet_domain::{BaseUrl, Link};
use linnet_runtime::Notice;

use crate::resolve::NoRedirect;

const TARGET: &str = r#"<p class="target"><a href="{}" rel="nofollow">{}</a></p>"#;
const REPORT_FORM: &str = r#"<details><summary>Report this link</summary>
<form method="post" action="{}/app/report"><input type="hidden" name="short_url" value="{}">
<label for="reason">What is wrong with it?</label>
<textarea id="reason" name="reason" rows="4" maxlength="2000" required></textarea>
<button>Send report</button></form></details>"#;

pub fn home() -> Notice {
    Notice::new(
        StatusCode::OK,
        "Short links live here",
        "This address is only the first part of a link. Check whether its end was cut off.",
    )
}

/// `/{code}+`: where a link goes, before one follows it.
pub fn preview(link: &Link, base_url: &BaseUrl) -> Notice {
    let short_url = base_url.short_url(&link.key);
    let targets: BTreeSet<_> = link.served_targets().collect();
    let hosts: BTreeSet<_> = targets.iter().filter_map(|target| target.host()).collect();
    let title = match Vec::from_iter(hosts).as_slice() {
        [host] => format!("This link leads to {host}"),
        _ => "This link leads to several sites".to_owned(),
    };
    let verb = if targets.len() == 1 { "goes to" } else { "sends each visitor to one of" };
    let notice = Notice::new(StatusCode::OK, &title, &format!("{short_url} {verb}:"));
    let fixedness = if link.editable {
        "It can be edited: its owner may change where it leads."
    } else {
        "It cannot be edited: it will never lead anywhere else."
    };
    (targets.into_iter().fold(notice, |notice, target| notice.add(TARGET, &[target.as_str(); 2])))
        .add("<p>{}</p>", &[fixedness])
        .add(REPORT_FORM, &[&base_url.to_string(), &short_url])
}

impl From<NoRedirect> for Notice {
    fn from(cause: NoRedirect) -> Self {
        match cause {
            NoRedirect::Unknown => Self::new(
                StatusCode::NOT_FOUND,
                "This link does not exist",
                "Check how it is spelt. Capital and small letters can matter.",
            ),
            NoRedirect::NotStarted => Self::new(
                StatusCode::NOT_FOUND,
                "This link is not open yet",
                "You have the right address. Please come back later.",
            ),
            NoRedirect::Gone => Self::new(
                StatusCode::GONE,
                "This link is no longer active",
                "It has expired, or its owner has switched it off.",
            ),
            NoRedirect::Blocked => Self::new(
                StatusCode::GONE,
                "This link was blocked for your safety",
                "It may have led to a scam or to harmful software. Be careful with other links \
                from the same sender. If you gave a password there earlier, change it.",
            ),
            NoRedirect::Unavailable => Self::new(
                StatusCode::SERVICE_UNAVAILABLE,
                "Please try again in a moment",
                "This link cannot be looked up right now. The fault is ours.",
            ),
        }
    }
}
