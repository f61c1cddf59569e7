//! Reporting a conversion, and showing those of a report.

use std::io;

use anyhow::Result;
use linnet_domain::{ConversionKind, ConversionName, Currency, Host};
use linnet_wire::{ConversionReply, ConversionRequest, ConversionsReply, ReportReply, TestReply};

use crate::commands::links::link::{LinkArgument, LinkName};
use crate::context::Context;
use crate::output::{self, Table, counted, or_blank};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  linnet convert sale --code menu --id order-1041 --value 1990 --currency EUR"
)]
pub struct Options {
    /// What happened, such as signup or sale
    name: String,
    /// The linnet_ref that the visitor arrived with
    #[arg(
        long = "ref",
        value_name = "TOKEN",
        required_unless_present = "code",
        allow_hyphen_values = true
    )]
    token: Option<String>,
    /// In place of --ref: the link's code, or the whole short link
    #[arg(long, conflicts_with = "token")]
    code: Option<LinkName>,
    /// The domain of --code, if it is not the default one
    #[arg(long, value_name = "HOST", requires = "code")]
    domain: Option<Host>,
    /// Your own id for it. The same id again counts nothing
    #[arg(long)]
    id: String,
    /// Its value in the currency's smallest unit, such as cents
    #[arg(long, value_name = "N")]
    value: Option<u64>,
    /// Such as EUR
    #[arg(long, value_name = "CODE")]
    currency: Option<String>,
}

pub async fn run(context: &Context, options: Options) -> Result<()> {
    let Options { name, token, code, domain, id, value, currency } = options;
    let link = code.map(|name| LinkArgument { name, domain });
    let request = ConversionRequest {
        r#ref: token,
        code: link.as_ref().map(|link| link.name.code.to_string()),
        domain: link.as_ref().and_then(LinkArgument::host),
        name,
        id,
        value,
        currency,
    };
    let call = context.client.post(&["conversions"], &request).repeatable();
    let reply: ConversionReply = call.json().await?;
    context.show(&reply, || {
        let ConversionReply { id, name, code, counted_at, .. } = &reply;
        output::line(format_args!("{id} was counted at {counted_at:.0}: {name}, for {code}"))
    })
}

pub fn describe(report: &ReportReply) -> io::Result<()> {
    if let Some(note) = &report.conversions_note {
        output::remark(format_args!("No conversions are shown: {note}."));
    }
    let mut table = Table::new();
    for ConversionsReply { name, count, value, currency, rate } in
        report.conversions.iter().flatten()
    {
        let kind = ConversionKind {
            name: ConversionName::from_stored(name),
            currency: currency.as_ref().map(Currency::from_stored),
        };
        let rate = rate.map(|rate| format!("{} of clicks", percent(rate)));
        let value = value.map(|value| kind.amount(value));
        table.row([name, &counted(*count, "conversion"), &or_blank(rate), &or_blank(value)])?;
    }
    table.finish()?;
    report.tests.iter().try_for_each(describe_test)
}

fn describe_test(TestReply { conversion, variants, leader, clear }: &TestReply) -> io::Result<()> {
    output::line(match leader {
        Some(leader) if *clear => format!("By {conversion}, {leader} is clearly ahead:"),
        _ => format!("By {conversion}, there is no clear winner yet:"),
    })?;
    let mut table = Table::new();
    for variant in variants {
        let range = variant.low.zip(variant.high);
        let range =
            range.map(|(low, high)| format!("likely {} to {}", percent(low), percent(high)));
        let counts = format!("{} of {}", variant.conversions, variant.clicks);
        table.row([
            "",
            &variant.name,
            &counts,
            &or_blank(variant.rate.map(percent)),
            &or_blank(range),
        ])?;
    }
    table.finish()
}

fn percent(rate: f64) -> String {
    format!("{:.1}%", 100.0 * rate)
}
