use jiff::Timestamp;

use crate::{KeyId, Secret, SecretHash};

/// A key's stand-in for a while, as it is stored: without its own secret, or the key's.
#[derive(Clone, Debug, PartialEq)]
pub struct Session {
    pub token: SecretHash,
    pub key: KeyId,
    /// Ties it to the key's secret, since a new root key has the old one's id.
    pub seal: SecretHash,
    pub ends_at: Timestamp,
}

impl Session {
    pub fn new(token: &Secret, key: KeyId, key_hash: SecretHash, ends_at: Timestamp) -> Self {
        Self { token: token.hash(), key, seal: seal(token, key_hash), ends_at }
    }

    pub fn was_made_with(&self, token: &Secret, key_hash: SecretHash) -> bool {
        self.seal == seal(token, key_hash)
    }
}

/// The token is in it so that a reader of the table cannot test guesses at a chosen root key.
fn seal(token: &Secret, key_hash: SecretHash) -> SecretHash {
    Secret::offered(&format!("{} {key_hash}", token.reveal())).hash()
}
