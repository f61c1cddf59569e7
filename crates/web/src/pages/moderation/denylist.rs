use std::io::Cursor;

use askama::Template;
use linnet_domain::Host;
use linnet_link_files::HostList;

use crate::forms::form::Form;
use crate::pager::Pager;
use crate::reply::done::Done;
use crate::reply::outcome::Outcome;
use crate::request::context::PageContext;
use crate::request::fields::Fields;

/// Each removal is a write of its own.
const MAX_REMOVALS: usize = 100;

#[derive(Template)]
#[template(path = "settings/denylist.html")]
struct DenylistPage<'a> {
    context: &'a PageContext,
    form: &'a Form,
    hosts: Vec<Host>,
    pager: Pager,
}

pub async fn list(context: PageContext) -> Outcome {
    page(&context, &Form::default()).await
}

/// Adds the hosts, or with `remove`, takes them off.
pub async fn submit(context: PageContext) -> Outcome {
    let PageContext { service, caller, sent, .. } = &context;
    caller.require_root("the denylist")?;
    let hosts = match read_hosts(sent) {
        Ok(hosts) => hosts,
        Err(cause) => return page(&context, &Form::faulted(sent.clone(), "hosts", cause)).await,
    };
    if sent.has("remove") {
        for host in &hosts {
            service.moderation().allow_host(caller, host).await?;
        }
        return Done::Allowed.then_show("/app/denylist");
    }
    match service.moderation().deny_hosts(caller, &hosts).await {
        Ok(_) => Done::Denied.then_show("/app/denylist"),
        Err(error) => page(&context, &Form::refused(sent.clone(), error)?).await,
    }
}

fn read_hosts(sent: &Fields) -> Result<Vec<String>, String> {
    let text = sent.all("hosts").next().unwrap_or_default().to_owned();
    let list = HostList::read(Cursor::new(text)).map_err(|error| error.to_string())?;
    if let Some((line, cause)) = list.rejected.first() {
        Err(format!("line {line}: {cause}"))
    } else if list.hosts.is_empty() {
        Err("enter a host, such as bad.example".to_owned())
    } else if sent.has("remove") && list.hosts.len() > MAX_REMOVALS {
        Err(format!("remove at most {MAX_REMOVALS} at a time"))
    } else {
        Ok(list.hosts.iter().map(Host::to_string).collect())
    }
}

async fn page(context: &PageContext, form: &Form) -> Outcome {
    let mut page =
        context.service.moderation().denied_hosts(&context.caller, Pager::cursor(context)).await?;
    page.items.sort();
    let pager = Pager::new(context, "/app/denylist", &Fields::default(), page.next.as_ref());
    form.send(&DenylistPage { context, form, hosts: page.items, pager })
}
