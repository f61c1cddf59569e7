//! The title of a page.

use std::sync::LazyLock;
use std::time::Duration;

use encoding_rs::{Encoding, UTF_8};
use linnet_domain::Title;
use mime::Mime;
use regex::Regex;
use reqwest::Response;
use reqwest::header::CONTENT_TYPE;
use tokio::time::timeout;

const MAX_BYTES: usize = 256 * 1024;
const TIMEOUT: Duration = Duration::from_secs(3);

pub async fn of(mut response: Response) -> Option<Title> {
    let kind: Mime = response.headers().get(CONTENT_TYPE)?.to_str().ok()?.parse().ok()?;
    if !["html", "xhtml"].contains(&kind.subtype().as_str()) {
        return None;
    }
    let mut page = Vec::new();
    let read = async {
        while page.len() < MAX_BYTES
            && let Ok(Some(chunk)) = response.chunk().await
        {
            page.extend(chunk);
        }
    };
    // What has come by then will do.
    timeout(TIMEOUT, read).await.ok();
    let encoding = kind
        .get_param(mime::CHARSET)
        .and_then(|name| Encoding::for_label(name.as_str().as_bytes()));
    found_in(&encoding.unwrap_or(UTF_8).decode(&page).0)
}

/// None is better than one with letters that could not be read.
fn found_in(page: &str) -> Option<Title> {
    static TITLE: LazyLock<Regex> = LazyLock::new(|| {
        let passed_over = r"<!--.*?(?:-->|$)|<script\b.*?(?:</script|$)|<svg\b.*?(?:</svg|$)";
        Regex::new(&format!(r"(?is){passed_over}|<title(?:\s[^>]*)?>(.*?)</title"))
            .expect("the pattern is valid")
    });
    let text = html_escape::decode_html_entities(
        TITLE.captures_iter(page).find_map(|found| found.get(1))?.as_str(),
    );
    let words = text
        .split(|each: char| each.is_whitespace() || each.is_control())
        .filter(|word| !word.is_empty());
    let line: String = words.collect::<Vec<_>>().join(" ").chars().take(Title::MAX_CHARS).collect();
    Title::parse(&line).ok()?.filter(|_| !line.contains(char::REPLACEMENT_CHARACTER))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_pages_own_title_is_taken_as_one_line() {
        let long = format!("<title>{}</title>", "é".repeat(600));
        for (page, title) in [
            ("<TITLE lang=en>\n Tea &amp;\u{1b}\tcake &#x1F370; </TITLE>", "Tea & cake 🍰"),
            ("<!-- <title>a</title> --><script>'<title>b</title>'</script><title>c</title>", "c"),
            ("<svg><title>Icon</title></svg>", ""),
            ("<title>Cut off", ""),
            ("<title>Caf\u{fffd}</title>", ""),
            (&long, &"é".repeat(500)),
        ] {
            assert_eq!(found_in(page).as_ref().map_or("", Title::as_str), title);
        }
    }
}
