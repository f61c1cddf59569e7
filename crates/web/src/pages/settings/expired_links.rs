//! The page that sets how long expired links are kept.

use askama::Template;
use linnet_domain::Role;

use crate::forms::{Form, pasted};
use crate::reply::{Done, Outcome};
use crate::request::{Fields, PageContext};

const DAYS: &str = "keep_expired_days";

#[derive(Template)]
#[template(path = "settings/expired_links.html")]
struct ExpiredLinksPage<'a> {
    context: &'a PageContext,
    form: &'a Form,
}

pub async fn show(context: PageContext) -> Outcome {
    let PageContext { service, caller, chosen_workspace, .. } = &context;
    caller.require_role(Role::Admin, "setting how long expired links are kept")?;
    let kept = service.links().expired_retention(caller, chosen_workspace.as_deref()).await?;
    let form = Form::opened(&context, Fields::default().with_all(DAYS, kept));
    form.send(&ExpiredLinksPage { context: &context, form: &form })
}

pub async fn save(context: PageContext) -> Outcome {
    let PageContext { service, caller, sent, chosen_workspace, .. } = &context;
    caller.require_role(Role::Admin, "setting how long expired links are kept")?;
    let days = sent.given(DAYS).map(|text| pasted::whole_number(&text).unwrap_or(0));
    match days.map(|days| service.links().parse_expired_retention(days)).transpose() {
        Ok(kept) => {
            service
                .links()
                .set_expired_retention(caller, chosen_workspace.as_deref(), kept)
                .await?;
            Done::Saved.then_show(&context.path)
        }
        Err(error) => {
            let form = Form::refused(sent.clone(), error)?;
            form.send(&ExpiredLinksPage { context: &context, form: &form })
        }
    }
}
