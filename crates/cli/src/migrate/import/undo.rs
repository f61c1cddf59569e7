//! Takes back what one run of an import made.

use std::io::Write;
use std::time::Duration;

use anyhow::Result;
use indicatif::ProgressBar;
use linnet_wire::{ImportReply, ImportsReply, KeptLink, UndoQuery, UndoReply};
use reqwest::Method;
use serde_json::json;

use crate::context::Context;
use crate::output::{self, Column, JsonList, PipeTolerantStdout, Table, counted, escape};

pub async fn list(context: &Context) -> Result<()> {
    let reply: ImportsReply = context.client.get(&["imports"]).in_workspace().json().await?;
    context.show(&reply, || {
        let columns: [Column<ImportReply>; 5] = [
            ("RUN", |import| import.run.clone()),
            ("STARTED", |import| import.started_at.strftime("%F %R UTC").to_string()),
            ("LINKS", |import| import.links.to_string()),
            ("CHANGED OTHERS", |import| if import.has_changes { "yes" } else { "no" }.to_owned()),
            ("SOURCE", |import| import.source.clone().unwrap_or_default()),
        ];
        let mut table = Table::headed(&columns)?;
        reply.imports.iter().try_for_each(|import| table.item(&columns, import))?;
        table.finish()
    })
}

pub async fn run(context: &Context, run: &str, dry_run: bool) -> Result<()> {
    let step = async |cursor| {
        let query = UndoQuery { cursor, dry_run: dry_run.then_some(true) };
        let call = context.client.call(Method::POST, &["imports", run.trim(), "undo"]);
        call.query(&query).repeatable().json::<UndoReply>().await
    };
    let mut reply = step(None).await?;
    let mut list = context.json.then(|| JsonList::begin(PipeTolerantStdout, "kept")).transpose()?;
    let progress = ProgressBar::new_spinner();
    let mut removed = 0;
    let mut kept = 0;
    let mut restored = 0;
    loop {
        for link @ KeptLink { short_url, reason, .. } in &reply.kept {
            progress.suspend(|| match &mut list {
                Some(list) => list.push(link),
                None => writeln!(
                    PipeTolerantStdout,
                    "{}",
                    escape(format_args!("kept  {short_url}  ({reason})"))
                ),
            })?;
        }
        (removed, kept) = (removed + reply.removed, kept + reply.kept.len() as u64);
        restored += reply.restored;
        let Some(cursor) = reply.next_cursor else { break };
        if let seconds @ 1.. = reply.wait_seconds {
            output::remark(format_args!(
                "Waiting {seconds} s, until the latest clicks have been counted"
            ));
            tokio::time::sleep(Duration::from_secs(seconds)).await;
        }
        progress.set_message(counted(removed + kept, "link"));
        reply = step(Some(cursor)).await?;
    }
    progress.finish_and_clear();
    let others = |words| if restored > 0 { format!(", {restored} {words}") } else { String::new() };
    match list {
        Some(list) => list.finish(
            &json!({"run": run, "dry_run": dry_run, "removed": removed, "restored": restored}),
        )?,
        None if dry_run => output::remark(format_args!(
            "Dry run, with nothing removed: {removed} to remove, {kept} to keep{}",
            others("to change back")
        )),
        None => {
            output::remark(format_args!("{removed} removed, {kept} kept{}", others("changed back")))
        }
    }
    Ok(())
}
