//! Branded domains. A claim is an item of its workspace; once verified, it is copied under its host.

mod default_names;
mod first_link;
mod logos;
mod settings;

use std::sync::Arc;

use jiff::Timestamp;
use linnet_domain::{AuditEntry, BaseUrl, BrandedDomain, DomainState, Host, Workspace};
use serde::{Deserialize, Serialize};

use self::settings::SettingsItem;
use crate::backend::item::{is_default, time};
use crate::backend::{Change, Condition, Item, Key, Predicate, Read};
use crate::{Result, Store, StoreError, Write, prefix_of};

const CLAIMS: &str = "domains";

#[derive(Serialize, Deserialize)]
pub(crate) struct DomainItem {
    host: String,
    workspace: String,
    state: String,
    challenge: String,
    #[serde(flatten)]
    settings: SettingsItem,
    created_at: i64,
    verified_at: Option<i64>,
    #[serde(default, skip_serializing_if = "is_default")]
    inherits_until: Option<i64>,
    #[serde(default, skip_serializing_if = "is_default")]
    notes_use: bool,
    rev: u64,
}

impl Store {
    /// The claim that holds the host, active or retired, as it is now.
    pub async fn domain(&self, host: &Host) -> Result<Option<BrandedDomain>> {
        self.read_domain(holder_key(host), Read::Consistent).await
    }

    /// The domain whose links a visitor to this host gets.
    pub async fn domain_serving(
        &self,
        host: &Host,
        base_url: &BaseUrl,
    ) -> Result<Option<BrandedDomain>> {
        for host in base_url.branded_candidates(host) {
            if let Some(domain) = self.domain(&host).await? {
                return Ok(Some(domain.under(base_url)));
            }
        }
        Ok(None)
    }

    /// As [`Self::domain`], for half the price. Only an active domain may be out of date.
    pub async fn recent_domain(&self, host: &Host) -> Result<Option<BrandedDomain>> {
        match self.read_domain(holder_key(host), Read::Eventual).await? {
            Some(domain) if domain.state == DomainState::Active => Ok(Some(domain)),
            _ => self.domain(host).await,
        }
    }

    pub async fn claim(&self, workspace: &Workspace, host: &Host) -> Result<Option<BrandedDomain>> {
        self.read_domain(claim_key(workspace, host), Read::Consistent).await
    }

    /// One workspace's claims, or everyone's.
    pub async fn claims(&self, workspace: Option<&Workspace>) -> Result<Vec<BrandedDomain>> {
        let items: Vec<DomainItem> = self.list_all(CLAIMS, &prefix_of(workspace)).await?;
        items.into_iter().map(BrandedDomain::try_from).collect()
    }

    /// Stores a claim, unless it has changed since it was read, or another workspace holds its host.
    pub async fn save_claim(&self, claim: &BrandedDomain, entry: &AuditEntry) -> Result<Write> {
        let fields = DomainItem::from(claim);
        let own = self.replacement(claim_key(&claim.workspace, &claim.host), &fields).await?;
        let mut changes = vec![
            Change::Put(own.clone(), Condition::unchanged(claim.revision)),
            self.audit_change(entry)?,
        ];
        changes.extend(logos::change(logos::key(Some(claim)), &claim.settings)?);
        if claim.state != DomainState::Pending {
            let holder = Item { key: holder_key(&claim.host), ..own };
            let is_ours = Predicate::Equals("workspace", fields.workspace.into());
            changes.push(Change::Put(holder, Condition::AbsentOr(is_ours)));
        }
        self.commit_to(&claim.host, changes).await
    }

    /// For a pending claim only. A verified one is [released](Self::release_domain).
    pub async fn delete_claim(&self, claim: &BrandedDomain, entry: &AuditEntry) -> Result<Write> {
        let delete = Change::Delete(
            claim_key(&claim.workspace, &claim.host),
            Condition::unchanged(claim.revision),
        );
        self.commit_audited(vec![delete, Change::delete(logos::key(Some(claim)))], entry).await
    }

    async fn read_domain(&self, key: Key, read: Read) -> Result<Option<BrandedDomain>> {
        let item: Option<DomainItem> = self.get(key, read).await?;
        item.map(BrandedDomain::try_from).transpose()
    }
}

pub(crate) fn holder_key(host: &Host) -> Key {
    Key::new(format!("domain#{host}"), "domain")
}

fn claim_key(workspace: &Workspace, host: &Host) -> Key {
    Key::new(CLAIMS, format!("{workspace}#{host}"))
}

impl From<&BrandedDomain> for DomainItem {
    fn from(domain: &BrandedDomain) -> Self {
        Self {
            host: domain.host.to_string(),
            workspace: domain.workspace.to_string(),
            state: domain.state.to_string(),
            challenge: domain.challenge.clone(),
            settings: SettingsItem::from(&*domain.settings),
            created_at: domain.created_at.as_millisecond(),
            verified_at: domain.verified_at.map(Timestamp::as_millisecond),
            inherits_until: domain.inherits_until.map(Timestamp::as_millisecond),
            notes_use: domain.notes_use,
            rev: domain.revision + 1,
        }
    }
}

impl TryFrom<DomainItem> for BrandedDomain {
    type Error = StoreError;

    fn try_from(item: DomainItem) -> Result<Self> {
        Ok(Self {
            host: Host::from_stored(item.host),
            workspace: Workspace::from_stored(item.workspace),
            state: item.state.parse().map_err(StoreError::malformed)?,
            challenge: item.challenge,
            settings: Arc::new(item.settings.into()),
            created_at: time(item.created_at)?,
            verified_at: item.verified_at.map(time).transpose()?,
            inherits_until: item.inherits_until.map(time).transpose()?,
            notes_use: item.notes_use,
            revision: item.rev,
        })
    }
}
