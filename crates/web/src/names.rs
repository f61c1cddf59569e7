//! Turns the codes in reports and rules into the names that people know.

use std::sync::LazyLock;

use linnet_domain::Device;

pub struct Country {
    pub code: &'static str,
    pub name: &'static str,
    /// An SVG path on the world map. A few places with no inhabitants have none.
    pub outline: &'static str,
}

pub static COUNTRIES: LazyLock<Vec<Country>> = LazyLock::new(|| {
    let lines = include_str!("../assets/countries.tsv").lines();
    let country = |line: &'static str| {
        let mut cells = line.split('\t');
        Some(Country {
            code: cells.next()?,
            name: cells.next()?,
            outline: cells.next().unwrap_or(""),
        })
    };
    lines.filter(|line| !line.starts_with('#')).filter_map(country).collect()
});

impl Country {
    pub fn with_code(code: &str) -> Option<&'static Self> {
        COUNTRIES.iter().find(|country| country.code == code)
    }

    /// A flag emoji is the country's code, written in Unicode's regional indicator letters.
    pub fn flag(&self) -> String {
        let indicator = |letter: u8| char::from_u32(u32::from('🇦') + u32::from(letter - b'A'));
        self.code.bytes().filter_map(indicator).collect()
    }
}

/// One of a rule's countries, devices or languages: `AT`, `ios` or `de-at`. An unknown code stays as it is.
pub fn condition(code: &str) -> String {
    if let Some(country) = Country::with_code(code) {
        return country.name.to_owned();
    }
    match code.parse() {
        Ok(Device::Ios) => "iOS".to_owned(),
        Ok(Device::Android) => "Android".to_owned(),
        Ok(Device::Desktop) => "Desktop".to_owned(),
        Err(_) => language(code).unwrap_or_else(|| code.to_owned()),
    }
}

/// A rule as reports name it. `DE AT, ios` becomes `Germany or Austria, iOS`.
pub fn rule(name: &str) -> String {
    let in_words = |list: &str| {
        let (codes, more) = list.split_at(list.find(" and ").unwrap_or(list.len()));
        codes.split(' ').map(condition).collect::<Vec<_>>().join(" or ") + more
    };
    name.split(", ").map(in_words).collect::<Vec<_>>().join(", ")
}

fn language(tag: &str) -> Option<String> {
    let (code, rest) = tag.split_once('-').unwrap_or((tag, ""));
    let name = isolang::Language::from_639_1(code)?.to_name();
    Some(match Country::with_code(&rest.to_uppercase()) {
        Some(country) => format!("{name} ({})", country.name),
        None if rest.is_empty() => name.to_owned(),
        None => format!("{name} ({rest})"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_is_put_into_words() {
        for (name, words) in [
            ("DE AT, ios", "Germany or Austria, iOS"),
            ("de de-at zh-hant", "German or German (Austria) or Chinese (hant)"),
            (
                "US CA MX XK and 3 more, desktop",
                "United States or Canada or Mexico or Kosovo and 3 more, Desktop",
            ),
            ("ZZ, qq", "ZZ, qq"),
        ] {
            assert_eq!(rule(name), words);
        }
    }

    #[test]
    fn every_country_that_a_visitor_can_come_from_has_a_name() {
        let codes = ('A'..='Z').flat_map(|a| ('A'..='Z').map(move |b| format!("{a}{b}")));
        for code in codes {
            let exists = code.parse::<linnet_domain::Country>().unwrap().exists();
            assert_eq!(Country::with_code(&code).is_some(), exists, "{code}");
        }
        assert_eq!(Country::with_code("NZ").unwrap().flag(), "🇳🇿");
    }
}
