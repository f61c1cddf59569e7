//! A look at the first lines of a file, by which its kind is known.

use std::io::{BufRead, BufReader, Cursor, Read};

use super::decoded::{Decoded, MAX_BYTES};
use crate::FileError;

/// What kind of file it is, and where its header is, must show in these.
pub const LINES_EXAMINED: usize = 200;
/// Text that was pasted from a chat has one around it, and is short.
const FENCE: &[u8] = b"```";

/// The lines stay unread in what is returned with them.
pub fn preview(mut source: Decoded) -> Result<(String, Decoded), FileError> {
    let mut limited = source.bytes.by_ref().take(MAX_BYTES as u64);
    let mut start = Vec::new();
    let mut lines = 0;
    while (lines < LINES_EXAMINED || start.starts_with(FENCE))
        && limited.read_until(b'\n', &mut start)? > 0
    {
        lines += 1;
    }
    if start.starts_with(FENCE) {
        let lines = start.split_inclusive(|&byte| byte == b'\n');
        start = lines
            .flat_map(|line| if line.starts_with(FENCE) { b"\n" } else { line })
            .copied()
            .collect();
    }
    let text = String::from_utf8_lossy(&start).into_owned();
    if text.lines().next().is_some_and(|line| line.contains('\0')) {
        return Err(FileError::Binary);
    }
    source.bytes = BufReader::new(Box::new(Cursor::new(start).chain(source.bytes)));
    Ok((text, source))
}
