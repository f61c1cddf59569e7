//! From what a caller asks for to a link that is ready to store.

use linnet_domain::{
    Code, Domain, DomainState, ExpiryError, Link, LinkKey, Role, Secret, SecretHash, Tag, Target,
    Title, Workspace, check_schedule, choose_expiry, parse_time,
};

use crate::caller::Identity;
use crate::{Caller, Imported, NewRule, NewVariant, Service, ServiceError};

#[derive(Debug, Default)]
pub struct NewLink {
    pub url: String,
    pub alias: Option<String>,
    pub expires_at: Option<String>,
    pub ttl_days: Option<i64>,
    pub workspace: Option<String>,
    pub domain: Option<String>,
    pub title: Option<String>,
    pub tags: Vec<String>,
    pub starts_at: Option<String>,
    pub permanent: bool,
    pub forward_query: bool,
    pub editable: bool,
    pub disabled: bool,
    pub rules: Vec<NewRule>,
    pub variants: Vec<NewVariant>,
    pub external_id: Option<String>,
    pub imported: Option<Imported>,
    pub idempotency: Option<Idempotency>,
}

#[derive(Debug)]
pub struct Idempotency {
    pub key: String,
    pub body: SecretHash,
}

impl Idempotency {
    /// `body` must be the same text for the same request.
    pub fn new(key: String, body: &str) -> Self {
        Self { key, body: Secret::offered(body).hash() }
    }
}

impl NewLink {
    /// The first thing asked for that is not open to anonymous callers.
    fn field_needing_key(&self) -> Option<&'static str> {
        let asked = [
            ("workspace", self.workspace.is_some()),
            ("domain", self.domain.is_some()),
            ("title", self.title.is_some()),
            ("tags", !self.tags.is_empty()),
            ("starts_at", self.starts_at.is_some()),
            ("permanent", self.permanent),
            ("forward_query", self.forward_query),
            ("editable", self.editable),
            ("disabled", self.disabled),
            ("rules", !self.rules.is_empty()),
            ("variants", !self.variants.is_empty()),
            ("external_id", self.external_id.is_some()),
            ("imported", self.imported.is_some()),
        ];
        asked.into_iter().find_map(|(field, is_asked)| is_asked.then_some(field))
    }
}

impl Service {
    /// Root's link on a branded domain goes to that domain's workspace.
    pub(crate) async fn place_of(
        &self,
        new: &NewLink,
        caller: &Caller,
    ) -> Result<(Option<Workspace>, Domain), ServiceError> {
        let scope = match (&caller.0, new.field_needing_key()) {
            (Identity::Anonymous, None) if self.policy.anonymous => {
                return Ok((None, Domain::Default));
            }
            (_, field) => caller.scope(
                Role::Write,
                new.workspace.as_deref(),
                field.unwrap_or("creating a link"),
            )?,
        };
        if let Some(imported) = &new.imported {
            imported.authorise(caller)?;
            if imported.anonymous && new.domain.is_none() {
                return Ok((None, Domain::Default));
            }
        }
        let Domain::Branded(host) = self.domain_named(new.domain.as_deref())? else {
            return Ok((Some(scope.unwrap_or_default()), Domain::Default));
        };
        let holder = self.store.recent_domain(&host).await?;
        let claim = match holder
            .filter(|holder| scope.as_ref().is_none_or(|own| *own == holder.workspace))
        {
            Some(holder) => Some(holder),
            None => self.store.claim(&scope.unwrap_or_default(), &host).await?,
        };
        match claim {
            Some(claim) if claim.state == DomainState::Active => {
                Ok((Some(claim.workspace), Domain::Branded(host)))
            }
            Some(claim) => Err(ServiceError::DomainInactive(host, claim.state)),
            None => Err(ServiceError::DomainNotFound(host)),
        }
    }

    /// Makes every check that needs neither the store nor the time.
    pub(crate) fn draft(
        &self,
        new: &NewLink,
        workspace: Option<Workspace>,
        domain: Domain,
    ) -> Result<Link, ServiceError> {
        let now = self.clock.now();
        let is_erased = new.imported.as_ref().is_some_and(|imported| imported.erased);
        let target = if is_erased { Target::none() } else { self.parse_target("url", &new.url)? };
        let alias: Option<Code> = new.alias.as_deref().map(str::parse).transpose()?;
        let label = |field| move |error| ServiceError::Label(field, error);
        let mut link = Link {
            is_alias: alias.is_some(),
            rules: self.parse_rules(&new.rules)?,
            variants: self.parse_variants(&new.variants)?,
            permanent: new.permanent,
            forward_query: new.forward_query,
            editable: new.editable,
            disabled: new.disabled,
            title: Title::parse(new.title.as_deref().unwrap_or_default())
                .map_err(label("title"))?,
            tags: Tag::parse_all(&new.tags).map_err(label("tags"))?,
            external_id: new
                .external_id
                .as_deref()
                .map(str::parse)
                .transpose()
                .map_err(label("external_id"))?,
            starts_at: new
                .starts_at
                .as_deref()
                .map(|text| parse_time("starts_at", text))
                .transpose()?,
            workspace,
            ..Link::new(
                LinkKey { domain, code: alias.unwrap_or_else(|| self.draw_code(0)) },
                target,
                now,
                &mut rand::rng(),
            )
        };
        link.set_expiry(
            choose_expiry(new.expires_at.as_deref(), new.ttl_days, now)?,
            self.policy.expired_retention,
        );
        match &new.imported {
            Some(imported) => imported.apply_to(link),
            None => Ok(link),
        }
    }

    /// An imported link keeps its times. It may have expired already: it is printed somewhere, and should answer 410.
    pub(crate) fn settle_times(&self, link: &mut Link) -> Result<(), ExpiryError> {
        if let (None, None, Some(cap)) =
            (&link.workspace, link.imported_clicks, self.policy.anonymous_life)
        {
            let latest = cap.end(link.stored_at);
            if link.expires_at > Some(latest) {
                return Err(ExpiryError::BeyondCap(cap));
            }
            link.set_expiry(link.expires_at.or(Some(latest)), self.policy.expired_retention);
        }
        match link.expires_at {
            Some(end) if end <= link.stored_at && link.imported_clicks.is_none() => {
                Err(ExpiryError::Past(end))
            }
            _ => check_schedule(link.starts_at, link.expires_at),
        }
    }
}
