//! The links that an address selects: those that were ticked in the list, or all that match its filters.

use futures_util::future::try_join_all;
use linnet_domain::{Host, Link, LinkKey, Page};
use linnet_runtime::Problem;
use linnet_service::{LinkDetails, LinkName, MAX_BATCH_ROWS, Result, ServiceError};
use linnet_wire::LinksQuery;

use crate::pages::links::list;
use crate::reply::Failure;
use crate::request::{Fields, PageContext};

/// Several times a page of the list.
const MAX_TICKED: usize = 100;

pub struct Selection<'a> {
    context: &'a PageContext,
    /// Empty if the filters select.
    ticked: Vec<LinkName>,
    pub filters: Fields,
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
        Ok(Self { context, ticked, filters: list::filters(query), except: query.given("except") })
    }

    /// What selects the same links in another address. Root's workspace is named, since another tab can change it.
    pub fn fields(&self) -> Fields {
        let kept = self.filters.clone().with_all("workspace", self.workspace());
        if self.ticked.is_empty() {
            kept.with("which", "matching").with_all("except", &self.except)
        } else {
            kept.with_all("link", self.context.query.all("link"))
        }
    }

    /// At most `limit` of those that match, or all that were ticked.
    pub async fn page(&self, cursor: Option<String>, limit: usize) -> Result<Page<Link>> {
        let PageContext { service, caller, .. } = self.context;
        if self.ticked.is_empty() {
            let mut page = service.links().find(caller, &self.query(cursor, limit)).await?;
            page.items.retain(|link| self.takes(link));
            return Ok(page);
        }
        let items =
            try_join_all(self.ticked.iter().map(|name| service.links().reachable(caller, name)));
        Ok(Page { items: items.await?, next: None })
    }

    pub async fn page_with_clicks(&self, cursor: Option<String>) -> Result<Page<LinkDetails>> {
        let PageContext { service, caller, .. } = self.context;
        if self.ticked.is_empty() {
            let mut page =
                service.links().list(caller, &self.query(cursor, MAX_BATCH_ROWS)).await?;
            page.items.retain(|details| self.takes(&details.link));
            return Ok(page);
        }
        let items =
            try_join_all(self.ticked.iter().map(|name| service.links().details(caller, name)));
        Ok(Page { items: items.await?, next: None })
    }

    fn takes(&self, matching: &Link) -> bool {
        self.except.as_ref().is_none_or(|except| *except != ticked_value(&matching.key))
    }

    fn query(&self, cursor: Option<String>, limit: usize) -> LinksQuery {
        let listed = list::request(self.context, &self.filters);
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
