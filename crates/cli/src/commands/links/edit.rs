use anyhow::{Result, ensure};
use linnet_domain::Host;
use linnet_wire::{LinkPatch, Patch, WhichLink};
use reqwest::Method;
use serde_json::json;

use super::link::{LinkArgument, LinkName, describe};
use super::options::{LinkOptions, Removals, switch};
use crate::context::Context;
use crate::wrong_call::WrongCall;

#[derive(clap::Args)]
#[command(
    after_help = "A change of where it leads (--url, --rules, --variants, --expired-url and forwarding) \
    needs a link that was made --editable. --tag replaces all its tags, and a higher --max-clicks revives it.\n\n\
    To remove a value, give --title \"\", --expired-url \"\", --card null, --metadata null, --rules [] or --variants [].\n\n\
    Example:\n  linnet edit menu --url https://example.com/winter.pdf --expires never"
)]
pub struct Options {
    /// The link's code, or the whole short link
    #[arg(value_name = "CODE", required_unless_present = "external_id")]
    name: Option<LinkName>,
    /// The link's domain, if it is not the default one
    #[arg(long, value_name = "HOST")]
    domain: Option<Host>,
    /// In place of a code: your own id for the link
    #[arg(long, value_name = "ID", conflicts_with_all = ["name", "domain"])]
    external_id: Option<String>,
    /// A new target
    #[arg(long)]
    url: Option<String>,
    #[command(flatten)]
    options: LinkOptions,
    #[command(flatten)]
    removals: Removals,
    /// A tag to add to those that it has
    #[arg(long = "add-tag", value_name = "TAG")]
    add_tags: Vec<String>,
    /// A tag to take off
    #[arg(long = "remove-tag", value_name = "TAG")]
    remove_tags: Vec<String>,
    /// Undo `linnet disable`
    #[arg(long)]
    enable: bool,
    /// Leave it out of lists. It works as before
    #[arg(long)]
    archive: bool,
    /// Undo --archive
    #[arg(long, conflicts_with = "archive")]
    unarchive: bool,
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
    let mut changes = LinkPatch {
        url: options.url,
        add_tags: Some(options.add_tags).filter(|tags| !tags.is_empty()),
        remove_tags: Some(options.remove_tags).filter(|tags| !tags.is_empty()),
        disabled: options.enable.then_some(false),
        archived: switch(options.archive, options.unarchive),
        blocked: switch(options.block, options.unblock),
        workspace: options.move_to,
        ..options.options.into_patch(options.removals)?
    };
    if changes.expired_url.value().is_some_and(String::is_empty) {
        changes.expired_url = Patch::Clear;
    }
    ensure!(
        json!(changes) != json!({}),
        WrongCall("say what to change; `linnet edit --help` lists the flags".to_owned())
    );
    let call = match options.name {
        Some(name) => {
            LinkArgument { name, domain: options.domain }.call(&context.client, Method::PATCH, None)
        }
        None => {
            let by_id = WhichLink { external_id: options.external_id, ..WhichLink::default() };
            context.client.call(Method::PATCH, &["links", "-"]).in_workspace().query(&by_id)
        }
    };
    let link = call.body(&changes).json().await?;
    context.show(&link, || describe(&link))
}
