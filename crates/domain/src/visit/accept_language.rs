//! Reads an `Accept-Language` header.

/// Of the tags for which `choose` has something, the one with the highest `q`; of equals, the first.
pub fn best<'a, T>(header: &'a str, choose: impl Fn(&'a str) -> Option<T>) -> Option<T> {
    let mut best = None;
    let mut best_quality = 0.0;
    for entry in header.split(',') {
        let (tag, parameter) = entry.split_once(';').unwrap_or((entry, "q=1"));
        let quality = parameter
            .split_once('=')
            .and_then(|(_, number)| number.trim().parse::<f32>().ok())
            .unwrap_or(0.0);
        if quality > best_quality
            && let Some(chosen) = choose(tag.trim())
        {
            best = Some(chosen);
            best_quality = quality;
        }
    }
    best
}
