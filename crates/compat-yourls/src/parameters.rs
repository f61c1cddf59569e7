//! A call's parameters. As in PHP, those in a form overrule those in the query.

use std::collections::BTreeMap;

use axum::extract::Request;
use axum::http::Uri;
use linnet_http::read_form;
use linnet_runtime::Problem;
use url::form_urlencoded;

/// Clients send `source` to name themselves, and `_` to get past caches. YOURLS does nothing with either.
#[rustfmt::skip]
const KNOWN: [&str; 17] = [
    "action", "signature", "username", "password", "format", "callback", "jsonp", "url", "keyword", "title",
    "shorturl", "filter", "limit", "start", "db", "source", "_",
];

pub struct Parameters(BTreeMap<String, String>);

impl Parameters {
    pub fn of_query(uri: &Uri) -> Self {
        Self(
            form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes())
                .into_owned()
                .collect(),
        )
    }

    pub async fn add_body(&mut self, request: Request) -> Result<(), Problem> {
        self.0.extend(read_form(request).await?);
        Ok(())
    }

    /// `None` if it is absent or blank.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
    }

    /// As PHP's `intval`, what is not a number is 0.
    pub fn number(&self, name: &str) -> usize {
        self.get(name).and_then(|text| text.parse().ok()).unwrap_or(0)
    }

    /// Such a parameter is meant for a plug-in, and its sender expects it to have an effect.
    pub fn first_unknown(&self) -> Option<&str> {
        self.0
            .keys()
            .map(String::as_str)
            .find(|name| !KNOWN.contains(name) && self.get(name).is_some())
    }
}
