use std::str::FromStr;

/// These run code, or read what is on the visitor's own machine.
const FORBIDDEN: [&str; 5] = ["javascript", "data", "file", "blob", "vbscript"];

/// The schemes that targets may have besides http and https.
#[derive(Clone, Debug, Default)]
pub struct Schemes(Vec<String>);

#[derive(Debug, thiserror::Error)]
pub enum SchemesError {
    #[error("{0:?} is not a scheme such as mailto or myapp")]
    Malformed(String),
    #[error("{0} cannot be allowed, since it would put visitors at risk")]
    Forbidden(String),
}

impl Schemes {
    pub const NONE: &Self = &Self(Vec::new());

    pub fn has(&self, scheme: &str) -> bool {
        self.0.iter().any(|listed| listed == scheme)
    }
}

/// Reads a list such as `mailto, tel:, myapp://`.
impl FromStr for Schemes {
    type Err = SchemesError;

    fn from_str(list: &str) -> Result<Self, SchemesError> {
        let parse = |text: &str| {
            let scheme = text.trim_end_matches([':', '/']).to_ascii_lowercase();
            let is_scheme = scheme.starts_with(|first: char| first.is_ascii_lowercase())
                && scheme
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte));
            if !is_scheme {
                Err(SchemesError::Malformed(text.to_owned()))
            } else if FORBIDDEN.contains(&scheme.as_str()) {
                Err(SchemesError::Forbidden(scheme))
            } else {
                Ok(scheme)
            }
        };
        let texts = list.split(',').map(str::trim).filter(|text| !text.is_empty());
        texts.map(parse).collect::<Result<_, _>>().map(Self)
    }
}
