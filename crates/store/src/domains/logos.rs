//! The picture of a domain's logo. It is written in the same commit as the settings that name it.

use linnet_domain::{BrandedDomain, DomainSettings, Logo};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::backend::{Change, Item, Key, Read};
use crate::{Result, Store};

#[derive(Serialize, Deserialize)]
struct LogoItem {
    png: ByteBuf,
}

impl Store {
    /// With no claim, the default domain's.
    pub async fn logo(&self, claim: Option<&BrandedDomain>) -> Result<Option<Vec<u8>>> {
        let item: Option<LogoItem> = self.get(key(claim), Read::Consistent).await?;
        Ok(item.map(|item| item.png.into_vec()))
    }
}

pub(super) fn key(claim: Option<&BrandedDomain>) -> Key {
    let owner = claim.map_or("@".to_owned(), |claim| format!("{}#{}", claim.workspace, claim.host));
    Key::new(format!("logo#{owner}"), "logo")
}

pub(super) fn change(key: Key, settings: &DomainSettings) -> Result<Option<Change>> {
    Ok(match &settings.brand.logo {
        None => Some(Change::delete(key)),
        Some(Logo { unsaved: None, .. }) => None,
        Some(Logo { unsaved: Some(png), .. }) => {
            Some(Change::put(Item::new(key, &LogoItem { png: png.clone().into() })?))
        }
    })
}
