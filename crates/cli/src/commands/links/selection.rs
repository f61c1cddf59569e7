//! Which links a command is about: those that are named, or those that match a filter.

use anyhow::{Result, ensure};
use linnet_domain::Host;
use linnet_wire::LinksQuery;

use super::link::{LinkArgument, LinkName};
use crate::client::MAX_LINKS_A_PAGE;
use crate::commands::times::TimeArgument;
use crate::wrong_call::WrongCall;

#[derive(Clone, clap::Args)]
pub struct Filter {
    /// Only links with these words in their code, title, tags or targets. /menu finds codes that begin so
    #[arg(long, short = 'q', value_name = "TEXT")]
    search: Option<String>,
    /// Only links with this tag
    #[arg(long)]
    tag: Option<String>,
    /// Only links in this state
    #[arg(long, value_parser = ["active", "scheduled", "expired", "used_up", "disabled", "blocked", "retired"])]
    status: Option<String>,
    /// Only links on this domain
    #[arg(long, value_name = "HOST")]
    domain: Option<Host>,
    /// Only links that expire before then, such as 7d or 2030-01-31
    #[arg(long, value_name = "7d|TIME")]
    expires_before: Option<TimeArgument>,
    /// Only links made with this key
    #[arg(long, value_name = "KEY_ID")]
    created_by: Option<String>,
}

#[derive(clap::Args)]
pub struct Selection {
    /// The links, as codes or whole short links. Without any, the flags below choose them
    #[arg(value_name = "CODE", conflicts_with_all = ["search", "tag", "status", "expires_before", "created_by"])]
    names: Vec<LinkName>,
    #[command(flatten)]
    filter: Filter,
}

impl Filter {
    pub fn into_query(self) -> LinksQuery {
        LinksQuery {
            tag: self.tag,
            q: self.search,
            status: self.status,
            domain: self.domain.map(|host| host.to_string()),
            expires_before: self.expires_before.and_then(TimeArgument::time),
            created_by: self.created_by,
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

    /// For the links that match, a full page at a time. A script's empty variable must not widen the selection.
    pub fn query(&self) -> Result<LinksQuery> {
        let Filter { search, tag, created_by, expires_before, .. } = &self.filter;
        let is_blank =
            [search, tag, created_by].into_iter().flatten().any(|text| text.trim().is_empty());
        ensure!(
            !is_blank && expires_before.is_none_or(|end| end.time().is_some()),
            WrongCall(
                "a filter is blank, which would select every link; fill it in, or use --all"
                    .to_owned()
            )
        );
        Ok(LinksQuery { limit: Some(MAX_LINKS_A_PAGE), ..self.filter.clone().into_query() })
    }

    pub fn is_everything(&self) -> bool {
        let Filter { search, tag, status, domain, expires_before, created_by } = &self.filter;
        self.names.is_empty()
            && [search, tag, status, created_by].into_iter().all(Option::is_none)
            && domain.is_none()
            && expires_before.is_none()
    }
}
