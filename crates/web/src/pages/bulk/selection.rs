//! The links that an address selects: those that were ticked in the list, or all that match its filters.

use futures_util::future::try_join_all;
use linnet_domain::{Host, Link, LinkKey};
use linnet_runtime::Problem;
use linnet_service::{
    Filter, LinkDetails, LinkName, MAX_BATCH_ROWS, Matches, Progress, Result, ServiceError, Usage,
};
use linnet_wire::{LinkOrder, LinksQuery};

use crate::pages::links::criteria;
use crate::reply::Failure;
use crate::request::{Fields, PageContext};

/// Several times a page of the list.
const MAX_TICKED: usize = 100;

pub struct Selection<'a> {
    context: &'a PageContext,
    /// Empty if the filters select.
    ticked: Vec<LinkName>,
    criteria: Fields,
    /// The link that the list showed apart from "all other matches", as [`ticked_value`] names it.
    except: Option<String>,
}

impl<'a> Selection<'a> {
    pub fn read(context: &'a PageContext) -> Result<Self, Failure> {
        let query = &context.query;
        let takes_all = context.query.text("which") == "matching";
        let ticked: Vec<_> =
            query.all("link").filter(|_| !takes_all).filter_map(ticked_name).collect();
        if ticked.is_empty() && !takes_all {
            let detail = "no link was ticked; go back and tick some, or choose all that match";
            return Err(Problem::bad_request("invalid_field", detail).into());
        } else if ticked.len() > MAX_TICKED {
            return Err(ServiceError::too_many("the selection", MAX_TICKED).into());
        }
        Ok(Self { context, ticked, criteria: criteria::of(query), except: query.given("except") })
    }

    /// What selects the same links in another address. Root's workspace is named, since another tab can change it.
    pub fn fields(&self) -> Fields {
        let kept = self.criteria.clone().with_all("workspace", self.workspace());
        if self.ticked.is_empty() {
            kept.with("which", "matching").with_all("except", &self.except)
        } else {
            kept.with_all("link", self.context.query.all("link"))
        }
    }

    pub fn list_address(&self) -> String {
        self.criteria.at("/app/links")
    }

    /// Of the links that also pass `filter`: at most `limit` of those that match, or all that were ticked.
    pub async fn page(
        &self,
        filter: Filter,
        cursor: Option<String>,
        limit: usize,
    ) -> Result<Matches<Link>> {
        let PageContext { service, caller, .. } = self.context;
        if self.ticked.is_empty() {
            // An order that a change or a click can alter would make the steps miss links.
            let asked = LinksQuery { sort: Some(LinkOrder::Newest), ..self.query(cursor, limit) };
            return service
                .links()
                .find(caller, &asked, Filter::all([filter, self.exception().await?]))
                .await;
        }
        let mut items =
            try_join_all(self.ticked.iter().map(|name| service.links().reachable(caller, name)))
                .await?;
        items.retain(|link| filter.admits(link, Usage::default()));
        Ok(Matches::whole(items))
    }

    /// The next links for an export, and how many there are in all.
    pub async fn export_part(&self, progress: &mut Progress) -> Result<Matches<LinkDetails>> {
        let PageContext { service, caller, .. } = self.context;
        if self.ticked.is_empty() {
            let asked = self.query(None, MAX_BATCH_ROWS);
            return service
                .links()
                .export_part(caller, &asked, self.exception().await?, progress)
                .await;
        }
        progress.is_done = true;
        let links =
            try_join_all(self.ticked.iter().map(|name| service.links().details(caller, name)));
        Ok(Matches::whole(links.await?))
    }

    async fn exception(&self) -> Result<Filter> {
        let Some(name) = self.except.as_deref().and_then(ticked_name) else {
            return Ok(Filter::everything());
        };
        Ok(!Filter::link(
            &self.context.service.links().reachable(&self.context.caller, &name).await?,
        ))
    }

    fn query(&self, cursor: Option<String>, limit: usize) -> LinksQuery {
        let listed = criteria::request(self.context, &self.criteria);
        LinksQuery {
            cursor,
            limit: Some(limit),
            workspace: listed.workspace.as_ref().and(self.workspace()),
            ..listed
        }
    }

    fn workspace(&self) -> Option<String> {
        self.context.caller.is_root().then(|| self.context.named_workspace().to_owned())
    }
}

/// A host has no slash, so the first one ends it.
pub fn ticked_value(link: &LinkKey) -> String {
    format!("{}/{}", link.domain.host().map_or("", Host::as_str), link.code)
}

fn ticked_name(value: &str) -> Option<LinkName> {
    let (host, code) = value.split_once('/')?;
    Some(LinkName {
        code: code.to_owned(),
        domain: Some(host.to_owned()).filter(|host| !host.is_empty()),
    })
}
