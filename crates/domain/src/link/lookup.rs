use std::borrow::Cow;

use percent_encoding::percent_decode_str;

use super::target::parse_url;
use crate::{Code, Host, Link};

/// What chat apps and sentences leave on the end of a link. No code ends in any of these.
const TRAILING: &str = "/.,;:!?)]}>'\"*…»”’。、，！？）」";

/// Room for the longest code, in four-byte characters, percent-encoded twice.
const MAX_PATH_BYTES: usize = 2048;

/// The codes that a visited path may mean. The redirect and the aggregator both use this, so a
/// click is counted for the link that answered it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Lookup {
    code: Code,
    trimmed: bool,
}

/// One code to try.
#[derive(Debug)]
pub struct Candidate {
    pub code: Code,
    /// The visitor did not ask for exactly this code.
    pub forgiven: bool,
    aliases_only: bool,
}

impl Lookup {
    /// Reads a path such as `/menu`. `None` if it cannot be any link's.
    pub fn from_path(path: &str) -> Option<Self> {
        Self::of(&asked_for(path)?)
    }

    /// Reads the path of a preview page, such as `/menu+`, which may end a sentence too.
    pub fn from_preview_path(path: &str) -> Option<Self> {
        Self::of(without_trailing(&asked_for(path)?).strip_suffix('+')?)
    }

    /// Reads a whole short link as a person pastes it, or its preview's address.
    pub fn from_short_url(text: &str) -> Option<(Host, Self)> {
        let text = text.trim();
        // `parse_url` supplies a scheme only for a dotted host.
        let scheme = if text.starts_with("localhost") { "http://" } else { "" };
        let url = parse_url(&format!("{scheme}{text}")).ok()?;
        Some((
            Host::of(&url)?,
            Self::from_path(url.path()).or_else(|| Self::from_preview_path(url.path()))?,
        ))
    }

    /// The code that was asked for, without what trailed it.
    pub fn into_code(self) -> Code {
        self.code
    }

    /// The codes to try, in order.
    pub fn candidates(&self) -> impl Iterator<Item = Candidate> {
        let as_asked =
            Candidate { code: self.code.clone(), forgiven: self.trimmed, aliases_only: false };
        let lower_case = std::iter::once_with(|| self.code.lower_case())
            .flatten()
            .map(|code| Candidate { code, forgiven: true, aliases_only: true });
        std::iter::once(as_asked).chain(lower_case)
    }

    fn of(asked: &str) -> Option<Self> {
        let code = without_trailing(asked);
        Some(Self { code: code.parse().ok()?, trimmed: code.len() < asked.len() })
    }
}

impl Candidate {
    /// Two random codes that differ in case are unrelated, so case is forgiven for aliases only.
    pub fn accepts(&self, link: &Link) -> bool {
        link.is_alias || !self.aliases_only
    }
}

fn without_trailing(text: &str) -> &str {
    text.trim_end_matches(|last: char| last.is_whitespace() || TRAILING.contains(last))
}

/// API Gateway decodes a path and CloudFront's log may encode it again. No code contains `%`, so
/// decoding until none is left gives every source the same answer.
fn asked_for(path: &str) -> Option<Cow<'_, str>> {
    let mut text =
        Cow::Borrowed(path.strip_prefix('/').filter(|rest| rest.len() <= MAX_PATH_BYTES)?);
    while let Cow::Owned(decoded) = percent_decode_str(&text).decode_utf8().ok()? {
        text = Cow::Owned(decoded);
    }
    Some(text)
}

#[cfg(test)]
mod tests {
    use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
    use proptest::prelude::*;

    use super::*;

    fn codes(path: &str) -> Vec<String> {
        let lookup = Lookup::from_path(path);
        lookup.iter().flat_map(Lookup::candidates).map(|each| each.code.to_string()).collect()
    }

    #[test]
    fn the_asked_code_comes_before_its_lower_case_form() {
        assert_eq!(codes("/MENU)."), ["MENU", "menu"]);
        assert_eq!(codes("/menu"), ["menu"]);
    }

    #[test]
    fn paths_that_no_link_can_have_give_nothing_to_try() {
        for path in ["", "/", "/...", "/a/b", "//a", "/menu+", "/%FF", "/100%", "/robots.txt"] {
            assert_eq!(codes(path), [""; 0], "{path}");
        }
    }

    #[test]
    fn a_pasted_link_needs_no_scheme() {
        for (text, host) in
            [("go.example/menu", "go.example"), ("localhost:8080/menu", "localhost")]
        {
            let (found, lookup) = Lookup::from_short_url(text).unwrap();
            assert_eq!((found.as_str(), lookup.into_code().as_str()), (host, "menu"));
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_code_is_found_however_often_its_path_was_encoded(
            alias in "[a-zA-Z0-9é地図_-]{6,64}",
            ending in "[/.,)!?。]{0,3}",
            encodings in 0..3,
        ) {
            let mut path = format!("{alias}{ending}");
            for _ in 0..encodings {
                path = utf8_percent_encode(&path, NON_ALPHANUMERIC).to_string();
            }
            prop_assert_eq!(&codes(&format!("/{path}"))[0], &alias);
        }
    }
}
