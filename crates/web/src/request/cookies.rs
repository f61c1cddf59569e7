use axum::http::header::{COOKIE, SET_COOKIE};
use axum::http::{HeaderMap, HeaderName};
use cookie::time::Duration;
use cookie::{Cookie, SameSite};
use jiff::SignedDuration;
use linnet_domain::BaseUrl;
use linnet_service::SESSION_LIFE;

pub const SESSION: &str = "linnet_session";
/// The workspace that root, or a person, is looking at.
pub const WORKSPACE: &str = "linnet_workspace";
/// The browser's time zone. `page.js` sets it.
pub const ZONE: &str = "linnet_zone";
/// The domain of the last link that was made in this browser.
pub const DOMAIN: &str = "linnet_domain";
/// Names the public form that is being filled in, until its answer has been seen.
pub const FORM: &str = "linnet_form";

pub type SetCookie = [(HeaderName, String); 1];

pub fn read(headers: &HeaderMap, name: &str) -> Option<String> {
    let lines = headers.get_all(COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
    let mut cookies = lines.flat_map(Cookie::split_parse).flatten();
    cookies.find(|cookie| cookie.name() == name).map(|cookie| cookie.value().to_owned())
}

/// With no value, the header removes the cookie.
pub fn write(name: &str, value: Option<&str>, base_url: &BaseUrl) -> SetCookie {
    [write_for(SESSION_LIFE, name, value, base_url)]
}

pub fn write_for(
    life: SignedDuration,
    name: &str,
    value: Option<&str>,
    base_url: &BaseUrl,
) -> (HeaderName, String) {
    let cookie = Cookie::build((name, value.unwrap_or_default()))
        .path("/app")
        .http_only(true)
        // Not strict, so that a link to a page in a chat or a mail finds its reader signed in.
        .same_site(SameSite::Lax)
        .secure(base_url.is_https())
        .max_age(Duration::seconds(value.map_or(0, |_| life.as_secs())));
    (SET_COOKIE, cookie.to_string())
}
