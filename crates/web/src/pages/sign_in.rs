use askama::Template;
use axum::http::HeaderMap;
use axum::http::header::ORIGIN;
use axum::response::IntoResponse;
use linnet_domain::{Host, Secret};
use linnet_runtime::header_text;
use linnet_service::ServiceError;
use url::{Position, Url};

use crate::cookies;
use crate::fields::Fields;
use crate::form::Form;
use crate::outcome::{Outcome, see_other};
use crate::visit::Visit;

const HOME: &str = "/app/links";

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignInPage<'a> {
    visit: &'a Visit,
    form: &'a Form,
}

/// With `?ticket=`, this signs in.
pub async fn show(visit: Visit) -> Outcome {
    let mut form = Form::of(visit.query.only(&["next"]));
    if let Some(ticket) = visit.query.given("ticket") {
        let spent = "that sign-in link has been used or has expired; sign in with your key";
        match visit.service.sign_in_with_ticket(&Secret::offered(&ticket)).await {
            Err(ServiceError::BadCredential) => form = Form::faulted(form.fields, "", spent),
            token => return enter(&visit, &token?, HOME).await,
        }
    }
    if visit.session.is_some() {
        return Ok(see_other(&next_page(&visit.query)));
    }
    form.send(&SignInPage { visit: &visit, form: &form })
}

pub async fn submit(headers: HeaderMap, visit: Visit) -> Outcome {
    // The key is never sent back.
    let kept = visit.sent.only(&["next"]).with("key", "");
    let base_url = &visit.service.policy().base_url;
    let form = if base_url.is_https() && is_unencrypted(&header_text(&headers, ORIGIN)) {
        // The browser would drop the cookie, and show the form again with no word of why.
        Form::faulted(
            kept,
            "",
            format!("this connection is not encrypted; sign in at {base_url}/app/"),
        )
    } else {
        match visit.service.sign_in(&Secret::offered(visit.sent.text("key"))).await {
            Ok(token) => return enter(&visit, &token, &next_page(&kept)).await,
            Err(ServiceError::BadCredential) => {
                Form::faulted(kept, "key", "this is not a valid key, or it has been revoked")
            }
            Err(error) => Form::refused(kept, error)?,
        }
    };
    form.send(&SignInPage { visit: &visit, form: &form })
}

pub async fn sign_out(visit: Visit) -> Outcome {
    end_session(&visit).await?;
    let removal = cookies::write(cookies::SESSION, None, &visit.service.policy().base_url);
    Ok((removal, see_other("/app/sign-in")).into_response())
}

async fn enter(visit: &Visit, token: &Secret, page: &str) -> Outcome {
    end_session(visit).await?;
    let base_url = &visit.service.policy().base_url;
    let cookie = cookies::write(cookies::SESSION, Some(token.reveal()), base_url);
    Ok((cookie, see_other(page)).into_response())
}

async fn end_session(visit: &Visit) -> Result<(), ServiceError> {
    match &visit.session {
        Some(token) => visit.service.sign_out(token).await,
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
