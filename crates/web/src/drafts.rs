//! Input that was sent after its session had ended. It is shown again in its form, never acted on.

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::header::{COOKIE, SET_COOKIE};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Router};
use tower::ServiceExt;

use crate::request::Draft;

impl Draft {
    /// Has `response` replaced by the form's page. Its cookie and a refusal's status are kept.
    pub fn in_place_of(self, response: Response) -> Response {
        (Extension(self), response).into_response()
    }
}

/// A redirect could not carry the input, so the form's page is asked for from here.
pub async fn show_again(State(pages): State<Router>, request: Request, next: Next) -> Response {
    let cookies: Vec<_> = request.headers().get_all(COOKIE).iter().cloned().collect();
    let mut answer = next.run(request).await;
    let Some(draft) = answer.extensions_mut().remove::<Draft>() else { return answer };
    let again = Request::get(&draft.address).extension(draft);
    let again = cookies.into_iter().fold(again, |again, line| again.header(COOKIE, line));
    let Ok(again) = again.body(Body::empty()) else { return answer };

    let Ok(mut page) = pages.oneshot(again).await;
    for cookie in answer.headers().get_all(SET_COOKIE) {
        page.headers_mut().append(SET_COOKIE, cookie.clone());
    }
    if page.status().is_success() && answer.status().is_client_error() {
        *page.status_mut() = answer.status();
    }
    page
}
