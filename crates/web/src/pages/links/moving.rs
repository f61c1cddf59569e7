//! Root moves a link to another workspace.

use askama::Template;
use linnet_wire::EditRequest;

use crate::forms::form::Form;
use crate::reply::done::Done;
use crate::reply::outcome::Outcome;
use crate::request::context::PageContext;
use crate::request::fields::Fields;
use crate::request::link_path::LinkPath;

#[derive(Template)]
#[template(path = "links/move.html")]
struct MovePage<'a> {
    context: &'a PageContext,
    form: &'a Form,
    path: &'a LinkPath,
    name: String,
}

pub async fn show(path: LinkPath, context: PageContext) -> Outcome {
    page(&context, &path, &Form::opened(&context, Fields::default())).await
}

pub async fn submit(path: LinkPath, context: PageContext) -> Outcome {
    let PageContext { service, caller, sent, .. } = &context;
    let edit = EditRequest {
        workspace: Some(sent.text("workspace").to_owned()),
        ..EditRequest::default()
    };
    match service.links().edit(caller, &path.name, &edit).await {
        Ok(_) => Done::Moved.then_show(&path.page()),
        Err(error) => page(&context, &path, &Form::refused(sent.clone(), error)?).await,
    }
}

async fn page(context: &PageContext, path: &LinkPath, form: &Form) -> Outcome {
    let link = context.service.links().reachable(&context.caller, &path.name).await?;
    context.caller.require_root("moving a link")?;
    form.send(&MovePage { context, form, path, name: context.short_name(&link.key) })
}
