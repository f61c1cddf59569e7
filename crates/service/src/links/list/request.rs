//! From the parameters of a list to a query of the index.

use linnet_domain::{
    Actor, Domain, DomainState, Host, LabelError, Role, Status, Tag, Target, parse_time,
};
use linnet_index::{Filter, Flag, LinkQuery, Owner, Sort, SortKey};
use linnet_wire::{ArchivedLinks, LinkOrder, LinksQuery};

use crate::links::patch::invalid_text;
use crate::{Caller, ErrorKind, LinkName, Links, Result, ServiceError, parse_cursor};

const DEFAULT_LIMIT: usize = 50;
const MAX_LIMIT: usize = 1_000;
const MAX_SEARCH_CHARS: usize = 2_000;
const STATUSES: &str = "must be active, scheduled, expired, used_up, disabled, blocked or retired";

impl Links {
    pub(super) async fn read_query(
        &self,
        caller: &Caller,
        asked: &LinksQuery,
    ) -> Result<LinkQuery> {
        let owner = read_owner(caller, asked)?;
        let limit = asked.limit.unwrap_or(DEFAULT_LIMIT);
        if !(1..=MAX_LIMIT).contains(&limit) {
            return Err(ServiceError::invalid_limit(MAX_LIMIT));
        }
        let sort = match asked.sort {
            None if asked.health.as_deref() == Some("broken") => Sort::descending(SortKey::Clicks),
            None | Some(LinkOrder::Newest) => Sort::NEWEST_FIRST,
            Some(LinkOrder::Oldest) => Sort::ascending(SortKey::Created),
            Some(LinkOrder::Clicks) => Sort::descending(SortKey::Clicks),
            Some(LinkOrder::Code) => Sort::ascending(SortKey::Code),
        };
        let after = parse_cursor(asked.cursor.as_deref())?;
        let mut filters = self.read_filters(caller, asked)?;
        filters.push(self.found_by(asked.q.as_deref().unwrap_or_default()).await?);
        if let Some(text) = &asked.status {
            let status =
                text.parse().map_err(|_| ErrorKind::InvalidQuery.on("status", STATUSES))?;
            filters.push(self.with_status_of(status).await?);
        }
        if let Some(text) = &asked.health {
            filters.push(self.with_health_of(text, &owner).await?);
        }
        Ok(LinkQuery { sort, after, ..LinkQuery::new(owner, Filter::all(filters), limit) })
    }

    /// All but the search and the status, which need the store.
    fn read_filters(&self, caller: &Caller, asked: &LinksQuery) -> Result<Vec<Filter>> {
        let time = |field, text: &Option<String>| {
            text.as_deref().map(|text| parse_time(field, text)).transpose()
        };
        let made = [
            time("created_after", &asked.created_after)?,
            time("created_before", &asked.created_before)?,
        ];
        let mut filters = vec![Filter::created(made[0], made[1])];
        filters.extend(
            Tag::parse_all(&asked.tag).map_err(invalid_text("tag"))?.iter().map(Filter::tag),
        );
        filters.extend(time("expires_before", &asked.expires_before)?.map(Filter::expires_before));
        filters.extend(
            asked
                .clicked
                .map(|is_clicked| if is_clicked { Filter::clicked() } else { !Filter::clicked() }),
        );
        filters.extend(match asked.archived.unwrap_or(ArchivedLinks::Without) {
            ArchivedLinks::Without => Some(!Filter::flag(Flag::Archived)),
            ArchivedLinks::Only => Some(Filter::flag(Flag::Archived)),
            ArchivedLinks::Any => None,
        });
        if let Some(host) = &asked.domain {
            filters.push(Filter::domain(&self.policy.domain_named(Some(host))?));
        }
        if let Some(url) = &asked.url {
            let target = Target::parse_with_any_scheme(url)
                .map_err(|error| ErrorKind::InvalidUrl.on("url", error))?;
            filters.push(Filter::url(&target));
        }
        if let Some(host) = &asked.host {
            let host: Host =
                host.trim().parse().map_err(|error| ErrorKind::InvalidHost.on("host", error))?;
            filters.push(Filter::host(&host));
        }
        if let Some(run) = &asked.import_run {
            let run = run
                .trim()
                .parse()
                .map_err(|error| ErrorKind::InvalidQuery.on("import_run", error))?;
            filters.push(Filter::import_run(&run));
        }
        if let Some(creator) = &asked.created_by {
            let own = caller.actor().filter(|_| creator == "me");
            filters.push(Filter::creator(own.as_ref().map_or(creator, Actor::as_str)));
        }
        Ok(filters)
    }

    /// A pasted short link also finds the link itself, although its words are not the link's.
    async fn found_by(&self, text: &str) -> Result<Filter> {
        let by_words = read_search("q", Some(text))?;
        let Some(name) = LinkName::pasted(text) else { return Ok(by_words) };
        let named = self.named_link(&name).await?;
        Ok(Filter::any(named.iter().map(Filter::link).chain([by_words])))
    }

    async fn with_health_of(&self, text: &str, owner: &Owner) -> Result<Filter> {
        let invalid = |reason| ErrorKind::InvalidQuery.on("health", reason);
        let status = text.parse().map_err(|_| invalid("must be ok, broken or unknown"))?;
        let Owner::Workspace(workspace) = owner else {
            return Err(invalid("is for one workspace at a time"));
        };
        let is_checked = self.store.checks_targets(workspace).await?;
        Ok(Filter::any(is_checked.then(|| Filter::health(status, self.clock.now()))))
    }

    async fn with_status_of(&self, status: Status) -> Result<Filter> {
        let (denied, claims) =
            tokio::try_join!(self.store.whole_denylist(), self.store.claims(None))?;
        let retired = claims.into_iter().filter(|claim| claim.state == DomainState::Retired);
        let retired: Vec<_> = retired.map(|claim| Domain::Branded(claim.host)).collect();
        Ok(Filter::status(status, self.clock.now(), &denied, &retired))
    }
}

pub fn read_search(field: &str, text: Option<&str>) -> Result<Filter> {
    let text = text.unwrap_or_default();
    if text.chars().count() > MAX_SEARCH_CHARS {
        return Err(ErrorKind::InvalidText.on(field, LabelError::TooLong(MAX_SEARCH_CHARS)));
    }
    Ok(Filter::search(text))
}

fn read_owner(caller: &Caller, asked: &LinksQuery) -> Result<Owner> {
    let workspace = caller.scope(Role::Read, asked.workspace.as_deref(), "listing links")?;
    if asked.all_workspaces == Some(true) {
        caller.require_root("listing the links of all workspaces")?;
        if workspace.is_some() || asked.anonymous == Some(true) || asked.external_id.is_some() {
            let reason =
                "all_workspaces cannot be combined with workspace, anonymous or external_id";
            return Err(ErrorKind::InvalidQuery.because(reason));
        }
        Ok(Owner::Anyone)
    } else if asked.anonymous == Some(true) {
        caller.require_root("listing anonymous links").and(Ok(Owner::Nobody))
    } else {
        Ok(Owner::Workspace(workspace.unwrap_or_default()))
    }
}
