use std::io::Cursor;

use askama::Template;
use linnet_domain::Host;
use linnet_link_files::HostList;

use crate::fields::Fields;
use crate::form::Form;
use crate::outcome::{Done, Outcome};
use crate::pager::Pager;
use crate::visit::Visit;

/// Each removal is a write of its own.
const MAX_REMOVALS: usize = 100;

#[derive(Template)]
#[template(path = "settings/denylist.html")]
struct DenylistPage<'a> {
    visit: &'a Visit,
    form: &'a Form,
    hosts: Vec<Host>,
    pager: Pager,
}

pub async fn list(visit: Visit) -> Outcome {
    page(&visit, &Form::default()).await
}

/// Adds the hosts, or with `remove`, takes them off.
pub async fn submit(visit: Visit) -> Outcome {
    let Visit { service, caller, sent, .. } = &visit;
    caller.require_root("the denylist")?;
    let hosts = match read_hosts(sent) {
        Ok(hosts) => hosts,
        Err(cause) => return page(&visit, &Form::faulted(sent.clone(), "hosts", cause)).await,
    };
    if sent.has("remove") {
        for host in &hosts {
            service.allow_host(caller, host).await?;
        }
        return Done::ALLOWED.then_show("/app/denylist");
    }
    match service.deny_hosts(caller, &hosts).await {
        Ok(_) => Done::DENIED.then_show("/app/denylist"),
        Err(error) => page(&visit, &Form::refused(sent.clone(), error)?).await,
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

async fn page(visit: &Visit, form: &Form) -> Outcome {
    let mut page = visit.service.denied_hosts(&visit.caller, Pager::cursor(visit)).await?;
    page.items.sort();
    let pager = Pager::new(visit, "/app/denylist", &Fields::default(), page.next.as_ref());
    form.send(&DenylistPage { visit, form, hosts: page.items, pager })
}
