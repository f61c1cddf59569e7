pub mod advice;
pub mod brand_body;
pub mod logo;
mod release;
mod settings;

use std::sync::Arc;

use linnet_domain::{
    Action, AuditEntry, BrandedDomain, Clock, Domain, DomainState, Host, HostError, Role, Workspace,
};
use linnet_store::{Store, Write};
use linnet_wire::DomainEditRequest;
use tracing::instrument;

use crate::{
    Caller, Dns, ErrorKind, Links, Policy, RateLimits, Result, ServiceError, Targets, boxed,
};

const ACTION: &str = "managing domains";
/// As many as one CloudFront distribution can serve.
const MAX_CLAIMS: usize = 100;

/// Branded domains: claim, verify, change, retire.
#[derive(Clone)]
pub struct Domains {
    pub(crate) store: Store,
    pub(crate) clock: Clock,
    pub(crate) policy: Arc<Policy>,
    pub(crate) rate_limits: RateLimits,
    pub(crate) targets: Targets,
    pub(crate) links: Links,
}

#[derive(Debug)]
pub struct NewDomain {
    pub name: DomainName,
    pub settings: DomainEditRequest,
    pub skip_verification: bool,
}

/// A claim as a caller names it.
#[derive(Clone, Debug)]
pub struct DomainName {
    pub host: String,
    pub workspace: Option<String>,
    /// The revision that a page showed. An action on any other is refused.
    pub revision: Option<u64>,
}

impl Domains {
    /// Claiming a host again keeps its TXT record, so a record that is already published still works.
    #[instrument(name = "claim_domain", skip_all)]
    #[boxed]
    pub async fn claim(&self, caller: &Caller, new: &NewDomain) -> Result<BrandedDomain> {
        let workspace = caller.administered(new.name.workspace.as_deref(), ACTION)?;
        if new.skip_verification {
            caller.require_root("skip_verification")?;
        }
        let host = parse_host(&new.name.host)?;
        self.refuse_base_host(&host)?;
        if !host.is_domain_name() {
            return Err(ErrorKind::InvalidHost.on("host", HostError));
        }
        self.rate_limits.admit_write(caller).await?;
        self.require_free_or_own(&host, &workspace).await?;

        let claims = self.store.claims(Some(&workspace)).await?;
        let mut claim = match claims.iter().find(|claim| claim.host == host) {
            Some(claim) if claim.state == DomainState::Active => {
                return Err(taken(&host));
            }
            Some(claim) => claim.clone(),
            None if claims.len() >= MAX_CLAIMS => {
                return Err(ErrorKind::TooManyDomains
                    .because(format!("a workspace may have at most {MAX_CLAIMS} domains")));
            }
            None => {
                BrandedDomain::claim(host.clone(), workspace, self.clock.now(), &mut rand::rng())
            }
        };
        claim.settings = Arc::new(self.edited(&claim.settings, &new.settings, &host).await?);
        if new.skip_verification {
            self.activate(&mut claim).await?;
        }
        self.store.note_workspace(&claim.workspace).await?;
        let mut entry = self.entry(caller, Action::DomainClaimed, &claim);
        entry.detail = new.skip_verification.then(|| "without the DNS check".to_owned());
        self.save(entry, claim).await
    }

    /// Also revives a retired domain.
    #[instrument(name = "verify_domain", skip_all)]
    #[boxed]
    pub async fn verify(
        &self,
        caller: &Caller,
        dns: Dns,
        name: &DomainName,
    ) -> Result<BrandedDomain> {
        let mut claim = self.own_claim(caller, name).await?;
        if claim.state == DomainState::Active {
            return Ok(claim);
        }
        self.refuse_base_host(&claim.host)?;
        self.rate_limits.admit_write(caller).await?;
        self.require_free_or_own(&claim.host, &claim.workspace).await?;
        let records = dns.txt_records(&claim.challenge_name()).await?;
        if !records.iter().any(|record| record.trim() == claim.challenge) {
            return Err(ErrorKind::DomainUnverified.because(format!(
                "{} has {} TXT records, and none is \"{}\"; a new one can take minutes to show",
                claim.challenge_name(),
                records.len(),
                claim.challenge,
            )));
        }
        self.activate(&mut claim).await?;
        self.save(self.entry(caller, Action::DomainVerified, &claim), claim).await
    }

    /// Open to every role, since making a link needs it. Root gets every workspace's, unless it names one.
    #[instrument(name = "list_domains", skip_all)]
    #[boxed]
    pub async fn list(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
    ) -> Result<Vec<BrandedDomain>> {
        Ok(self
            .store
            .claims(caller.scope(Role::Read, workspace, "listing domains")?.as_ref())
            .await?)
    }

    #[instrument(name = "change_domain", skip_all)]
    #[boxed]
    pub async fn change(
        &self,
        caller: &Caller,
        name: &DomainName,
        edit: &DomainEditRequest,
    ) -> Result<BrandedDomain> {
        let mut claim = self.own_claim(caller, name).await?;
        self.rate_limits.admit_write(caller).await?;
        claim.settings = Arc::new(self.edited(&claim.settings, edit, &claim.host).await?);
        let entry = self.entry(caller, Action::DomainChanged, &claim);
        self.save(entry.with_detail(settings::named_fields(edit)), claim).await
    }

