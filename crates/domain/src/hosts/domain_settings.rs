//! What a domain does besides redirecting its links. The default domain has these too.

use crate::{BaseUrl, Color, Schemes, Target, TargetError, Title, path_segment};

const PLACEHOLDER: &str = "{code}";
/// Stands in for the placeholder while a URL is serialised, which would encode the braces.
const STAND_IN: &str = "linnet0code0placeholder";
const MAX_FILLED_CHARS: usize = 200;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct DomainSettings {
    pub root_url: Option<Target>,
    pub not_found_url: Option<NotFoundTarget>,
    /// The files by which iOS and Android let an app open the domain's links, as JSON text.
    pub apple_app_site_association: Option<String>,
    pub assetlinks: Option<String>,
    pub brand: Brand,
}

/// How QR codes, and the pages that visitors see, are marked.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Brand {
    pub name: Option<Title>,
    pub color: Option<Color>,
    pub help_url: Option<Target>,
    pub logo: Option<Logo>,
    pub qr_color: Option<Color>,
    pub qr_background: Option<Color>,
}

/// The picture is stored apart, since visitors' requests read a domain's settings.
#[derive(Clone, Debug, PartialEq)]
pub struct Logo {
    /// The picture's hash.
    pub id: String,
    /// As PNG, until it has been saved.
    pub unsaved: Option<Vec<u8>>,
}

#[derive(Clone, Debug, Default)]
pub struct DefaultDomain {
    pub settings: DomainSettings,
    /// Counts its writes; 0 until it is stored.
    pub revision: u64,
}

/// A target that may hold `{code}`, for the path that was asked for.
#[derive(Clone, Debug, PartialEq)]
pub struct NotFoundTarget(pub Target);

impl DomainSettings {
    /// Each with the name of its field in the API.
    pub fn named_targets(&self) -> impl Iterator<Item = (&'static str, &Target)> {
        let targets = [
            ("root_url", self.root_url.as_ref()),
            ("not_found_url", self.not_found_url.as_ref().map(|url| &url.0)),
            ("brand.help_url", self.brand.help_url.as_ref()),
        ];
        targets.into_iter().filter_map(|(field, target)| Some((field, target?)))
    }

    pub fn remove_target(&mut self, target: &Target) {
        self.root_url.take_if(|url| url == target);
        self.not_found_url.take_if(|url| url.0 == *target);
        self.brand.help_url.take_if(|url| url == target);
    }
}

impl NotFoundTarget {
    pub fn parse(input: &str, own: &BaseUrl, schemes: &Schemes) -> Result<Self, TargetError> {
        let target = Target::parse(&input.replace(PLACEHOLDER, STAND_IN), own, schemes)?;
        // A visitor would get to choose the host.
        if target.host().is_some_and(|host| host.as_str().contains(STAND_IN)) {
            return Err(TargetError::PlaceholderInHost);
        }
        Ok(Self(Target::from_stored(target.as_str().replace(STAND_IN, PLACEHOLDER))))
    }

    /// Fills in a visitor's text so that it stays one path segment or query value.
    pub fn with_code(&self, code: &str) -> String {
        let code: String = code.chars().take(MAX_FILLED_CHARS).collect();
        self.0.as_str().replace(PLACEHOLDER, &path_segment(&code))
    }
}
