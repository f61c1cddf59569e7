use jiff::Timestamp;

use crate::{KeyId, PersonId, Secret, SecretHash};

/// A dashboard session as it is stored, without its token.
#[derive(Clone, Debug, PartialEq)]
pub struct Session {
    pub token: SecretHash,
    pub holder: Holder,
    /// A hash of the token with the key's secret, or with the sign-on provider. Replacing either one
    /// therefore ends the session.
    pub seal: SecretHash,
    pub ends_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Holder {
    Key(KeyId),
    Person(PersonId),
}

/// A key that waits behind a one-time link.
///
/// The key's secret is worked out from the link's ticket and this salt together. So neither a reader
/// of the table nor, once this is deleted, a holder of the link can know it.
#[derive(Clone, Debug)]
pub struct Handover {
    pub ticket: SecretHash,
    pub key: KeyId,
    pub salt: Secret,
    pub ends_at: Timestamp,
}

impl Session {
    pub fn new(token: &Secret, holder: Holder, basis: SecretHash, ends_at: Timestamp) -> Self {
        Self { token: token.hash(), holder, seal: seal(token, basis), ends_at }
    }

    pub fn rests_on(&self, token: &Secret, basis: SecretHash) -> bool {
        self.seal == seal(token, basis)
    }
}

impl Handover {
    pub fn key_secret(&self, ticket: &Secret) -> Secret {
        Secret::derived_for_key(&self.key, &[ticket.reveal(), self.salt.reveal()].concat())
    }
}

/// The token is in it so that a reader of the table cannot test guesses at a chosen root key.
fn seal(token: &Secret, basis: SecretHash) -> SecretHash {
    Secret::offered(&format!("{} {basis}", token.reveal())).hash()
}