    /// A verified host stays with its workspace, so nobody else can answer for its printed links.
    #[instrument(name = "retire_domain", skip_all)]
    #[boxed]
    pub async fn retire(&self, caller: &Caller, name: &DomainName) -> Result<()> {
        let claim = self.own_claim(caller, name).await?;
        let entry = self.entry(caller, Action::DomainRetired, &claim);
        match claim.state {
            DomainState::Pending
                if self.store.delete_claim(&claim, &entry).await? == Write::Lost =>
            {
                Err(ServiceError::contended())
            }
            DomainState::Pending | DomainState::Retired => Ok(()),
            DomainState::Active => self
                .save(entry, BrandedDomain { state: DomainState::Retired, ..claim })
                .await
                .map(drop),
        }
    }

    #[instrument(skip_all)]
    #[boxed]
    pub async fn own_claim(&self, caller: &Caller, name: &DomainName) -> Result<BrandedDomain> {
        let claim = self.find_claim(caller, name).await?;
        match name.revision {
            Some(shown) if shown != claim.revision => Err(ServiceError::changed("the domain")),
            _ => Ok(claim),
        }
    }

    /// Root need not name the workspace if the host has a holder, or only one claim.
    async fn find_claim(&self, caller: &Caller, name: &DomainName) -> Result<BrandedDomain> {
        let scope = caller.scope(Role::Admin, name.workspace.as_deref(), ACTION)?;
        let host = parse_host(&name.host)?;
        if let Some(workspace) = scope {
            return self
                .store
                .claim(&workspace, &host)
                .await?
                .ok_or_else(|| ServiceError::domain_not_found(&host));
        }
        if let Some(holder) = self.store.domain(&host).await? {
            return Ok(holder);
        }
        let mut claims =
            self.store.claims(None).await?.into_iter().filter(|claim| claim.host == host);
        match (claims.next(), claims.next()) {
            (Some(only), None) => Ok(only),
            (Some(_), Some(_)) => Err(ErrorKind::InvalidWorkspace
                .because(format!("several workspaces claim {host}; name one with ?workspace="))),
            (None, _) => Err(ServiceError::domain_not_found(&host)),
        }
    }

    /// The domain that a request came in on.
    #[boxed]
    pub async fn asked_on(&self, host_header: &str) -> Result<Domain> {
        let base_url = &self.policy.base_url;
        let host = Host::from_header(host_header).filter(|host| base_url.may_be_branded(host));
        let Some(host) = host else { return Ok(Domain::Default) };
        Ok(self.store.domain_serving(&host, base_url).await?.map(|domain| domain.host).into())
    }

    /// Whether a proxy may get a certificate for this name.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn is_served(&self, host: &str) -> Result<bool> {
        let Ok(host) = host.parse::<Host>() else { return Ok(false) };
        Ok(self.links.site(host.as_str()).await?.is_some() || self.is_default_name(&host).await?)
    }

    /// Whether the default domain has this name, or has had it.
    pub(crate) async fn is_default_name(&self, host: &Host) -> Result<bool> {
        let is_present =
            self.policy.base_url.has_host(host) || self.policy.settings.other_hosts.contains(host);
        Ok(is_present || self.store.was_default_name(host).await?)
    }

    fn refuse_base_host(&self, host: &Host) -> Result<()> {
        if host == self.policy.base_url.host() {
            return Err(ErrorKind::DomainTaken
                .because(format!("host {host} is the default domain"))
                .about("host"));
        }
        Ok(())
    }

    async fn activate(&self, claim: &mut BrandedDomain) -> Result<()> {
        // A branded domain also serves `www.` before its name, unless that has always been another's.
        if claim.verified_at.is_none() && !self.store.was_default_name(&claim.host).await? {
            self.links.refuse_to_hide(&claim.host, claim.host.and_without_www().skip(1)).await?;
        }
        let was_default = self.links.was_default(&claim.host).await?;
        claim.activate(self.clock.now(), was_default);
        Ok(())
    }

    async fn require_free_or_own(&self, host: &Host, workspace: &Workspace) -> Result<()> {
        match self.store.domain(host).await? {
            Some(holder) if holder.workspace != *workspace => Err(taken(&holder.host)),
            _ => Ok(()),
        }
    }

    fn entry(&self, caller: &Caller, action: Action, claim: &BrandedDomain) -> AuditEntry {
        caller.did(action, &claim.host, Some(&claim.workspace), self.clock.now())
    }

    async fn save(&self, entry: AuditEntry, claim: BrandedDomain) -> Result<BrandedDomain> {
        if self.store.save_claim(&claim, &entry).await? == Write::Done {
            return Ok(claim);
        }
        self.require_free_or_own(&claim.host, &claim.workspace).await?;
        Err(ServiceError::contended())
    }
}

fn parse_host(text: &str) -> Result<Host> {
    text.trim().parse().map_err(|error| ErrorKind::InvalidHost.on("host", error))
}

fn taken(host: &Host) -> ServiceError {
    ErrorKind::DomainTaken.because(format!("host {host} is already registered")).about("host")
}
