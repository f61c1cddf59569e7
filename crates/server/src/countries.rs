//! Finds a visitor's country in a file of MaxMind's format.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use axum::BoxError;
use linnet_domain::CountryLookup;
use maxminddb::PathElement::{self, Key};
use maxminddb::Reader;

/// Where a record has the code: in MaxMind's and DB-IP's files, and in IPinfo's and ip-location-db's.
const LAYOUTS: [&[PathElement<'_>]; 2] =
    [&[Key("country"), Key("iso_code")], &[Key("country_code")]];
/// A file of countries is sure to place one of its first networks.
const NETWORKS_SAMPLED: usize = 1_000;

pub struct Countries {
    path: PathBuf,
    database: RwLock<Database>,
    /// Of the file that was tried last, so that a bad one is reported once.
    version: Mutex<Version>,
}

/// The whole file is in memory, so that overwriting it cannot harm a look-up.
struct Database {
    reader: Reader<Vec<u8>>,
    layout: &'static [PathElement<'static>],
}

type Version = Option<[i64; 3]>;

impl Countries {
    pub fn open(path: &Path) -> Result<Self, BoxError> {
        let version = Mutex::new(version_of(path));
        Ok(Self { path: path.to_owned(), database: RwLock::new(Database::read(path)?), version })
    }

    pub(crate) fn into_lookup(self: Arc<Self>) -> CountryLookup {
        Arc::new(move |address| {
            let database = self.database.read().unwrap_or_else(PoisonError::into_inner);
            database.reader.lookup(address).ok()?.decode_path(database.layout).ok()?
        })
    }

    /// After a failure, the file that was read before stays in use.
    pub(crate) fn reload_if_changed(&self) -> Result<(), BoxError> {
        let present = version_of(&self.path);
        if std::mem::replace(
            &mut *self.version.lock().unwrap_or_else(PoisonError::into_inner),
            present,
        ) != present
        {
            let database = Database::read(&self.path)?;
            *self.database.write().unwrap_or_else(PoisonError::into_inner) = database;
            tracing::info!("the file of countries was read again");
        }
        Ok(())
    }
}

impl Database {
    fn read(path: &Path) -> Result<Self, BoxError> {
        let reader = Reader::open_readfile(path)?;
        let mut records = reader.networks(Default::default())?.take(NETWORKS_SAMPLED).flatten();
        let layout = records.find_map(|record| {
            LAYOUTS
                .into_iter()
                .find(|layout| matches!(record.decode_path::<&str>(layout), Ok(Some(_))))
        });
        drop(records);
        Ok(Self {
            layout: layout.ok_or("its records have no country.iso_code or country_code")?,
            reader,
        })
    }
}

fn version_of(path: &Path) -> Version {
    path.metadata().ok().map(|file| [file.ctime(), file.ctime_nsec(), file.size().cast_signed()])
}
