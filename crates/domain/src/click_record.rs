//! A record of the click stream: whole lines, as they are or gzipped.

use std::borrow::Cow;
use std::io::{self, Read, Write};

use flate2::Compression;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;

/// Kinesis's limit on a record, which packing may not get round.
const MAX_TEXT_BYTES: u64 = 1024 * 1024;
/// No line begins with these.
const GZIP_SIGNATURE: [u8; 2] = [0x1f, 0x8b];

/// Lines shrink several times over, which lets many wait in little memory.
pub fn pack(lines: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    let packed = encoder.write_all(lines.as_bytes()).and_then(|()| encoder.finish());
    packed.expect("writing to memory cannot fail")
}

/// What cannot be unpacked is taken as text, and so fails as a line does.
pub fn unpack(record: &[u8]) -> Cow<'_, str> {
    let is_packed = record.starts_with(&GZIP_SIGNATURE);
    let text =
        is_packed.then(|| io::read_to_string(GzDecoder::new(record).take(MAX_TEXT_BYTES + 1)));
    let text = text.and_then(Result::ok).filter(|text| text.len() as u64 <= MAX_TEXT_BYTES);
    text.map_or_else(|| String::from_utf8_lossy(record), Cow::Owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_that_is_cut_short_or_too_large_gives_none_of_its_lines() {
        let lines = "a line\n".repeat(100);
        let packed = pack(&lines);
        assert_eq!([unpack(&packed), unpack(lines.as_bytes())], [lines.as_str(); 2]);
        assert!(!unpack(&packed[..packed.len() - 1]).contains("a line\na line"));
        assert!(!unpack(&pack(&lines.repeat(2_000))).contains("a line\na line"));
    }
}
