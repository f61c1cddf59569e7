//! The codes that people asked for and did not find.

use anyhow::Result;
use jiff::civil::Date;
use linnet_wire::{MissReply, MissesQuery, MissesReply};

use crate::context::Context;
use crate::output::{self, Column, Table};

const COLUMNS: [Column<MissReply>; 2] =
    [("VISITS", |miss| miss.visits.to_string()), ("CODE", |miss| miss.code.clone())];

#[derive(clap::Args)]
#[command(after_help = "Example:\n  linnet misses --domain go.example.com")]
pub struct Options {
    /// A branded domain of yours [default: the default domain, for root]
    #[arg(long, value_name = "HOST")]
    domain: Option<String>,
    /// The first day in UTC, such as 2030-01-31 [default: 30 days up to --to]
    #[arg(long, value_name = "DATE")]
    from: Option<Date>,
    /// The last day [default: today]
    #[arg(long, value_name = "DATE")]
    to: Option<Date>,
}

pub async fn run(context: &Context, Options { domain, from, to }: Options) -> Result<()> {
    let [from, to] = [from, to].map(|date| date.map(|date| date.to_string()));
    let reply: MissesReply =
        context.client.get(&["misses"]).query(&MissesQuery { domain, from, to }).json().await?;
    context.show(&reply, || {
        if reply.misses.is_empty() {
            output::remark(format_args!(
                "Nobody asked for a missing link from {} to {}.",
                reply.from, reply.to
            ));
            return Ok(());
        }
        Table::of(&COLUMNS, &reply.misses)
    })
}
