//! The flags that `shorten` and `edit` share, and the patch that they make.

use anyhow::Result;
use linnet_wire::{CardBody, LinkPatch, Patch, RuleBody, VariantBody};

use serde_json::{Map, Value};

use super::password_argument;
use crate::commands::json_argument::JsonArgument;
use crate::commands::times::TimeArgument;

#[derive(clap::Args)]
pub struct LinkOptions {
    /// When it expires: never, 30d, 12h, or a date or time, in UTC unless it has an offset
    #[arg(long, value_name = "30d|TIME|never")]
    expires: Option<TimeArgument>,
    /// When it begins to work, written as for --expires; 0s is now
    #[arg(long, value_name = "TIME")]
    starts: Option<TimeArgument>,
    /// A tag; repeat it for more
    #[arg(long = "tag", value_name = "TAG")]
    tags: Vec<String>,
    /// A title, which only your workspace sees
    #[arg(long)]
    title: Option<String>,
    /// Redirect with 301 (moved permanently) in place of 302
    #[arg(long)]
    permanent: bool,
    /// Never request its targets, even where the workspace checks them
    #[arg(long)]
    no_check: bool,
    /// Add the visitor's query, such as ?ref=mail, to the target
    #[arg(long)]
    forward_query: bool,
    /// Whose value is used when the target and the visit have the same query parameter. A new link uses the target's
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
    /// Add linnet_ref to the target, for your site to send back with a sign-up or a sale
    #[arg(long)]
    track_conversions: bool,
    /// Your own facts about it, which come with each of its clicks: {"order": 1041}
    #[arg(long, value_name = "JSON")]
    metadata: Option<JsonArgument<Option<Map<String, Value>>>>,
}

#[derive(Default, clap::Args)]
pub struct Removals {
    /// Remove its tags
    #[arg(long, conflicts_with = "tags")]
    no_tags: bool,
    /// Undo --no-check
    #[arg(long, conflicts_with = "no_check")]
    check: bool,
    /// Undo --permanent
    #[arg(long, conflicts_with = "permanent")]
    no_permanent: bool,
    /// Undo --forward-query
    #[arg(long, conflicts_with = "forward_query")]
    no_forward_query: bool,
    /// Undo --forward-path
    #[arg(long, conflicts_with = "forward_path")]
    no_forward_path: bool,
    /// Undo --track-conversions
    #[arg(long, conflicts_with = "track_conversions")]
    no_track_conversions: bool,
    /// Remove its password
    #[arg(long, conflicts_with = "password")]
    no_password: bool,
    /// Remove its click limit
    #[arg(long, conflicts_with = "max_clicks")]
    no_max_clicks: bool,
}

impl LinkOptions {
    pub fn into_patch(self, removals: Removals) -> Result<LinkPatch> {
        let password = self.password.map(password_argument::read).transpose()?;
        Ok(LinkPatch {
            expires_at: self.expires.map_or(Patch::Keep, TimeArgument::as_expires_at),
            ttl_days: self.expires.and_then(TimeArgument::as_ttl_days),
            starts_at: self.starts.map_or(Patch::Keep, |starts| starts.time().into()),
            tags: Some(self.tags).filter(|tags| removals.no_tags || !tags.is_empty()),
            title: self.title,
            check: switch(removals.check, self.no_check),
            permanent: switch(self.permanent, removals.no_permanent),
            forward_query: switch(self.forward_query, removals.no_forward_query),
            query_precedence: self.query_precedence,
            forward_path: switch(self.forward_path, removals.no_forward_path),
            password: Patch::when(password.is_some() || removals.no_password, password),
            max_clicks: Patch::when(
                self.max_clicks.is_some() || removals.no_max_clicks,
                self.max_clicks,
            ),
            expired_url: self.expired_url.map_or(Patch::Keep, Patch::Set),
            card: self.card.map_or(Patch::Keep, |card| card.0.into()),
            metadata: self.metadata.map_or(Patch::Keep, |metadata| metadata.0.into()),
            track_conversions: switch(self.track_conversions, removals.no_track_conversions),
            rules: self.rules.map(|rules| rules.0),
            variants: self.variants.map(|variants| variants.0),
            ..LinkPatch::default()
        })
    }
}

pub fn switch(on: bool, off: bool) -> Option<bool> {
    (on || off).then_some(on)
}
