//! Someone in several workspaces opens the page of a link, a webhook or a domain, such as from a chat.
//! If it belongs to another of their workspaces than the one that they are in, they are taken there.

use axum::extract::{FromRequestParts, RawPathParams};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::show_page;
use crate::reply::Failure;
use crate::request::{PageContext, cookies};

/// Each costs a read or two.
const MAX_TRIED: usize = 100;

/// The page from the workspace that has it, and otherwise `answer`.
pub async fn or_from_there(
    answer: Response,
    head: &mut Parts,
    context: &PageContext,
    next: Next,
) -> Response {
    let is_sought = head.method == Method::GET && context.is_repeatable && context.is_person();
    if !(is_sought && is_out_of_reach(&answer) && names_something(head, context).await) {
        return answer;
    }
    let callers = match context.service.access().in_each_workspace(&context.caller).await {
        Ok(callers) => callers,
        Err(error) => return Failure::from(error).into_response(),
    };
    for caller in callers.into_iter().take(MAX_TRIED) {
        let there = PageContext { caller, has_switched: true, ..context.clone() };
        if there.workspace() == context.workspace() {
            continue;
        }
        let page = show_page(head.clone(), &there, next.clone()).await;
        if !is_out_of_reach(&page) {
            let base_url = &context.service.policy().base_url;
            let cookie = cookies::write(cookies::WORKSPACE, Some(there.workspace()), base_url);
            return (page.status().is_success().then_some(cookie), page).into_response();
        }
    }
    answer
}

fn is_out_of_reach(answer: &Response) -> bool {
    matches!(answer.status(), StatusCode::FORBIDDEN | StatusCode::NOT_FOUND)
}

/// A page such as the list of keys is one that every workspace has.
async fn names_something(head: &mut Parts, context: &PageContext) -> bool {
    let parameters = RawPathParams::from_request_parts(head, &()).await;
    context.query.has("workspace") || parameters.is_ok_and(|each| each.iter().next().is_some())
}
