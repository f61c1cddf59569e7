//! The form that makes a link or changes one.

use askama::Template;
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use jiff::SignedDuration;
use linnet_domain::{DomainState, Host, Link, Role, Status, Title, UtmPreset};
use linnet_http::Network;
use linnet_runtime::Problem;
use linnet_service::{ErrorKind, LinkDetails, Result, ServiceError};

use crate::forms::Form;
use crate::forms::link_form::LinkForm;
use crate::reply::{Done, Outcome};
use crate::request::{Fields, LinkPath, PageContext, cookies};

/// Every set of devices, spelt as the form spells a rule's.
const DEVICES: [(&str, &str); 8] = [
    ("", "Any"),
    ("ios", "iOS"),
    ("android", "Android"),
    ("desktop", "Desktop"),
    ("ios, android", "iOS or Android"),
    ("ios, desktop", "iOS or desktop"),
    ("android, desktop", "Android or desktop"),
    ("ios, android, desktop", "Any of the three"),
];

/// How often a save is worked out afresh when someone else's gets in first.
const MAX_TRIES: usize = 5;
const DOMAIN_MEMORY: SignedDuration = SignedDuration::from_hours(24 * 365);

#[derive(Template)]
#[template(path = "links/form/page.html")]
struct FormPage<'a> {
    context: &'a PageContext,
    form: &'a Form,
    parts: LinkForm<'a>,
    /// `None` for a new link.
    link: Option<&'a Link>,
    hosts: Vec<Host>,
    presets: Vec<UtmPreset>,
}

impl FormPage<'_> {
    fn has_targets(&self) -> bool {
        self.link.is_none_or(|link| link.editable)
    }

    fn has_password(&self) -> bool {
        self.link.is_some_and(|link| link.access.password.is_some())
    }

    fn title(&self) -> &'static str {
        match self.link {
            Some(_) => "Edit link",
            None if self.form.fields.has("copy_of") => "Duplicate link",
            None => "Create link",
        }
    }

    /// A refused form puts the cursor in the field at fault instead.
    fn first_focus(&self) -> &'static str {
        if self.form.fields.has("url") { "" } else { " autofocus" }
    }

    fn destination_hint(&self) -> &'static str {
        if self.parts.variant_rows().is_empty() {
            ""
        } else {
            "Unused while the A/B test below runs."
        }
    }

    /// A section with a value in it is shown open.
    fn has_any(&self, names: &[&str]) -> bool {
        !self.form.fields.only(names).is_empty()
    }

    /// Where the form posts to, and where it is left for.
    fn addresses(&self) -> (String, String) {
        match self.link.map(|link| LinkPath::of(&link.key)) {
            Some(path) => (path.to("/edit"), path.page()),
            None => ("/app/new".to_owned(), "/app/links".to_owned()),
        }
    }
}

pub async fn show_new(headers: HeaderMap, context: PageContext) -> Outcome {
    // An alias that comes without a domain is meant for the default one.
    let last_domain =
        cookies::read(&headers, cookies::DOMAIN).filter(|_| !context.query.has("alias"));
    let fields = LinkForm::blank(&context.time)
        .with_all("workspace", &context.chosen_workspace)
        .with_all("domain", context.query.given("domain").or(last_domain))
        .with_all("alias", context.query.given("alias"))
        .with_all("url", context.query.given("url"))
        .with_all("title", context.query.given("title").map(|title| fitted_title(&title)));
    new_page(&context, &Form::opened(&context, fields)).await
}

/// The form for a new link, filled in from an existing one.
pub async fn show_copy(path: LinkPath, context: PageContext) -> Outcome {
    let LinkDetails { link, status, .. } =
        context.service.links().details(&context.caller, &path.name).await?;
    context.caller.require_role(Role::Write, "creating a link")?;
    if link.state.erased || status == Status::Blocked {
        let detail = "a link that is erased or blocked cannot be duplicated";
        return Err(Problem::new(StatusCode::FORBIDDEN, "forbidden", detail).into());
    }
    // Root's copy stays in the original's workspace, which may be the only one with its domain.
    let workspace = (context.chosen_workspace.clone())
        .map(|chosen| link.workspace.as_ref().map_or(chosen, ToString::to_string));
    let fields = LinkForm::copied(&link, &context.time)
        .with_all("workspace", workspace)
        .with("copy_of", context.short_name(&link.key));

    let form = if status == Status::Retired {
        Form::faulted(fields, "domain", "the original's domain is retired; choose another")
    } else if link.access.has_expired(context.service.now()) {
        Form::faulted(fields, "expires_at", "the original has expired; choose a new time, or none")
    } else {
        Form::of(fields)
    };
    new_page(&context, &form).await
}

