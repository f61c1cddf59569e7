use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, REFERRER_POLICY, RETRY_AFTER};
use axum::response::{Html, IntoResponse, Response};
use html_escape::encode_quoted_attribute;

use crate::Problem;

const HEAD: &str = include_str!("notice_head.html");
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'";

/// A small page for a person. It needs no template engine, which the redirect does not link.
pub struct Notice {
    status: StatusCode,
    html: String,
}

impl Notice {
    pub fn new(status: StatusCode, title: &str, text: &str) -> Self {
        let notice = Self { status, html: HEAD.to_owned() };
        notice.add("<title>{}</title>\n<main><h1>{}</h1><p>{}</p>\n", &[title, title, text])
    }

    /// Appends markup with one of `texts`, escaped, at each `{}`. Markup is static, so no text can become it.
    pub fn add(mut self, markup: &'static str, texts: &[&str]) -> Self {
        let mut texts = texts.iter();
        for part in markup.split("{}") {
            self.html.push_str(part);
            self.html.extend(texts.next().map(encode_quoted_attribute));
        }
        self
    }
}

impl IntoResponse for Notice {
    fn into_response(self) -> Response {
        let headers = [
            (CACHE_CONTROL, "private, no-store, max-age=0"),
            (CONTENT_SECURITY_POLICY, POLICY),
            (REFERRER_POLICY, "no-referrer"),
        ];
        let retry = Problem::default_retry(self.status).map(|seconds| [(RETRY_AFTER, seconds)]);
        (self.status, headers, retry, Html(self.html + "</main>\n")).into_response()
    }
}
