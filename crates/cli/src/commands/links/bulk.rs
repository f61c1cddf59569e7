//! One change to many links.

mod report;

use anyhow::{Result, ensure};
use futures_util::stream::TryChunksError;
use futures_util::{TryStreamExt, future};
use linnet_domain::Host;
use linnet_wire::{
    BatchQuery, EditRow, HostReplacement, LinkPatch, LinkReply, LinksReply, Patch, RowName,
};
use reqwest::Method;

use self::report::Report;
use super::selection::{FILTER_FLAGS, Selection};
use crate::client::MAX_LINKS_A_PAGE;
use crate::commands::times::TimeArgument;
use crate::context::Context;
use crate::wrong_call::WrongCall;

#[derive(clap::Subcommand)]
#[command(
    after_help = "Each link is changed by itself, with history. If some fail, the rest are done, \
    and it is safe to run the command again.\n\n\
    Examples:\n  linnet bulk tag print menu flyer poster\n  linnet bulk disable --tag summer\n  \
    linnet bulk replace-host old.example.com new.example.com --all"
)]
pub enum Command {
    /// Add a tag
    Tag {
        #[arg(value_name = "TAG")]
        name: String,
        #[command(flatten)]
        links: Links,
    },
    /// Take a tag off
    Untag {
        #[arg(value_name = "TAG")]
        name: String,
        #[command(flatten)]
        links: Links,
    },
    /// Disable the links
    Disable(Links),
    /// Enable the links again
    Enable(Links),
    /// Leave the links out of lists. They work as before
    Archive(Links),
    /// Bring the links back into lists
    Unarchive(Links),
    /// Set when the links expire
    Expire {
        /// never, 30d, 12h, or a date or time, in UTC unless it has an offset
        #[arg(value_name = "30d|TIME|never")]
        end: TimeArgument,
        #[command(flatten)]
        links: Links,
    },
    /// Show how their targets would move from one host to another; --apply moves them
    ReplaceHost {
        /// Exactly this host, without its subdomains
        from: Host,
        to: Host,
        #[command(flatten)]
        links: Links,
        /// Make the changes
        #[arg(long, conflicts_with = "dry_run")]
        apply: bool,
    },
    /// Show which links would be erased; --apply wipes their targets and labels for good
    Erase {
        #[command(flatten)]
        links: Links,
        /// Erase them. This cannot be undone
        #[arg(long, conflicts_with = "dry_run")]
        apply: bool,
    },
}

#[derive(clap::Args)]
pub struct Links {
    #[command(flatten)]
    selection: Selection,
    /// Every link of the workspace
    #[arg(long, conflicts_with_all = ["names", "domain"], conflicts_with_all = FILTER_FLAGS)]
    all: bool,
    /// List what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub async fn run(context: &Context, command: Command) -> Result<()> {
    let is_erasing = matches!(command, Command::Erase { .. });
    let needs_apply = is_erasing || matches!(command, Command::ReplaceHost { .. });
    let (Links { selection, all, dry_run }, edit) = command.into_parts();
    ensure!(
        all || !selection.is_everything(),
        WrongCall(
            "say which links: by their codes, with a filter such as --tag, or with --all"
                .to_owned()
        )
    );
    let mut matching = selection.query()?;
    matching.host = matching.host.or(edit.replace_host.as_ref().map(|hosts| hosts.from.clone()));
    let query = BatchQuery { workspace: None, dry_run: dry_run.then_some(true) };
    let call = if is_erasing {
        context.client.call(Method::POST, &["batch", "erase"])
    } else {
        context.client.call(Method::PATCH, &["batch"])
    };
    let call = call.in_workspace().query(&query);
    let mut report = Report::begin(context.json, &edit, dry_run, needs_apply)?;
    let mut send = async |names: Vec<(String, Option<String>)>| {
        let name = |(code, domain)| RowName { code: Some(code), domain, external_id: None };
        let names: Vec<_> = names.into_iter().map(name).collect();
        let rows: Vec<_> = names.iter().map(|name| EditRow { name, edit: &edit }).collect();
        let results = call.clone().rows(&rows).await?;
        names.iter().zip(results).try_for_each(|(name, result)| report.add(name, result))
    };

    let named = selection.named();
    let outcome = async {
        for links in named.chunks(MAX_LINKS_A_PAGE) {
            send(links.iter().map(|link| (link.name.code.to_string(), link.host())).collect())
                .await?;
        }
        if named.is_empty() {
            let links = context
                .client
                .get(&["links"])
                .in_workspace()
                .query(&matching)
                .pages::<LinksReply>();
            let mut pages = links
                .try_filter(|link| future::ready(is_affected(link, &edit)))
                .try_chunks(MAX_LINKS_A_PAGE);
            while let Some(page) =
                pages.try_next().await.map_err(|TryChunksError(_, error)| error)?
            {
                send(page.into_iter().map(|link| (link.code, link.domain)).collect()).await?;
            }
        }
        Ok(())
    };
    let outcome = outcome.await;
    report.finish(outcome)
}

impl Command {
    fn into_parts(self) -> (Links, LinkPatch) {
        let nothing = LinkPatch::default();
        match self {
            Self::Tag { name, links } => {
                (links, LinkPatch { add_tags: Some(vec![name]), ..nothing })
            }
            Self::Untag { name, links } => {
                (links, LinkPatch { remove_tags: Some(vec![name]), ..nothing })
            }
            Self::Disable(links) => (links, LinkPatch { disabled: Some(true), ..nothing }),
            Self::Enable(links) => (links, LinkPatch { disabled: Some(false), ..nothing }),
            Self::Archive(links) => (links, LinkPatch { archived: Some(true), ..nothing }),
            Self::Unarchive(links) => (links, LinkPatch { archived: Some(false), ..nothing }),
            Self::Expire { end, links } => {
                (links, LinkPatch { expires_at: Patch::from(end.time()), ..nothing })
            }
            Self::Erase { links, apply } => (Links { dry_run: !apply, ..links }, nothing),
            Self::ReplaceHost { from, to, links, apply } => {
                let replace_host =
                    Some(HostReplacement { from: from.to_string(), to: to.to_string() });
                (Links { dry_run: !apply, ..links }, LinkPatch { replace_host, ..nothing })
            }
        }
    }
}

/// Spares the server the rows that could only fail or do nothing.
fn is_affected(link: &LinkReply, edit: &LinkPatch) -> bool {
    let has_host =
        |hosts: &HostReplacement| report::destinations(link).any(|url| url.contains(&hosts.from));
    !link.erased && edit.replace_host.as_ref().is_none_or(has_host)
}
