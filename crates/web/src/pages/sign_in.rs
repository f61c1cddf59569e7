use askama::Template;
use axum::http::header::ORIGIN;
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use linnet_domain::{Host, Secret};
use linnet_runtime::header_text;
use linnet_service::ServiceError;
use url::{Position, Url};

use crate::drafts::Draft;
use crate::forms::form::Form;
use crate::reply::outcome::{Outcome, see_other};
use crate::request::context::PageContext;
use crate::request::cookies;
use crate::request::fields::Fields;

const HOME: &str = "/app/links";
const BAD_KEY: &str = "this is not a valid key, or it has been revoked";
const SPENT_TICKET: &str = "that sign-in link has been used or has expired; sign in with your key";

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignInPage<'a> {
    context: &'a PageContext,
    form: &'a Form,
}

impl SignInPage<'_> {
    /// Someone who came by a private link that has lost its end lands here too.
    fn leads_to_a_link(&self) -> bool {
        self.form.fields.text("next").starts_with("/app/links/") && !self.form.fields.has("draft")
    }
}

/// With `?ticket=`, this offers a button. A mail scanner that fetches the page uses nothing up.
pub async fn show(context: PageContext) -> Outcome {
    let mut form = Form::of(context.query.only(&["next", "ticket"]));
    if let Some(ticket) = form.fields.given("ticket") {
        if context.service.access().is_unused(&Secret::offered(&ticket)).await? {
            return page(&context, &form);
        }
        form = Form::faulted(form.fields.without("ticket"), "", SPENT_TICKET);
    }
    if context.session.is_some() {
        return Ok(see_other(&next_page(&context.query)));
    }
    page(&context, &form)
}

/// Answers a request that needed a session. What was typed travels on in the sign-in form.
pub fn ask(context: &PageContext) -> Outcome {
    let next = Fields::default().with("next", &context.address);
    match context.input() {
        Some(input) => {
            let page = page(context, &Form::of(next.with("draft", input.encoded())))?;
            Ok((StatusCode::UNAUTHORIZED, page).into_response())
        }
        None if context.is_repeatable => Ok(see_other(&next.at("/app/sign-in"))),
        None => Ok(see_other("/app/sign-in?unsaved=on")),
    }
}

pub async fn submit(headers: HeaderMap, context: PageContext) -> Outcome {
    let PageContext { service, sent, .. } = &context;
    // The key is never sent back.
    let kept = sent.only(&["next", "draft"]).with("key", "");
    let base_url = &service.policy().base_url;
    if base_url.is_https() && is_unencrypted(&header_text(&headers, ORIGIN)) {
        // The browser would drop the cookie, and show the form again with no word of why.
        let advice = format!("this connection is not encrypted; sign in at {base_url}/app/");
        return page(&context, &Form::faulted(kept, "", advice));
    }
    let draft = Fields::parse_form(kept.text("draft").as_bytes())?;
    let (attempt, field, fault) = match sent.given("ticket").as_deref().map(Secret::offered) {
        Some(ticket) => (service.access().sign_in_with_ticket(&ticket).await, "", SPENT_TICKET),
        None => {
            (service.access().sign_in(&Secret::offered(sent.text("key"))).await, "key", BAD_KEY)
        }
    };
    match attempt {
        Ok(session) => enter(&context, session, next_page(&kept), draft).await,
        Err(ServiceError::BadCredential) => page(&context, &Form::faulted(kept, field, fault)),
        Err(error) => page(&context, &Form::refused(kept, error)?),
    }
}

pub async fn sign_out(context: PageContext) -> Outcome {
    end_session(&context).await?;
    let removal = cookies::write(cookies::SESSION, None, &context.service.policy().base_url);
    Ok((removal, see_other("/app/sign-in")).into_response())
}

fn page(context: &PageContext, form: &Form) -> Outcome {
    form.send(&SignInPage { context, form })
}

async fn enter(context: &PageContext, session: Secret, address: String, draft: Fields) -> Outcome {
    end_session(context).await?;
    let base_url = &context.service.policy().base_url;
    let cookie = cookies::write(cookies::SESSION, Some(session.reveal()), base_url);
    let onward = (cookie, see_other(&address)).into_response();
    if draft.is_empty() {
        Ok(onward)
    } else {
        Ok(Draft { address, fields: draft, session }.in_place_of(onward))
    }
}

async fn end_session(context: &PageContext) -> Result<(), ServiceError> {
    match &context.session {
        Some(token) => context.service.access().sign_out(token).await,
        None => Ok(()),
    }
}

/// Only a page of the dashboard: even a short link here would lead to another site.
fn next_page(fields: &Fields) -> String {
    let url = Url::parse("http://host").and_then(|here| here.join(fields.text("next"))).ok();
    let page = url.filter(|url| url.path().starts_with("/app/"));
    page.map_or_else(|| HOME.to_owned(), |url| url[Position::BeforePath..].to_owned())
}

fn is_unencrypted(origin: &str) -> bool {
    let host = origin.strip_prefix("http://").and_then(Host::from_header);
    host.is_some_and(|host| !host.is_local())
}
