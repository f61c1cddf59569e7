use std::fmt;
use std::str::FromStr;

use rand::CryptoRng;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::api_key;
use crate::KeyId;
use crate::text::random_text::random_text;

/// 186 bits, so a fast unsalted hash is enough to store one.
const RANDOM_CHARS: usize = 32;
const KEY_PREFIX: &str = "linnet_key_";
const MIN_CHOSEN_CHARS: usize = 16;

/// A key or token in the clear. It has no `Display`, and its `Debug` shows nothing.
#[derive(Clone)]
pub struct Secret(String);

/// A generated secret's prefix says what it is, to people and to secret scanners.
#[derive(Clone, Copy, Debug)]
pub enum SecretKind {
    RootKey,
    ManageToken,
    Hashing,
    Session,
    Ticket,
    /// Names one filling-in of the public form.
    Form,
    /// Opens one shared report.
    Share,
    /// Names one attempt at single sign-on.
    SignOn,
}

/// The stored form of a secret. Comparing two takes constant time.
#[derive(Clone, Copy, Debug, derive_more::Display)]
#[display("{}", hex::encode(_0))]
pub struct SecretHash([u8; 32]);

#[derive(Debug, thiserror::Error)]
#[error("must be {MIN_CHOSEN_CHARS} or more ASCII characters, with no space at either end")]
pub struct WeakSecret;

impl Secret {
    pub fn random(rng: &mut impl CryptoRng, kind: SecretKind) -> Self {
        Self(format!("{}{}", kind.prefix(), random_text(rng, RANDOM_CHARS)))
    }

    /// The same secret whenever `material` is the same. It is as hard to guess as that, up to 128 bits.
    pub fn derived(kind: SecretKind, material: &str) -> Self {
        Self::derived_after(kind.prefix(), material)
    }

    pub(crate) fn derived_for_key(id: &KeyId, material: &str) -> Self {
        Self::derived_after(&format!("{KEY_PREFIX}{id}"), material)
    }

    fn derived_after(prefix: &str, material: &str) -> Self {
        let digest = hex::encode(Sha256::digest(format!("{prefix}{material}")));
        Self(format!("{prefix}{}", &digest[..RANDOM_CHARS]))
    }

    /// An API key carries its id, by which its hash is found.
    pub fn for_key(rng: &mut impl CryptoRng, id: &KeyId) -> Self {
        Self(format!("{KEY_PREFIX}{id}{}", random_text(rng, RANDOM_CHARS)))
    }

    pub fn key_id(&self) -> Option<KeyId> {
        KeyId::parse(self.0.strip_prefix(KEY_PREFIX)?.get(..api_key::ID_CHARS)?)
    }

    /// What a caller offers as a secret, right or wrong.
    pub fn offered(text: &str) -> Self {
        Self(text.to_owned())
    }

    pub fn looks_like(&self, kind: SecretKind) -> bool {
        self.0.strip_prefix(kind.prefix()).is_some_and(|rest| rest.len() == RANDOM_CHARS)
    }

    pub fn hash(&self) -> SecretHash {
        SecretHash(Sha256::digest(&self.0).into())
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }
}

/// Reads a secret that an operator chose. It must survive being sent in a header.
impl FromStr for Secret {
    type Err = WeakSecret;

    fn from_str(text: &str) -> Result<Self, WeakSecret> {
        let is_usable = text.len() >= MIN_CHOSEN_CHARS
            && text.trim() == text
            && text.bytes().all(|byte| matches!(byte, b' '..=b'~'));
        is_usable.then(|| Self::offered(text)).ok_or(WeakSecret)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Secret(..)")
    }
}

impl SecretKind {
    fn prefix(self) -> &'static str {
        match self {
            Self::RootKey => "linnet_root_",
            Self::ManageToken => "linnet_link_",
            Self::Hashing => "linnet_hash_",
            Self::Session => "linnet_session_",
            Self::Ticket => "linnet_ticket_",
            Self::Form => "linnet_form_",
            Self::Share => "linnet_share_",
            Self::SignOn => "linnet_sso_",
        }
    }
}

impl PartialEq for SecretHash {
    fn eq(&self, other: &Self) -> bool {
        self.0.ct_eq(&other.0).into()
    }
}

impl FromStr for SecretHash {
    type Err = hex::FromHexError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        hex::FromHex::from_hex(text).map(Self)
    }
}
