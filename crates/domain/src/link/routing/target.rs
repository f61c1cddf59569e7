use std::collections::BTreeSet;
use std::str::FromStr;

use linkify::{LinkFinder, LinkKind};
use url::Url;

use crate::{BaseUrl, Host, Schemes};

const MAX_BYTES: usize = 8_000;
const WIDE_PUNCTUATION: [char; 10] = ['。', '、', '，', '：', '！', '？', '（', '）', '「', '」'];

text_type! {
    /// Where a link leads: a URL, serialised by the WHATWG rules. It is http or https unless the operator allows more.
    Target
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum TargetError {
    #[error("is empty")]
    Empty,
    #[error("is longer than {MAX_BYTES} bytes once percent-encoded")]
    TooLong,
    #[error("must begin with http://, https:// or a host such as example.com")]
    NoScheme,
    #[error("is a text with an address in it; give only {0}")]
    InText(Target),
    #[error("is more than one address; give only one, and write a space within it as %20")]
    Several,
    #[error("is not a valid URL: {0}")]
    Malformed(url::ParseError),
    #[error(
        "has the scheme {0:?}; only http and https are allowed, and for a key holder's targets those that the operator lists"
    )]
    Scheme(String),
    #[error("begins with its scheme twice")]
    SchemeTwice,
    #[error("contains a user name or password, which can hide the real host")]
    Credentials,
    #[error("points at this shortener's own domain")]
    OwnDomain,
    #[error("is on the denylist, under {0}")]
    Denied(Host),
    #[error("may not have {{code}} in its host")]
    PlaceholderInHost,
    #[error("has a host that is empty, or longer than DNS allows")]
    ImpossibleHost,
}

impl Target {
    pub fn parse(input: &str, own: &BaseUrl, schemes: &Schemes) -> Result<Self, TargetError> {
        if let Some(url) =
            parse_url(input.trim()).ok().filter(|url| !is_web(url) && schemes.has(url.scheme()))
        {
            return Self::of_other_scheme(&url);
        }
        let url = parse_web_url(input)?;
        if own.serves(&url) { Err(TargetError::OwnDomain) } else { Ok(Self(url.as_str().into())) }
    }

    /// For a client, which cannot know the operator's list: any scheme that could be on it will do.
    pub fn parse_with_any_scheme(input: &str) -> Result<Self, TargetError> {
        match (input.parse(), parse_url(input.trim())) {
            (Err(TargetError::Scheme(scheme)), Ok(url)) if scheme.parse::<Schemes>().is_ok() => {
                Self::of_other_scheme(&url)
            }
            (parsed, _) => parsed,
        }
    }

    /// The one address in a sentence. `None` if it is no sentence, or has none or several.
    pub fn found_in(text: &str) -> Option<Self> {
        // Chinese and Japanese put no space before an address.
        let is_glued = text.split_once("://").is_some_and(|(before, _)| !before.is_ascii());
        if text.len() > 4 * MAX_BYTES || !(is_glued || text.trim().contains(char::is_whitespace)) {
            return None;
        }
        let text = &text.replace(WIDE_PUNCTUATION, " ");
        // Without a scheme, "menu.pdf" looks like an address too, so those with one come first.
        let found = [true, false].into_iter().find_map(|needs_scheme| {
            let mut finder = LinkFinder::new();
            finder.kinds(&[LinkKind::Url]).url_must_have_scheme(needs_scheme);
            let urls = finder.links(text).filter_map(|link| check_web_url(link.as_str()).ok());
            Some(urls.into_iter().collect::<BTreeSet<_>>()).filter(|urls| !urls.is_empty())
        })?;
        // A host with no dot is the first half of one that has a space in it.
        let is_whole = |url: &&Url| url.host_str().is_some_and(|host| host.contains('.'));
        found
            .first()
            .filter(|_| found.len() == 1)
            .filter(is_whole)
            .map(|url| Self(url.as_str().into()))
    }

