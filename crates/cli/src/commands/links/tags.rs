//! Listing tags, and changing one on every link.

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use linnet_wire::{
    FailedLink, RenameTagRequest, TagChangeQuery, TagChangeReply, TagReply, TagsReply,
};
use serde_json::json;

use crate::client::Call;
use crate::context::Context;
use crate::output::{self, Column, counted};

const COLUMNS: [Column<TagReply>; 2] =
    [("TAG", |tag| tag.name.clone()), ("LINKS", |tag| tag.links.to_string())];
/// The tag goes in the query, where API Gateway leaves its slashes alone.
const PATH: &[&str] = &["tags", "-"];

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the tags, with the number of links that have each
    List,
    /// Rename a tag. If the new name is in use, the two become one
    #[command(visible_alias = "merge")]
    Rename { tag: String, new_name: String },
    /// Take a tag off every link
    Remove { tag: String },
}

pub async fn run(context: &Context, command: Command) -> Result<()> {
    match command {
        Command::List => list(context).await,
        Command::Rename { tag, new_name } => {
            change(context, tag, context.client.patch(PATH, &RenameTagRequest { name: new_name }))
                .await
        }
        Command::Remove { tag } => change(context, tag, context.client.delete(PATH)).await,
    }
}

async fn list(context: &Context) -> Result<()> {
    let tags = context.client.get(&["tags"]).in_workspace().all::<TagsReply>().await?;
    context.show_list("tags", &tags, &COLUMNS, "No link has a tag.")
}

async fn change(context: &Context, tag: String, call: Call) -> Result<()> {
    let mut query = TagChangeQuery { tag: Some(tag), ..TagChangeQuery::default() };
    let progress = ProgressBar::new_spinner();
    let mut changed = 0;
    let mut failed = Vec::new();
    loop {
        let step: TagChangeReply =
            call.clone().in_workspace().query(&query).repeatable().json().await?;
        changed += step.changed;
        failed.extend(step.failed);
        progress.set_message(counted(changed, "link"));
        query.cursor = step.next_cursor;
        if query.cursor.is_none() {
            break;
        }
    }
    progress.finish_and_clear();
    if changed == 0 && failed.is_empty() {
        output::remark("No link needed a change. In a tag, capital letters matter.");
    }
    context.show(&json!({"changed": changed, "failed": failed}), || {
        for FailedLink { code, domain, error } in &failed {
            output::line(format_args!(
                "failed  {}/{code}  {}",
                output::or_blank(domain.as_ref()),
                error.detail
            ))?;
        }
        output::line(format_args!("Changed {}", counted(changed, "link")))
    })?;
    ensure!(
        failed.is_empty(),
        "{} kept the tag; run this again",
        counted(failed.len() as u64, "link")
    );
    Ok(())
}
