//! The frame of every page.

use axum::http::StatusCode;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_LANGUAGE, CONTENT_SECURITY_POLICY, REFERRER_POLICY, RETRY_AFTER,
};
use axum::response::{Html, IntoResponse, Response};
use html_escape::encode_quoted_attribute;
use linnet_domain::Brand;

use crate::words::{Message, Words};

const HEAD: &str = include_str!("head.html");
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'";

pub struct Page {
    status: StatusCode,
    retry_after: Option<u32>,
    pub head: Markup,
    pub body: Markup,
}

#[derive(Default)]
pub struct Markup(String);

#[derive(Clone, Copy)]
pub enum Icon {
    Link,
    Search,
    Clock,
    Lock,
    Alert,
}

impl Page {
    pub fn new(status: StatusCode, icon: Icon, Message { title, text }: Message) -> Self {
        Self::with_text(status, icon, title, text)
    }

    pub fn with_text(status: StatusCode, icon: Icon, title: &str, text: &str) -> Self {
        let mut head = Markup::default();
        let mut body = Markup::default();
        head.add("<title>{}</title>\n", &[title]);
        body.add(
            r#"<svg viewBox="0 0 20 20" aria-hidden="true"><path d="{}"/></svg>"#,
            &[icon.path()],
        );
        body.add("\n<h1>{}</h1><p>{}</p>\n", &[title, text]);
        Self { status, retry_after: None, head, body }
    }

    pub fn retry_after(self, seconds: u32) -> Self {
        Self { retry_after: Some(seconds), ..self }
    }

    pub fn framed(self, Brand { name, color, help_url, .. }: &Brand, words: &Words) -> Response {
        let mut page = Markup::default();
        page.add("<!doctype html>\n<html lang=\"{}\" dir=\"{}\">\n", &[words.tag, words.direction]);
        page.0.extend([HEAD, &self.head.0]);
        if let Some(color) = color {
            let ink = if color.is_dark() { "#fff" } else { "#000" };
            page.add("<style>:root { --brand: {}; --ink: {}; }</style>\n", &[&color.css(), ink]);
        }
        if let Some(name) = name {
            page.add("<header dir=\"auto\">{}</header>\n", &[name.as_str()]);
        }
        page.0.extend(["<main>", &self.body.0, "</main>\n"]);
        if let Some(url) = help_url {
            page.add(r#"<footer><a href="{}">{}</a></footer>"#, &[url.as_str(), words.help]);
        }
        let headers = [
            (CACHE_CONTROL, "private, no-store, max-age=0"),
            (CONTENT_LANGUAGE, words.tag),
            (CONTENT_SECURITY_POLICY, POLICY),
            (REFERRER_POLICY, "no-referrer"),
        ];
        let retry = self.retry_after.map(|seconds| [(RETRY_AFTER, seconds)]);
        (self.status, headers, retry, Html(page.0)).into_response()
    }
}

impl Markup {
    /// Appends markup with one of `texts`, escaped, at each `{}`. Markup is static, so no text can become it.
    pub fn add(&mut self, markup: &'static str, texts: &[&str]) {
        let mut texts = texts.iter();
        for part in markup.split("{}") {
            self.0.push_str(part);
            self.0.extend(texts.next().map(encode_quoted_attribute));
        }
    }
}

impl Icon {
    fn path(self) -> &'static str {
        match self {
            Self::Link => {
                "M8 12l4-4M9.5 5.5l1-1a3.5 3.5 0 015 5l-1 1M10.5 14.5l-1 1a3.5 3.5 0 01-5-5l1-1"
            }
            Self::Search => "M13 13a5.6 5.6 0 10-.1.1M13 13l4 4",
            Self::Clock => "M10 2.5a7.5 7.5 0 10.1 0M10 6v4l2.5 2",
            Self::Lock => "M4.5 9h11v8h-11zM7 9V6a3 3 0 016 0v3",
            Self::Alert => "M10 2.5a7.5 7.5 0 10.1 0M10 6v4.5M10 13.5v.1",
        }
    }
}
