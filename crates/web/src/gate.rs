//! Every page passes here: the session is resumed, forged forms are refused, and the answer gets
//! its security headers.

mod other_workspaces;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE, ORIGIN, REFERRER_POLICY};
use axum::http::request::Parts;
use axum::http::{HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use linnet_domain::{BaseUrl, Role};
use linnet_http::read_body;
use linnet_runtime::{Problem, Viewer, header_text};
use linnet_service::{HANDOVER_PATH, Service};

use crate::pages;
use crate::reply::Failure;
use crate::request::cookies::{self, SetCookie};
use crate::request::upload::{self, LOGO_PATH, UPLOAD_PATH};
use crate::request::{Draft, Fields, PageContext};

const POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; \
                      connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
/// The preview page holds this form, on any branded domain. Anyone may send it, so there is nothing to forge.
const REPORT_FORM: &str = "/app/report";
/// These do nothing in a session's name.
const OPEN_FORMS: [&str; 4] = [REPORT_FORM, "/app/shorten", "/app/sign-in", HANDOVER_PATH];

/// These mean the same in every workspace.
const SESSION_FORMS: [&str; 3] = ["/app/sign-out", "/app/workspaces", "/app/workspaces/new"];

pub async fn admit(State(service): State<Service>, request: Request, next: Next) -> Response {
    let (mut head, body) = request.into_parts();
    let mut context = PageContext::new(service, &head);
    let mut response = match check(&mut context, &head, body).await {
        Ok(_) if is_from_earlier_session(&context, &head) => refuse_stale_form(&context),
        Ok(cookie) => {
            let page = show_page(head.clone(), &context, next.clone()).await;
            (cookie, other_workspaces::or_from_there(page, &mut head, &context, next).await)
                .into_response()
        }
        Err(failure) => failure.into_response(),
    };
    if let Some(failure) = response.extensions_mut().remove::<Failure>() {
        response = pages::failure::show(failure, &context);
    }
    // A private link's token is in its address, which must not follow a click to the target.
    for (name, value) in [(CONTENT_SECURITY_POLICY, POLICY), (REFERRER_POLICY, "same-origin")] {
        // A visitors' page has its own.
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

async fn show_page(mut head: Parts, context: &PageContext, next: Next) -> Response {
    head.extensions.insert(context.clone());
    next.run(Request::from_parts(head, Body::empty())).await
}

async fn check(
    context: &mut PageContext,
    head: &Parts,
    body: Body,
) -> Result<Option<SetCookie>, Failure> {
    context.identify(head).await?;
    if head.method == Method::POST {
        read_form(context, head, body).await?;
    }
    follow_form(context).await
}

/// A form acts in the workspace that it was opened in, or not at all. The cookie takes the browser back
/// there, to see the result.
async fn follow_form(context: &mut PageContext) -> Result<Option<SetCookie>, Failure> {
    let is_bound = context.session.is_some() && !SESSION_FORMS.contains(&context.path.as_str());
    let other =
        context.form_workspace().filter(|name| is_bound && name.as_str() != context.workspace());
    let Some(workspace) = other else { return Ok(None) };
    if !context.enter(&workspace).await? {
        let detail = format!(
            "the form was opened in the workspace {workspace}, where you have no role now, so nothing was changed"
        );
        return Err(Failure(Problem::new(StatusCode::FORBIDDEN, "forbidden", detail)));
    }
    Ok(Some(cookies::write(
        cookies::WORKSPACE,
        Some(workspace.as_str()),
        &context.service.policy().base_url,
    )))
}

async fn read_form(context: &mut PageContext, head: &Parts, body: Body) -> Result<(), Failure> {
    match multer::parse_boundary(header_text(&head.headers, CONTENT_TYPE)) {
        Ok(boundary) if context.path == UPLOAD_PATH => {
            context.caller.require_role(Role::Write, "an import")?;
            (context.sent, context.attachments) = upload::read(body, boundary).await?;
        }
        Ok(boundary) if context.path == LOGO_PATH => {
            context.caller.require_role(Role::Admin, "managing domains")?;
            (context.sent, context.attachments) = upload::read(body, boundary).await?;
        }
        _ => context.sent = Fields::parse_form(&read_body(body).await?)?,
    }
    if context.path != REPORT_FORM && !is_from_own_page(head, &context.service.policy().base_url) {
        return Err(forged("the form was sent from another site, so nothing was changed"));
    }
    Ok(())
}

fn is_from_earlier_session(context: &PageContext, head: &Parts) -> bool {
    head.method == Method::POST
        && !OPEN_FORMS.contains(&context.path.as_str())
        && context.session.is_some()
        && !context.has_own_form_token()
}

fn refuse_stale_form(context: &PageContext) -> Response {
    let refusal = forged("the form is from an earlier session; go back, reload it and try again");
    match context.input().zip(context.session.clone()) {
        Some((fields, session)) => Draft { address: context.address.clone(), fields, session }
            .in_place_of(pages::failure::show(refusal, context)),
        None => refusal.into_response(),
    }
}

fn forged(detail: &str) -> Failure {
    Failure(Problem::new(StatusCode::FORBIDDEN, "forged_form", detail))
}

/// A browser sends `Sec-Fetch-Site` only to HTTPS and loopback, and `Origin` with every form.
fn is_from_own_page(head: &Parts, base_url: &BaseUrl) -> bool {
    match (&*header_text(&head.headers, "sec-fetch-site"), &*header_text(&head.headers, ORIGIN)) {
        ("same-origin" | "none", _) | ("", "") => true,
        ("", origin) => {
            let asked = head.extensions.get::<Viewer>().map(|viewer| viewer.host.as_str());
            origin == base_url.to_string()
                || origin.split_once("://").is_some_and(|(_, host)| Some(host) == asked)
        }
        _ => false,
    }
}
