//! A workspace exists once something names it, so a typing error in `--workspace` makes one.

use anyhow::Result;
use linnet_domain::Workspace;
use linnet_wire::WorkspacesReply;

use crate::client::Client;
use crate::output;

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
