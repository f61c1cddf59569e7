use askama::Template;
use axum::http::HeaderMap;
use axum::http::header::ORIGIN;
use axum::response::IntoResponse;
use linnet_domain::{Host, Secret};
use linnet_runtime::header_text;
use linnet_service::ServiceError;
use url::{Position, Url};

use crate::forms::form::Form;
use crate::reply::outcome::{Outcome, see_other};
use crate::request::context::PageContext;
use crate::request::cookies;
use crate::request::fields::Fields;

const HOME: &str = "/app/links";

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignInPage<'a> {
    context: &'a PageContext,
    form: &'a Form,
}

/// With `?ticket=`, this signs in.
pub async fn show(context: PageContext) -> Outcome {
    let mut form = Form::of(context.query.only(&["next"]));
    if let Some(ticket) = context.query.given("ticket") {
        let spent = "that sign-in link has been used or has expired; sign in with your key";
        match context.service.access().sign_in_with_ticket(&Secret::offered(&ticket)).await {
            Err(ServiceError::BadCredential) => form = Form::faulted(form.fields, "", spent),
            token => return enter(&context, &token?, HOME).await,
        }
    }
    if context.session.is_some() {
        return Ok(see_other(&next_page(&context.query)));
    }
    form.send(&SignInPage { context: &context, form: &form })
}

pub async fn submit(headers: HeaderMap, context: PageContext) -> Outcome {
    // The key is never sent back.
    let kept = context.sent.only(&["next"]).with("key", "");
    let base_url = &context.service.policy().base_url;
    let form = if base_url.is_https() && is_unencrypted(&header_text(&headers, ORIGIN)) {
        // The browser would drop the cookie, and show the form again with no word of why.
        Form::faulted(
            kept,
            "",
            format!("this connection is not encrypted; sign in at {base_url}/app/"),
        )
    } else {
        match context.service.access().sign_in(&Secret::offered(context.sent.text("key"))).await {
            Ok(token) => return enter(&context, &token, &next_page(&kept)).await,
            Err(ServiceError::BadCredential) => {
                Form::faulted(kept, "key", "this is not a valid key, or it has been revoked")
            }
            Err(error) => Form::refused(kept, error)?,
        }
    };
    form.send(&SignInPage { context: &context, form: &form })
}

pub async fn sign_out(context: PageContext) -> Outcome {
    end_session(&context).await?;
    let removal = cookies::write(cookies::SESSION, None, &context.service.policy().base_url);
    Ok((removal, see_other("/app/sign-in")).into_response())
}

async fn enter(context: &PageContext, token: &Secret, page: &str) -> Outcome {
    end_session(context).await?;
    let base_url = &context.service.policy().base_url;
    let cookie = cookies::write(cookies::SESSION, Some(token.reveal()), base_url);
    Ok((cookie, see_other(page)).into_response())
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