    /// Whether a second address follows the first. A parser would make one of them, as it drops a line
    /// break and encodes a space. A browser's field turns a pasted line break into a space.
    pub fn is_several(text: &str) -> bool {
        // Those that are also top-level domains.
        const FILE_ENDINGS: [&str; 9] =
            [".md", ".zip", ".mov", ".ai", ".ps", ".py", ".sh", ".rs", ".pub"];
        let text = text.trim();
        if text.len() > 4 * MAX_BYTES || !text.contains(char::is_whitespace) {
            return false;
        }
        let mut words = text.split_whitespace();
        let first = words.next().unwrap_or_default();
        // In "my notes.md" and "?q=about example.com", a name with a dot is part of the one address.
        let is_name_enough = |name: &str| {
            text.contains(['\n', '\r'])
                || (!first.contains('?') && !FILE_ENDINGS.iter().any(|end| name.ends_with(end)))
        };
        let is_address = |word: &str| {
            let Some(url) = parse_url(word).ok().filter(is_web) else { return false };
            let name = url.host_str().unwrap_or_default();
            let is_known = || psl::suffix(name.as_bytes()).is_some_and(|end| end.is_known());
            !starts_with_dotted_host(word)
                || (is_known()
                    && (word.contains('/') || name.starts_with("www.") || is_name_enough(name)))
        };
        parse_url(first).is_ok_and(|url| is_web(&url)) && words.any(is_address)
    }

    /// What an erased link has.
    pub fn none() -> Self {
        Self("".into())
    }

    /// What a browser asks its server for.
    pub fn without_fragment(&self) -> &str {
        self.as_str().split('#').next().unwrap_or_default()
    }

    /// What the denylist goes by. For a mail address, it is the part after the `@`.
    pub fn host(&self) -> Option<Host> {
        let url = Url::parse(&self.0).ok()?;
        match url.scheme() {
            "http" | "https" => Host::of(&url),
            "mailto" => percent_encoding::percent_decode_str(url.path())
                .decode_utf8_lossy()
                .rsplit_once('@')?
                .1
                .parse()
                .ok(),
            _ => url.host_str()?.parse().ok(),
        }
    }

    /// The same web address on another host, if it is on exactly `from`.
    pub fn moved(&self, from: &Host, to: &Host) -> Option<String> {
        let mut url = Url::parse(&self.0)
            .ok()
            .filter(|url| is_web(url) && Host::of(url).as_ref() == Some(from))?;
        url.set_host(Some(to.as_str())).ok()?;
        Some(url.into()).filter(|moved: &String| moved != self.as_str())
    }

    pub fn is_web(&self) -> bool {
        self.0.starts_with("https:") || self.0.starts_with("http:")
    }

    fn of_other_scheme(url: &Url) -> Result<Self, TargetError> {
        // The WHATWG rules leave the spaces in `tel:+1 555 0100`.
        let text = url.as_str().replace(' ', "%20");
        if text.trim_end_matches([':', '/']) == url.scheme() && url.cannot_be_a_base() {
            Err(TargetError::Empty)
        } else if !url.username().is_empty() || url.password().is_some() {
            Err(TargetError::Credentials)
        } else if text.len() > MAX_BYTES {
            Err(TargetError::TooLong)
        } else {
            Ok(Self(text.into()))
        }
    }
}

/// The checks that hold in every deployment, for clients.
impl FromStr for Target {
    type Err = TargetError;

    fn from_str(input: &str) -> Result<Self, TargetError> {
        parse_web_url(input).map(|url| Self(url.as_str().into()))
    }
}

fn parse_web_url(input: &str) -> Result<Url, TargetError> {
    if Target::is_several(input) {
        return Err(TargetError::Several);
    }
    check_web_url(input).map_err(|error| match error {
        TargetError::NoScheme | TargetError::Malformed(_) | TargetError::Scheme(_) => {
            Target::found_in(input).map_or(error, TargetError::InText)
        }
        _ => error,
    })
}

fn check_web_url(input: &str) -> Result<Url, TargetError> {
    let url = parse_url(input.trim())?;
    if !is_web(&url) {
        Err(TargetError::Scheme(url.scheme().to_owned()))
    } else if matches!(url.host_str(), Some("http" | "https")) && url.path().starts_with("//") {
        Err(TargetError::SchemeTwice)
    } else if !url.username().is_empty() || url.password().is_some() {
        Err(TargetError::Credentials)
    } else if url.as_str().len() > MAX_BYTES {
        Err(TargetError::TooLong)
    } else if Host::of(&url).is_none() {
        Err(TargetError::ImpossibleHost)
    } else {
        Ok(url)
    }
}

fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

