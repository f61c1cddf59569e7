//! The codes that people asked for on one domain, and did not find.

use askama::Template;
use linnet_domain::{BrandedDomain, Calendar, Code, Host, Role};
use linnet_service::Misses;

use crate::analytics::Period;
use crate::filters;
use crate::reply::{Outcome, render};
use crate::request::{Fields, PageContext};

#[derive(Template)]
#[template(path = "misses.html")]
struct MissesPage<'a> {
    context: &'a PageContext,
    period: Period,
    hosts: Vec<String>,
    /// `None` if the caller has no domain.
    misses: Option<Misses>,
}

impl MissesPage<'_> {
    fn host(&self) -> &str {
        self.branded_host().unwrap_or(self.context.service.policy().base_url.host()).as_str()
    }

    fn form_for(&self, code: &Code) -> String {
        Fields::default().with("alias", code).with_all("domain", self.branded_host()).at("/app/new")
    }

    fn branded_host(&self) -> Option<&Host> {
        self.misses.as_ref()?.domain.host()
    }
}

pub async fn show(context: PageContext) -> Outcome {
    let PageContext { service, caller, query, .. } = &context;
    caller.require_role(Role::Admin, "reading the codes that were not found")?;
    let claims = service.domains().list(caller, Some(context.workspace())).await?;
    let held = claims.iter().filter(|claim| claim.verified_at.is_some());
    let mut hosts: Vec<_> = held.map(|BrandedDomain { host, .. }| host.to_string()).collect();
    hosts.extend(caller.is_root().then(|| service.policy().base_url.host().to_string()));

    let kept = query.only(&["domain"]);
    let period = Period::new(&context, "/app/misses".to_owned(), kept, Calendar::default())?;
    let range = period.request().range;
    let misses = match query.given("domain").or(hosts.first().cloned()) {
        Some(host) => Some(
            service
                .analytics()
                .misses(caller, Some(&host), range.from.as_deref(), range.to.as_deref())
                .await?,
        ),
        None => None,
    };
    render(&MissesPage { context: &context, period, hosts, misses })
}
