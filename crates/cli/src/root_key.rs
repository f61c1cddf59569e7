//! The root key of a server on this machine. The data folder keeps only its hash.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Result, ensure};
use linnet_domain::{Secret, SecretHash, SecretKind};
use linnet_runtime::settings;
use linnet_server::DataFolder;

pub enum RootKey {
    Known(SecretHash),
    /// Made just now. It is saved only once it has been shown, so a failed start cannot lose it.
    New(Secret),
}

impl RootKey {
    pub fn find(folder: &DataFolder) -> Result<Self> {
        Ok(match settings::ADMIN_KEY.optional()? {
            Some(key) => Self::Known(key.hash()),
            None => folder.root_key()?.map_or_else(|| Self::New(draw()), Self::Known),
        })
    }

    pub fn hash(&self) -> SecretHash {
        match self {
            Self::Known(hash) => *hash,
            Self::New(key) => key.hash(),
        }
    }
}

pub fn reset(data: &Path) -> Result<()> {
    ensure!(
        DataFolder::exists(data),
        "{} is not a Linnet data folder; name the right one with --data",
        data.display()
    );
    let key = draw();
    DataFolder::open(data)?.set_root_key(key.hash())?;
    eprintln!(
        "The new root key, shown only now. {}, if set, still overrides it.",
        settings::ADMIN_KEY.name
    );
    Ok(writeln!(io::stdout(), "{}", key.reveal())?)
}

fn draw() -> Secret {
    Secret::random(&mut rand::rng(), SecretKind::RootKey)
}
