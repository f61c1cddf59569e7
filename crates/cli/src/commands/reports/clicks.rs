//! Single clicks: reading them out, and erasing one visitor's.

use std::net::IpAddr;
use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::{Context as _, Result};
use futures_util::{StreamExt, TryStreamExt, stream};

use linnet_wire::{ClicksQuery, ClicksReply, ErasureReply, ErasureRequest};
use serde_json::json;

use super::filters::Clicks;
use super::resume_file::ResumeFile;
use crate::client::Damage;
use crate::commands::links::link::LinkArgument;
use crate::commands::times::Range;
use crate::context::Context;
use crate::output::{self, Format, counted};

#[rustfmt::skip]
const FIELDS: &[&str] = &[
    "clicked_at", "code", "domain", "bot", "country", "referrer", "device", "browser", "system", "variant",
    "tags", "visitor", "link_id", "id", "via", "utm_source", "utm_medium", "utm_campaign", "rule",
    "external_id", "metadata",
];

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  linnet clicks menu --from 2030-01-01 > clicks.csv\n  linnet clicks --resume-file clicks.resume > new-clicks.csv"
)]
pub struct Options {
    #[command(flatten)]
    range: Range,
    /// Export only the clicks that are new since the last run. The command keeps its place in this file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["to", "period"])]
    resume_file: Option<PathBuf>,
    /// [default: csv, or jsonl with --json]
    #[arg(long)]
    format: Option<Format>,
    #[command(flatten)]
    clicks: Clicks,
}

#[derive(clap::Args)]
#[command(
    after_help = "Totals stay, since they hold nothing of one visitor. It is safe to run again."
)]
pub struct EraseOptions {
    /// The visitor's IPv4 or IPv6 address
    #[arg(long, value_name = "ADDRESS")]
    ip: IpAddr,
}

pub async fn run(context: &Context, options: Options) -> Result<()> {
    let (link, filters) = options.clicks.into_parts();
    let [from, to, period, tz] = options.range.into_query();
    let resume_file = options.resume_file.map(ResumeFile::open).transpose()?;
    let since = resume_file.as_ref().and_then(|file| file.since.clone());
    let query = ClicksQuery {
        code: link.as_ref().map(|link| link.name.code.to_string()),
        domain: link.as_ref().and_then(LinkArgument::host),
        period,
        // It says where the first run begins.
        from: from.filter(|_| since.is_none()),
        to,
        tz,
        since,
        ..ClicksQuery::default()
    };
    let call = context.client.get(&["clicks"]).in_workspace().query(&query).query(&filters);
    let resume = OnceLock::new();
    let damage = Damage::default();
    let inspect = |page: &ClicksReply| {
        resume.get_or_init(|| page.resume.clone());
        damage.note(&page.damaged);
    };
    let mut rest = call.pages_with(&inspect).fuse();
    // Nothing is written until the server has accepted the question.
    let first = rest.try_next().await?;
    let clicks = stream::iter(first.map(Ok)).chain(rest).err_into();
    context
        .format(options.format)
        .write(clicks, FIELDS, |click, sheet| sheet.write(&json!(click)))
        .await?;
    resume_file.zip(resume.get()).map_or(Ok(()), |(file, resume)| file.save(resume))?;
    damage.report("its clicks were left out")
}

pub async fn erase(context: &Context, EraseOptions { ip }: EraseOptions) -> Result<()> {
    let mut erased = 0;
    let damage = Damage::default();
    let mut cursor = None;
    loop {
        let call =
            context.client.post(&["erasures"], &ErasureRequest { ip: ip.to_string(), cursor });
        let reply = call.repeatable().json::<ErasureReply>().await;
        let reply = reply.with_context(|| format!("stopped after {}", counted(erased, "click")))?;
        erased += reply.erased;
        damage.note(&reply.damaged);
        cursor = reply.next_cursor;
        if cursor.is_none() {
            let summary = format!(
                "Erased {}. Any that still wait to be counted are covered too.",
                counted(erased, "click")
            );
            context.show(&json!({"erased": erased}), || output::line(summary))?;
            return damage
                .report("may still have some; run this again once it is replaced or deleted");
        }
    }
}
