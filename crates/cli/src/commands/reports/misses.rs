//! The codes that people asked for and did not find.

use anyhow::Result;

use linnet_wire::{MissReply, MissesQuery, MissesReply};

use crate::commands::times::Range;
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
    #[command(flatten)]
    range: Range,
}

pub async fn run(context: &Context, Options { domain, range }: Options) -> Result<()> {
    let [from, to, period, tz] = range.into_query();
    let query = MissesQuery { domain, from, to, period, tz, workspace: None };
    let reply: MissesReply =
        context.client.get(&["misses"]).in_workspace().query(&query).json().await?;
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
