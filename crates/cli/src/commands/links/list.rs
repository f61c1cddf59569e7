use std::num::NonZeroUsize;
use std::sync::OnceLock;

use anyhow::Result;
use futures_util::{StreamExt, TryStreamExt};
use linnet_wire::{ArchivedLinks, LinkOrder, LinkReply, LinksQuery, LinksReply};
use serde_json::json;

use super::selection::Filter;
use crate::client::Damage;
use crate::client::MAX_LINKS_A_PAGE;
use crate::context::Context;
use crate::output::{self, Column, JsonList, Table, counted, date, or_blank};

const COLUMNS: [Column<LinkReply>; 6] = [
    ("SHORT LINK", |link| link.short_url.clone()),
    ("STATUS", |link| match &link.health {
        Some(health) if health.status == "broken" => format!("{}, broken", link.status),
        _ => link.status.clone(),
    }),
    ("CLICKS", |link| link.clicks.to_string()),
    ("CREATED", |link| date(link.created_at)),
    ("TAGS", |link| link.tags.join(", ")),
    ("TARGET", |link| or_blank(link.url.as_ref())),
];

#[derive(clap::Args)]
#[command(after_help = "Example, for links that end within a week:\n  \
    linnet list --status active --expires-before 7d")]
pub struct Options {
    #[command(flatten)]
    filter: Filter,
    /// Only the link with this external id
    #[arg(long, value_name = "ID")]
    external_id: Option<String>,
    /// The links that were made without a key (root)
    #[arg(long)]
    anonymous: bool,
    /// The links of every workspace, and those made without a key (root)
    #[arg(long, conflicts_with_all = ["anonymous", "external_id"])]
    all_workspaces: bool,
    /// The order of the list [default: newest, and for broken links clicks]
    #[arg(long, value_name = "ORDER")]
    sort: Option<Sort>,
    /// How many to show
    #[arg(long, value_name = "N", default_value = "50")]
    limit: NonZeroUsize,
    /// Show every one
    #[arg(long, conflicts_with = "limit")]
    all: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Sort {
    Newest,
    Oldest,
    Clicks,
    Code,
}

pub async fn run(context: &Context, options: Options) -> Result<()> {
    let damage = Damage::default();
    list(context, options, &damage).await?;
    damage.report("was left out")
}

async fn list(context: &Context, options: Options, damage: &Damage) -> Result<()> {
    let limit = if options.all { usize::MAX } else { options.limit.get() };
    let query = LinksQuery {
        limit: Some(limit.saturating_add(1).min(MAX_LINKS_A_PAGE)),
        external_id: options.external_id,
        anonymous: options.anonymous.then_some(true),
        all_workspaces: options.all_workspaces.then_some(true),
        sort: options.sort.map(|sort| match sort {
            Sort::Newest => LinkOrder::Newest,
            Sort::Oldest => LinkOrder::Oldest,
            Sort::Clicks => LinkOrder::Clicks,
            Sort::Code => LinkOrder::Code,
        }),
        ..options.filter.into_query()
    };
    let call = context.client.get(&["links"]).in_workspace().query(&query);
    let count = OnceLock::new();
    let inspect = |page: &LinksReply| {
        page.count.iter().for_each(|&all| _ = count.set(all));
        damage.note(&page.damaged);
    };
    let mut links = call.pages_with(&inspect).fuse();
    let Some(first) = links.try_next().await? else {
        let advice = advice_on_archived(context, &query).await?;
        return context.show(&json!({"links": [], "has_more": false, "count": 0}), || {
            output::remark(format_args!("No links match{advice}."));
            Ok(())
        });
    };

    let mut rest = links.by_ref().take(limit - 1);
    if context.json {
        let mut list = JsonList::begin(std::io::stdout(), "links")?;
        list.push(&first)?;
        while let Some(link) = rest.try_next().await? {
            list.push(&link)?;
        }
        let rest = json!({"has_more": links.try_next().await?.is_some(), "count": count.get()});
        return Ok(list.finish(&rest)?);
    }
    let mut table = Table::headed(&COLUMNS)?;
    table.item(&COLUMNS, &first)?;
    while let Some(link) = rest.try_next().await? {
        table.item(&COLUMNS, &link)?;
    }
    table.finish()?;
    if links.try_next().await?.is_some() {
        let in_all = count.get().map(|&count| format!(", {} in all", counted(count, "link")));
        output::remark(format_args!(
            "There are more{}. See them with --all or --limit.",
            in_all.unwrap_or_default()
        ));
    }
    Ok(())
}

async fn advice_on_archived(context: &Context, query: &LinksQuery) -> Result<String> {
    if query.archived.is_some() {
        return Ok(String::new());
    }
    let query = LinksQuery { archived: Some(ArchivedLinks::Only), limit: Some(1), ..query.clone() };
    let call = context.client.get(&["links"]).in_workspace().query(&query);
    let archived = call.json::<LinksReply>().await?.count.filter(|&count| count > 0);
    let advice = |count| format!(", but --archived finds {}", counted(count, "link"));
    Ok(archived.map(advice).unwrap_or_default())
}
