//! The key for hashes of visitors' addresses, on AWS. It is in the summaries table, which the redirect cannot
//! read and no other region copies.

use linnet_domain::Secret;
use serde::{Deserialize, Serialize};

use crate::backend::{Condition, Item, Key, Read, Table};
use crate::{Result, Store};

#[derive(Serialize, Deserialize)]
struct SecretItem {
    secret: String,
}

impl Store {
    pub async fn hashing_secret(&self) -> Result<Option<Secret>> {
        let item = self.backend.get(Table::Summaries, key(), Read::Consistent).await?;
        let fields = item.map(|item| item.decode::<SecretItem>()).transpose()?;
        Ok(fields.map(|fields| Secret::offered(&fields.secret)))
    }

    /// Stores this secret unless there is one already, and returns the one that is stored.
    pub async fn adopt_hashing_secret(&self, offered: Secret) -> Result<Secret> {
        let _ = self.put_summary(item(&offered)?, Condition::Absent).await?;
        Ok(self.hashing_secret().await?.unwrap_or(offered))
    }

    /// For a restore, whose archive was hashed under this one.
    pub async fn replace_hashing_secret(&self, secret: &Secret) -> Result<()> {
        self.put_summary(item(secret)?, Condition::Always).await.map(drop)
    }
}

fn item(secret: &Secret) -> Result<Item> {
    Item::new(key(), &SecretItem { secret: secret.reveal().to_owned() })
}

pub fn key() -> Key {
    Key::new("secret", "hashing")
}