/// A page's title, as the bookmarklet sends it, may be longer than a link's or have several lines.
fn fitted_title(text: &str) -> String {
    let printable = text.chars().map(|each| if each.is_control() { ' ' } else { each });
    printable.take(Title::MAX_CHARS).collect()
}

pub async fn create(Network(network): Network, context: PageContext) -> Outcome {
    context.caller.require_role(Role::Write, "creating a link")?;
    let sent = LinkForm::read(&context.sent, &context.time);
    if let Some(form) = sent.slip() {
        return new_page(&context, &form).await;
    }
    match context.service.links().create(&context.caller, network, &sent.to_new_link()).await {
        Ok(created) => {
            let done = match created.details.status {
                _ if created.is_repeat => Done::Existed,
                Status::Active => Done::Created,
                _ => Done::Reserved,
            };
            let key = &created.details.link.key;
            let host = key.domain.host().map(Host::as_str);
            let cookie = cookies::write_for(
                DOMAIN_MEMORY,
                cookies::DOMAIN,
                host,
                &context.service.policy().base_url,
            );
            Ok(([cookie], done.then_show(&LinkPath::of(key).page())?).into_response())
        }
        Err(error) => new_page(&context, &Form::refused(context.sent.clone(), error)?).await,
    }
}

pub async fn show(path: LinkPath, context: PageContext) -> Outcome {
    let link = link_to_edit(&context, &path).await?;
    let form = Form::opened(&context, LinkForm::filled(&link, &context.time));
    page(&context, &form, Some(&link), Vec::new()).await
}

pub async fn save(path: LinkPath, context: PageContext) -> Outcome {
    let PageContext { service, caller, sent, time, .. } = &context;
    let typed = LinkForm::read(sent, time);
    let mut tries = 1..MAX_TRIES;
    loop {
        let link = link_to_edit(&context, &path).await?;
        let form = match (typed.slip(), typed.to_edit(&link)) {
            (Some(form), _) => form,
            (_, Err(conflicts)) => Form::conflicted(sent.clone(), conflicts),
            (_, Ok(edit)) => {
                match service
                    .links()
                    .edit_revision(caller, &path.name, Some(link.revision), &edit)
                    .await
                {
                    Ok(_) => return Done::Saved.then_show(&path.page()),
                    Err(error) if error.kind() == ErrorKind::Changed && tries.next().is_some() => {
                        continue;
                    }
                    Err(error) => Form::refused(sent.clone(), error)?,
                }
            }
        };
        return page(&context, &form, Some(&link), Vec::new()).await;
    }
}

async fn link_to_edit(context: &PageContext, path: &LinkPath) -> Result<Link> {
    let link = context.service.links().reachable(&context.caller, &path.name).await?;
    context.caller.require_role(Role::Write, "editing a link")?;
    if link.state.erased { Err(ServiceError::erased()) } else { Ok(link) }
}

/// The form names root's workspace, since another tab may choose a different one meanwhile.
async fn new_page(context: &PageContext, form: &Form) -> Outcome {
    context.caller.require_role(Role::Write, "creating a link")?;
    let workspace = form.fields.given("workspace");
    let domains = context.service.domains().list(&context.caller, workspace.as_deref()).await?;
    let active = domains.into_iter().filter(|domain| domain.state == DomainState::Active);
    page(context, form, None, active.map(|domain| domain.host).collect()).await
}

fn encoded(preset: &UtmPreset) -> String {
    preset
        .pairs()
        .fold(Fields::default(), |fields, (name, value)| fields.with(name, value))
        .encoded()
}

async fn page(
    context: &PageContext,
    form: &Form,
    link: Option<&Link>,
    hosts: Vec<Host>,
) -> Outcome {
    let workspace = context.chosen_workspace.as_deref();
    let presets = context.service.analytics().utm_presets(&context.caller, workspace).await?;
    form.send(&FormPage {
        context,
        form,
        parts: LinkForm::read(&form.fields, &context.time),
        link,
        hosts,
        presets,
    })
}
