//! The root key of a server on this machine. The data folder keeps only its hash.

use std::path::Path;

use linnet_domain::{Secret, SecretHash, SecretKind};

use super::{DataFolder, DataFolderError, ROOT_KEY_HASH, Result};

impl DataFolder {
    pub fn root_key(&self) -> Result<Option<SecretHash>> {
        let damaged = |_| DataFolderError::RootKeyDamaged(self.path.join(ROOT_KEY_HASH));
        self.read(ROOT_KEY_HASH)?.map(|text| text.trim().parse().map_err(damaged)).transpose()
    }

    pub fn set_root_key(&self, hash: SecretHash) -> Result<()> {
        self.write(ROOT_KEY_HASH, &hash.to_string())
    }

    /// Returns the new one.
    pub fn reset_root_key(path: &Path) -> Result<Secret> {
        if !Self::exists(path) {
            return Err(DataFolderError::NotLinnets(path.to_owned()));
        }
        let key = Secret::random(&mut rand::rng(), SecretKind::RootKey);
        Self::open(path)?.set_root_key(key.hash())?;
        Ok(key)
    }
}
