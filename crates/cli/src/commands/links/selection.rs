//! Which links a command is about: those that are named, or those that match a filter.

use anyhow::{Result, ensure};
use linnet_domain::Host;
use linnet_wire::{ArchivedLinks, LinkOrder, LinksQuery};

use super::link::{LinkArgument, LinkName};
use crate::client::MAX_LINKS_A_PAGE;
use crate::commands::times::{PastTime, TimeArgument};
use crate::wrong_call::WrongCall;

/// Every flag of [`Filter`] but `--domain`, which can also go with codes.
pub const FILTER_FLAGS: [&str; 15] = [
    "external_id",
    "health",
    "search",
    "tags",
    "status",
    "expires_before",
    "created_by",
    "created_after",
    "created_before",
    "url",
    "host",
    "import_run",
    "clicked",
    "never_clicked",
    "archived",
];

#[derive(Clone, Default, PartialEq, clap::Args)]
pub struct Filter {
    /// Only links with words that begin like these in their code, title, tags or targets. /menu finds codes and paths that begin so
    #[arg(long, short = 'q', value_name = "TEXT")]
    search: Option<String>,
    /// Only links with this tag; repeat it for links that have several
    #[arg(long = "tag", value_name = "TAG")]
    tags: Vec<String>,
    /// Only links in this state
    #[arg(long, value_parser = ["active", "scheduled", "expired", "used_up", "disabled", "blocked", "retired"])]
    status: Option<String>,
    /// Only links whose targets were found so, in a workspace that checks them
    #[arg(long, value_parser = ["broken", "ok", "unknown"])]
    health: Option<String>,
    /// Only links on this domain
    #[arg(long, value_name = "HOST")]
    domain: Option<Host>,
    /// Only links whose target is exactly this
    #[arg(long)]
    url: Option<String>,
    /// Only links with a target on this host
    #[arg(long)]
    host: Option<Host>,
    /// Only links that expire before then, such as 7d or 2030-01-31
    #[arg(long, value_name = "7d|TIME")]
    expires_before: Option<TimeArgument>,
    /// Only links made with this key or by this person; `me` is the key in use
    #[arg(long, value_name = "KEY_ID|EMAIL|me")]
    created_by: Option<String>,
    /// Only links made then or later, such as 2030-01-31, or 7d for a week ago
    #[arg(long, value_name = "7d|TIME")]
    created_after: Option<PastTime>,
    /// Only links made before then
    #[arg(long, value_name = "7d|TIME")]
    created_before: Option<PastTime>,
    /// Only the link with this id of yours
    #[arg(long, value_name = "ID")]
    external_id: Option<String>,
    /// Only links that this import made
    #[arg(long, value_name = "RUN")]
    import_run: Option<String>,
    /// Only links that have been clicked
    #[arg(long)]
    clicked: bool,
    /// Only links that have never been clicked
    #[arg(long, conflicts_with = "clicked")]
    never_clicked: bool,
    /// Only archived links, or with =false only the others [default: false for list, and otherwise any]
    #[arg(long, value_name = "true|false|any", num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true)]
    archived: Option<Archived>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Archived {
    True,
    False,
    Any,
}

#[derive(clap::Args)]
pub struct Selection {
    /// The links, as codes or whole short links. Without any, the flags below choose them
    #[arg(value_name = "CODE", conflicts_with_all = FILTER_FLAGS)]
    names: Vec<LinkName>,
    #[command(flatten)]
    filter: Filter,
}

impl Filter {
    pub fn into_query(self) -> LinksQuery {
        LinksQuery {
            tag: self.tags,
            q: self.search,
            status: self.status,
            health: self.health,
            domain: self.domain.map(|host| host.to_string()),
            url: self.url,
            host: self.host.map(|host| host.to_string()),
            expires_before: self.expires_before.and_then(TimeArgument::time),
            created_by: self.created_by,
            created_after: self.created_after.map(|time| time.0.to_string()),
            created_before: self.created_before.map(|time| time.0.to_string()),
            import_run: self.import_run,
            external_id: self.external_id,
            clicked: super::options::switch(self.clicked, self.never_clicked),
            archived: self.archived.map(|archived| match archived {
                Archived::True => ArchivedLinks::Only,
                Archived::False => ArchivedLinks::Without,
                Archived::Any => ArchivedLinks::Any,
            }),
            ..LinksQuery::default()
        }
    }
}

impl Selection {
    /// `--domain` is theirs, if it is given.
    pub fn named(&self) -> Vec<LinkArgument> {
        let with_domain = |name: &LinkName| LinkArgument {
            name: name.clone(),
            domain: self.filter.domain.clone(),
        };
        self.names.iter().map(with_domain).collect()
    }

    /// For the links that match, a full page at a time. Archived links still work, so they are among them.
    /// A script's empty variable must not widen the selection.
    pub fn query(&self) -> Result<LinksQuery> {
        let Filter {
            search, tags, url, created_by, import_run, external_id, expires_before, ..
        } = &self.filter;
        let mut texts =
            [search, url, created_by, import_run, external_id].into_iter().flatten().chain(tags);
        ensure!(
            texts.all(|text| !text.trim().is_empty())
                && expires_before.is_none_or(|end| end.time().is_some()),
            WrongCall(
                "a filter is blank, which would select every link; fill it in, or use --all"
                    .to_owned()
            )
        );
        let query = self.filter.clone().into_query();
        let archived = query.archived.or(Some(ArchivedLinks::Any));
        // A click could move a link past the cursor.
        let sort = Some(LinkOrder::Newest);
        Ok(LinksQuery { limit: Some(MAX_LINKS_A_PAGE), archived, sort, ..query })
    }

    pub fn is_everything(&self) -> bool {
        let archived = self.filter.archived.filter(|&archived| archived == Archived::True);
        self.names.is_empty() && Filter { archived, ..self.filter.clone() } == Filter::default()
    }
}
