//! Addresses that open one report with no key.

use anyhow::Result;
use linnet_wire::{ShareRequest, SharedReportReply, SharesReply};
use serde_json::json;

use super::filters::Clicks;
use crate::commands::links::link::LinkArgument;
use crate::commands::times::{Range, TimeArgument};
use crate::context::Context;
use crate::output::{self, Column, Table};
use crate::wrong_call::WrongCall;

const COLUMNS: [Column<SharedReportReply>; 4] = [
    ("ID", |share| share.id.clone()),
    ("EXPIRES", |share| share.expires_at.strftime("%F").to_string()),
    ("LINK", |share| share.code.clone().unwrap_or_else(|| "(all)".to_owned())),
    ("FILTERS", |share| {
        let pairs = share.filters.clone().into_pairs().into_iter();
        pairs.map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(" ")
    }),
];

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make an address that opens one report, and print it
    #[command(
        after_help = "Without dates, the reader chooses the days.\n\nExample:\n  linnet shares add --tag spring --expires 14d"
    )]
    Add(Box<AddOptions>),
    /// List the shared reports that still open
    List,
    /// Stop sharing a report
    Revoke {
        /// From `shares list`
        id: String,
    },
}

#[derive(clap::Args)]
pub struct AddOptions {
    /// When the address stops working, such as 14d or 2030-01-31 [default: 30d]
    #[arg(long, value_name = "WHEN")]
    expires: Option<TimeArgument>,
    #[command(flatten)]
    range: Range,
    #[command(flatten)]
    clicks: Clicks,
}

pub async fn run(context: &Context, command: Command) -> Result<()> {
    let client = &context.client;
    match command {
        Command::Add(options) => add(context, *options).await,
        Command::List => {
            let shares = client.get(&["shares"]).in_workspace().all::<SharesReply>().await?;
            context.show(&json!({"shares": shares}), || Table::of(&COLUMNS, &shares))
        }
        Command::Revoke { id } => {
            client.delete(&["shares", &id]).in_workspace().bytes().await?;
            context.show(&json!({"id": id}), || output::line("That address no longer opens."))
        }
    }
}

async fn add(context: &Context, AddOptions { expires, range, clicks }: AddOptions) -> Result<()> {
    let (link, filters) = clicks.into_parts();
    let dates = ["from", "to", "period", "tz"].into_iter().zip(range.into_query());
    let dates = dates.filter_map(|(name, value)| Some((name.to_owned(), value?)));
    let never = || WrongCall("a shared report must expire; give --expires a time".to_owned());
    let request = ShareRequest {
        code: link.as_ref().map(|link| link.name.code.to_string()),
        domain: link.as_ref().and_then(LinkArgument::host),
        filters: Some(filters.into_iter().chain(dates).collect()),
        expires_at: expires.map(|time| time.time().ok_or_else(never)).transpose()?,
    };
    let share: SharedReportReply =
        context.client.post(&["shares"], &request).in_workspace().json().await?;
    context.show(&share, || {
        output::remark(format_args!(
            "Anyone with this address can read the report until {}:",
            share.expires_at.strftime("%F %R UTC")
        ));
        output::line(share.url.as_deref().unwrap_or_default())
    })
}
