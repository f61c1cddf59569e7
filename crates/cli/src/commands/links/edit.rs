use anyhow::{Result, ensure};
use linnet_wire::{EditRequest, Patch, RuleBody, VariantBody};
use reqwest::Method;
use serde_json::json;

use super::json_argument::JsonArgument;
use super::link::{LinkArgument, describe};
use crate::commands::times::When;
use crate::context::Context;
use crate::wrong_call::WrongCall;

#[derive(clap::Args)]
#[command(after_help = "--url, --rules and --variants need a link that was made --editable.\n\n\
    Example:\n  linnet edit menu --url https://example.com/winter.pdf --expires never")]
pub struct Options {
    #[command(flatten)]
    link: LinkArgument,
    /// A new target
    #[arg(long)]
    url: Option<String>,
    /// A new title; "" removes it
    #[arg(long)]
    title: Option<String>,
    /// A tag; repeat it for more. They replace the link's tags
    #[arg(long = "tag", value_name = "TAG")]
    tags: Vec<String>,
    /// Remove its tags
    #[arg(long, conflicts_with = "tags")]
    no_tags: bool,
    /// When it ends: never, 30d, 12h, or a date or time, in UTC unless it has an offset
    #[arg(long, value_name = "30d|TIME|never")]
    expires: Option<When>,
    /// When it begins to work; 0s is now
    #[arg(long, value_name = "TIME")]
    starts: Option<When>,
    /// New rules, as for `shorten`; [] removes them
    #[arg(long, value_name = "JSON")]
    rules: Option<JsonArgument<RuleBody>>,
    /// New variants, as for `shorten`; [] removes them
    #[arg(long, value_name = "JSON")]
    variants: Option<JsonArgument<VariantBody>>,
    /// Undo `linnet disable`
    #[arg(long)]
    enable: bool,
    /// Take it down, so that its owner cannot bring it back (root)
    #[arg(long)]
    block: bool,
    /// Undo --block (root)
    #[arg(long, conflicts_with = "block")]
    unblock: bool,
}

pub async fn run(context: &Context, options: Options) -> Result<()> {
    let changes = EditRequest {
        url: options.url,
        rules: options.rules.map(|rules| rules.0),
        variants: options.variants.map(|variants| variants.0),
        title: options.title,
        tags: Some(options.tags).filter(|tags| options.no_tags || !tags.is_empty()),
        starts_at: options.starts.map_or(Patch::Keep, |starts| starts.time().into()),
        expires_at: options.expires.map_or(Patch::Keep, When::as_expires_at),
        ttl_days: options.expires.and_then(When::as_ttl_days),
        disabled: options.enable.then_some(false),
        blocked: (options.block || options.unblock).then_some(options.block),
    };
    ensure!(
        json!(changes) != json!({}),
        WrongCall("say what to change; `linnet edit --help` lists the flags".to_owned())
    );
    let call = options.link.call(&context.client, Method::PATCH, None);
    let link = call.body(&changes).json().await?;
    context.show(&link, || describe(&link))
}
