use anyhow::Result;
use linnet_domain::Host;
use linnet_wire::{CreateRequest, LinkReply};

use super::options::{LinkOptions, Removals};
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
    /// How many characters its random code has, from 4 to 32
    #[arg(long, value_name = "N", conflicts_with = "alias")]
    code_length: Option<u64>,
    /// One of your own domains, from `domains add`
    #[arg(long, value_name = "HOST")]
    domain: Option<Host>,
    /// Allow the target to be changed later. It can be chosen only now, and is wise for anything printed
    #[arg(long)]
    editable: bool,
    #[command(flatten)]
    options: LinkOptions,
    /// Your own id for it. Repeating the command with the same id and URL gives the same link
    #[arg(long, value_name = "ID")]
    external_id: Option<String>,
}

pub async fn run(context: &Context, options: Options) -> Result<()> {
    let request = CreateRequest {
        url: options.url,
        alias: options.alias,
        code_length: options.code_length,
        domain: options.domain.map(|host| host.to_string()),
        editable: options.editable.then_some(true),
        external_id: options.external_id,
        ..options.options.into_patch(Removals::default())?.into()
    };
    let link: LinkReply = context.client.post(&["links"], &request).in_workspace().json().await?;
    context.show(&link, || {
        if let Some(token) = &link.manage_token {
            output::remark(format_args!("To see or disable it later, use --key {token}"));
        }
        output::line(&link.short_url)
    })
}
