mod moves;

use linnet_domain::{
    ClickLimit, Domain, ExpiryError, Host, LabelError, Link, LinkKey, PasswordHash, Role, Tag,
    Target, Title, Workspace, check_schedule, choose_expiry, parse_time,
};
use linnet_wire::{EditRequest, HostReplacement, Patch};

use super::options::routing::listed;
use super::options::{parse_max_clicks, parse_precedence};
use super::passwords;
use crate::{Caller, LinkDetails, LinkName, Links, ServiceError};

const ACTION: &str = "editing a link";
const NEW_HOST: &str = "replace_host.to";

/// An edit that has passed the checks which need the store, and the work that is slow.
pub(crate) struct CheckedEdit<'a> {
    edit: &'a EditRequest,
    password: Patch<PasswordHash>,
    workspace: Option<Workspace>,
}

impl Links {
    pub async fn edit(
        &self,
        caller: &Caller,
        name: &LinkName,
        edit: &EditRequest,
    ) -> Result<LinkDetails, ServiceError> {
        self.edit_revision(caller, name, None, edit).await
    }

    /// For an edit that was worked out from one `revision` of the link, and holds for no other.
    pub async fn edit_revision(
        &self,
        caller: &Caller,
        name: &LinkName,
        revision: Option<u64>,
        edit: &EditRequest,
    ) -> Result<LinkDetails, ServiceError> {
        caller.require_role(Role::Read, ACTION)?;
        let link = self.reachable(caller, name).await?;
        caller.require_role(Role::Write, ACTION)?;
        if edit.blocked.is_none() {
            self.rate_limits.admit_write(caller).await?;
        }
        let (checked, _) = self.check_edit(caller, &link, edit).await?;
        let apply = |link: &mut Link| {
            if revision.is_some_and(|revision| revision != link.revision) {
                return Err(ServiceError::Changed("the link"));
            }
            self.apply_edit(&checked, link)
        };
        self.describe(self.change(caller, link, apply).await?).await
    }

    /// Finds what would be wrong with an edit of any link, so that it need not fail once for each.
    pub fn check_values(&self, edit: &EditRequest) -> Result<(), ServiceError> {
        let key = LinkKey { domain: Domain::Default, code: self.draw_code(0) };
        let mut blank = Link::new(key, Target::none(), self.clock.now(), &mut rand::rng());
        self.apply_edit(&CheckedEdit { edit, password: Patch::Keep, workspace: None }, &mut blank)
    }

    /// Finds out beforehand whether links may lead to the new host at all.
    pub async fn check_hosts(&self, hosts: &HostReplacement) -> Result<(), ServiceError> {
        let target =
            self.targets.parse(NEW_HOST, &format!("https://{}/", parse_hosts(hosts)?.1))?;
        self.targets.screen(vec![(NEW_HOST.to_owned(), &target)]).await
    }

