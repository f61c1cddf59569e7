use askama::Template;
use axum::http::header::ORIGIN;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use linnet_domain::{Host, Secret};
use linnet_runtime::header_text;
use linnet_service::{ErrorKind, Result};
use url::{Position, Url};

use super::sign_on::CHOOSE_ACCOUNT;
use crate::forms::Form;
use crate::reply::outcome::{Outcome, see_other};
use crate::request::cookies::{self, SetCookie};
use crate::request::upload::UPLOAD_PATH;
use crate::request::{Draft, Fields, PageContext};

const HOME: &str = "/app/links";
const BAD_KEY: &str = "this is not a valid key, or it has been revoked";
const SPENT_TICKET: &str = "that sign-in link has been used or has expired; sign in with your key";

#[derive(Template)]
#[template(path = "access/sign_in.html")]
struct SignInPage<'a> {
    context: &'a PageContext,
    form: &'a Form,
}

impl SignInPage<'_> {
    /// Someone who came by a private link that has lost its end lands here too.
    fn leads_to_a_link(&self) -> bool {
        self.form.fields.text("next").starts_with("/app/links/") && !self.form.fields.has("draft")
    }

    fn key_hint(&self) -> &'static str {
        if self.context.has_sign_on() {
            "Only if you were given one. Most people use single sign-on."
        } else {
            "No key yet? An admin of your workspace can make you one."
        }
    }

    /// It is on the base URL's host, where the provider sends people back to look for their cookie.
    fn sign_on_url(&self, choose_account: bool) -> String {
        let start = format!("{}/app/sso", self.context.service.policy().base_url);
        let is_in_own_tab = self.form.fields.has("draft");
        let query =
            if is_in_own_tab { Fields::default() } else { self.form.fields.only(&["next"]) };
        query.with_all(CHOOSE_ACCOUNT, choose_account.then_some("on")).at(&start)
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
        // Its earlier steps were saved.
        _ if context.path == UPLOAD_PATH && !context.is_repeatable => {
            Ok(see_other(&next.with("interrupted", "on").at("/app/sign-in")))
        }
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
    if sent.has("resume") {
        // A draft cannot travel to the provider and back, so that sign-in was made in another tab.
        return match context.session.clone() {
            Some(session) => Ok(show_draft(next_page(&kept), draft, session, None)),
            None => page(&context, &Form::faulted(kept, "", "you are not signed in yet")),
        };
    }
    let (attempt, field, fault) = match sent.given("ticket").as_deref().map(Secret::offered) {
        Some(ticket) => (service.access().sign_in_with_ticket(&ticket).await, "", SPENT_TICKET),
        None => {
            (service.access().sign_in(&Secret::offered(sent.text("key"))).await, "key", BAD_KEY)
        }
    };
    match attempt {
        Ok(session) => enter(&context, session, next_page(&kept), draft).await,
        Err(error) => page(
            &context,
            &match error.kind() {
                ErrorKind::InvalidCredential => Form::faulted(kept, field, fault),
                ErrorKind::KeyExpired => Form::faulted(kept, field, error),
                _ => Form::refused(kept, error)?,
            },
        ),
    }
}

pub async fn sign_out(context: PageContext) -> Outcome {
    end_session(&context).await?;
    let removal = cookies::write(cookies::SESSION, None, &context.service.policy().base_url);
    Ok((removal, see_other("/app/sign-in")).into_response())
}

pub(super) fn page(context: &PageContext, form: &Form) -> Outcome {
    form.send(&SignInPage { context, form })
}

async fn enter(context: &PageContext, session: Secret, address: String, draft: Fields) -> Outcome {
    let cookie = replace_session(context, &session).await?;
    Ok(show_draft(address, draft, session, Some(cookie)))
}

fn show_draft(
    address: String,
    fields: Fields,
    session: Secret,
    cookie: Option<SetCookie>,
) -> Response {
    let onward = (cookie, see_other(&address)).into_response();
    if fields.is_empty() { onward } else { Draft { address, fields, session }.in_place_of(onward) }
}

/// Ends the browser's session, if it has one, and returns the cookie for the new one.
pub(super) async fn replace_session(context: &PageContext, session: &Secret) -> Result<SetCookie> {
    end_session(context).await?;
    Ok(cookies::write(cookies::SESSION, Some(session.reveal()), &context.service.policy().base_url))
}

async fn end_session(context: &PageContext) -> Result<()> {
    match &context.session {
        Some(token) => context.service.access().sign_out(token).await,
        None => Ok(()),
    }
}

/// Only a page of the dashboard: even a short link here would lead to another site.
pub(super) fn next_page(fields: &Fields) -> String {
    let url = Url::parse("http://host").and_then(|here| here.join(fields.text("next"))).ok();
    let page = url.filter(|url| url.path().starts_with("/app/"));
    page.map_or_else(|| HOME.to_owned(), |url| url[Position::BeforePath..].to_owned())
}

fn is_unencrypted(origin: &str) -> bool {
    let host = origin.strip_prefix("http://").and_then(Host::from_header);
    host.is_some_and(|host| !host.is_local())
}
