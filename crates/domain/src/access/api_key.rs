use std::collections::HashMap;

use jiff::Timestamp;
use rand::Rng;
use strum::{Display, EnumString, IntoStaticStr};

use crate::text::random_text::random_text;
use crate::{Actor, SecretHash, Title, Workspace};

pub(crate) const ID_CHARS: usize = 12;

/// A key as it is stored: without its secret.
#[derive(Clone, Debug, PartialEq)]
pub struct ApiKey {
    pub id: KeyId,
    pub workspace: Workspace,
    pub role: Role,
    pub name: Option<Title>,
    pub hash: SecretHash,
    pub created_at: Timestamp,
    pub created_by: Actor,
    pub expires_at: Option<Timestamp>,
    pub revoked_at: Option<Timestamp>,
}

text_type! {
    /// Names an API key without giving it away.
    KeyId
}

/// Each role may do all that the one before it may.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumString, IntoStaticStr,
)]
#[strum(serialize_all = "snake_case", const_into_str)]
pub enum Role {
    Read,
    Write,
    Admin,
}

impl ApiKey {
    pub fn has_expired(&self, now: Timestamp) -> bool {
        self.expires_at.is_some_and(|end| end <= now)
    }

    pub fn is_live(&self, now: Timestamp) -> bool {
        self.revoked_at.is_none() && !self.has_expired(now)
    }
}

impl KeyId {
    pub fn root() -> Self {
        Self("root".into())
    }

    pub fn random(rng: &mut impl Rng) -> Self {
        Self(random_text(rng, ID_CHARS).into())
    }

    /// `None` if no generated key can have this id.
    pub fn parse(text: &str) -> Option<Self> {
        let is_id = text.len() == ID_CHARS && text.bytes().all(|byte| byte.is_ascii_alphanumeric());
        is_id.then(|| Self(text.into()))
    }
}

/// The keys that `ancestor` made, those that they made, and so on. `ids` gives a key's id and its maker's.
pub fn descendants<K>(keys: Vec<K>, ancestor: &str, ids: impl Fn(&K) -> [&str; 2]) -> Vec<K> {
    let mut by_maker = HashMap::<_, Vec<_>>::new();
    for key in keys {
        by_maker.entry(ids(&key)[1].to_owned()).or_default().push(key);
    }
    let mut found = by_maker.remove(ancestor).unwrap_or_default();
    let mut next = 0;
    while let Some(key) = found.get(next) {
        let made = by_maker.remove(ids(key)[0]);
        found.extend(made.into_iter().flatten());
        next += 1;
    }
    found
}
