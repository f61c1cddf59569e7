//! Root chooses the workspace to look at.

use askama::Template;
use axum::response::IntoResponse;
use linnet_domain::Workspace;
use linnet_service::ServiceError;

use crate::pager::Pager;
use crate::reply::outcome::{Outcome, render, see_other};
use crate::request::context::PageContext;
use crate::request::cookies;
use crate::request::fields::Fields;

#[derive(Template)]
#[template(path = "settings/workspaces.html")]
struct WorkspacesPage<'a> {
    context: &'a PageContext,
    workspaces: Vec<Workspace>,
    pager: Pager,
}

pub async fn list(context: PageContext) -> Outcome {
    let page =
        context.service.access().list_workspaces(&context.caller, Pager::cursor(&context)).await?;
    let pager = Pager::new(&context, "/app/workspaces", &Fields::default(), page.next.as_ref());
    render(&WorkspacesPage { context: &context, workspaces: page.items, pager })
}

pub async fn choose(context: PageContext) -> Outcome {
    context.caller.require_root("choosing a workspace")?;
    let name: Workspace = context.sent.text("workspace").parse().map_err(ServiceError::from)?;
    let base_url = &context.service.policy().base_url;
    let cookie = cookies::write(cookies::WORKSPACE, Some(name.as_str()), base_url);
    Ok((cookie, see_other("/app/links")).into_response())
}
