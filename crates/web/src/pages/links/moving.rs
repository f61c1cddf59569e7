//! Root moves a link to another workspace.

use askama::Template;
use linnet_wire::LinkPatch;

use crate::forms::Form;
use crate::reply::{Done, Outcome};
use crate::request::{Fields, LinkPath, PageContext};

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
    let edit =
        LinkPatch { workspace: Some(sent.text("workspace").to_owned()), ..LinkPatch::default() };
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
