//! The codes that people asked for on one domain, and did not find.

use askama::Template;

use linnet_domain::{BrandedDomain, Code, Host, Role};
use linnet_service::Misses;
use serde_json::json;

use crate::analytics::{Period, filters_in};
use crate::filters;
use crate::reply::download::{attachment, sheet};
use crate::reply::{Failure, Outcome};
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
    let page = read(&context).await?;
    page.period.form.send(&page)
}

pub async fn download(context: PageContext) -> Outcome {
    let page = read(&context).await?;
    let codes = page.misses.iter().flat_map(|misses| &misses.codes);
    let rows = codes.map(|(code, visits)| json!({"code": code.as_str(), "visits": visits}));
    Ok(attachment(page.host(), "missing-links.csv", sheet(&["code", "visits"], rows)?))
}

async fn read(context: &PageContext) -> Result<MissesPage<'_>, Failure> {
    let PageContext { service, caller, query, chosen_workspace, .. } = context;
    caller.require_role(Role::Admin, "reading the codes that were not found")?;
    let claims = service.domains().list(caller, Some(context.workspace())).await?;
    let held = claims.iter().filter(|claim| claim.verified_at.is_some());
    let mut hosts: Vec<_> = held.map(|BrandedDomain { host, .. }| host.to_string()).collect();
    hosts.extend(caller.is_root().then(|| service.policy().base_url.host().to_string()));

    let workspace = chosen_workspace.as_deref();
    let zone = service.analytics().calendar(caller, workspace).await?.1.zone();
    let filters = filters_in(query, &[], &["domain"])?;
    let period =
        Period::new(context, "/app/misses".to_owned(), query.only(&["domain"]), filters, zone)?;
    let range = period.request().range;
    let misses = match query.given("domain").or(hosts.first().cloned()) {
        Some(host) => {
            Some(service.analytics().misses(caller, workspace, Some(&host), &range).await?)
        }
        None => None,
    };
    Ok(MissesPage { context, period, hosts, misses })
}
