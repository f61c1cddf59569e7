//! A domain's settings. A branded domain's are in its claim, and the default domain's in an item of their own.

use linnet_domain::{
    AuditEntry, Brand, Color, DefaultDomain, Domain, DomainSettings, Logo, NotFoundTarget, Target,
    Title,
};
use serde::{Deserialize, Serialize};

use super::logos;
use crate::backend::{Change, Condition, Key, Read};
use crate::{Result, Store, Write};

#[derive(Serialize, Deserialize)]
pub(super) struct SettingsItem {
    root_url: Option<String>,
    not_found_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    apple_app_site_association: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    assetlinks: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    brand_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    brand_color: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    help_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    logo: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    qr_color: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    qr_background: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct DefaultDomainItem {
    #[serde(flatten)]
    settings: SettingsItem,
    rev: u64,
}

impl Store {
    pub async fn default_domain(&self) -> Result<DefaultDomain> {
        let item: Option<DefaultDomainItem> = self.get(key(), Read::Consistent).await?;
        let read = |item: DefaultDomainItem| DefaultDomain {
            settings: item.settings.into(),
            revision: item.rev,
        };
        Ok(item.map(read).unwrap_or_default())
    }

    /// Lost if it has changed since it was read.
    pub async fn save_default_domain(
        &self,
        domain: &DefaultDomain,
        entry: &AuditEntry,
    ) -> Result<Write> {
        let fields =
            DefaultDomainItem { settings: (&domain.settings).into(), rev: domain.revision + 1 };
        let item = self.replacement(key(), &fields).await?;
        let put = Change::Put(item, Condition::unchanged(domain.revision));
        let mut changes = vec![put, self.audit_change(entry)?];
        changes.extend(logos::change(logos::key(None), &domain.settings)?);
        self.commit_to(&Domain::Default, changes).await
    }
}

fn key() -> Key {
    Key::new("domain#@", "domain")
}

impl From<&DomainSettings> for SettingsItem {
    fn from(settings: &DomainSettings) -> Self {
        let Brand { name, color, help_url, logo, qr_color, qr_background } = &settings.brand;
        Self {
            root_url: settings.root_url.as_ref().map(Target::to_string),
            not_found_url: settings.not_found_url.as_ref().map(|target| target.0.to_string()),
            apple_app_site_association: settings.apple_app_site_association.clone(),
            assetlinks: settings.assetlinks.clone(),
            brand_name: name.as_ref().map(Title::to_string),
            brand_color: color.as_ref().map(Color::to_string),
            help_url: help_url.as_ref().map(Target::to_string),
            logo: logo.as_ref().map(|logo| logo.id.clone()),
            qr_color: qr_color.as_ref().map(Color::to_string),
            qr_background: qr_background.as_ref().map(Color::to_string),
        }
    }
}

impl From<SettingsItem> for DomainSettings {
    fn from(item: SettingsItem) -> Self {
        Self {
            root_url: item.root_url.map(Target::from_stored),
            not_found_url: item.not_found_url.map(|url| NotFoundTarget(Target::from_stored(url))),
            apple_app_site_association: item.apple_app_site_association,
            assetlinks: item.assetlinks,
            brand: Brand {
                name: item.brand_name.map(Title::from_stored),
                color: item.brand_color.map(Color::from_stored),
                help_url: item.help_url.map(Target::from_stored),
                logo: item.logo.map(|id| Logo { id, unsaved: None }),
                qr_color: item.qr_color.map(Color::from_stored),
                qr_background: item.qr_background.map(Color::from_stored),
            },
        }
    }
}
