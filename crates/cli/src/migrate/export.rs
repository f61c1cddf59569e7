use anyhow::{Context as _, Result};
use futures_util::{StreamExt, stream};
use linnet_link_files::ExportedLink;
use linnet_wire::{LinksQuery, LinksReply, WorkspacesReply};

use crate::client::{Call, Client, Failure, MAX_LINKS_A_PAGE};
use crate::context::Context;
use crate::output::Format;

#[derive(clap::Args)]
#[command(after_help = "The root key exports every workspace and the anonymous links, unless \
    --workspace names one. `linnet import` reads both formats.\n\n\
    Example:\n  linnet export --format jsonl > links.jsonl")]
pub struct Options {
    /// csv is for spreadsheets, and jsonl for backups and moves [default: csv, or jsonl with --json]
    #[arg(long)]
    format: Option<Format>,
}

pub async fn run(context: &Context, Options { format }: Options) -> Result<()> {
    let lists = stream::iter(lists(&context.client).await?);
    let links = (lists.flat_map(Call::pages::<LinksReply>))
        .map(|link| link.map(ExportedLink::new).context("the export is incomplete"));
    context.format(format).write(links, ExportedLink::FIELDS, ExportedLink::write_to).await
}

async fn lists(client: &Client) -> Result<Vec<Call>, Failure> {
    let list = |workspace, anonymous| {
        let limit = Some(MAX_LINKS_A_PAGE);
        client.get(&["links"]).query(&LinksQuery {
            limit,
            workspace,
            anonymous,
            ..Default::default()
        })
    };
    if !client.is_root().await? || client.workspace.is_some() {
        return Ok(vec![list(None, None).in_workspace()]);
    }
    let workspaces = client.get(&["workspaces"]).all::<WorkspacesReply>().await?;
    let lists = workspaces.into_iter().map(|name| list(Some(name), None));
    Ok(lists.chain([list(None, Some(true))]).collect())
}
