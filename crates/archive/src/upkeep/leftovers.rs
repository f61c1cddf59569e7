use std::io;
use std::path::Path;
use std::time::SystemTime;

use walkdir::WalkDir;

use crate::FOLDER;

/// Deletes the half-written files, named `NAME#1`, that a crash before `started` left in a folder.
/// Listings hide them, so they would escape both erasure and retention.
pub fn remove_leftovers(folder: &Path, started: SystemTime) -> io::Result<()> {
    // What cannot be listed has just been pruned, or was never made.
    for entry in WalkDir::new(folder.join(FOLDER)).into_iter().flatten() {
        if entry.file_name().as_encoded_bytes().contains(&b'#')
            && entry
                .metadata()
                .is_ok_and(|file| file.modified().is_ok_and(|written| written < started))
        {
            std::fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}
