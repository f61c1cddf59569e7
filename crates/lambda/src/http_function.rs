//! Turns API Gateway's events into requests, and responses into its replies.
//!
//! `lambda_http` would also build and parse a whole URLfor each, and panics on what some visitors send.

use aws_lambda_events::apigw::{ApiGatewayV2httpRequest, ApiGatewayV2httpResponse};
use aws_lambda_events::encodings::Body as ReplyBody;
use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::http::Uri;
use axum::http::header::{COOKIE, Entry, HOST, SET_COOKIE};
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use lambda_runtime::{Error, LambdaEvent};
use linnet_runtime::Problem;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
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
        LambdaEvent { mut payload, .. }: LambdaEvent<ApiGatewayV2httpRequest>,
    ) -> Result<ApiGatewayV2httpResponse, Error> {
        let text = payload.body.take().unwrap_or_default();
        let body =
            if payload.is_base64_encoded { BASE64_STANDARD.decode(text)? } else { text.into() };
        let response = match self.request_of(payload, body.into()) {
            Ok(request) => self.router.clone().oneshot(request).await?,
            Err(problem) => problem.into_response(),
        };
        reply_of(response).await
    }

    fn request_of(&self, event: ApiGatewayV2httpRequest, body: Body) -> Result<Request, Problem> {
        let viewer = self.front.admit(&event)?;
        let mut request = Request::new(body);
        *request.uri_mut() = uri_of(&event)?;
        *request.method_mut() = event.request_context.http.method;
        *request.headers_mut() = event.headers;
        // It is API Gateway's. The viewer has the one that was asked for.
        request.headers_mut().remove(HOST);
        if let Some(cookies) = event.cookies.and_then(|each| each.join("; ").try_into().ok()) {
            request.headers_mut().insert(COOKIE, cookies);
        }
        request.extensions_mut().insert(viewer);
        Ok(request)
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

async fn reply_of(response: Response) -> Result<ApiGatewayV2httpResponse, Error> {
    let (mut head, body) = response.into_parts();
    let mut reply = ApiGatewayV2httpResponse::default();
    if let Entry::Occupied(cookies) = head.headers.entry(SET_COOKIE) {
        let cookies = cookies.remove_entry_mult().1;
        reply.cookies = cookies.filter_map(|each| Some(each.to_str().ok()?.to_owned())).collect();
    }
    reply.status_code = head.status.as_u16().into();
    reply.headers = head.headers;
    let body = String::from_utf8(to_bytes(body, usize::MAX).await?.into());
    reply.is_base64_encoded = body.is_err();
    reply.body =
        Some(body.map_or_else(|binary| ReplyBody::Binary(binary.into_bytes()), ReplyBody::Text));
    Ok(reply)
}
