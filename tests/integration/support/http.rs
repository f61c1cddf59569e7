use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::http::{HeaderMap, HeaderValue};
use axum::response::Response;
use linnet_runtime::Viewer;
use serde_json::Value;

use super::{BROWSER, ROOT_KEY};

/// A request from a browser on the default domain, unless told otherwise.
pub struct Call(pub Request);

pub fn request(method: &str, path: &str) -> Call {
    let viewer = Viewer {
        host: "short.example".into(),
        address: "203.0.113.7".parse().ok(),
        country: String::new(),
        ..Viewer::default()
    };
    let builder = Request::builder().method(method).uri(path).extension(viewer);
    let browser = builder.header("user-agent", BROWSER).header("sec-fetch-mode", "navigate");
    Call(browser.body(Body::empty()).unwrap())
}

pub fn get(path: &str) -> Call {
    request("GET", path)
}

pub fn post(path: &str, body: Value) -> Call {
    request("POST", path).header("content-type", "application/json").body(body.to_string())
}

pub fn put(path: &str, body: Value) -> Call {
    request("PUT", path).body(body.to_string())
}

pub fn patch(path: &str, body: Value) -> Call {
    request("PATCH", path).body(body.to_string())
}

impl Call {
    pub fn on(mut self, host: &str) -> Self {
        self.0.extensions_mut().get_mut::<Viewer>().unwrap().host = host.to_owned();
        self
    }

    pub fn in_country(mut self, country: &str) -> Self {
        self.0.extensions_mut().get_mut::<Viewer>().unwrap().country = country.to_owned();
        self
    }

    pub fn from(mut self, address: &str) -> Self {
        self.0.extensions_mut().get_mut::<Viewer>().unwrap().address =
            Some(address.parse().unwrap());
        self
    }

    pub fn header(mut self, name: &'static str, value: impl AsRef<[u8]>) -> Self {
        self.0.headers_mut().insert(name, HeaderValue::from_bytes(value.as_ref()).unwrap());
        self
    }

    pub fn without(mut self, header: &str) -> Self {
        self.0.headers_mut().remove(header);
        self
    }

    pub fn bearer(self, secret: &str) -> Self {
        self.header("authorization", format!("Bearer {secret}"))
    }

    pub fn by_root(self) -> Self {
        self.bearer(ROOT_KEY)
    }

    pub fn body(mut self, body: impl Into<Body>) -> Self {
        *self.0.body_mut() = body.into();
        self
    }
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Reply {
    pub async fn read(response: Response) -> Self {
        let (head, body) = response.into_parts();
        let text = String::from_utf8_lossy(&to_bytes(body, usize::MAX).await.unwrap()).into_owned();
        Self { status: head.status.as_u16(), headers: head.headers, text }
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    /// The body of a reply that must have this status.
    #[track_caller]
    pub fn json(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text);
        serde_json::from_str(&self.text).unwrap()
    }

    #[track_caller]
    pub fn assert_redirects_to(&self, target: &str) {
        assert_eq!((self.status, self.header("location")), (302, target));
    }

    #[track_caller]
    pub fn assert_problem(&self, status: u16, code: &str, cause: &str) {
        let problem = self.json(status);
        assert_eq!(self.header("content-type"), "application/problem+json");
        assert_eq!(
            (&problem["status"], &problem["code"]),
            (&status.into(), &code.into()),
            "{problem}"
        );
        assert!(
            problem["detail"].as_str().unwrap().contains(cause),
            "{problem} does not name {cause:?}"
        );
    }
}

/// The conversion token in the address that a visitor was sent to.
pub fn token_in(address: &str) -> &str {
    address.rsplit_once("linnet_ref=").unwrap().1.split('#').next().unwrap()
}
