//! Reads rows, plans a link for each of their codes, sends those in batches, and reports in the rows' order.

mod batch;
mod report;
mod undo;
mod visits;

use std::pin::pin;
use std::sync::Arc;

use anyhow::{Context as _, Result, bail, ensure};
use futures_util::{FutureExt, Stream, StreamExt, stream};
use jiff::Timestamp;
use linnet_importer::{Batch, Batcher, HOPELESS, Planner, Settings};
use linnet_wire::{RunQuery, RunReply};
use reqwest::Method;
use tokio::sync::Semaphore;

use self::report::Report;
use super::old_service::{Kind, OldService};
use super::places;
use super::source::{Rows, Source, SourceOptions};
use crate::client::{Client, Failure};
use crate::context::Context;
use crate::wrong_call::WrongCall;

/// Half of the API's limit, which leaves room for a row with several codes.
const LINKS_A_BATCH: usize = 500;
const BATCHES_AT_ONCE: usize = 4;

#[derive(clap::Args)]
#[command(
    after_help = "Each link is reported as created, unchanged, conflict or rejected. Without \
    --update no target is overwritten, so it is safe to run again. A link that its old service did not \
    serve freely never goes live freely.\n\n\
    Examples:\n  linnet import bitly.csv --dry-run\n  \
    LINNET_SOURCE_KEY=… linnet import --from shlink https://go.example.com --visits"
)]
pub struct Options {
    #[command(flatten)]
    source: SourceOptions,
    /// Report what would happen, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Also update editable links that exist already, with the values in the file
    #[arg(long)]
    update: bool,
    /// With --update: also enable links, replace or remove passwords, and loosen dates and click limits, as
    /// the file has them
    #[arg(long, requires = "update")]
    lift_restrictions: bool,

    /// With --from shlink: put each link's past visits into the dated reports
    #[arg(long, requires = "from")]
    visits: bool,
    /// List the imports that can still be undone
    #[arg(long, conflicts_with_all = ["file", "from", "update", "undo"])]
    recent: bool,
    /// Take back what this run of an import made or changed, except what has been clicked or edited since
    #[arg(long, value_name = "RUN", conflicts_with_all = ["file", "from", "update"])]
    undo: Option<String>,
}

pub async fn run(context: &Context, options: Options) -> Result<()> {
    let Options { source, dry_run, update, lift_restrictions, visits, recent, undo } = options;
    let client = &context.client;
    if recent {
        return undo::list(context).await;
    } else if let Some(run) = undo {
        return undo::run(context, &run, dry_run).await;
    } else if visits && source.from != Some(Kind::Shlink) {
        bail!(WrongCall("--visits works with --from shlink alone".to_owned()));
    }
    let (domain, name) = (source.domain.clone(), source.name());
    let mut source = source.open()?;
    let places = places::ask(client, domain).await?;
    let run = if dry_run { None } else { Some(start_run(client, name).await?) };
    let settings = Settings {
        workspace: client.workspace.clone(),
        run,
        update,
        lift_restrictions,
        now: Timestamp::now(),
    };
    let mut report = Report::begin(context.json, dry_run, &settings, source.progress.clone())?;
    let visited = match &source.rows {
        Rows::Service(listing) if visits && !dry_run => Some(listing.service.clone()),
        _ => None,
    };
    let batches = batches(&mut source, Batcher::new(Planner::new(places, settings), LINKS_A_BATCH));
    let outcome = send_all(client, batches, visited.as_ref(), &mut report).await;
    let advice = match &source.rows {
        Rows::Service(listing) => listing.place_after(report.rows_done()),
        Rows::File(_) => None,
    };
    let advice =
        advice.map(|place| format!(", or to go on with --resume '{place}'")).unwrap_or_default();
    let verdict = report.finish(source.findings(), outcome.is_ok());
    outcome
        .context(format!("the import stopped before the end, and is safe to run again{advice}"))
        .and(verdict)
}

async fn start_run(client: &Client, source: Option<String>) -> Result<String, Failure> {
    let query = RunQuery { source, workspace: None };
    let call = client.call(Method::POST, &["imports"]).in_workspace().query(&query).repeatable();
    call.json().await.map(|RunReply { run }| run)
}

/// When the source fails, the rows that it gave before still go in.
fn batches(source: &mut Source, batcher: Batcher) -> impl Stream<Item = Result<Batch>> {
    let steps = stream::unfold(Some((source, batcher)), async |state| {
        let (source, mut batcher) = state?;
        let failure = loop {
            match source.next_row().await.map(|row| row.map(|row| batcher.add(row))) {
                Ok(Some(Some(batch))) => return Some((vec![Ok(batch)], Some((source, batcher)))),
                Ok(Some(None)) => {}
                ended => break ended.err(),
            }
        };
        Some((batcher.close().map(Ok).into_iter().chain(failure.map(Err)).collect(), None))
    });
    steps.flat_map(stream::iter)
}

async fn send_all(
    client: &Client,
    batches: impl Stream<Item = Result<Batch>>,
    visited: Option<&OldService>,
    report: &mut Report,
) -> Result<()> {
    let dry_run = report.dry_run;
    let turns = Arc::new(Semaphore::new(BATCHES_AT_ONCE));
    // Each batch is a task of its own, so a slow source cannot hold up those already read.
    let tasks = batches.then(async |batch| {
        let batch = batch?;
        let needed = if batch.has_repeats { BATCHES_AT_ONCE } else { 1 };
        let turn = turns.clone().acquire_many_owned(needed as u32).await?;
        let sending = batch::send(batch, client.clone(), dry_run);
        anyhow::Ok(tokio::spawn(sending.inspect(|_| drop(turn))))
    });
    let sent = tasks.map(async |task| anyhow::Ok(task?.await??));
    let mut sent = pin!(sent.buffered(BATCHES_AT_ONCE));
    while let Some(answered) = sent.next().await {
        for outcome in report.add(answered?)? {
            if let Some(service) = visited {
                report.add_visits(visits::copy(service, client, &outcome).await?);
            }
            report.mark_done(outcome.position);
        }
        ensure!(!report.is_hopeless(), "{HOPELESS}; mend the cause that they name");
    }
    Ok(())
}
