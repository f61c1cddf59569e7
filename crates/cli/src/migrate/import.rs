//! Reads rows, plans a link for each of their codes, sends those in batches, and reports in file order.

mod batch;
mod outcome;
mod plan;
mod repeats;
mod report;
mod request;

use anyhow::{Context as _, Result};
use futures_util::{StreamExt, stream};
use linnet_link_files::Reader;

use self::batch::Batches;
use self::plan::Planner;
use self::report::Report;
use super::places::Places;
use super::source::FileOptions;
use crate::client::Client;
use crate::context::Context;

const BATCHES_AT_ONCE: usize = 4;

#[derive(clap::Args)]
#[command(
    after_help = "Each link is reported as created, unchanged, conflict or rejected. No target \
    is ever overwritten, so it is safe to run again.\n\n\
    Example:\n  linnet import bitly.csv --dry-run"
)]
pub struct Options {
    #[command(flatten)]
    file: FileOptions,
    /// Report what would happen, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Make every link pass a visit's query on to its target, as Shlink does by default
    #[arg(long)]
    forward_query: bool,
}

pub async fn run(context: &Context, options: Options) -> Result<()> {
    let Options { file, dry_run, forward_query } = options;
    let client = &context.client;
    let (mut reader, progress) = file.open()?;
    let places = Places::ask(client, file.domain).await?;
    let planner = Planner::new(places, client.workspace.clone(), forward_query);
    let mut report = Report::begin(context.json, dry_run, progress)?;
    let outcome = send_all(client, &mut reader, planner, &mut report, dry_run).await;
    let verdict = report.finish(&reader, outcome.is_ok());
    outcome.context("the import stopped before the end, and is safe to run again").and(verdict)
}

async fn send_all(
    client: &Client,
    reader: &mut Reader,
    planner: Planner,
    report: &mut Report,
    dry_run: bool,
) -> Result<()> {
    // Each batch is a task of its own, so a slow source cannot hold up those already read.
    let sent = stream::iter(Batches::new(reader, planner)).map(|batch| {
        let task = batch.map(|batch| tokio::spawn(batch.send(client.clone(), dry_run)));
        async { anyhow::Ok(task?.await??) }
    });
    let mut sent = sent.buffered(BATCHES_AT_ONCE);
    while let Some(outcomes) = sent.next().await {
        report.add(outcomes?)?;
    }
    Ok(())
}
