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
    let PageContext { service, caller, .. } = &context;
    let read = async |cursor: Option<String>| {
        service.access().list_workspaces(caller, cursor.as_deref()).await
    };
    let (workspaces, pager) =
        Pager::read(&context, "/app/workspaces", &Fields::default(), read).await?;
    render(&WorkspacesPage { context: &context, workspaces, pager })
}

pub async fn choose(context: PageContext) -> Outcome {
    context.caller.require_root("choosing a workspace")?;
    let name: Workspace = context.sent.text("workspace").parse().map_err(ServiceError::from)?;
    let base_url = &context.service.policy().base_url;
    let cookie = cookies::write(cookies::WORKSPACE, Some(name.as_str()), base_url);
    Ok((cookie, see_other("/app/links")).into_response())
}
