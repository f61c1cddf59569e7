//! Handles the form of a link that has a password or a click limit. The password is checked here, so that
//! the redirect function needs no hashing code. The visitor is then sent back to the link with a
//! short-lived pass, and that visit counts as the click.

use axum::Extension;
use axum::body::Body;
use axum::extract::{RawQuery, State};
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Redirect, Response};
use linnet_domain::Brand;
use linnet_domain::pass::Attempt;
use linnet_runtime::{Problem, Viewer, logs};
use linnet_service::{Service, Unlocked};
use linnet_visitor_pages::{Notice, Refusal};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde::Deserialize;

use crate::{Network, read_body};

/// With these characters escaped and exactly one slash at its start, a path cannot redirect to another
/// host.
const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'\\').add(b'#');

#[derive(Deserialize)]
struct Form {
    /// The path and query that were asked for.
    visit: String,
    #[serde(default)]
    attempt: String,
    #[serde(default)]
    password: String,
}

impl Form {
    fn visit_on_this_host(&self) -> String {
        format!("/{}", utf8_percent_encode(self.visit.trim_start_matches('/'), ESCAPED))
    }
}

/// A browser asks like this when the page of a wrong password is reloaded, restored or shared.
pub async fn return_to_link(RawQuery(query): RawQuery, headers: HeaderMap) -> Response {
    match serde_html_form::from_str::<Form>(&query.unwrap_or_default()) {
        Ok(form) => Redirect::to(&form.visit_on_this_host()).into_response(),
        Err(_) => Notice::Home.show(&Brand::default(), &headers),
    }
}

pub async fn unlock(
    State(service): State<Service>,
    Extension(viewer): Extension<Viewer>,
    Network(network): Network,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Problem> {
    let form: Form = serde_html_form::from_bytes(&read_body(body).await?)
        .map_err(|error| Problem::bad_request("invalid_field", error))?;
    let visit = form.visit_on_this_host();
    let (path, separator) = visit.split_once('?').map_or((&*visit, '?'), |(path, _)| (path, '&'));

    let attempt = form.attempt.parse().unwrap_or_else(|_| Attempt::random(&mut rand::rng()));
    Ok(match service.links().unlock(network, &viewer.host, path, attempt, &form.password).await {
        Ok(Unlocked::Onward(None)) => Redirect::to(&visit).into_response(),
        Ok(Unlocked::Onward(Some(pass))) => {
            Redirect::to(&format!("{visit}{separator}{pass}")).into_response()
        }
        Ok(Unlocked::Refused { link, brand, wait }) => {
            let refusal =
                wait.map_or(Refusal::WrongPassword, |seconds| Refusal::TooManyGuesses { seconds });
            Notice::gate(&link, &service.policy().base_url, visit, attempt, Some(refusal))
                .show(&brand, &headers)
        }
        Err(error) => {
            tracing::error!(error = logs::with_causes(&error), "a password could not be checked");
            Notice::Unavailable.show(&Brand::default(), &headers)
        }
    })
}
