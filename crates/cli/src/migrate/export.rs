use std::pin::pin;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context as _, Result};
use futures_util::{StreamExt, TryStreamExt, stream};
use linnet_link_files::ExportedLink;
use linnet_wire::{
    LinkReply, LinksQuery, LinksReply, OnDomain, PasswordHashReply, WorkspacesReply,
};
use reqwest::StatusCode;

use crate::client::{Call, Client, Damage, Failure};
use crate::commands::links::selection::Selection;
use crate::context::Context;
use crate::output::{self, Format, counted};

#[derive(clap::Args)]
#[command(after_help = "The root key exports every workspace and the anonymous links, unless \
    --workspace names one. `linnet import` reads both formats.\n\n\
    Example:\n  linnet export --format jsonl > links.jsonl")]
pub struct Options {
    /// csv is for spreadsheets, and jsonl for programs [default: csv, or jsonl with --json]
    #[arg(long)]
    format: Option<Format>,
    #[command(flatten)]
    selection: Selection,
}

pub async fn run(context: &Context, Options { format, selection }: Options) -> Result<()> {
    let named = selection.named();
    let lists = if named.is_empty() {
        lists(&context.client, &selection.query()?).await?
    } else {
        Vec::new()
    };
    let named = stream::iter(&named).then(|link| link.info(&context.client));
    let withheld = AtomicU64::new(0);
    let damage = Damage::default();
    let note_damage = |page: &LinksReply| damage.note(&page.damaged);
    let links = (stream::iter(lists).flat_map(|list| list.pages_with(note_damage)).chain(named))
        .and_then(|link| with_password_hash(&context.client, link, &withheld))
        .map(|link| link.context("the export is incomplete"));
    context.format(format).write(pin!(links), ExportedLink::FIELDS, ExportedLink::write_to).await?;
    if let count @ 1.. = withheld.load(Ordering::Relaxed) {
        let links = counted(count, "link");
        output::remark(format_args!(
            "Only an admin's export holds passwords. An import would disable {links} for lack of one."
        ));
    }
    damage.report("was left out")
}

async fn with_password_hash(
    client: &Client,
    link: LinkReply,
    withheld: &AtomicU64,
) -> Result<ExportedLink, Failure> {
    if !link.has_password {
        return Ok(ExportedLink::new(link, None));
    }
    let name = OnDomain { domain: link.domain.clone(), code: Some(link.code.clone()) };
    match client.get(&["links", "-", "password-hash"]).query(&name).json().await {
        Ok(PasswordHashReply { password_hash }) => Ok(ExportedLink::new(link, password_hash)),
        Err(failure) if failure.status() == Some(StatusCode::FORBIDDEN) => {
            withheld.fetch_add(1, Ordering::Relaxed);
            Ok(ExportedLink::new(link, None))
        }
        Err(failure) => Err(failure),
    }
}

async fn lists(client: &Client, query: &LinksQuery) -> Result<Vec<Call>, Failure> {
    let list = |workspace, anonymous| {
        client.get(&["links"]).query(&LinksQuery { workspace, anonymous, ..query.clone() })
    };
    if !client.is_root().await? || client.workspace.is_some() {
        return Ok(vec![list(None, None).in_workspace()]);
    }
    let workspaces = client.get(&["workspaces"]).all::<WorkspacesReply>().await?;
    let lists = workspaces.into_iter().map(|name| list(Some(name), None));
    Ok(lists.chain([list(None, Some(true))]).collect())
}
