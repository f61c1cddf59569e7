//! From what a caller asks for to a link that is ready to store.

use linnet_domain::{
    AliasError, BrandedDomain, ClickLimit, Code, Domain, DomainState, ExpiryError, Link, LinkKey,
    Role, Secret, SecretHash, Tag, Target, Title, Workspace, check_schedule, choose_expiry,
    parse_time,
};
use linnet_wire::CreateRequest;
use serde_json::json;

use super::imported;
use crate::links::options::routing::listed;
use crate::links::options::{parse_max_clicks, parse_precedence};
use crate::{Caller, Links, PasswordError, ServiceError};

#[derive(Debug)]
pub struct NewLink {
    pub request: CreateRequest,
    pub workspace: Option<String>,
    pub idempotency: Option<Idempotency>,
    /// For an anonymous link, in place of a random one. Whoever brings it again gets the same link.
    pub manage_token: Option<Secret>,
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

    /// The same text whatever the body's spacing and order, and whatever fields a later release adds.
    pub fn canonical(request: &CreateRequest) -> String {
        let mut body = json!(request);
        // This text's hash is stored, and is far quicker to guess at than the password's own.
        if let Some(password) = body.get_mut("password") {
            *password = true.into();
        }
        body.sort_all_objects();
        body.to_string()
    }
}

impl NewLink {
    pub fn new(
        request: CreateRequest,
        workspace: Option<String>,
        idempotency_key: Option<String>,
    ) -> Self {
        let idempotency =
            idempotency_key.map(|key| Idempotency::new(key, &Idempotency::canonical(&request)));
        Self { request, workspace, idempotency, manage_token: None }
    }

    /// The first thing asked for that is not open to anonymous callers.
    fn field_needing_key(&self) -> Option<&'static str> {
        let CreateRequest {
            domain,
            title,
            tags,
            starts_at,
            permanent,
            forward_query,
            editable,
            disabled,
            rules,
            variants,
            external_id,
            imported,
            query_precedence,
            forward_path,
            password,
            max_clicks,
            expired_url,
            card,
            // Anyone may give these.
            url: _,
            alias: _,
            expires_at: _,
            ttl_days: _,
        } = &self.request;
        let asked = [
            ("workspace", self.workspace.is_some()),
            ("domain", domain.is_some()),
            ("title", title.is_some()),
            ("tags", !listed(tags).is_empty()),
            ("starts_at", starts_at.is_some()),
            ("permanent", is_on(permanent)),
            ("forward_query", is_on(forward_query)),
            ("editable", is_on(editable)),
            ("disabled", is_on(disabled)),
            ("rules", !listed(rules).is_empty()),
            ("variants", !listed(variants).is_empty()),
            ("external_id", external_id.is_some()),
            ("imported", imported.is_some()),
            ("query_precedence", query_precedence.is_some()),
            ("forward_path", is_on(forward_path)),
            ("password", password.is_some()),
            ("max_clicks", max_clicks.is_some()),
            ("expired_url", expired_url.is_some()),
            ("card", card.is_some()),
        ];
        asked.into_iter().find_map(|(field, is_asked)| is_asked.then_some(field))
    }
}

impl Links {
    /// The link's workspace, and its domain if that is a branded one. Root's link on a branded domain goes
    /// to that domain's workspace.
    pub(crate) async fn place_of(
        &self,
        new: &NewLink,
        caller: &Caller,
    ) -> Result<(Option<Workspace>, Option<BrandedDomain>), ServiceError> {
        let scope = match new.field_needing_key() {
            None if self.policy.admits_anonymous(caller) => {
                return Ok((None, None));
            }
            field => caller.scope(
                Role::Write,
                new.workspace.as_deref(),
                field.unwrap_or("creating a link"),
            )?,
        };
        if let Some(imported) = &new.request.imported {
            imported::authorise(imported, caller)?;
            if is_on(&imported.anonymous) && new.request.domain.is_none() {
                return Ok((None, None));
            }
        }
        let Domain::Branded(host) = self.policy.domain_named(new.request.domain.as_deref())? else {
            return Ok((Some(scope.unwrap_or_default()), None));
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
                Ok((Some(claim.workspace.clone()), Some(claim)))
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
        let CreateRequest {
            url,
            alias,
            expires_at,
            ttl_days,
            domain: _,
            title,
            tags,
            starts_at,
            permanent,
            forward_query,
            editable,
            disabled,
            rules,
            variants,
            external_id,
            imported,
            query_precedence,
            forward_path,
            password,
            max_clicks,
            expired_url,
            card,
        } = &new.request;
        let now = self.clock.now();
        let is_erased = imported.as_ref().is_some_and(|imported| is_on(&imported.erased));
        let target = match (&workspace, imported) {
            _ if is_erased => Target::none(),
            (None, None) => self.targets.parse_web("url", url)?,
            _ => self.targets.parse("url", url)?,
        };
        let alias: Option<Code> = alias.as_deref().map(str::parse).transpose()?;
        alias.iter().try_for_each(|alias| self.check_alias(alias, &domain))?;
        if password.is_some() && imported.as_ref().is_some_and(|each| each.password_hash.is_some())
        {
            return Err(PasswordError::Both.into());
        }
        let max_clicks = max_clicks.map(parse_max_clicks).transpose()?;
        let label = |field| move |error| ServiceError::Label(field, error);
        let mut link = Link {
            is_alias: alias.is_some(),
            rules: self.parse_rules(listed(rules), |_| imported.is_some())?,
            variants: self.parse_variants(listed(variants))?,
            permanent: is_on(permanent),
            forward_query: is_on(forward_query),
            query_precedence: parse_precedence(query_precedence.as_deref().unwrap_or_default())?,
            forward_path: is_on(forward_path),
            fallback: expired_url.as_deref().map(|url| self.parse_fallback(url)).transpose()?,
            click_limit: max_clicks.map(|max| ClickLimit { max, used_elsewhere: 0 }),
            card: card.as_ref().map(|card| self.parse_card(card)).transpose()?,
            editable: is_on(editable),
            disabled: is_on(disabled),
            title: Title::parse(title.as_deref().unwrap_or_default()).map_err(label("title"))?,
            tags: Tag::parse_all(listed(tags)).map_err(label("tags"))?,
            external_id: external_id
                .as_deref()
                .map(str::parse)
                .transpose()
                .map_err(label("external_id"))?,
            starts_at: starts_at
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
            choose_expiry(expires_at.as_deref(), *ttl_days, now)?,
            self.policy.expired_retention,
        );
        match imported {
            Some(imported) => imported::apply(imported, link, &self.policy.base_url),
            None => Ok(link),
        }
    }

    fn check_alias(&self, alias: &Code, domain: &Domain) -> Result<(), AliasError> {
        if self.policy.compatible_apis.serves(&format!("/{alias}")) {
            return Err(AliasError::Reserved(alias.to_string()));
        }
        alias.check_on(domain)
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

fn is_on(flag: &Option<bool>) -> bool {
    flag.unwrap_or(false)
}