    /// Also returns the link as the edit would leave it.
    pub(crate) async fn check_edit<'a>(
        &self,
        caller: &Caller,
        link: &Link,
        edit: &'a EditRequest,
    ) -> Result<(CheckedEdit<'a>, Link), ServiceError> {
        if edit.blocked.is_some() {
            caller.require_root("changing blocked")?;
        }
        let workspace = match &edit.workspace {
            Some(name) => Some(self.destination(caller, link, name).await?),
            None => None,
        };
        if changes_where_visitors_go(edit) && !link.editable {
            return Err(ServiceError::NotEditable);
        }
        let password = match &edit.password {
            Patch::Set(text) => Patch::Set(passwords::hash(text).await?),
            Patch::Clear => Patch::Clear,
            Patch::Keep => Patch::Keep,
        };
        let (checked, mut edited) = (CheckedEdit { edit, password, workspace }, link.clone());
        self.apply_edit(&checked, &mut edited)?;
        if changes_where_visitors_go(edit)
            || edit.card.value().is_some()
            || !edited.targets().eq(link.targets())
        {
            self.targets.screen_link(&edited).await?;
        }
        Ok((checked, edited))
    }

    pub(crate) fn apply_edit(
        &self,
        CheckedEdit { edit, password, workspace }: &CheckedEdit<'_>,
        link: &mut Link,
    ) -> Result<(), ServiceError> {
        let EditRequest {
            url,
            rules,
            variants,
            expired_url,
            forward_query,
            query_precedence,
            forward_path,
            replace_host,
            permanent,
            password: _,
            max_clicks,
            card,
            title,
            tags,
            add_tags,
            remove_tags,
            starts_at,
            expires_at,
            ttl_days,
            disabled,
            blocked,
            workspace: _,
        } = edit;
        if workspace.is_some() {
            // Whoever made it anonymously has no say in a workspace.
            (link.workspace, link.manage_token) = (workspace.clone(), None);
        }
        if let Some(url) = url {
            link.target = self.targets.parse("url", url)?;
        }
        if let Some(rules) = rules {
            let was_there =
                |country: &_| link.rules.iter().any(|rule| rule.countries.contains(country));
            link.rules = self.parse_rules(rules, was_there)?;
        }
        if let Some(variants) = variants {
            link.variants = self.parse_variants(variants)?;
        }
        expired_url.try_map(|url| self.parse_fallback(url))?.apply(&mut link.fallback);
        if let Some(hosts) = replace_host {
            self.replace_host(hosts, link)?;
        }
        if let Some(text) = query_precedence {
            link.query_precedence = parse_precedence(text)?;
        }
        link.forward_query = forward_query.unwrap_or(link.forward_query);
        link.forward_path = forward_path.unwrap_or(link.forward_path);
        link.permanent = permanent.unwrap_or(link.permanent);
        password.clone().apply(&mut link.password);
        let used_elsewhere = link.click_limit.map_or(0, |limit| limit.used_elsewhere);
        let limit =
            |&max: &u64| parse_max_clicks(max).map(|max| ClickLimit { max, used_elsewhere });
        max_clicks.try_map(limit)?.apply(&mut link.click_limit);
        card.try_map(|card| self.parse_card(card))?.apply(&mut link.card);
        starts_at.try_map(|text| parse_time("starts_at", text))?.apply(&mut link.starts_at);
        self.apply_expiry(expires_at, *ttl_days, link)?;
        check_schedule(link.starts_at, link.expires_at)?;
        if let Some(title) = title {
            link.title =
                Title::parse(title).map_err(|error| ServiceError::Label("title", error))?;
        }
        if let Some(tags) = tags {
            link.tags = Tag::parse_all(tags).map_err(|error| ServiceError::Label("tags", error))?;
        }
        change_tags(&mut link.tags, listed(remove_tags), listed(add_tags))?;
        if let Some(disabled) = *disabled {
            if !disabled && link.awaits_password() && password.is_keep() {
                return Err(ServiceError::PasswordNeeded);
            }
            link.disabled = disabled;
            link.held_for.retain(|_| disabled);
        }
        link.blocked = blocked.unwrap_or(link.blocked);
        Ok(())
    }

    fn replace_host(&self, hosts: &HostReplacement, link: &mut Link) -> Result<(), ServiceError> {
        let (from, to) = parse_hosts(hosts)?;
        let is_editable = link.editable;
        for target in link.destinations_mut() {
            match target.moved(&from, &to) {
                Some(_) if !is_editable => return Err(ServiceError::NotEditable),
                Some(url) => *target = self.targets.parse(NEW_HOST, &url)?,
                None => {}
            }
        }
        Ok(())
    }

    fn apply_expiry(
        &self,
        expires_at: &Patch<String>,
        ttl_days: Option<i64>,
        link: &mut Link,
    ) -> Result<(), ExpiryError> {
        if expires_at.is_keep() && ttl_days.is_none() {
            return Ok(());
        }
        let now = self.clock.now();
        match choose_expiry(expires_at.value().map(String::as_str), ttl_days, now)? {
            // A form sends back the expiry that it was shown, past or not.
            same if same == link.expires_at => {}
            Some(end) if end <= now => return Err(ExpiryError::Past(end)),
            other => link.set_expiry(other, self.policy.expired_retention),
        }
        Ok(())
    }
}

fn parse_hosts(
    HostReplacement { from, to }: &HostReplacement,
) -> Result<(Host, Host), ServiceError> {
    let parse =
        |field, text: &str| text.trim().parse().map_err(|error| ServiceError::Host(field, error));
    Ok((parse("replace_host.from", from)?, parse(NEW_HOST, to)?))
}

fn change_tags(
    tags: &mut Vec<Tag>,
    removed: &[String],
    added: &[String],
) -> Result<(), ServiceError> {
    let removed =
        Tag::parse_all(removed).map_err(|error| ServiceError::Label("remove_tags", error))?;
    tags.retain(|tag| !removed.contains(tag));
    for tag in Tag::parse_all(added).map_err(|error| ServiceError::Label("add_tags", error))? {
        if tags.contains(&tag) {
            continue;
        } else if tags.len() >= Tag::MAX_PER_LINK {
            return Err(ServiceError::Label("tags", LabelError::TooManyTags));
        }
        tags.push(tag);
    }
    Ok(())
}

/// Such an edit needs an editable link.
fn changes_where_visitors_go(edit: &EditRequest) -> bool {
    let EditRequest {
        url,
        rules,
        variants,
        expired_url,
        forward_query,
        query_precedence,
        forward_path,
        // It needs one only if it finds its host.
        replace_host: _,
        // Any link's owner may change these.
        permanent: _,
        password: _,
        max_clicks: _,
        card: _,
        title: _,
        tags: _,
        add_tags: _,
        remove_tags: _,
        starts_at: _,
        expires_at: _,
        ttl_days: _,
        disabled: _,
        blocked: _,
        workspace: _,
    } = edit;
    let sets_targets =
        url.is_some() || rules.is_some() || variants.is_some() || !expired_url.is_keep();
    sets_targets || forward_query.is_some() || query_precedence.is_some() || forward_path.is_some()
}
