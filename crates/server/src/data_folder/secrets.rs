//! The secret behind visitors' hashes.

use std::fs;

use linnet_domain::Secret;

use super::conversion::unless_absent;
use super::state::{self, State};
use super::{DataFolder, DataFolderError, HASHING_SECRET, Result, unusable};

/// Only so that damage to the secret shows. Earlier releases wrote none.
const OWN_SECRET_HASH: &str = "hashing-secret.sha256";
const GIVEN_SECRET_HASH: &str = "given-hashing-secret.sha256";

impl DataFolder {
    /// It stays in the clear, since hashing needs it.
    pub fn hashing_secret(&self) -> Result<Secret> {
        let stated = self.read(OWN_SECRET_HASH)?;
        let is_whole =
            |secret: &Secret| stated.is_none_or(|hash| hash.trim() == secret.hash().to_string());
        let secret = self.read(HASHING_SECRET)?.and_then(|text| text.trim().parse().ok());
        secret
            .filter(is_whole)
            .ok_or_else(|| DataFolderError::HashingSecret(self.path.join(HASHING_SECRET)))
    }

    pub fn save_hashing_secret(&self, secret: &Secret) -> Result<()> {
        self.remove(OWN_SECRET_HASH)?;
        self.write(HASHING_SECRET, secret.reveal())?;
        self.write(OWN_SECRET_HASH, &secret.hash().to_string())
    }

    /// For a server. A secret that is `given` takes the place of the folder's own, and leaves its hash.
    /// Unless it `may_change`, it must be the one that was last in use.
    pub fn use_hashing_secret(&self, given: Option<Secret>, may_change: bool) -> Result<Secret> {
        let is_given = given.is_some();
        if may_change && self.hashing_secret().is_err() {
            self.remove(OWN_SECRET_HASH)?;
        }
        let secret = given.map_or_else(|| self.hashing_secret(), Ok)?;
        if !may_change && self.was_last_used(&secret)? == Some(false) {
            return Err(DataFolderError::ChangedHashingSecret(self.path.clone()));
        }
        if !is_given {
            self.remove(GIVEN_SECRET_HASH)?;
            if self.read(OWN_SECRET_HASH)?.is_none() {
                self.write(OWN_SECRET_HASH, &secret.hash().to_string())?;
            }
        // On a full disk, a start must not write.
        } else if self.was_given(&secret)? != Some(true) {
            self.write(GIVEN_SECRET_HASH, &secret.hash().to_string())?;
        }
        Ok(secret)
    }

    /// For a backup, whose clicks could not be erased by address under any other secret.
    pub fn hashing_secret_in_use(&self, given: Option<Secret>) -> Result<Secret> {
        let secret = given.map_or_else(|| self.hashing_secret(), Ok)?;
        match self.was_last_used(&secret)? {
            Some(false) => Err(DataFolderError::OtherHashingSecret(self.path.clone())),
            Some(true) | None => Ok(secret),
        }
    }

    fn remove(&self, name: &str) -> Result<()> {
        let path = self.path.join(name);
        unless_absent(fs::remove_file(&path)).map_err(unusable(&path))
    }

    /// `None` for a new folder, and for one of 0.1.0, which did not note whether it was given a secret.
    fn was_last_used(&self, secret: &Secret) -> Result<Option<bool>> {
        if let known @ Some(_) = self.was_given(secret)? {
            return Ok(known);
        } else if !self.path.join(state::FILE).exists() || self.state()? == State::New {
            return Ok(None);
        }
        Ok(Some(self.hashing_secret().is_ok_and(|own| own.hash() == secret.hash())))
    }

    /// `None` if the server was last given no secret.
    fn was_given(&self, secret: &Secret) -> Result<Option<bool>> {
        Ok(self.read(GIVEN_SECRET_HASH)?.map(|hash| hash.trim() == secret.hash().to_string()))
    }
}
