//! A bookmark that opens the link form for the page that is being read.

use askama::Template;
use linnet_domain::{Role, Title};

use crate::reply::{Outcome, render};
use crate::request::PageContext;

#[derive(Template)]
#[template(path = "links/bookmarklet.html")]
struct BookmarkletPage<'a> {
    context: &'a PageContext,
    script: String,
}

pub async fn show(context: PageContext) -> Outcome {
    context.caller.require_role(Role::Write, "creating a link")?;
    let form = serde_json::json!(format!("{}/app/new?", context.service.policy().base_url));
    let fields =
        format!("{{url:location.href,title:document.title.slice(0,{})}}", Title::MAX_CHARS);
    let script = format!(
        "javascript:void(window.open({form}+new URLSearchParams({fields}),'_blank','noopener'))"
    );
    render(&BookmarkletPage { context: &context, script })
}
