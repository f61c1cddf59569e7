use anyhow::Result;
use linnet_wire::{AbuseReportReply, AbuseReportRequest, AbuseReportsReply};
use serde_json::json;

use crate::context::Context;
use crate::output::{self, Column, date, or_blank};

const COLUMNS: [Column<AbuseReportReply>; 7] = [
    ("ID", |report| report.id.clone()),
    ("REPORTED", |report| date(report.created_at)),
    ("TIMES", |report| report.count.to_string()),
    ("SHORT LINK", |report| report.short_url.clone()),
    ("STATUS", |report| or_blank(report.status.as_ref())),
    ("TARGETS", targets),
    ("REASON", |report| or_blank(report.reasons.first().map(|first| &first.reason))),
];

#[derive(clap::Subcommand)]
pub enum Command {
    /// Report a link to the people who run the service
    Report {
        /// The whole short link
        short_url: String,
        /// What is wrong with it
        #[arg(long)]
        reason: String,
    },
    /// List open reports, one for each link, newest first (root)
    #[command(
        after_help = "--json has every reason. Take a link down with `linnet edit SHORT_LINK --block`."
    )]
    List,
    /// Take a report off the list (root)
    Close {
        /// As `abuse list` shows it
        id: String,
    },
}

pub async fn run(context: &Context, command: Command) -> Result<()> {
    let client = &context.client;
    match command {
        Command::Report { short_url, reason } => {
            let report = AbuseReportRequest { short_url, reason };
            client.post(&["abuse-reports"], &report).done().await?;
            context.show(&json!({"reported": report.short_url}), || output::line("Reported"))
        }
        Command::List => {
            let reports = client.get(&["abuse-reports"]).all::<AbuseReportsReply>().await?;
            context.show_list("reports", &reports, &COLUMNS, "No open reports.")
        }
        Command::Close { id } => {
            client.delete(&["abuse-reports", &id]).done().await?;
            context.show(&json!({"closed": id}), || output::line(format_args!("Closed {id}")))
        }
    }
}

fn targets(report: &AbuseReportReply) -> String {
    let marked = report.targets.iter().map(|target| {
        format!("{}{}", target.url, if target.changed { " (changed since)" } else { "" })
    });
    marked.collect::<Vec<_>>().join(", ")
}
