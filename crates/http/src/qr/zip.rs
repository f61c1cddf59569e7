//! Many codes as one ZIP. It is written in parts, which on AWS may each be another request's. So the library writes
//! each part as if it were the file's last, and their directories are joined at the end.

use std::collections::{HashMap, HashSet};
use std::io::{self, Cursor, Seek, SeekFrom, Write};

use linnet_domain::{Link, scan};
use linnet_runtime::Problem;
use linnet_service::{QrStyle, Service};
use linnet_wire::QrQuery;
use serde::{Deserialize, Serialize};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{drawing, off_thread, undrawn};
use crate::ApiError;

/// Within these two, a ZIP needs no 64-bit records.
pub const MAX_FILES: usize = 50_000;
const MAX_BYTES: u64 = 4_000_000_000;
/// The record that ends a ZIP, and where in it the directory's place is.
const END_BYTES: usize = 22;
const PLACE_IN_END: usize = 16;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct QrZip {
    /// In lower case.
    names: HashSet<String>,
    bytes_written: u64,
    directory: Vec<u8>,
}

/// A part that tells its writer where in the whole it is.
struct Part {
    start: u64,
    bytes: Cursor<Vec<u8>>,
}

impl QrZip {
    /// The next part. It takes links from the front until it has `max_bytes`.
    pub async fn add(
        &mut self,
        service: &Service,
        links: &mut Vec<Link>,
        options: &QrQuery,
        max_bytes: u64,
    ) -> Result<Vec<u8>, ApiError> {
        let mut styles = HashMap::<_, QrStyle>::new();
        for link in &*links {
            if !styles.contains_key(&link.key.domain) {
                let (brand, claim) = service.domains().brand_of(link).await?;
                // Of several domains, only some may have one.
                let with_logo = options.logo == Some(true) && brand.logo.is_some();
                let style = service.domains().style_of(brand, claim.as_ref(), with_logo).await?;
                styles.insert(link.key.domain.clone(), style);
            }
        }
        let keys: Vec<_> = links.iter().map(|link| link.key.clone()).collect();
        let base_url = service.policy().base_url.clone();
        let options = options.clone();
        let files_before = self.names.len();
        let mut zip = std::mem::take(self);
        let write = move || {
            let mut writer =
                ZipWriter::new(Part { start: zip.bytes_written, bytes: Cursor::default() });
            for key in keys {
                let image =
                    drawing::draw(&base_url.short_url(&key), &options, &styles[&key.domain])?;
                let host = key.domain.host().unwrap_or(base_url.host());
                let name = scan::file_name(key.code.as_str(), host.as_str(), &mut zip.names);
                let name = format!("{name}.{}", options.format.extension());
                writer.start_file(name, SimpleFileOptions::default()).map_err(undrawn)?;
                writer.write_all(&image).map_err(undrawn)?;
                if writer.get_ref().is_some_and(|part| part.bytes.position() >= max_bytes) {
                    break;
                }
            }
            let bytes = zip.keep_directory(writer.finish().map_err(undrawn)?)?;
            Ok((zip, bytes))
        };
        let bytes;
        (*self, bytes) = off_thread(write).await?;
        links.drain(..self.names.len() - files_before);
        Ok(bytes)
    }

    /// What follows the last part.
    pub fn end(&self) -> Vec<u8> {
        let files = (self.names.len() as u16).to_le_bytes();
        let [size, place] =
            [self.directory.len() as u32, self.bytes_written as u32].map(u32::to_le_bytes);
        [&self.directory[..], b"PK\x05\x06\0\0\0\0", &files, &files, &size, &place, &[0, 0]]
            .concat()
    }

    fn keep_directory(&mut self, part: Part) -> Result<Vec<u8>, Problem> {
        let mut bytes = part.bytes.into_inner();
        if self.names.len() > MAX_FILES || part.start + bytes.len() as u64 > MAX_BYTES {
            let detail = format!("a ZIP may have {MAX_FILES} codes and 4 GB; select fewer links");
            return Err(Problem::bad_request("too_many_entries", detail));
        }
        let end = bytes.split_off(bytes.len() - END_BYTES);
        self.bytes_written =
            u32::from_le_bytes(std::array::from_fn(|at| end[PLACE_IN_END + at])).into();
        self.directory.extend(bytes.split_off((self.bytes_written - part.start) as usize));
        Ok(bytes)
    }
}

impl Write for Part {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for Part {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let to = match to {
            SeekFrom::Start(place) => SeekFrom::Start(place.saturating_sub(self.start)),
            relative => relative,
        };
        Ok(self.start + self.bytes.seek(to)?)
    }
}
