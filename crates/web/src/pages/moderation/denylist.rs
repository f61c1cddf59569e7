use std::io::Cursor;

use askama::Template;
use linnet_domain::Host;
use linnet_link_files::HostList;

use super::denial::DenialPage;
use crate::forms::Form;
use crate::pager::Pager;
use crate::reply::{Done, Outcome, render};
use crate::request::{Fields, PageContext};

/// Each removal is a write of its own.
const MAX_REMOVALS: usize = 100;

#[derive(Template)]
#[template(path = "moderation/denylist.html")]
struct DenylistPage<'a> {
    context: &'a PageContext,
    form: &'a Form,
    hosts: Vec<Host>,
    pager: Pager,
}

pub async fn list(context: PageContext) -> Outcome {
    page(&context, &Form::opened(&context, Fields::default())).await
}

/// Adds the hosts once that is `confirmed`, or with `remove`, takes them off.
pub async fn submit(context: PageContext) -> Outcome {
    let PageContext { service, caller, sent, .. } = &context;
    caller.require_root("the denylist")?;
    let hosts = match read_hosts(sent) {
        Ok(hosts) => hosts,
        Err(cause) => return page(&context, &Form::faulted(sent.clone(), "hosts", cause)).await,
    };
    let error = if sent.has("remove") {
        return remove(&context, hosts).await;
    } else if sent.has("confirmed") {
        match service.moderation().deny_hosts(caller, &hosts, true).await {
            Ok(_) => return Done::Denied.then_show("/app/denylist"),
            Err(error) => error,
        }
    } else {
        match DenialPage::about(&context, &hosts).await {
            Ok(question) => return render(&question),
            Err(error) => error,
        }
    };
    page(&context, &Form::refused(sent.clone(), error)?).await
}

async fn remove(context: &PageContext, mut hosts: Vec<String>) -> Outcome {
    // Parents go first, so that none is said to cover a host and then goes too.
    hosts.sort_by_key(String::len);
    let mut covering = None;
    let mut unlisted = Vec::new();
    for host in &hosts {
        let removal = context.service.moderation().allow_host(&context.caller, host).await?;
        unlisted.extend((!removal.was_listed).then_some(host));
        covering = removal.covering.or(covering);
    }
    match covering {
        Some(entry) => {
            Done::StillDenied.then_show(&Fields::default().with("q", entry).at("/app/denylist"))
        }
        None => match unlisted[..] {
            [] => Done::Allowed.then_show("/app/denylist"),
            _ if unlisted.len() < hosts.len() => Done::PartlyAllowed.then_show("/app/denylist"),
            // The search shows the entries that may have been meant, such as its subdomains.
            [only] => {
                Done::NotListed.then_show(&Fields::default().with("q", only).at("/app/denylist"))
            }
            _ => Done::NotListed.then_show("/app/denylist"),
        },
    }
}

fn read_hosts(sent: &Fields) -> Result<Vec<String>, String> {
    let text = sent.all("hosts").next().unwrap_or_default().to_owned();
    let list = HostList::read(Cursor::new(text)).map_err(|error| error.to_string())?;
    if let Some((line, cause)) = list.rejected.first() {
        Err(format!("line {line}: {cause}"))
    } else if let Some(remark) = list.remark().filter(|_| list.hosts.is_empty()) {
        Err(remark)
    } else if list.hosts.is_empty() {
        Err("enter a host, such as bad.example".to_owned())
    } else if sent.has("remove") && list.hosts.len() > MAX_REMOVALS {
        Err(format!("remove at most {MAX_REMOVALS} at a time"))
    } else {
        Ok(list.hosts.iter().map(Host::to_string).collect())
    }
}

async fn page(context: &PageContext, form: &Form) -> Outcome {
    let PageContext { service, caller, query, .. } = context;
    let search = query.given("q");
    let read = async |cursor: Option<String>| {
        service.moderation().denied_hosts(caller, search.as_deref(), cursor.as_deref()).await
    };
    let (mut hosts, pager) =
        Pager::read(context, "/app/denylist", &query.only(&["q"]), read).await?;
    hosts.sort();
    form.send(&DenylistPage { context, form, hosts, pager })
}
