//! From what a caller asks for to a link that is ready to store.

use linnet_domain::{
    AliasError, BrandedDomain, Code, Domain, DomainState, ExpiryError, Link, LinkKey, Role, Secret,
    SecretHash, Target, Workspace, check_schedule,
};
use linnet_wire::{CreateRequest, UpdatedField};
use serde_json::{Value, json};

use super::imported;
use crate::links::patch::invalid_text;
use crate::{Caller, ErrorKind, Links, Result, ServiceError};

/// Anything else needs a key.
const OPEN_TO_ANYONE: [&str; 4] = ["url", "alias", "expires_at", "ttl_days"];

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
    fn field_needing_key(&self) -> Option<String> {
        let Value::Object(fields) = json!(self.request) else { return None };
        let asked = fields.into_iter().filter(|(_, value)| *value != false && *value != json!([]));
        let workspace = self.workspace.as_ref().map(|_| "workspace".to_owned());
        workspace
            .into_iter()
            .chain(asked.map(|(name, _)| name))
            .find(|name| !OPEN_TO_ANYONE.contains(&name.as_str()))
    }
}

impl Links {
    /// The link's workspace, and its domain if that is a branded one. Root's link on a branded domain goes
    /// to that domain's workspace.
    pub(crate) async fn place_of(
        &self,
        new: &NewLink,
        caller: &Caller,
    ) -> Result<(Option<Workspace>, Option<BrandedDomain>)> {
        let field = if caller.actor().is_none() { new.field_needing_key() } else { None };
        if field.is_none() && self.policy.admits_anonymous(caller) {
            return Ok((None, None));
        }
        let action = field.as_deref().unwrap_or("creating a link");
        let scope = caller.scope(Role::Write, new.workspace.as_deref(), action)?;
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
            Some(claim) => Err(ErrorKind::DomainInactive
                .because(format!("domain {host} is {}; verify it first", claim.state))
                .about("domain")),
            None => Err(ServiceError::domain_not_found(&host)),
        }
    }

    /// Makes every check that needs neither the store nor the time.
    pub(crate) fn draft(
        &self,
        new: &NewLink,
        workspace: Option<Workspace>,
        domain: Domain,
    ) -> Result<Link> {
        let request = &new.request;
        let imported = request.imported.as_ref();
        if workspace.is_none() && imported.is_none() {
            self.targets.parse_web("url", &request.url)?;
        }
        let alias: Option<Code> = request.alias.as_deref().map(str::parse).transpose()?;
        alias.iter().try_for_each(|alias| self.check_alias(alias, &domain))?;
        if request.password.is_some() && imported.is_some_and(|it| it.password_hash.is_some()) {
            let reason = "give password or imported.password_hash, not both";
            return Err(ErrorKind::InvalidField.because(reason).about("password"));
        }
        let length = request.code_length.map(|length| match alias {
            Some(_) => Err("is for a random code, and cannot go with an alias"),
            None => length.to_string().parse(),
        });
        let length =
            length.transpose().map_err(|why| ErrorKind::InvalidField.on("code_length", why))?;
        let key = LinkKey { domain, code: alias.unwrap_or_else(|| self.draw_code(length)) };
        let mut link = Link {
            is_alias: request.alias.is_some(),
            editable: is_on(&request.editable),
            workspace,
            ..Link::new(key, Target::none(), self.clock.now(), &mut rand::rng())
        };
        let is_erased = imported.is_some_and(|imported| is_on(&imported.erased));
        let patch = request.patch(|field| field != UpdatedField::Url || !is_erased);
        self.apply(&patch, imported.is_some(), &mut link)?;
        let external_id = request.external_id.as_deref().map(str::parse).transpose();
        link.labels.external_id = external_id.map_err(invalid_text("external_id"))?;
        link.state.disabled = is_on(&request.disabled);
        match imported {
            Some(imported) => imported::apply(imported, link, &self.policy.base_url),
            None => Ok(link),
        }
    }

    fn check_alias(&self, alias: &Code, domain: &Domain) -> Result<(), AliasError> {
        if self.policy.settings.compatible_apis.serves(&format!("/{alias}")) {
            return Err(AliasError::Reserved(alias.to_string()));
        }
        alias.check_on(domain)
    }

    /// An imported link keeps its times. It may have expired already: it is printed somewhere, and should answer 410.
    pub(crate) fn settle_times(&self, link: &mut Link) -> Result<(), ExpiryError> {
        if let (None, None, Some(cap)) =
            (&link.workspace, link.origin.imported_clicks, self.policy.settings.anonymous_life)
        {
            let latest = cap.end(link.origin.stored_at);
            if link.access.expires_at > Some(latest) {
                return Err(ExpiryError::BeyondCap(cap));
            }
            link.set_expiry(
                link.access.expires_at.or(Some(latest)),
                self.policy.settings.expired_retention,
            );
        }
        match link.access.expires_at {
            Some(end) if end <= link.origin.stored_at && link.origin.imported_clicks.is_none() => {
                Err(ExpiryError::Past(end))
            }
            _ => check_schedule(link.access.starts_at, link.access.expires_at),
        }
    }
}

fn is_on(flag: &Option<bool>) -> bool {
    flag.unwrap_or(false)
}
