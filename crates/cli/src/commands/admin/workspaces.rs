//! A workspace's settings. It exists once something names it, so a typing error in `--workspace` makes one.

use anyhow::Result;
use linnet_domain::Workspace;
use linnet_wire::{NewWorkspaceRequest, Patch, WorkspaceReply, WorkspaceRequest, WorkspacesReply};

use crate::client::Client;
use crate::context::Context;
use crate::output;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  linnet workspace --time-zone Pacific/Auckland")]
pub struct Options {
    /// Begin the days of its reports at midnight in this zone (admin)
    #[arg(long, value_name = "ZONE")]
    time_zone: Option<String>,
    /// Whether Linnet requests its links' targets, to see which are broken (admin)
    #[arg(long, value_parser = ["on", "off"])]
    check_targets: Option<String>,
    /// Erase each link with a random code this many days after it has expired; off leaves that to the server (admin)
    #[arg(long, value_name = "N|off", value_parser = days_or_off)]
    keep_expired_days: Option<Patch<i64>>,
    /// Make a workspace of this name (root)
    #[arg(long, value_name = "NAME", conflicts_with_all = ["time_zone", "check_targets", "keep_expired_days"])]
    create: Option<String>,
}

pub async fn run(
    context: &Context,
    Options { time_zone, check_targets, keep_expired_days, create }: Options,
) -> Result<()> {
    let client = &context.client;
    if let Some(name) = create {
        let reply: WorkspaceReply =
            client.post(&["workspaces"], &NewWorkspaceRequest { name }).json().await?;
        return context
            .show(&reply, || output::line(format_args!("Made the workspace {}.", reply.name)));
    }
    let path = ["workspaces", client.workspace.as_ref().map_or("@", Workspace::as_str)];
    let check_targets = check_targets.map(|switch| switch == "on");
    let call = if time_zone.is_some() || check_targets.is_some() || keep_expired_days.is_some() {
        let keep_expired_days = keep_expired_days.unwrap_or_default();
        client
            .patch(&path, &WorkspaceRequest { time_zone, check_targets, keep_expired_days })
            .repeatable()
    } else {
        client.get(&path)
    };
    let reply: WorkspaceReply = call.json().await?;

    context.show(&reply, || {
        let erasing = reply.keep_expired_days.map(|days| {
            format!(
                " Its expired links are erased after {}.",
                output::counted(days.unsigned_abs(), "day")
            )
        });
        output::line(format_args!(
            "Days in the workspace {} begin at midnight in {}.{}{}",
            reply.name,
            reply.time_zone,
            if reply.check_targets { " Its links' targets are checked." } else { "" },
            erasing.unwrap_or_default()
        ))
    })
}

fn days_or_off(text: &str) -> Result<Patch<i64>, &'static str> {
    match text {
        "off" => Ok(Patch::Clear),
        days => days.parse().map(Patch::Set).map_err(|_| "must be a number of days, or off"),
    }
}

/// Runs a command, and says so if it made the workspace that it was given.
pub async fn announcing_a_new_one(
    client: &Client,
    command: impl Future<Output = Result<()>>,
) -> Result<()> {
    let Some(workspace) = &client.workspace else { return command.await };
    let was_missing = exists(client, workspace).await == Some(false);
    let outcome = command.await;
    if was_missing && exists(client, workspace).await == Some(true) {
        output::remark(format_args!("Made the new workspace \"{workspace}\"."));
    }
    outcome
}

/// `None` if the server will not say. It tells root alone, and nobody else can make a workspace.
async fn exists(client: &Client, workspace: &Workspace) -> Option<bool> {
    let names = client.get(&["workspaces"]).all::<WorkspacesReply>().await.ok()?;
    Some(names.iter().any(|name| name == workspace.as_str()))
}
