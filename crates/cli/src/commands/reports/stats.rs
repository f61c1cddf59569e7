use std::io;

use anyhow::Result;
use linnet_domain::Host;
use linnet_wire::{
    Comparison, Interval, LinkReportQuery, ReportReply, ShareReply, TopLinkReply, TotalsReply,
    WorkspaceReportQuery, WorkspaceReportReply,
};

use super::chart;
use crate::commands::links::link::{LinkArgument, LinkName};
use crate::commands::times::Range;
use crate::context::Context;
use crate::output::{self, Table, counted};

const SHOWN_OF_EACH: usize = 5;

#[derive(clap::Args)]
#[command(after_help = "Each list is cut to its top five; --json has them whole.")]
pub struct Options {
    /// The link's code, or the whole short link [default: the workspace]
    code: Option<LinkName>,
    /// The link's domain, if it is not the default one
    #[arg(long, value_name = "HOST", requires = "code")]
    domain: Option<Host>,
    /// The links with this tag, together
    #[arg(long, conflicts_with = "code")]
    tag: Option<String>,
    #[command(flatten)]
    range: Range,
    /// Chart the clicks by hour, for up to 7 days
    #[arg(long)]
    by_hour: bool,
    /// Also show the totals of the period before, for comparison
    #[arg(long)]
    compare: bool,
    /// List this many of the busiest links, up to 100
    #[arg(long, value_name = "N", conflicts_with = "code")]
    top: Option<usize>,
}

pub async fn run(context: &Context, options: Options) -> Result<()> {
    let Options { code, domain, tag, range, by_hour, compare, top } = options;
    let client = &context.client;
    let [from, to, tz] = range.into_query();
    let interval = by_hour.then_some(Interval::Hour);
    let compare = compare.then_some(Comparison::Previous);
    if let Some(name) = code {
        let query = LinkReportQuery { domain: None, code: None, from, to, tz, interval, compare };
        let report =
            LinkArgument { name, domain }.read(client, "stats").query(&query).json().await?;
        return context.show(&report, || describe(&report, &[]));
    }
    let query = WorkspaceReportQuery { workspace: None, tag, top, from, to, tz, interval, compare };
    let reply: WorkspaceReportReply =
        client.get(&["stats"]).in_workspace().query(&query).json().await?;
    let top_links: Vec<_> =
        reply.top_links.iter().take(top.unwrap_or(SHOWN_OF_EACH)).map(as_share).collect();
    let lists = [
        ("Top links", &top_links[..]),
        ("Tags", first_of(&reply.tags)),
        ("Domains", first_of(&reply.domains)),
    ];
    context.show(&reply, || describe(&reply.report, &lists))
}

fn first_of(shares: &[ShareReply]) -> &[ShareReply] {
    &shares[..shares.len().min(SHOWN_OF_EACH)]
}

/// `lists` come before those that every report has.
fn describe(report: &ReportReply, lists: &[(&str, &[ShareReply])]) -> io::Result<()> {
    let ReportReply { from, to, tz, .. } = report;
    let totals = |clicks, uniques, bots| {
        format!(
            "{}, {} and {}",
            counted(clicks, "click"),
            counted(uniques, "unique visitor"),
            counted(bots, "bot")
        )
    };
    output::line(format_args!(
        "{}, from {from} to {to} ({tz})",
        totals(report.clicks, report.uniques, report.bots)
    ))?;
    if let Some(TotalsReply { clicks, bots, uniques }) = report.previous {
        output::line(format_args!("{}, in as many days before", totals(clicks, uniques, bots)))?;
    }
    if report.clicks == 0 {
        return Ok(());
    }
    let (counts, unit): (Vec<_>, _) = match &report.hours {
        Some(hours) => (hours.iter().map(|hour| hour.clicks).collect(), "hour"),
        None => (report.days.iter().map(|day| day.clicks).collect(), "day"),
    };
    output::line("")?;
    chart::columns(&counts, unit, &from.to_string(), &to.to_string())
        .iter()
        .try_for_each(output::line)?;
    output::line("")?;

    let breakdowns = [
        ("Countries", &report.countries),
        ("Referrers", &report.referrers),
        ("Devices", &report.devices),
        ("Browsers", &report.browsers),
        ("Systems", &report.systems),
        ("Variants", &report.variants),
        ("Rules", &report.rules),
    ];
    let breakdowns = lists
        .iter()
        .copied()
        .chain(breakdowns.map(|(heading, shares)| (heading, first_of(shares))));
    let mut table = Table::new();
    for (heading, shares) in breakdowns {
        for (index, share) in shares.iter().enumerate() {
            let heading = if index == 0 { heading } else { "" };
            let bar = chart::bar(share.clicks, report.utc_days.clicks);
            table.row([heading, &share.name, &share.clicks.to_string(), &bar])?;
        }
    }
    table.finish()?;
    if report.delay_seconds >= 60 {
        let last = report
            .counted_at
            .map_or("none yet".to_owned(), |at| at.strftime("%F %R UTC").to_string());
        let minutes = report.delay_seconds.div_ceil(60);
        output::remark(format!(
            "Clicks usually show within {}. Last counted: {last}.",
            output::counted(minutes, "minute")
        ));
    }
    if report.note.is_some() {
        output::remark(
            "Only clicks and bots are given in this time zone. The other numbers cover the workspace's own days; see `linnet workspace`.",
        );
    }
    Ok(())
}

fn as_share(TopLinkReply { code, domain, clicks }: &TopLinkReply) -> ShareReply {
    let name = domain.as_ref().map_or_else(|| code.clone(), |host| format!("{host}/{code}"));
    ShareReply { name, clicks: *clicks, uniques: None }
}
