use anyhow::Result;
use linnet_domain::Host;
use linnet_wire::{CardBody, CreateRequest, LinkReply, RuleBody, VariantBody};

use super::password_argument;
use crate::commands::json_argument::JsonArgument;
use crate::commands::times::When;
use crate::context::Context;
use crate::output;

#[derive(clap::Args)]
#[command(after_help = "Without a key, only --alias and --expires may be used.\n\n\
    Example:\n  linnet shorten https://example.com/menu.pdf --alias menu --expires 30d")]
pub struct Options {
    /// The long address that the link leads to, called its target
    url: String,
    /// The code, which is the part after the slash, such as menu [default: a random one]
    #[arg(long)]
    alias: Option<String>,
    /// When it expires: 30d, 12h, or a date or time, in UTC unless it has an offset
    #[arg(long, value_name = "30d|TIME")]
    expires: Option<When>,
    /// When it begins to work, written as for --expires
    #[arg(long, value_name = "TIME")]
    starts: Option<When>,
    /// One of your own domains, from `domains add`
    #[arg(long, value_name = "HOST")]
    domain: Option<Host>,
    /// A tag; repeat it for more
    #[arg(long = "tag", value_name = "TAG")]
    tags: Vec<String>,
    /// A title, which only your workspace sees
    #[arg(long)]
    title: Option<String>,
    /// Allow the target to be changed later. It can be chosen only now, and is wise for anything printed
    #[arg(long)]
    editable: bool,
    /// Redirect with 301 (moved permanently) in place of 302
    #[arg(long)]
    permanent: bool,
    /// Add the visitor's query, such as ?ref=mail, to the target
    #[arg(long)]
    forward_query: bool,
    /// Whose value is used when the target and the visit have the same query parameter [default: target]
    #[arg(long, value_parser = ["target", "visit"])]
    query_precedence: Option<String>,
    /// Add the rest of the visitor's path to the target: /docs/setup leads to TARGET/setup
    #[arg(long)]
    forward_path: bool,
    /// A password that visitors must give; - reads it from standard input
    #[arg(long)]
    password: Option<String>,
    /// How many visits it allows; 1 makes a one-time link
    #[arg(long, value_name = "N")]
    max_clicks: Option<u64>,
    /// Where visitors go once it has expired or is used up
    #[arg(long, value_name = "URL")]
    expired_url: Option<String>,
    /// The card that chats show for it: {"title": "...", "description": "...", "image_url": "..."}
    #[arg(long, value_name = "JSON")]
    card: Option<JsonArgument<Option<CardBody>>>,
    /// Send some visitors elsewhere: [{"countries": ["DE"], "url": "https://example.com/de"}]
    #[arg(long, value_name = "JSON")]
    rules: Option<JsonArgument<Vec<RuleBody>>>,
    /// Split visitors for an A/B test: [{"name": "a", "url": "https://example.com/a", "weight": 70}, ...]
    #[arg(long, value_name = "JSON")]
    variants: Option<JsonArgument<Vec<VariantBody>>>,
    /// Your own id for it. Repeating the command with the same id and URL gives the same link
    #[arg(long, value_name = "ID")]
    external_id: Option<String>,
}

pub async fn run(context: &Context, options: Options) -> Result<()> {
    let request = CreateRequest {
        url: options.url,
        alias: options.alias,
        expires_at: options.expires.and_then(|expires| expires.as_expires_at().value().cloned()),
        ttl_days: options.expires.and_then(When::as_ttl_days),
        domain: options.domain.map(|host| host.to_string()),
        title: options.title,
        tags: Some(options.tags).filter(|tags| !tags.is_empty()),
        starts_at: options.starts.and_then(When::time),
        permanent: options.permanent.then_some(true),
        forward_query: options.forward_query.then_some(true),
        editable: options.editable.then_some(true),
        disabled: None,
        rules: options.rules.map(|rules| rules.0),
        variants: options.variants.map(|variants| variants.0),
        external_id: options.external_id,
        query_precedence: options.query_precedence,
        forward_path: options.forward_path.then_some(true),
        password: options.password.map(password_argument::read).transpose()?,
        max_clicks: options.max_clicks,
        expired_url: options.expired_url,
        card: options.card.and_then(|card| card.0),
        imported: None,
    };
    let link: LinkReply = context.client.post(&["links"], &request).in_workspace().json().await?;
    context.show(&link, || {
        if let Some(token) = &link.manage_token {
            output::remark(format_args!("To see or disable it later, use --key {token}"));
        }
        output::line(&link.short_url)
    })
}
