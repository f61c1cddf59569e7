use linnet_domain::{
    ExpiryError, Link, Role, Tag, Title, check_schedule, choose_expiry, parse_time,
};

use crate::{Caller, LinkDetails, LinkName, NewRule, NewVariant, Patch, Service, ServiceError};

const ACTION: &str = "editing a link";

/// What is `None` stays as it is.
#[derive(Debug, Default)]
pub struct LinkEdit {
    pub url: Option<String>,
    pub rules: Option<Vec<NewRule>>,
    pub variants: Option<Vec<NewVariant>>,
    pub title: Option<String>,
    pub tags: Option<Vec<String>>,
    pub starts_at: Patch<String>,
    pub expires_at: Patch<String>,
    pub ttl_days: Option<i64>,
    pub disabled: Option<bool>,
    pub blocked: Option<bool>,
}

impl Service {
    pub async fn edit_link(
        &self,
        caller: &Caller,
        name: &LinkName,
        edit: &LinkEdit,
    ) -> Result<LinkDetails, ServiceError> {
        caller.require_role(Role::Read, ACTION)?;
        let link = self.reachable_link(caller, name).await?;
        caller.require_role(Role::Write, ACTION)?;
        match edit.blocked {
            Some(_) => caller.require_root("changing blocked")?,
            None => self.admit_write(caller).await?,
        }
        if edit.url.is_some() || edit.rules.is_some() || edit.variants.is_some() {
            if !link.editable {
                return Err(ServiceError::NotEditable);
            }
            let mut edited = link.clone();
            self.apply_targets(edit, &mut edited)?;
            self.screen_link(&edited).await?;
        }
        let apply = |link: &mut Link| {
            self.apply_targets(edit, link)?;
            self.apply_times(edit, link)?;
            apply_labels(edit, link)?;
            link.disabled = edit.disabled.unwrap_or(link.disabled);
            link.blocked = edit.blocked.unwrap_or(link.blocked);
            Ok(())
        };
        self.describe(self.change_link(caller, link, apply).await?).await
    }

    fn apply_targets(&self, edit: &LinkEdit, link: &mut Link) -> Result<(), ServiceError> {
        if let Some(url) = &edit.url {
            link.target = self.parse_target("url", url)?;
        }
        if let Some(rules) = &edit.rules {
            link.rules = self.parse_rules(rules)?;
        }
        if let Some(variants) = &edit.variants {
            link.variants = self.parse_variants(variants)?;
        }
        Ok(())
    }

    fn apply_times(&self, edit: &LinkEdit, link: &mut Link) -> Result<(), ExpiryError> {
        edit.starts_at.try_map(|text| parse_time("starts_at", text))?.apply(&mut link.starts_at);
        if !matches!(edit.expires_at, Patch::Keep) || edit.ttl_days.is_some() {
            let now = self.clock.now();
            match choose_expiry(edit.expires_at.value().map(String::as_str), edit.ttl_days, now)? {
                // A form sends back the expiry that it was shown, past or not.
                same if same == link.expires_at => {}
                Some(end) if end <= now => return Err(ExpiryError::Past(end)),
                other => link.set_expiry(other, self.policy.expired_retention),
            }
        }
        check_schedule(link.starts_at, link.expires_at)
    }
}

fn apply_labels(edit: &LinkEdit, link: &mut Link) -> Result<(), ServiceError> {
    if let Some(title) = &edit.title {
        link.title = Title::parse(title).map_err(|error| ServiceError::Label("title", error))?;
    }
    if let Some(tags) = &edit.tags {
        link.tags = Tag::parse_all(tags).map_err(|error| ServiceError::Label("tags", error))?;
    }
    Ok(())
}
