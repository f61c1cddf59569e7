use std::io;

use anyhow::Result;
use linnet_domain::Host;
use linnet_wire::{ClaimRequest, DomainEditRequest, DomainReply, DomainsReply, RecordReply};
use serde_json::json;

use super::domain_settings::{self, Settings, Targets};
use crate::context::Context;
use crate::output::{self, Column, or_blank};

const COLUMNS: [Column<DomainReply>; 5] = [
    ("HOST", |domain| domain.host.clone()),
    ("STATUS", |domain| domain.status.clone()),
    ("WORKSPACE", |domain| domain.workspace.clone()),
    ("ROOT URL", |domain| or_blank(domain.settings.root_url.as_ref())),
    ("NOT-FOUND URL", |domain| or_blank(domain.settings.not_found_url.as_ref())),
];

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add a domain, and print the DNS record that proves it is yours
    Add {
        /// Such as go.example.com
        host: Host,
        #[command(flatten)]
        targets: Targets,
        /// Add it without the DNS proof (root). From then on, no link may lead to it
        #[arg(long)]
        skip_verification: bool,
    },
    /// Look for the DNS record, and print what remains to do
    Verify { host: Host },
    /// List domains
    List,
    /// Show a domain's settings. For root, the host `default` is the default domain
    Show { host: Host },
    /// Change a domain's settings. For root, the host `default` is the default domain
    Edit {
        host: Host,
        #[command(flatten)]
        settings: Box<Settings>,
    },
    /// Stop all of a domain's links. `verify` brings them back
    Retire { host: Host },
    /// Remove a domain that was added by mistake and never had a link (root)
    Release { host: Host },
}

pub async fn run(context: &Context, command: Command) -> Result<()> {
    let client = &context.client;
    let call = match command {
        Command::Add { host, targets, skip_verification } => {
            let DomainEditRequest { root_url, not_found_url, .. } = targets.into();
            let claim = ClaimRequest {
                host: host.to_string(),
                root_url,
                not_found_url,
                workspace: None,
                skip_verification: skip_verification.then_some(true),
            };
            client.post(&["domains"], &claim)
        }
        Command::Verify { host } => client.post(&["domains", host.as_str(), "verify"], &json!({})),
        Command::Show { host } => {
            return domain_settings::show(context, client.get(&["domains", host.as_str()])).await;
        }
        Command::Edit { host, settings } => {
            let path = ["domains", host.as_str()];
            let call = client.patch(&path, &settings.into_request(client.get(&path)).await?);
            return domain_settings::show(context, call).await;
        }
        Command::List => {
            let if_empty = "No branded domains yet. Claim one with `linnet domains add HOST`.";
            let DomainsReply { domains } = client.get(&["domains"]).in_workspace().json().await?;
            return context.show_list("domains", &domains, &COLUMNS, if_empty);
        }
        Command::Release { host } => {
            let call = client.post(&["domains", host.as_str(), "release"], &json!({}));
            call.in_workspace().done().await?;
            let reply = json!({"released": host.as_str()});
            return context.show(&reply, || output::line(format_args!("Released {host}")));
        }
        Command::Retire { host } => {
            client.delete(&["domains", host.as_str()]).in_workspace().done().await?;
            let reply = json!({"retired": host.as_str()});
            return context.show(&reply, || output::line(format_args!("Retired {host}")));
        }
    };
    let domain = call.in_workspace().json().await?;
    context.show(&domain, || describe(&domain))
}

fn describe(domain: &DomainReply) -> io::Result<()> {
    let DomainReply { host, status, verification: RecordReply { name, value, .. }, .. } = domain;
    domain.warning.iter().for_each(output::remark);
    output::line(format_args!("{host} is {status}. For its links to work:"))?;
    let steps = if status == "active" {
        domain.next_steps.clone()
    } else {
        vec![
            format!("Publish a TXT record at {name} with the value {value}"),
            format!("Run `linnet domains verify {host}`"),
        ]
    };
    (1..).zip(steps).try_for_each(|(number, step)| output::line(format_args!("  {number}. {step}")))
}
