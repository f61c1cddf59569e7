use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use image::{ImageFormat, Rgb, RgbImage};
use parquet::file::reader::SerializedFileReader;

pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

/// Unpacks a `.gz`, a `.parquet` into a line for each row, and the index's blocks.
pub fn text_of(file: &Path) -> String {
    if file.extension().is_some_and(|extension| extension == "parquet") {
        let reader = SerializedFileReader::new(std::fs::File::open(file).unwrap()).unwrap();
        return reader.into_iter().map(|row| format!("{}\n", row.unwrap())).collect();
    }
    let mut bytes = std::fs::read(file).unwrap();
    if file.extension().is_some_and(|extension| extension == "gz") {
        let packed = std::mem::take(&mut bytes);
        flate2::read::GzDecoder::new(&packed[..]).read_to_end(&mut bytes).unwrap();
    }
    with_blocks_unpacked(&bytes)
}

/// The bytes, and then what each Zstandard frame among them holds.
pub fn with_blocks_unpacked(bytes: &[u8]) -> String {
    let mut text = bytes.to_vec();
    for start in (0..bytes.len()).filter(|&at| bytes[at..].starts_with(b"\x28\xb5\x2f\xfd")) {
        zstd::Decoder::with_buffer(&bytes[start..])
            .unwrap()
            .single_frame()
            .read_to_end(&mut text)
            .ok();
    }
    String::from_utf8_lossy(&text).into_owned()
}

pub fn copy_folder(from: &Path, to: &Path) {
    for file in files_in(from) {
        let place = to.join(file.strip_prefix(from).unwrap());
        std::fs::create_dir_all(place.parent().unwrap()).unwrap();
        std::fs::copy(file, place).unwrap();
    }
}

/// Noise is the worst that can stand in a QR code, and takes the most room.
pub fn picture(side: u32, format: ImageFormat) -> Vec<u8> {
    let noise = |x: u32, y: u32| {
        Rgb([0, 8, 16].map(|shift| {
            ((x / 9 * 977 + y / 9 * 7_919).wrapping_mul(2_654_435_761) >> shift) as u8
        }))
    };
    let mut file = Cursor::new(Vec::new());
    RgbImage::from_fn(side, side, noise).write_to(&mut file, format).unwrap();
    file.into_inner()
}
