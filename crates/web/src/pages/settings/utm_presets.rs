//! UTM values that are saved for the link form.

use askama::Template;
use linnet_domain::UtmPreset;
use linnet_wire::UtmPresetBody;

use crate::forms::Form;
use crate::reply::{Done, Outcome};
use crate::request::{Fields, PageContext};

const LIST: &str = "/app/utm-presets";

#[derive(Template)]
#[template(path = "settings/utm_presets.html")]
struct PresetsPage<'a> {
    context: &'a PageContext,
    form: &'a Form,
    presets: Vec<UtmPreset>,
}

pub async fn list(context: PageContext) -> Outcome {
    page(&context, &Form::opened(&context, Fields::default())).await
}

pub async fn submit(context: PageContext) -> Outcome {
    let PageContext { service, caller, sent, chosen_workspace, .. } = &context;
    let workspace = chosen_workspace.as_deref();
    if let Some(name) = sent.given("remove") {
        service.analytics().remove_utm_preset(caller, workspace, &name).await?;
        return Done::PresetRemoved.then_show(LIST);
    }
    let body = UtmPresetBody::new(
        sent.text("name").to_owned(),
        UtmPreset::PARAMETERS.map(|name| sent.given(name)),
    );
    match service.analytics().save_utm_preset(caller, workspace, &body).await {
        Ok(_) => Done::Saved.then_show(LIST),
        Err(error) => page(&context, &Form::refused(sent.clone(), error)?).await,
    }
}

async fn page(context: &PageContext, form: &Form) -> Outcome {
    let PageContext { service, caller, chosen_workspace, .. } = context;
    let presets = service.analytics().utm_presets(caller, chosen_workspace.as_deref()).await?;
    form.send(&PresetsPage { context, form, presets })
}
