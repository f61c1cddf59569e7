use axum::extract::{FromRequestParts, RawPathParams};
use axum::http::request::Parts;
use linnet_domain::{LinkKey, path_segment};
use linnet_service::LinkName;

use crate::reply::Failure;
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
        let in_path = if self.code_in_query().is_some() { "-" } else { &self.name.code };
        format!("/app/links/{}{rest}", path_segment(in_path))
    }

    pub fn query(&self) -> Fields {
        (Fields::default().with_all("code", self.code_in_query()))
            .with_all("domain", &self.name.domain)
            .with_all("token", &self.token)
    }

    /// API Gateway would take a slash in the path for the end of the code.
    fn code_in_query(&self) -> Option<&String> {
        Some(&self.name.code).filter(|code| code.contains('/'))
    }
}

impl<S: Send + Sync> FromRequestParts<S> for LinkPath {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Failure> {
        let parameters = RawPathParams::from_request_parts(parts, state).await.ok();
        let code = parameters.iter().flatten().next().ok_or_else(Failure::not_found)?.1.to_owned();
        let query = Fields::parse(parts.uri.query().unwrap_or_default().as_bytes());
        let code = query.given("code").filter(|_| code == "-").unwrap_or(code);
        Ok(Self {
            name: LinkName { code, domain: query.given("domain") },
            token: query.given("token"),
        })
    }
}
