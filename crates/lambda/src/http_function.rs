use std::convert::Infallible;

use aws_lambda_events::apigw::ApiGatewayV2httpRequest;
use axum::Router;
use axum::http::Uri;
use axum::http::header::HOST;
use axum::response::{IntoResponse, Response};
use lambda_http::request::LambdaRequest;
use lambda_http::{Adapter, Request};
use lambda_runtime::{Error, LambdaEvent};
use linnet_runtime::{Problem, Viewer};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde::Serialize;
use tower::{ServiceExt, service_fn};

use crate::Front;

const ESCAPED_IN_QUERY: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'#').add(b'<').add(b'>');
const ESCAPED_IN_PATH: &AsciiSet = &ESCAPED_IN_QUERY.add(b'?').add(b'`');

/// A router that answers API Gateway's events.
pub struct HttpFunction {
    front: Front,
    router: Router,
}

impl HttpFunction {
    pub fn new(front: Front, router: Router) -> Self {
        Self { front, router }
    }

    pub async fn run(&self) -> Result<(), Error> {
        lambda_runtime::run(service_fn(|event| self.answer(event))).await
    }

    pub async fn answer(
        &self,
        event: LambdaEvent<ApiGatewayV2httpRequest>,
    ) -> Result<impl Serialize + use<>, Infallible> {
        let LambdaEvent { mut payload, context } = event;
        let admitted =
            self.front.admit(&payload).and_then(|viewer| Ok((viewer, uri_of(&payload)?)));
        clear_uri(&mut payload);

        let handler = service_fn(|request| self.route(request, admitted.clone()));
        Adapter::from(handler)
            .oneshot(LambdaEvent::new(LambdaRequest::ApiGatewayV2(payload), context))
            .await
    }

    async fn route(
        &self,
        mut request: Request,
        admitted: Result<(Viewer, Uri), Problem>,
    ) -> Result<Response, Infallible> {
        match admitted {
            Ok((viewer, uri)) => {
                *request.uri_mut() = uri;
                request.extensions_mut().insert(viewer);
                self.router.clone().oneshot(request).await
            }
            Err(problem) => Ok(problem.into_response()),
        }
    }
}

/// The path arrives decoded and the query as it was sent, so either may hold what a URI may not.
fn uri_of(event: &ApiGatewayV2httpRequest) -> Result<Uri, Problem> {
    let mut uri =
        utf8_percent_encode(event.raw_path.as_deref().unwrap_or("/"), ESCAPED_IN_PATH).to_string();
    if let Some(query) = event.raw_query_string.as_deref().filter(|query| !query.is_empty()) {
        uri.push('?');
        uri.extend(utf8_percent_encode(query, ESCAPED_IN_QUERY));
    }
    uri.try_into().map_err(|error| {
        Problem::bad_request("invalid_uri", format!("the request has a bad URI: {error}"))
    })
}

/// lambda_http builds a URI from these, and panics on what it cannot parse. It is left with none.
fn clear_uri(event: &mut ApiGatewayV2httpRequest) {
    event.raw_path = None;
    event.raw_query_string = None;
    event.headers.remove(HOST);
    event.request_context.domain_name = None;
    event.request_context.stage = None;
}
