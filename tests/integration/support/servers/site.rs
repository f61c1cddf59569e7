//! A site that links lead to. Its paths say how it behaves.

use std::convert::Infallible;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use axum::Router;
use axum::body::Body;
use axum::extract::Request;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, IntoResponse, Redirect, Response};
use futures_util::{StreamExt, stream};
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;

#[derive(Clone)]
pub struct Site {
    pub url: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    requests: Vec<(String, HeaderMap, Instant)>,
    /// Of its ordinary pages.
    status: StatusCode,
}

impl Site {
    pub async fn start() -> Self {
        Self::on("127.0.0.1").await
    }

    pub async fn on(address: &str) -> Self {
        let listener = TcpListener::bind((address, 0)).await.unwrap();
        let site = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            state: Arc::default(),
        };
        let served = site.clone();
        let routes =
            Router::new().fallback(async move |request: Request| served.answer(request).await);
        tokio::spawn(axum::serve(listener, routes).into_future());
        site
    }

    pub fn at(&self, path: &str) -> String {
        format!("{}{path}", self.url)
    }

    pub fn set_status(&self, status: u16) {
        self.state.lock().unwrap().status = StatusCode::from_u16(status).unwrap();
    }

    /// Those since this was last asked.
    pub fn take_requests(&self) -> Vec<(String, HeaderMap, Instant)> {
        std::mem::take(&mut self.state.lock().unwrap().requests)
    }

    pub fn take_paths(&self) -> Vec<String> {
        self.take_requests().into_iter().map(|(path, ..)| path).collect()
    }

    async fn answer(&self, request: Request) -> Response {
        let (head, _) = request.into_parts();
        let (path, query) = (head.uri.path(), head.uri.query().unwrap_or_default());
        self.state.lock().unwrap().requests.push((
            path.to_owned(),
            head.headers.clone(),
            Instant::now(),
        ));
        let start = stream::iter([Ok::<_, Infallible>("<title>Long</title>".to_owned())]);
        match path {
            "/slow" => std::future::pending().await,
            "/endless" => {
                Html(Body::from_stream(start.chain(stream::repeat(Ok("x".repeat(9_000))))))
                    .into_response()
            }
            "/stalling" => Html(Body::from_stream(start.chain(stream::pending()))).into_response(),
            "/loop" => Redirect::to(path).into_response(),
            "/further" => Redirect::to(&format!("{path}?{query}x")).into_response(),
            "/cookie" => ([("set-cookie", "a=1")], Redirect::to(query)).into_response(),
            "/cookie-loop" => ([("set-cookie", "a=1")], Redirect::to(path)).into_response(),
            "/status" => StatusCode::from_bytes(query.as_bytes()).unwrap().into_response(),
            "/busy" => (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "3600")]).into_response(),
            _ => (self.state.lock().unwrap().status, Html("<title>Tea &amp; cake</title>"))
                .into_response(),
        }
    }
}

/// The address of one that has signed its own certificate.
pub async fn untrusted_site() -> String {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let key = made.signing_key.serialize_der().try_into().unwrap();
    let provider = Arc::new(tokio_rustls::rustls::crypto::aws_lc_rs::default_provider());
    let config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![made.cert.der().clone()], key);
    let acceptor = TlsAcceptor::from(Arc::new(config.unwrap()));
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("https://{}/", listener.local_addr().unwrap());
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            acceptor.accept(socket).await.ok();
        }
    });
    url
}
