//! `/{code}+`: where a link goes, before one follows it.

use std::collections::BTreeSet;

use axum::http::StatusCode;
use linnet_domain::{BaseUrl, Link, Target};

use crate::notice::{Icon, Notice};

const TARGET: &str = r#"<p class="target"><a href="{}" rel="nofollow">{}</a></p>"#;
const REPORT_FORM: &str = r#"<details><summary>Report this link</summary>
<form method="post" action="{}/app/report"><input type="hidden" name="short_url" value="{}">
<label for="reason">What is wrong with it?</label>
<textarea id="reason" name="reason" rows="4" maxlength="2000" required></textarea>
<button>Send report</button></form></details>"#;

/// `targets` are those that this visitor may know of. A protected link has none.
pub fn preview(link: &Link, targets: &BTreeSet<&Target>, base_url: &BaseUrl) -> Notice {
    let short_url = base_url.short_url(&link.key);
    let mut notice = if targets.is_empty() {
        let text = format!("Only someone who opens {short_url} learns where it leads.");
        Notice::new(StatusCode::OK, Icon::Lock, "This link is protected", &text)
    } else {
        let verb = if targets.len() == 1 { "goes to" } else { "sends each visitor to one of" };
        Notice::new(StatusCode::OK, Icon::Link, &heading(targets), &format!("{short_url} {verb}:"))
    };
    targets.iter().for_each(|target| notice.body.add(TARGET, &[target.as_str(); 2]));
    let fixedness = if link.editable {
        "It can be edited: its owner may change where it leads."
    } else if link.routing.fallback.is_some() {
        "Its addresses cannot be edited. It has one for while it is open, and one for after that."
    } else {
        "It cannot be edited: it will never lead anywhere else."
    };
    notice.body.add("<p>{}</p>", &[fixedness]);
    notice.body.add(REPORT_FORM, &[&base_url.to_string(), &short_url]);
    notice
}

fn heading(targets: &BTreeSet<&Target>) -> String {
    let sites = targets.iter().map(|target| target.host().filter(|_| target.is_web()));
    match sites.into_iter().collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>().as_slice() {
        [Some(host)] => format!("This link leads to {host}"),
        [None] => "This link opens an app".to_owned(),
        _ => "This link leads to several sites".to_owned(),
    }
}
