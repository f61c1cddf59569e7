//! Rules send some visitors elsewhere, by country, device or language.

use std::str::FromStr;

use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use crate::{Target, Visitor};

/// Of each condition, in a rule's name.
const VALUES_NAMED: usize = 4;

/// Matches a visitor who meets every condition that it has. An empty list is no condition.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    pub countries: Vec<Country>,
    pub devices: Vec<Device>,
    pub languages: Vec<Language>,
    pub target: Target,
}

text_type! {
    /// A rule's conditions in short, such as `DE AT, ios`. Reports go by this, so a rule keeps its clicks when it is moved.
    RuleName
}

text_type! {
    /// Two capital letters.
    Country
}

text_type! {
    /// A language tag in lower case.
    Language
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive, const_into_str)]
#[strum(parse_err_ty = RuleError, parse_err_fn = RuleError::device)]
pub enum Device {
    Ios,
    Android,
    Desktop,
}

#[derive(Debug, thiserror::Error)]
pub enum RuleError {
    #[error("must be a two-letter ISO country code such as DE or GB")]
    Country,
    #[error("must be ios, android or desktop")]
    Device,
    #[error("must be a language tag such as de or de-AT")]
    Language,
    #[error("needs countries, devices or languages")]
    NoCondition,
    #[error("must have {0} to {1} entries")]
    Count(usize, usize),
    #[error("must be 1 to 32 ASCII letters, digits, spaces, '.', '-' or '_', and not \"other\"")]
    VariantName,
    #[error("is used by an earlier variant")]
    RepeatedName,
    #[error("must be a whole number from 0 to 10000")]
    Weight,
    #[error("may not all have the weight 0")]
    AllPaused,
}

impl RuleError {
    fn device(_: &str) -> Self {
        Self::Device
    }
}

impl Rule {
    /// It is plain enough to travel in a header and a log line.
    pub fn name(&self) -> RuleName {
        let conditions = [
            self.countries.iter().map(Country::as_str).collect::<Vec<_>>(),
            self.devices.iter().map(|device| device.into_str()).collect::<Vec<_>>(),
            self.languages.iter().map(Language::as_str).collect::<Vec<_>>(),
        ];
        let described = conditions.iter().filter(|values| !values.is_empty()).map(|values| {
            match values.split_at_checked(VALUES_NAMED) {
                Some((first, more @ [_, ..])) => {
                    format!("{} and {} more", first.join(" "), more.len())
                }
                _ => values.join(" "),
            }
        });
        let name = described.into_iter().collect::<Vec<_>>().join(", ");
        RuleName(name[..name.floor_char_boundary(RuleName::MAX_BYTES)].trim_end().into())
    }

    pub(crate) fn matches(&self, visitor: &Visitor<'_>) -> bool {
        holds(&self.countries, |country| country.0.eq_ignore_ascii_case(visitor.country))
            && holds(&self.devices, |&device| Device::of(visitor.user_agent) == Some(device))
            && holds(&self.languages, |language| {
                crate::accept_language::best(visitor.accept_language, Some)
                    .is_some_and(|first| language.covers(first))
            })
    }
}

impl RuleName {
    const MAX_BYTES: usize = 64;

    /// How a log line names a rule, in the place of a variant. No variant's name begins so.
    pub fn to_note(&self) -> String {
        format!("#{self}")
    }

    pub fn from_note(note: &str) -> Option<Self> {
        let is_plain = |name: &&str| {
            name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" ,-".contains(&byte))
        };
        let name = note.strip_prefix('#').filter(is_plain)?;
        (1..=Self::MAX_BYTES).contains(&name.len()).then(|| Self(name.into()))
    }
}

impl Country {
    /// Whether a visitor can come from there. Kosovo has no ISO code, and goes by `XK` everywhere.
    pub fn exists(&self) -> bool {
        self.0 == "XK" || isocountry::CountryCode::for_alpha2(&self.0).is_ok()
    }
}

impl Device {
    fn of(user_agent: &str) -> Option<Self> {
        Self::VARIANTS.iter().copied().find(|device| {
            let signs: &[&str] = match device {
                // An iPad says "Macintosh", and only another maker's browser or app gives it away.
                Self::Ios => {
                    &["iPhone", "iPad", "iPod", "CriOS/", "EdgiOS/", "FxiOS/", "FBAN/FBIOS"]
                }
                Self::Android => &["Android", "FBAN/FB4A"],
                Self::Desktop => &["Windows NT", "Macintosh", "CrOS", "X11"],
            };
            signs.iter().any(|sign| user_agent.contains(sign))
        })
    }
}

impl Language {
    /// `de` covers `de-AT`, but not the other way round, and not `del`. `zh-HK` covers `zh-Hant-HK`.
    fn covers(&self, tag: &str) -> bool {
        let mut own = self.0.split('-');
        let mut theirs = tag.split('-');
        own.next().zip(theirs.next()).is_some_and(|(own, theirs)| own.eq_ignore_ascii_case(theirs))
            && own.all(|part| theirs.any(|other| other.eq_ignore_ascii_case(part)))
    }
}

impl FromStr for Country {
    type Err = RuleError;

    fn from_str(text: &str) -> Result<Self, RuleError> {
        let code = text.trim().to_ascii_uppercase();
        let is_code = code.len() == 2 && code.bytes().all(|byte| byte.is_ascii_uppercase());
        is_code.then_some(Self(code.into())).ok_or(RuleError::Country)
    }
}

impl FromStr for Language {
    type Err = RuleError;

    fn from_str(text: &str) -> Result<Self, RuleError> {
        let tag = text.trim().to_ascii_lowercase().replace('_', "-");
        let mut parts = tag.split('-');
        let is_tag = tag.len() <= 35
            && parts.next().is_some_and(|first| {
                (2..=3).contains(&first.len())
                    && first.bytes().all(|byte| byte.is_ascii_lowercase())
            })
            && parts.all(|part| {
                (1..=8).contains(&part.len())
                    && part.bytes().all(|byte| byte.is_ascii_alphanumeric())
            });
        is_tag.then_some(Self(tag.into())).ok_or(RuleError::Language)
    }
}

fn holds<T>(condition: &[T], is_met: impl FnMut(&T) -> bool) -> bool {
    condition.is_empty() || condition.iter().any(is_met)
}
