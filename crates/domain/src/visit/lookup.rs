//! The links that a visited path may mean: the exact code, another letter case, or a shorter code that
//! forwards the rest of the path. The redirect and the aggregator both use this, so a click is counted
//! for the link that answered it.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

use crate::link::code::MAX_SEGMENTS;
use crate::link::routing::target::parse_url;
use crate::{BrandedDomain, Code, Domain, Host, Link, LinkKey};

/// What chat apps and sentences leave on the end of a link. No code ends in any of these.
const TRAILING: &str = "/.,;:!?)]}>'\"*…»”’。、，！？）」";

/// CloudFront takes no longer address.
const MAX_PATH_BYTES: usize = 8_192;

#[derive(Clone, Debug)]
pub struct Lookup {
    /// The whole path, if it can be a code, and what had to be trimmed off it.
    whole: Option<(Code, Trimmed)>,
    /// Each shorter code that the path begins with, longest first, and the rest as it came.
    beginnings: Vec<(Code, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Trimmed {
    Nothing,
    /// A slash right after the code, and perhaps more.
    FinalSlash,
    Other,
}

/// A place where the store may hold a link.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Slot {
    Code(LinkKey),
    /// The pointer that is stored under a lower-case code, such as `menu`, and names the alias `Menu`.
    Spelling(LinkKey),
}

/// One place to try.
#[derive(Debug)]
pub struct Candidate<'a> {
    pub slot: Slot,
    /// The visitor did not ask for exactly this code, but in another letter case or with punctuation
    /// after it.
    pub is_inexact_match: bool,
    /// What follows the code and its slash. Empty if the code is the whole path.
    pub extra_path: &'a str,
    has_final_slash: bool,
    aliases_only: bool,
    /// For a slot of the default domain that is tried on a branded one: that domain.
    heir: Option<&'a BrandedDomain>,
}

impl Lookup {
    /// Reads a path such as `/menu`. `None` if it cannot be any link's.
    pub fn from_path(path: &str) -> Option<Self> {
        let rest = path.strip_prefix('/').filter(|rest| rest.len() <= MAX_PATH_BYTES)?;
        let whole = decoded(rest).and_then(|asked| code_in(&asked));
        let beginnings = beginnings(rest.trim_start_matches('/'));
        (whole.is_some() || !beginnings.is_empty()).then_some(Self { whole, beginnings })
    }

    /// Reads the path of a preview page, such as `/menu+`, which may end a sentence too.
    pub fn from_preview_path(path: &str) -> Option<Self> {
        let may_have_plus = |rest: &str| rest.bytes().any(|byte| matches!(byte, b'+' | b'%'));
        let rest = path
            .strip_prefix('/')
            .filter(|rest| rest.len() <= MAX_PATH_BYTES && may_have_plus(rest));
        let asked = decoded(rest?)?;
        let whole = code_in(trimmed(&asked).strip_suffix('+')?)?;
        Some(Self { whole: Some(whole), beginnings: Vec::new() })
    }

    /// Reads a whole short link as a person pastes it, or its preview's address.
    pub fn from_short_url(text: &str) -> Option<(Host, Self)> {
        let text = text.trim();
        // `parse_url` supplies a scheme only for a dotted host.
        let scheme = if text.starts_with("localhost") { "http://" } else { "" };
        let url = parse_url(&format!("{scheme}{text}")).ok()?;
        Some((
            Host::of(&url)?,
            Self::from_preview_path(url.path()).or_else(|| Self::from_path(url.path()))?,
        ))
    }

    /// The whole path as a code, without what trailed it.
    pub fn into_code(self) -> Option<Code> {
        self.whole.map(|(code, _)| code)
    }

    /// Everything to try for a visit, where `None` is the default domain. The links that a branded domain
    /// has inherited come right after the exact code, so that no newer link takes their visitors.
    pub fn candidates_on<'a>(
        &'a self,
        site: Option<&'a BrandedDomain>,
    ) -> impl Iterator<Item = Candidate<'a>> {
        let domain = Domain::from(site.map(|site| site.host.clone()));
        let mut own = self.candidates(domain).peekable();
        let exact = own.next_if(|first| first.extra_path.is_empty());
        let inherited = site.into_iter().flat_map(|site| self.inherited_candidates(site));
        exact.into_iter().chain(inherited).chain(own)
    }

    /// See [`BrandedDomain::inherits`].
    pub fn inherited_candidates<'a>(
        &'a self,
        heir: &'a BrandedDomain,
    ) -> impl Iterator<Item = Candidate<'a>> {
        self.candidates(Domain::Default).map(|each| Candidate { heir: Some(heir), ..each })
    }

    /// In the order in which to try them. Each code comes as it was asked for, then in lower case,
    /// and then in any other spelling.
    pub fn candidates(&self, domain: Domain) -> impl Iterator<Item = Candidate<'_>> {
        let whole = self.whole.iter().map(|(code, trimmed)| (code, "", *trimmed));
        let beginnings =
            self.beginnings.iter().map(|(code, extra)| (code, extra.as_str(), Trimmed::Other));
        let codes = whole.chain(beginnings).filter_map(move |(code, extra_path, trimmed)| {
            code.check_on(&domain).ok()?;
            Some((LinkKey { domain: domain.clone(), code: code.clone() }, extra_path, trimmed))
        });
        codes.flat_map(|(asked, extra_path, trimmed)| {
            let candidate = move |slot, is_other_spelling| Candidate {
                slot,
                is_inexact_match: is_other_spelling || trimmed != Trimmed::Nothing,
                extra_path,
                has_final_slash: trimmed == Trimmed::FinalSlash,
                aliases_only: is_other_spelling,
                heir: None,
            };
            let exact = candidate(Slot::Code(asked.clone()), false);
            let others = std::iter::once_with(move || {
                let folded = LinkKey { code: asked.code.folded(), domain: asked.domain };
                let lower_case = (folded.code != asked.code).then(|| Slot::Code(folded.clone()));
                lower_case.into_iter().chain([Slot::Spelling(folded)])
            });
            let other = move |slot| candidate(slot, true);
            std::iter::once(exact).chain(others.flatten().map(other))
        })
    }
}

