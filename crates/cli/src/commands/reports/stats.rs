use std::io;

use anyhow::Result;
use linnet_domain::Host;
use linnet_wire::{
    LinkReportQuery, ReportReply, ShareReply, TopLinkReply, WorkspaceReportQuery,
    WorkspaceReportReply,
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
    /// The link's branded domain
    #[arg(long, value_name = "HOST", requires = "code")]
    domain: Option<Host>,
    /// The links with this tag, together
    #[arg(long, conflicts_with = "code")]
    tag: Option<String>,
    #[command(flatten)]
    range: Range,
}

pub async fn run(context: &Context, Options { code, domain, tag, range }: Options) -> Result<()> {
    let (client, [from, to, tz]) = (&context.client, range.into_query());
    if let Some(name) = code {
        let call = LinkArgument { name, domain }.read(client, "stats");
        let report =
            call.query(&LinkReportQuery { domain: None, code: None, from, to, tz }).json().await?;
        return context.show(&report, || describe(&report, &[]));
    }
    let query = WorkspaceReportQuery { workspace: None, tag, from, to, tz };
    let reply: WorkspaceReportReply =
        client.get(&["stats"]).in_workspace().query(&query).json().await?;
    context.show(&reply, || describe(&reply.report, &reply.top_links))
}

fn describe(report: &ReportReply, top_links: &[TopLinkReply]) -> io::Result<()> {
    let ReportReply { from, to, tz, .. } = report;
    output::line(format_args!(
        "{}, {} and {}, from {from} to {to} ({tz})",
        counted(report.clicks, "click"),
        counted(report.uniques, "unique visitor"),
        counted(report.bots, "bot"),
    ))?;
    let days: Vec<_> = report.days.iter().map(|day| day.clicks).collect();
    if days.iter().all(|&clicks| clicks == 0) {
        return Ok(());
    }
    output::line("")?;
    chart::columns(&days, &from.to_string(), &to.to_string()).iter().try_for_each(output::line)?;
    output::line("")?;

    let breakdowns = [
        ("Top links", &Vec::from_iter(top_links.iter().map(as_share))),
        ("Countries", &report.countries),
        ("Referrers", &report.referrers),
        ("Devices", &report.devices),
        ("Browsers", &report.browsers),
        ("Systems", &report.systems),
        ("Variants", &report.variants),
    ];
    let mut table = Table::new();
    for (heading, shares) in breakdowns {
        for (index, share) in shares.iter().take(SHOWN_OF_EACH).enumerate() {
            let heading = if index == 0 { heading } else { "" };
            let bar = chart::bar(share.clicks, report.utc_days.clicks);
            table.row([heading, &share.name, &share.clicks.to_string(), &bar])?;
        }
    }
    table.finish()?;
    if report.note.is_some() {
        output::remark("Unique visitors and the lists are by UTC day.");
    }
    Ok(())
}

fn as_share(TopLinkReply { code, domain, clicks }: &TopLinkReply) -> ShareReply {
    let name = domain.as_ref().map_or_else(|| code.clone(), |host| format!("{host}/{code}"));
    ShareReply { name, clicks: *clicks, uniques: None }
}
