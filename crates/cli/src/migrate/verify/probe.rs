//! Asks the deployment for a link as a visitor would, whatever DNS says about the link's host.

use anyhow::Result;
use linnet_domain::{Code, ConversionToken, Host};
use reqwest::StatusCode;
use reqwest::header::{HOST, LOCATION};
use url::Url;

use crate::client::{Failure, http_client, parse_origin, retry};

#[derive(Clone)]
pub struct Probe {
    http: reqwest::Client,
    server: Url,
    edge: Url,
}

pub struct Answer {
    pub status: StatusCode,
    pub location: Option<String>,
}

impl Probe {
    /// `via` has the server's scheme, unless it names its own.
    pub fn new(server: &Url, via: Option<&str>) -> Result<Self> {
        let edge = match via {
            Some(via) if via.contains("://") => parse_origin("--via", via)?,
            Some(host) => parse_origin("--via", &format!("{}://{host}", server.scheme()))?,
            None => server.clone(),
        };
        Ok(Self { http: http_client(&edge)?, server: server.clone(), edge })
    }

    pub fn default_host(&self) -> Option<Host> {
        Host::of(&self.server)
    }

    pub async fn visit(&self, domain: Option<&Host>, code: &Code) -> Result<Answer, Failure> {
        let host = domain.map_or(self.server.authority(), Host::as_str);
        let mut url = self.edge.clone();
        url.set_path(code.as_str());
        let reply = retry::send(|| self.http.head(url.clone()).header(HOST, host)).await;
        let reply = reply
            .map_err(|error| Failure::unreachable(url.origin().ascii_serialization(), &error))?;
        let location = reply.headers().get(LOCATION).filter(|_| reply.status().is_redirection());
        let location = location.map(|value| String::from_utf8_lossy(value.as_bytes()));
        let location = location.map(|address| ConversionToken::removed_from(&address));
        Ok(Answer { status: reply.status(), location })
    }
}
