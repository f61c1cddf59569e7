//! The page that turns the checking of targets on and off.

use askama::Template;
use linnet_domain::Role;

use crate::reply::{Done, Outcome, render};
use crate::request::PageContext;

#[derive(Template)]
#[template(path = "settings/target_checks.html")]
struct TargetChecksPage<'a> {
    context: &'a PageContext,
    is_on: bool,
}

pub async fn show(context: PageContext) -> Outcome {
    let PageContext { service, caller, chosen_workspace, .. } = &context;
    caller.require_role(Role::Admin, "setting whether targets are checked")?;
    let is_on = service.checks().is_on(caller, chosen_workspace.as_deref()).await?;
    render(&TargetChecksPage { context: &context, is_on })
}

pub async fn save(context: PageContext) -> Outcome {
    let PageContext { service, caller, sent, chosen_workspace, .. } = &context;
    service
        .checks()
        .turn(caller, chosen_workspace.as_deref(), sent.text("check_targets") == "on")
        .await?;
    Done::Saved.then_show(&context.path)
}