impl Candidate<'_> {
    /// Two random codes that differ in case are unrelated, so only an alias is found in another case.
    pub fn accepts(&self, link: &Link) -> bool {
        (link.is_alias || !self.aliases_only)
            && (link.routing.forward_path || self.extra_path.is_empty())
            && self.heir.is_none_or(|domain| domain.inherits(link))
    }

    /// What the link adds to its target's path, after a slash. It is empty for a lone final slash.
    pub fn forwarded_by(&self, link: &Link) -> Option<&str> {
        let has_more = self.has_final_slash || !self.extra_path.is_empty();
        (has_more && link.routing.forward_path).then_some(self.extra_path)
    }
}

fn code_in(asked: &str) -> Option<(Code, Trimmed)> {
    let code = trimmed(asked);
    let kind = if code.len() == asked.len() {
        Trimmed::Nothing
    } else if asked.split_once(code).is_some_and(|(_, after)| after.starts_with('/')) {
        Trimmed::FinalSlash
    } else {
        Trimmed::Other
    };
    Some((code.parse().ok()?, kind))
}

fn beginnings(path: &str) -> Vec<(Code, String)> {
    let mut slashes = path.match_indices('/').take(MAX_SEGMENTS).peekable();
    if slashes.peek().is_none() || climbs(path) {
        return Vec::new();
    }
    let split = |(at, _): (usize, &str)| {
        let extra = Some(&path[at + 1..]).filter(|extra| !extra.is_empty())?;
        let code = decoded(&path[..at])?.trim_start_matches(is_invisible).parse().ok()?;
        Some((code, extra.to_owned()))
    };
    let mut found: Vec<_> = slashes.filter_map(split).collect();
    found.reverse();
    found
}

/// Whether some browser or server could read a part of the path as `..`.
fn climbs(path: &str) -> bool {
    let mut text = path.to_owned();
    while let Cow::Owned(plainer) = Cow::<[u8]>::from(percent_decode_str(&text)) {
        text = String::from_utf8_lossy(&plainer).into_owned();
    }
    text.split(['/', '\\']).any(|segment| segment.split(';').next().map(str::trim) == Some(".."))
}

fn trimmed(text: &str) -> &str {
    let trails = |last: char| {
        !last.is_ascii_alphanumeric()
            && (last.is_whitespace() || is_invisible(last) || TRAILING.contains(last))
    };
    text.trim_start_matches(|first| first == '/' || is_invisible(first)).trim_end_matches(trails)
}

/// Zero-width characters, and the marks that editors put around text of another direction.
fn is_invisible(character: char) -> bool {
    matches!(character, '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// API Gateway decodes a path and CloudFront's log may encode it again. No code contains `%`, so
/// decoding until none is left gives every source the same answer.
fn decoded(path: &str) -> Option<Cow<'_, str>> {
    let mut text = Cow::Borrowed(path);
    while text.contains('%')
        && let Cow::Owned(decoded) = percent_decode_str(&text).decode_utf8().ok()?
    {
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
        let name = |Candidate { slot, extra_path, .. }| match slot {
            Slot::Code(key) => Some(format!("{} {extra_path}", key.code).trim().to_owned()),
            Slot::Spelling(_) => None,
        };
        lookup
            .iter()
            .flat_map(|lookup| lookup.candidates(Domain::Default))
            .filter_map(name)
            .collect()
    }

    #[test]
    fn the_asked_code_comes_before_its_lower_case_form_and_before_shorter_ones() {
        assert_eq!(codes("/MENU)."), ["MENU", "menu"]);
        assert_eq!(codes("//menu%E2%80%8B"), ["menu"]);
        assert_eq!(codes("/a/b/c%20d."), ["a/b c%20d.", "a b/c%20d."]);
        assert_eq!(codes("/a/b/"), ["a/b", "a b/"]);
    }

    #[test]
    fn paths_that_no_link_can_have_give_nothing_to_try() {
        let climbing =
            ["/a/../b", "/a/%2e%2E/b", "/a/b%2F..%2Fc", "/a/..%5Cb", "/a/%252e./b", "/a/..;/b"];
        for path in ["", "/", "/...", "/menu+", "/%FF", "/100%", "/robots.txt", "/app"]
            .iter()
            .chain(&climbing)
        {
            assert_eq!(codes(path), [""; 0], "{path}");
        }
    }

    #[test]
    fn a_pasted_link_needs_no_scheme() {
        for (text, host) in
            [("go.example/menu", "go.example"), ("localhost:8080/menu", "localhost")]
        {
            let (found, lookup) = Lookup::from_short_url(text).unwrap();
            assert_eq!((found.as_str(), lookup.into_code().unwrap().as_str()), (host, "menu"));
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
