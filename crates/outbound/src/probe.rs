//! One request for a link's target, and what its answer means.

mod title;

use std::io;
use std::time::{Duration, SystemTime};

use linnet_domain::{Networks, Sign};
use reqwest::header::{ACCEPT, LOCATION, RETRY_AFTER, SET_COOKIE, USER_AGENT};
use reqwest::{Response, StatusCode};
use url::Url;

use crate::guard::{Clients, NoSuchHost, Purpose, causes};
use crate::{Dns, ReceiverError};

/// "bot" keeps it out of the target's own statistics.
const AGENT: &str =
    concat!("Mozilla/5.0 (compatible; Linnet/", env!("CARGO_PKG_VERSION"), "; link checking bot)");
const TIMEOUT: Duration = Duration::from_secs(8);
const USUAL_REST: Duration = Duration::from_secs(60);
const LONGEST_REST: Duration = Duration::from_secs(7 * 24 * 60 * 60);

#[derive(Clone, Debug)]
pub struct Prober(Clients);

pub enum Reply {
    Final(Sign),
    Redirect {
        to: Url,
        sets_cookie: bool,
    },
    /// The host asks to be left alone for so long.
    Later(Sign, Duration),
}

impl Prober {
    /// `networks` are where targets may be besides the public internet.
    pub fn new(networks: Networks, dns: Dns) -> Self {
        Self(Clients::new(networks, Purpose::Targets(dns)))
    }

    /// It follows no redirect, and keeps no cookie.
    pub async fn ask(&self, url: &Url) -> Reply {
        let scheme = match self.0.guard.check(url) {
            Ok(scheme) => scheme,
            Err(refusal) => return Reply::Final(refused(refusal)),
        };
        let answer = async {
            // Many servers answer HEAD wrongly.
            let request = self.0.get(scheme)?.get(url.clone()).timeout(TIMEOUT);
            request.header(USER_AGENT, AGENT).header(ACCEPT, "text/html,*/*;q=0.8").send().await
        };
        match answer.await {
            Ok(response) => read(response).await,
            Err(error) => Reply::Final(failed(&error)),
        }
    }
}

async fn read(response: Response) -> Reply {
    let status = response.status();
    let header =
        |name| response.headers().get(name).map(|value| String::from_utf8_lossy(value.as_bytes()));
    let next = header(LOCATION).and_then(|to| response.url().join(&to).ok());
    let rest = header(RETRY_AFTER).and_then(|text| rest_in(text.trim()));
    let rest = rest.or((status == StatusCode::TOO_MANY_REQUESTS).then_some(USUAL_REST));
    let cause = format!("it answered {}", status.as_u16());
    match (status.as_u16(), next, rest) {
        (200..300, ..) => Reply::Final(Sign::Alive(title::of(response).await)),
        (300..400, Some(to), _) if ["http", "https"].contains(&to.scheme()) => {
            Reply::Redirect { to, sets_cookie: response.headers().contains_key(SET_COOKIE) }
        }
        // It hands over to an app.
        (300..400, Some(_), _) => Reply::Final(Sign::Alive(None)),
        (404 | 410, ..) => Reply::Final(Sign::Dead(cause)),
        (.., Some(rest)) => Reply::Later(Sign::Unclear(cause), rest.min(LONGEST_REST)),
        _ => Reply::Final(Sign::Unclear(cause)),
    }
}

/// Seconds, or a date.
fn rest_in(text: &str) -> Option<Duration> {
    let until_date =
        || httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).ok();
    text.parse().ok().map(Duration::from_secs).or_else(until_date)
}

fn refused(refusal: ReceiverError) -> Sign {
    let cause = match refusal {
        ReceiverError::Credentials => "it has a user name in it, so it was not requested",
        _ => "it is not on the public internet, so it was not requested",
    };
    Sign::Unclear(cause.to_owned())
}

/// Nothing that the other side wrote is repeated.
fn failed(error: &reqwest::Error) -> Sign {
    let dead = |cause: &str| Some(Sign::Dead(cause.to_owned()));
    let known = causes(error).find_map(|cause| {
        if let Some(&refusal) = cause.downcast_ref() {
            Some(refused(refusal))
        } else if cause.is::<NoSuchHost>() {
            dead(&cause.to_string())
        } else if let Some(rustls::Error::InvalidCertificate(_)) = cause.downcast_ref() {
            dead("its certificate is not valid")
        } else {
            let kind = cause.downcast_ref::<io::Error>()?.kind();
            dead("the connection was refused").filter(|_| kind == io::ErrorKind::ConnectionRefused)
        }
    });
    let cause =
        if error.is_timeout() { "it did not answer in time" } else { "the connection failed" };
    known.unwrap_or_else(|| Sign::Unclear(cause.to_owned()))
}