pub(crate) fn parse_url(text: &str) -> Result<Url, TargetError> {
    if text.is_empty() {
        return Err(TargetError::Empty);
    }
    // Serialising can shorten a URL (`/a/../`), so only the hopeless are refused unparsed.
    if text.len() > 4 * MAX_BYTES {
        return Err(TargetError::TooLong);
    }
    let parsed = if starts_with_dotted_host(text) {
        Url::parse(&format!("https://{text}"))
    } else {
        Url::parse(text)
    };
    parsed.map_err(|error| match error {
        url::ParseError::RelativeUrlWithoutBase => TargetError::NoScheme,
        other => TargetError::Malformed(other),
    })
}

/// Asked before parsing, because `example.com:8443/a` parses too: with the scheme `example.com`.
fn starts_with_dotted_host(text: &str) -> bool {
    let authority = text.split(['/', '?', '#']).next().unwrap_or_default();
    let (host, has_port_or_none) = match authority.split_once(':') {
        Some((host, port)) => (host, port.parse::<u16>().is_ok()),
        None => (authority, true),
    };
    let host = host.strip_suffix('.').unwrap_or(host);
    has_port_or_none && host.contains('.') && host.split('.').all(|label| !label.is_empty())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn parse(input: &str) -> Result<Target, TargetError> {
        Target::parse(input, &"https://short.example".parse().unwrap(), Schemes::NONE)
    }

    #[test]
    fn the_limit_applies_after_percent_encoding() {
        let padded = |bytes: usize| format!("https://example.com/{}", "a".repeat(bytes - 20));
        assert!(parse(&padded(8_000)).is_ok());
        assert_eq!(parse(&padded(8_001)), Err(TargetError::TooLong));
        assert_eq!(parse(&format!("example.com/{}", "猫".repeat(900))), Err(TargetError::TooLong));
    }

    #[test]
    fn only_a_dotted_host_may_go_without_a_scheme() {
        for input in ["./a.html", "/a.b", "//example.com", ".hidden", "nope.", "a..b"] {
            assert_eq!(parse(input), Err(TargetError::NoScheme), "{input}");
        }
        assert_eq!(
            parse("com.example.app://open"),
            Err(TargetError::Scheme("com.example.app".into()))
        );
        assert_eq!(parse("someone@example.com"), Err(TargetError::Credentials));
    }

    #[test]
    fn an_address_pasted_after_a_typed_scheme_is_refused() {
        for input in ["https://https://example.com/a", "http://HTTPS://example.com"] {
            assert_eq!(parse(input), Err(TargetError::SchemeTwice), "{input}");
        }
    }

    #[test]
    fn two_addresses_never_become_one() {
        for input in [
            "https://example.com/a\nhttps://example.org/b",
            "https://example.com/a?b=c \r\n HTTP://localhost/b",
            "https://example.com/a https://example.org/b",
            "https://example.com https://example.org",
            "example.com/a\texample.de/b",
            "example.com/a www.example.de",
            "example.com/a example.org",
            "example.com/a example.io",
            "example.com/a\nexample.de",
        ] {
            assert_eq!(parse(input), Err(TargetError::Several), "{input}");
        }
        for input in [
            "https://example.com/my notes.md",
            "https://example.com/a wrapped\nname.html",
            "https://example.com/?q=about example.com",
            "https://example.com/v 1.2/a b",
            "https://example.com/2020/https://example.org/",
        ] {
            assert!(parse(input).is_ok(), "{input}");
        }
    }

    #[test]
    fn our_own_domain_is_refused_in_any_spelling() {
        for input in [
            "SHORT.example/a",
            "www.short.example",
            "http://short.example./a",
            "https://short%2Eexample:8443",
        ] {
            assert_eq!(parse(input), Err(TargetError::OwnDomain), "{input}");
        }
        assert!(parse("https://shop.short.example/").is_ok());
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn an_accepted_target_is_a_safe_header_that_parses_to_itself(
            input in "(https?://)?[a-zü]{1,5}\\.[a-z]{2,3}[/?#:](\\PC|[\\x00-\\x7f]){0,30}",
        ) {
            if let Ok(target) = parse(&input) {
                prop_assert!(target.as_str().bytes().all(|byte| byte.is_ascii_graphic()));
                prop_assert_eq!(parse(target.as_str()), Ok(target));
            }
        }
    }
}
