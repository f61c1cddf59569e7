//! The page that sets the workspace's time zone.

use askama::Template;
use jiff::tz;
use linnet_domain::{Calendar, Role};
use linnet_service::Result;

use crate::forms::Form;
use crate::reply::{Done, Outcome};
use crate::request::{Fields, PageContext};

#[derive(Template)]
#[template(path = "settings/time_zone.html")]
struct TimeZonePage<'a> {
    context: &'a PageContext,
    form: &'a Form,
    calendar: Calendar,
    zones: Vec<String>,
}

pub async fn show(context: PageContext) -> Outcome {
    let calendar = calendar(&context).await?;
    let offered = if calendar.changes.is_empty() {
        context.time.zone_name().to_owned()
    } else {
        calendar.zone_name()
    };
    page(&context, &Form::opened(&context, Fields::default().with("time_zone", offered)), calendar)
}

pub async fn save(context: PageContext) -> Outcome {
    let PageContext { service, caller, sent, chosen_workspace, .. } = &context;
    match service
        .analytics()
        .set_time_zone(caller, chosen_workspace.as_deref(), sent.text("time_zone"))
        .await
    {
        Ok(_) => Done::ZoneSet.then_show("/app/overview"),
        Err(error) => {
            page(&context, &Form::refused(sent.clone(), error)?, calendar(&context).await?)
        }
    }
}

async fn calendar(
    PageContext { service, caller, chosen_workspace, .. }: &PageContext,
) -> Result<Calendar> {
    caller.require_role(Role::Admin, "setting a time zone")?;
    Ok(service.analytics().calendar(caller, chosen_workspace.as_deref()).await?.1)
}

fn page(context: &PageContext, form: &Form, calendar: Calendar) -> Outcome {
    let zones = tz::db()
        .available()
        .map(|name| name.to_string())
        .filter(|name| name.contains('/'))
        .collect();
    form.send(&TimeZonePage { context, form, calendar, zones })
}
