use askama::Template;
use linnet_domain::{Action, AuditEntry};
use linnet_wire::AuditQuery;

use crate::pager::Pager;
use crate::reply::{Outcome, render};
use crate::request::{Fields, PageContext};

const PAGE: usize = 50;

#[derive(Template)]
#[template(path = "access/audit.html")]
struct AuditPage<'a> {
    context: &'a PageContext,
    entries: Vec<AuditEntry>,
    pager: Pager,
}

pub async fn list(context: PageContext) -> Outcome {
    let read = async |cursor| {
        let query = AuditQuery { workspace: None, limit: Some(PAGE), cursor };
        context.service.access().audit_trail(&context.caller, &query).await
    };
    let (entries, pager) = Pager::read(&context, "/app/audit", &Fields::default(), read).await?;
    render(&AuditPage { context: &context, entries, pager })
}

fn in_words(action: &Action) -> String {
    action.to_string().replace(['.', '_'], " ")
}
