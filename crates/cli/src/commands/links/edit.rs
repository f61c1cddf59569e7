use anyhow::{Result, ensure};
use linnet_wire::{CardBody, EditRequest, Patch, RuleBody, VariantBody};
use reqwest::Method;
use serde_json::json;

use super::link::{LinkArgument, describe};
use super::password_argument;
use crate::commands::json_argument::JsonArgument;
use crate::commands::times::When;
use crate::context::Context;
use crate::wrong_call::WrongCall;

#[derive(clap::Args)]
#[command(
    after_help = "A change of where it leads (--url, --rules, --variants, --expired-url and forwarding) \
    needs a link that was made --editable.\n\n\
    Example:\n  linnet edit menu --url https://example.com/winter.pdf --expires never"
)]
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
    /// A tag to add to those that it has
    #[arg(long = "add-tag", value_name = "TAG")]
    add_tags: Vec<String>,
    /// A tag to take off
    #[arg(long = "remove-tag", value_name = "TAG")]
    remove_tags: Vec<String>,
    /// Remove its tags
    #[arg(long, conflicts_with = "tags")]
    no_tags: bool,
    /// When it expires: never, 30d, 12h, or a date or time, in UTC unless it has an offset
    #[arg(long, value_name = "30d|TIME|never")]
    expires: Option<When>,
    /// When it begins to work; 0s is now
    #[arg(long, value_name = "TIME")]
    starts: Option<When>,
    /// New rules, as for `shorten`; [] removes them
    #[arg(long, value_name = "JSON")]
    rules: Option<JsonArgument<Vec<RuleBody>>>,
    /// New variants, as for `shorten`; [] removes them
    #[arg(long, value_name = "JSON")]
    variants: Option<JsonArgument<Vec<VariantBody>>>,
    /// Where visitors go once it has expired or is used up; "" for nowhere
    #[arg(long, value_name = "URL")]
    expired_url: Option<String>,
    /// Add the visitor's query, such as ?ref=mail, to the target
    #[arg(long)]
    forward_query: bool,
    /// Undo --forward-query
    #[arg(long, conflicts_with = "forward_query")]
    no_forward_query: bool,
    /// Whose value is used when the target and the visit have the same query parameter
    #[arg(long, value_parser = ["target", "visit"])]
    query_precedence: Option<String>,
    /// Add the rest of the visitor's path to the target: /docs/setup leads to TARGET/setup
    #[arg(long)]
    forward_path: bool,
    /// Undo --forward-path
    #[arg(long, conflicts_with = "forward_path")]
    no_forward_path: bool,
    /// Redirect with 301 (moved permanently) in place of 302
    #[arg(long)]
    permanent: bool,
    /// Undo --permanent
    #[arg(long, conflicts_with = "permanent")]
    no_permanent: bool,
    /// A new password; - reads it from standard input
    #[arg(long)]
    password: Option<String>,
    /// Remove its password
    #[arg(long, conflicts_with = "password")]
    no_password: bool,
    /// A new click limit. Raising it revives a link that is used up
    #[arg(long, value_name = "N")]
    max_clicks: Option<u64>,
    /// Remove its click limit
    #[arg(long, conflicts_with = "max_clicks")]
    no_max_clicks: bool,
    /// A new card, as for `shorten`; null removes it
    #[arg(long, value_name = "JSON")]
    card: Option<JsonArgument<Option<CardBody>>>,
    /// Undo `linnet disable`
    #[arg(long)]
    enable: bool,
    /// Take it down, so that its owner cannot bring it back (root)
    #[arg(long)]
    block: bool,
    /// Undo --block (root)
    #[arg(long, conflicts_with = "block")]
    unblock: bool,
    /// Move it to another workspace (root)
    #[arg(long, value_name = "WORKSPACE")]
    move_to: Option<String>,
}

pub async fn run(context: &Context, options: Options) -> Result<()> {
    let changes = EditRequest {
        url: options.url,
        rules: options.rules.map(|rules| rules.0),
        variants: options.variants.map(|variants| variants.0),
        replace_host: None,
        add_tags: Some(options.add_tags).filter(|tags| !tags.is_empty()),
        remove_tags: Some(options.remove_tags).filter(|tags| !tags.is_empty()),
        title: options.title,
        tags: Some(options.tags).filter(|tags| options.no_tags || !tags.is_empty()),
        starts_at: options.starts.map_or(Patch::Keep, |starts| starts.time().into()),
        expires_at: options.expires.map_or(Patch::Keep, When::as_expires_at),
        ttl_days: options.expires.and_then(When::as_ttl_days),
        disabled: options.enable.then_some(false),
        blocked: switch(options.block, options.unblock),
        workspace: options.move_to,
        expired_url: options
            .expired_url
            .map_or(Patch::Keep, |url| Some(url).filter(|url| !url.is_empty()).into()),
        forward_query: switch(options.forward_query, options.no_forward_query),
        query_precedence: options.query_precedence,
        forward_path: switch(options.forward_path, options.no_forward_path),
        permanent: switch(options.permanent, options.no_permanent),
        password: patch(
            options.password.map(password_argument::read).transpose()?,
            options.no_password,
        ),
        max_clicks: patch(options.max_clicks, options.no_max_clicks),
        card: options.card.map_or(Patch::Keep, |card| card.0.into()),
    };
    ensure!(
        json!(changes) != json!({}),
        WrongCall("say what to change; `linnet edit --help` lists the flags".to_owned())
    );
    let call = options.link.call(&context.client, Method::PATCH, None);
    let link = call.body(&changes).json().await?;
    context.show(&link, || describe(&link))
}

fn switch(on: bool, off: bool) -> Option<bool> {
    (on || off).then_some(on)
}

fn patch<T>(value: Option<T>, remove: bool) -> Patch<T> {
    if value.is_some() || remove { value.into() } else { Patch::Keep }
}
