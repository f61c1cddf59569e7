use axum::extract::{FromRequestParts, RawPathParams};
use axum::http::request::Parts;
use linnet_domain::{LinkKey, path_segment};
use linnet_service::LinkName;

use crate::reply::failure::Failure;
use crate::request::fields::Fields;

/// Where a link's pages are.
pub struct LinkPath {
    pub name: LinkName,
    /// The manage token, on a private link.
    pub token: Option<String>,
}

impl LinkPath {
    pub fn of(link: &LinkKey) -> Self {
        Self { name: link.into(), token: None }
    }

    pub fn page(&self) -> String {
        self.to("")
    }

    /// `rest` is empty, or begins with a slash.
    pub fn to(&self, rest: &str) -> String {
        self.query().at(&self.path(rest))
    }

    pub fn path(&self, rest: &str) -> String {
        format!("/app/links/{}{rest}", path_segment(&self.name.code))
    }

    pub fn query(&self) -> Fields {
        Fields::default().with_all("domain", &self.name.domain).with_all("token", &self.token)
    }
}

impl<S: Send + Sync> FromRequestParts<S> for LinkPath {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Failure> {
        let parameters = RawPathParams::from_request_parts(parts, state).await.ok();
        let code = parameters.iter().flatten().next().ok_or_else(Failure::not_found)?.1.to_owned();
        let query = Fields::parse(parts.uri.query().unwrap_or_default().as_bytes());
        Ok(Self {
            name: LinkName { code, domain: query.given("domain") },
            token: query.given("token"),
        })
    }
}
