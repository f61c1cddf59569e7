//! Bytes that travel in a hidden field.

use std::io::Read;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use flate2::Compression;
use flate2::read::{DeflateDecoder, DeflateEncoder};

pub fn pack(bytes: &[u8]) -> String {
    let mut packed = Vec::new();
    DeflateEncoder::new(bytes, Compression::default())
        .read_to_end(&mut packed)
        .expect("memory can be read");
    BASE64_URL_SAFE_NO_PAD.encode(packed)
}

/// `None` if it is damaged, or holds more than `max_bytes`.
pub fn unpack(text: &[u8], max_bytes: usize) -> Option<Vec<u8>> {
    let packed = BASE64_URL_SAFE_NO_PAD.decode(text).ok()?;
    let mut bytes = Vec::new();
    DeflateDecoder::new(&packed[..]).take(max_bytes as u64 + 1).read_to_end(&mut bytes).ok()?;
    (bytes.len() <= max_bytes).then_some(bytes)
}
