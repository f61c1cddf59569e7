//! Applies a patch to a link. An edit is one, so is an import's update, and a new link is one on a blank link.

pub mod routing;

use linnet_domain::{
    Card, ClickLimit, Host, LabelError, Link, Metadata, QueryPrecedence, Routing, Tag, Title,
    choose_expiry, parse_time,
};
use linnet_wire::{CardBody, HostReplacement, LinkPatch};

use self::routing::listed;
use crate::{ErrorKind, Links, Result, ServiceError};

pub const NEW_HOST: &str = "replace_host.to";
const MAX_CLICK_LIMIT: u64 = 1_000_000_000_000;

impl Links {
    /// Checks each value by itself. The password, the workspace and the link's state are the caller's to set.
    pub(crate) fn apply(
        &self,
        patch: &LinkPatch,
        is_imported: bool,
        link: &mut Link,
    ) -> Result<()> {
        self.apply_routing(patch, is_imported, &mut link.routing)?;
        link.permanent = patch.permanent.unwrap_or(link.permanent);

        let used_elsewhere = link.access.click_limit.map_or(0, |limit| limit.used_elsewhere);
        let limit = patch.max_clicks.try_map(|&max| parse_limit(max, used_elsewhere))?;
        limit.apply(&mut link.access.click_limit);
        let start = patch.starts_at.try_map(|text| parse_time("starts_at", text))?;
        start.apply(&mut link.access.starts_at);
        if !patch.expires_at.is_keep() || patch.ttl_days.is_some() {
            let time = patch.expires_at.value().map(String::as_str);
            let end = choose_expiry(time, patch.ttl_days, self.clock.now())?;
            if end != link.access.expires_at {
                link.set_expiry(end, self.policy.settings.expired_retention);
            }
        }

        patch.card.try_map(|card| self.parse_card(card))?.apply(&mut link.labels.card);
        if let Some(title) = &patch.title {
            link.labels.title = Title::parse(title).map_err(invalid_text("title"))?;
        }
        link.labels.archived = patch.archived.unwrap_or(link.labels.archived);
        link.labels.no_check = patch.check.map_or(link.labels.no_check, |check| !check);
        let metadata = patch.metadata.try_map(Metadata::of);
        metadata
            .map_err(|error| ErrorKind::InvalidField.on("metadata", error))?
            .apply(&mut link.labels.metadata);
        link.labels.track_conversions =
            patch.track_conversions.unwrap_or(link.labels.track_conversions);
        apply_tags(patch, &mut link.labels.tags)
    }

    fn apply_routing(
        &self,
        patch: &LinkPatch,
        is_imported: bool,
        routing: &mut Routing,
    ) -> Result<()> {
        if let Some(url) = &patch.url {
            routing.target = self.targets.parse("url", url)?;
        }
        if let Some(rules) = &patch.rules {
            let was_there = |country: &_| {
                is_imported || routing.rules.iter().any(|rule| rule.countries.contains(country))
            };
            routing.rules = self.parse_rules(rules, was_there)?;
        }
        if let Some(variants) = &patch.variants {
            routing.variants = self.parse_variants(variants)?;
        }
        let fallback = patch.expired_url.try_map(|url| self.targets.parse("expired_url", url))?;
        fallback.apply(&mut routing.fallback);
        if let Some(hosts) = &patch.replace_host {
            let (from, to) = parse_hosts(hosts)?;
            for target in routing.targets_mut() {
                if let Some(url) = target.moved(&from, &to) {
                    *target = self.targets.parse(NEW_HOST, &url)?;
                }
            }
        }
        if let Some(text) = &patch.query_precedence {
            routing.query_precedence = parse_precedence(text)?;
        }
        routing.forward_query = patch.forward_query.unwrap_or(routing.forward_query);
        routing.forward_path = patch.forward_path.unwrap_or(routing.forward_path);
        Ok(())
    }

    fn parse_card(&self, card: &CardBody) -> Result<Box<Card>> {
        let title = Title::parse(&card.title).and_then(|title| title.ok_or(LabelError::Empty));
        let description = Title::parse(card.description.as_deref().unwrap_or_default());
        let image =
            card.image_url.as_ref().map(|url| self.targets.parse_web("card.image_url", url));
        Ok(Box::new(Card {
            title: title.map_err(invalid_text("card.title"))?,
            description: description.map_err(invalid_text("card.description"))?,
            image: image.transpose()?,
        }))
    }
}

pub fn parse_hosts(hosts: &HostReplacement) -> Result<(Host, Host)> {
    let parse = |field, text: &str| {
        text.trim().parse().map_err(|error| ErrorKind::InvalidHost.on(field, error))
    };
    Ok((parse("replace_host.from", &hosts.from)?, parse(NEW_HOST, &hosts.to)?))
}

pub fn invalid_text(field: &str) -> impl Fn(LabelError) -> ServiceError {
    move |error| ErrorKind::InvalidText.on(field, error)
}

fn apply_tags(patch: &LinkPatch, tags: &mut Vec<Tag>) -> Result<()> {
    if let Some(all) = &patch.tags {
        *tags = Tag::parse_all(all).map_err(invalid_text("tags"))?;
    }
    let removed =
        Tag::parse_all(listed(&patch.remove_tags)).map_err(invalid_text("remove_tags"))?;
    tags.retain(|tag| !removed.contains(tag));
    for tag in Tag::parse_all(listed(&patch.add_tags)).map_err(invalid_text("add_tags"))? {
        if tags.contains(&tag) {
            continue;
        } else if tags.len() >= Tag::MAX_PER_LINK {
            return Err(invalid_text("tags")(LabelError::TooManyTags));
        }
        tags.push(tag);
    }
    Ok(())
}

fn parse_limit(max: u64, used_elsewhere: u64) -> Result<ClickLimit> {
    if !(1..=MAX_CLICK_LIMIT).contains(&max) {
        let reason = format!("must be a whole number from 1 to {MAX_CLICK_LIMIT}");
        return Err(ErrorKind::InvalidField.on("max_clicks", reason));
    }
    Ok(ClickLimit { max, used_elsewhere })
}

/// Empty is the default.
fn parse_precedence(text: &str) -> Result<QueryPrecedence> {
    let parsed = if text.is_empty() { Ok(QueryPrecedence::default()) } else { text.parse() };
    parsed.map_err(|_| ErrorKind::InvalidField.on("query_precedence", "must be target or visit"))
}
