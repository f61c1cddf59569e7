//! The UTM builder. It adds what an address lacks, and leaves every byte of it as it is.

use linnet_domain::UtmPreset;

use crate::request::fields::Fields;

const NAMES: [&str; 5] = UtmPreset::PARAMETERS;

/// The parameters that have a value.
#[derive(Default)]
pub struct Utm(Fields);

impl Utm {
    pub fn in_form(fields: &Fields) -> Self {
        Self(fields.only(&NAMES))
    }

    /// The parameters of these addresses, if the builder would put each together again exactly.
    /// Otherwise none, and the form shows the addresses whole.
    pub fn shared_by(urls: Vec<&str>) -> Self {
        let (_, query, _) = split(urls.first().unwrap_or(&""));
        let utm = Self::in_form(&Fields::parse(query.as_bytes()));
        // An input drops line breaks.
        let fits = utm.0.pairs().iter().all(|(_, value)| !value.contains(char::is_control));
        let is_exact = urls.iter().all(|url| utm.add_to(&utm.take_from(url)) == *url);
        if fits && is_exact { utm } else { Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn encoded(&self) -> String {
        self.0.encoded()
    }

    pub fn to_form(&self) -> Fields {
        self.0.clone().with("shown_utm", self.encoded())
    }

    pub fn add_to(&self, url: &str) -> String {
        let (address, query, fragment) = split(url);
        let own = Fields::parse(query.as_bytes());
        let added =
            self.0.only(&NAMES.into_iter().filter(|name| !own.has(name)).collect::<Vec<_>>());
        match query {
            _ if url.is_empty() || added.is_empty() => url.to_owned(),
            "" => format!("{address}?{}{fragment}", added.encoded()),
            _ => format!("{address}?{query}&{}{fragment}", added.encoded()),
        }
    }

    /// Removes the parameters that the builder has, with the same value.
    pub fn take_from(&self, url: &str) -> String {
        let (address, query, fragment) = split(url);
        let is_ours = |pair: &&str| {
            Fields::parse(pair.as_bytes()).pairs().iter().any(|pair| self.0.pairs().contains(pair))
        };
        match query.split('&').partition::<Vec<_>, _>(is_ours) {
            (taken, _) if taken.is_empty() => url.to_owned(),
            (_, kept) if kept.is_empty() => format!("{address}{fragment}"),
            (_, kept) => format!("{address}?{}{fragment}", kept.join("&")),
        }
    }

    /// A parameter that was typed into this `form`, and that each of its addresses overrules.
    pub fn first_wasted(&self, form: &Fields, urls: &[&str]) -> Option<&str> {
        let shown = Fields::parse(form.text("shown_utm").as_bytes());
        let queries: Vec<_> = (urls.iter().filter(|url| !url.is_empty()))
            .map(|url| Fields::parse(split(url).1.as_bytes()))
            .collect();
        let is_wasted = |(name, value): &&(String, String)| {
            let overrules = |query: &Fields| query.has(name) && query.text(name) != value;
            shown.text(name) != value && !queries.is_empty() && queries.iter().all(overrules)
        };
        self.0.pairs().iter().find(is_wasted).map(|(name, _)| name.as_str())
    }
}

/// Into what comes before the `?`, the query, and the fragment with its `#`.
fn split(url: &str) -> (&str, &str, &str) {
    let (rest, fragment) = url.split_at(url.find('#').unwrap_or(url.len()));
    let (address, query) = rest.split_once('?').unwrap_or((rest, ""));
    (address, query, fragment)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[test]
    fn parameters_go_before_the_fragment_and_give_way_to_their_namesakes() {
        let utm = Utm::in_form(&Fields::parse(b"utm_campaign=a+%26+b&utm_term=&utm_source=mail"));
        assert_eq!(
            utm.add_to("https://example.com/?q=%7e+&utm_source=old&utm_term=kept#top?x"),
            "https://example.com/?q=%7e+&utm_source=old&utm_term=kept&utm_campaign=a+%26+b#top?x"
        );
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_form_that_is_sent_back_gives_the_same_address(
            url in r"https://example\.com/(\?((utm_source|utm_medium|q)?=?(a|%20|\+|%0A|%FF){0,2}&?){0,3})?(#x)?",
        ) {
            let shown = Utm::shared_by(vec![&url]);
            let sent = Utm::in_form(&shown.to_form());
            prop_assert_eq!(sent.add_to(&shown.take_from(&url)), url);
        }
    }
}
