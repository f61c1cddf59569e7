//! Root chooses the workspace to look at.

use askama::Template;
use axum::response::IntoResponse;
use linnet_domain::Workspace;
use linnet_service::ServiceError;

use crate::cookies;
use crate::fields::Fields;
use crate::outcome::{Outcome, render, see_other};
use crate::pager::Pager;
use crate::visit::Visit;

#[derive(Template)]
#[template(path = "settings/workspaces.html")]
struct WorkspacesPage<'a> {
    visit: &'a Visit,
    workspaces: Vec<Workspace>,
    pager: Pager,
}

pub async fn list(visit: Visit) -> Outcome {
    let page = visit.service.list_workspaces(&visit.caller, Pager::cursor(&visit)).await?;
    let pager = Pager::new(&visit, "/app/workspaces", &Fields::default(), page.next.as_ref());
    render(&WorkspacesPage { visit: &visit, workspaces: page.items, pager })
}

pub async fn choose(visit: Visit) -> Outcome {
    visit.caller.require_root("choosing a workspace")?;
    let name: Workspace = visit.sent.text("workspace").parse().map_err(ServiceError::from)?;
    let base_url = &visit.service.policy().base_url;
    let cookie = cookies::write(cookies::WORKSPACE, Some(name.as_str()), base_url);
    Ok((cookie, see_other("/app/links")).into_response())
}
