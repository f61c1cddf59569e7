//! What every route is given: who calls, on which domain, and with what query.

use axum::Extension;
use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::request::Parts;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use linnet_domain::ClickTotals;
use linnet_domain::{Domain, Host, Role, Secret};
use linnet_runtime::{Viewer, header_text};
use linnet_service::{Caller, CountedLink, LinkName, Service};
use serde_json::Value;
use serde_json::json;
use url::form_urlencoded;

use crate::error::Error;
use crate::input::Input;

pub struct Call {
    pub service: Service,
    pub caller: Caller,
    /// The domain that the client called. To the client, this is the default domain.
    pub home: Domain,
    pub query: Input,
}

impl FromRequestParts<Service> for Call {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, service: &Service) -> Result<Self, Error> {
        let pairs = form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
        let mut query = Input::of_pairs(pairs.into_owned());
        let in_query = if parts.uri.path().ends_with("/short-urls/shorten") {
            query.text("apiKey")?
        } else {
            None
        };
        let key = in_query.unwrap_or_else(|| header_text(&parts.headers, "x-api-key").into_owned());
        if key.is_empty() {
            let detail = "send a Linnet key as X-Api-Key";
            let error = Error::new(StatusCode::UNAUTHORIZED, "missing-authentication", detail);
            return Err(error.with(json!({"expectedHeaders": ["X-Api-Key"]})));
        }
        let caller = service.access().authenticate(&Secret::offered(key.trim())).await?;
        caller.require_role(Role::Read, "this API")?;
        let viewer =
            Extension::<Viewer>::from_request_parts(parts, service).await.unwrap_or_default();
        let home = service.domains().asked_on(&viewer.host).await?;
        Ok(Self { service: service.clone(), caller, home, query })
    }
}

impl Call {
    /// Refuses what is left of the query.
    pub fn finish_query(&mut self) -> Result<(), Error> {
        std::mem::take(&mut self.query).finish()
    }

    /// The link named by `code` and `?domain=`. The rest of the query must have been read.
    pub async fn link(&mut self, code: String) -> Result<CountedLink, Error> {
        let domain = self.domain_in_query()?.unwrap_or_else(|| self.home.clone());
        self.finish_query()?;
        let name = LinkName { code, domain: domain.host().map(Host::to_string) };
        let found = self.service.links().in_use(&self.caller, &name).await?;
        found.ok_or_else(|| {
            Error::not_found("short-url-not-found", "Short URL", "shortCode", &name.code)
        })
    }

    pub fn domain_in_query(&mut self) -> Result<Option<Domain>, Error> {
        self.query.text("domain")?.map(|text| self.domain_named(&text)).transpose()
    }

    pub fn domain_named(&self, authority: &str) -> Result<Domain, Error> {
        if authority == "DEFAULT" {
            return Ok(self.home.clone());
        }
        let host = Host::from_header(authority)
            .ok_or_else(|| Error::invalid("domain", "must be a host name"))?;
        Ok(self.service.policy().base_url.domain_named(host))
    }

    pub fn authority<'a>(&'a self, domain: &'a Domain) -> &'a str {
        domain.host().map_or(self.service.policy().base_url.authority(), Host::as_str)
    }
}

/// As PHP writes a time.
pub fn atom(time: Timestamp) -> String {
    TimeZone::UTC.to_datetime(time).strftime("%Y-%m-%dT%H:%M:%S+00:00").to_string()
}

/// Shlink's `visitsSummary`.
pub fn summary(ClickTotals { people, bots }: ClickTotals) -> Value {
    json!({"total": people + bots, "nonBots": people, "bots": bots})
}
