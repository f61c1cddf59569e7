//! Handles the form of a link that has a password or a click limit. The password is checked here, so that
//! the redirect function needs no hashing code. The visitor is then sent back to the link with a
//! short-lived pass, and that visit counts as the click.

use axum::Extension;
use axum::body::Body;
use axum::extract::State;
use axum::response::{IntoResponse, Redirect, Response};
use linnet_domain::Brand;
use linnet_domain::pass::Attempt;
use linnet_runtime::{Problem, Viewer, logs};
use linnet_service::{Service, Unlocked};
use linnet_visitor_pages::{self as pages, Refusal};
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

pub async fn unlock(
    State(service): State<Service>,
    Extension(viewer): Extension<Viewer>,
    Network(network): Network,
    body: Body,
) -> Result<Response, Problem> {
    let form: Form = serde_html_form::from_bytes(&read_body(body).await?)
        .map_err(|error| Problem::bad_request("invalid_field", error))?;
    let visit = format!("/{}", utf8_percent_encode(form.visit.trim_start_matches('/'), ESCAPED));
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
            pages::gate(&link, &service.policy().base_url, &visit, attempt, Some(refusal))
                .under(&brand)
        }
        Err(error) => {
            tracing::error!(error = logs::with_causes(&error), "a password could not be checked");
            pages::unavailable().under(&Brand::default())
        }
    })
}
