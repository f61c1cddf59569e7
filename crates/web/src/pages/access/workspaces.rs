//! Root makes workspaces. Root and people choose the one to look at.

use askama::Template;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use linnet_domain::{Role, Workspace};
use linnet_runtime::Problem;
use linnet_service::ServiceError;

use crate::forms::Form;
use crate::pager::Pager;
use crate::reply::Done;
use crate::reply::outcome::{Outcome, see_other};
use crate::request::cookies::{self, SetCookie};
use crate::request::{Fields, PageContext};

#[derive(Template)]
#[template(path = "access/workspaces.html")]
struct WorkspacesPage<'a> {
    context: &'a PageContext,
    form: &'a Form,
    /// Root has no role in them.
    workspaces: Vec<(Workspace, Option<Role>)>,
    pager: Pager,
}

pub async fn list(context: PageContext) -> Outcome {
    page(&context, &Form::opened(&context, Fields::default().with("workspace", ""))).await
}

pub async fn create(context: PageContext) -> Outcome {
    let PageContext { service, caller, sent, .. } = &context;
    match service.access().create_workspace(caller, sent.text("workspace")).await {
        Ok(name) => {
            let next = if context.has_sign_on() { "/app/members" } else { "/app/keys" };
            Ok((cookie(&context, &name), Done::WorkspaceMade.then_show(next)).into_response())
        }
        Err(error) => page(&context, &Form::refused(sent.clone(), error)?).await,
    }
}

/// The cookie only says which workspace is wanted. Each request checks it against the person's roles.
pub async fn choose(context: PageContext) -> Outcome {
    if !context.is_person() {
        context.caller.require_root("choosing a workspace")?;
    }
    let name: Workspace = context.sent.text("workspace").parse().map_err(ServiceError::from)?;
    if context.is_person() {
        let own = context.service.access().own_workspaces(&context.caller).await?;
        if own.iter().all(|(workspace, _)| *workspace != name) {
            let advice = "you have no role in that workspace; ask one of its admins to add you";
            return Err(Problem::new(StatusCode::FORBIDDEN, "forbidden", advice).into());
        }
    }
    Ok((cookie(&context, &name), see_other("/app/links")).into_response())
}

fn cookie(context: &PageContext, name: &Workspace) -> SetCookie {
    cookies::write(cookies::WORKSPACE, Some(name.as_str()), &context.service.policy().base_url)
}

async fn page(context: &PageContext, form: &Form) -> Outcome {
    let access = context.service.access();
    let caller = &context.caller;
    let (workspaces, pager) = if context.is_person() {
        let own = access.own_workspaces(caller).await?.into_iter();
        (own.map(|(name, role)| (name, Some(role))).collect(), Pager::default())
    } else {
        let read =
            async |cursor: Option<String>| access.list_workspaces(caller, cursor.as_deref()).await;
        let (names, pager) =
            Pager::read(context, "/app/workspaces", &Fields::default(), read).await?;
        (names.into_iter().map(|name| (name, None)).collect(), pager)
    };
    form.send(&WorkspacesPage { context, form, workspaces, pager })
}
