//! Reporting a conversion, and showing those of a report.

use std::io;

use anyhow::Result;
use linnet_clicks::{Rate, in_percent};
use linnet_domain::{ConversionKind, ConversionName, Currency, Host, NameTotal};
use linnet_wire::{ConversionReply, ConversionRequest, ReportReply, TestReply};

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
    let (reply, is_new): (ConversionReply, _) = call.json_and_is_new().await?;
    if !is_new {
        output::remark(format_args!("This id has been sent before, so nothing more is counted."));
    }
    context.show(&reply, || {
        let ConversionReply { id, name, code, counted_at, .. } = &reply;
        output::line(format_args!("{id} was counted at {counted_at:.0}: {name}, for {code}"))
    })
}

pub fn describe(report: &ReportReply) -> io::Result<()> {
    if let Some(note) = &report.conversions_note {
        output::remark(format_args!("No conversions are shown: {note}."));
    }
    let kinds = report.conversions.iter().flatten().map(|line| {
        let name = ConversionName::from_stored(&line.name);
        let currency = line.currency.as_ref().map(Currency::from_stored);
        (ConversionKind { name, currency }, line.count, line.value.unwrap_or(0))
    });
    let mut table = Table::new();
    for NameTotal { name, count, amounts } in NameTotal::of(kinds) {
        let rate = Rate { conversions: count, clicks: report.clicks }.value();
        let rate = or_blank(rate.map(|rate| format!("{} of clicks", in_percent(rate))));
        table.row([name.as_str(), &counted(count, "conversion"), &rate, &amounts.join(", ")])?;
    }
    table.finish()?;
    report.tests.iter().try_for_each(describe_test)
}

fn describe_test(TestReply { conversion, variants, leader, clear }: &TestReply) -> io::Result<()> {
    output::line(match leader {
        Some(leader) if *clear => format!("By {conversion}, {leader} is clearly ahead:"),
        _ if variants.iter().any(|variant| variant.conversions > variant.clicks) => format!(
            "By {conversion}, the variants cannot be compared, since one has more of those than clicks:"
        ),
        _ => format!("By {conversion}, there is no clear winner yet:"),
    })?;
    let mut table = Table::new();
    for variant in variants {
        let range = variant.low.zip(variant.high);
        let range =
            range.map(|(low, high)| format!("likely {} to {}", in_percent(low), in_percent(high)));
        let counts = format!("{} of {}", variant.conversions, variant.clicks);
        table.row([
            "",
            &variant.name,
            &counts,
            &or_blank(variant.rate.map(in_percent)),
            &or_blank(range),
        ])?;
    }
    table.finish()
}
