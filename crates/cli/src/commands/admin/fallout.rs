//! Says what a loss of role will stop, before it does.

use std::io::{self, IsTerminal};

use anyhow::{Result, ensure};
use linnet_wire::{RoleChangeQuery, StoppedKey, StoppedReply, StoppedWebhook};
use serde_json::{Value, json};

use crate::output::{self, or_blank};

#[derive(clap::Args)]
pub struct CascadeOptions {
    /// Revoke the keys above the role that is left to someone, and pause the webhooks that they made or
    /// pointed. This is the default; giving it only skips the question
    #[arg(long)]
    cascade: bool,

    /// Leave their keys and webhooks running
    #[arg(long, conflicts_with = "cascade")]
    no_cascade: bool,

    /// Say what would stop, and change nothing
    #[arg(long)]
    pub dry_run: bool,
}

impl CascadeOptions {
    pub const PREVIEW: RoleChangeQuery =
        RoleChangeQuery { workspace: None, cascade: None, dry_run: Some(true) };

    pub fn query(&self) -> RoleChangeQuery {
        RoleChangeQuery { workspace: None, cascade: Some(!self.no_cascade), dry_run: None }
    }

    /// Returns whether to make the change. At a terminal, it asks before anything is stopped.
    pub fn announce(&self, StoppedReply { keys, webhooks }: &StoppedReply) -> Result<bool> {
        let (revoked, paused) = match self.no_cascade {
            true => ("Keeps working", "Keeps sending"),
            false => ("To be revoked", "To be paused"),
        };
        for StoppedKey { id, role, name } in keys {
            output::remark(format_args!(
                "{revoked}: key {id}  {role:5}  {}",
                or_blank(name.as_ref())
            ));
        }
        for StoppedWebhook { id, url } in webhooks {
            output::remark(format_args!("{paused}: webhook {id}  {url}"));
        }
        let is_decided = self.cascade || self.no_cascade || self.dry_run;
        let is_attended = io::stdin().is_terminal() && io::stderr().is_terminal();
        if is_attended && !is_decided && keys.len() + webhooks.len() > 0 {
            output::remark("Go on? [y/N]");
            let answer = io::stdin().lines().next().transpose()?.unwrap_or_default();
            ensure!(answer.trim().to_lowercase().starts_with('y'), "nothing was changed");
        }
        Ok(!self.dry_run)
    }

    /// For the removal of a member or a grant.
    pub fn json(&self, removed: &str, StoppedReply { keys, webhooks }: &StoppedReply) -> Value {
        let (keys_are, webhooks_are) = match self.no_cascade {
            true => ("still_valid", "still_sending"),
            false => ("also_revoked", "also_paused"),
        };
        json!({
            "removed": removed,
            "dry_run": self.dry_run,
            keys_are: keys.iter().map(|key| &key.id).collect::<Vec<_>>(),
            webhooks_are: webhooks.iter().map(|webhook| &webhook.id).collect::<Vec<_>>(),
        })
    }

    /// Prints what was `done`, unless nothing was.
    pub fn conclude(&self, done: &str) -> io::Result<()> {
        output::line(if self.dry_run {
            "Nothing was changed, since this is a dry run."
        } else {
            done
        })
    }
}
