//! Asking for a QR code.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct QrQuery {
    pub domain: Option<String>,
    /// With `-` in the path: the code, which may then hold slashes.
    pub code: Option<String>,
    #[serde(default)]
    #[param(inline, required = false)]
    pub format: QrFormat,
    /// The width and height in pixels, up to 4,096.
    pub size: Option<u32>,
    /// The blank border, in modules: 0 to 20, and 4 by default.
    pub margin: Option<u32>,
    /// Hex, with no `#`. It must be clearly darker than `background`. By default both are the domain's.
    pub color: Option<String>,
    pub background: Option<String>,
    /// How much damage it survives: `L`, `M` (the default), `Q` or `H`.
    pub level: Option<String>,
    /// `false` leaves out the `?qr=1` by which scans are counted apart.
    pub marker: Option<bool>,
    /// Put the logo of the link's domain in the middle. The level is then always `H`.
    pub logo: Option<bool>,
}

/// The options are those of a single code.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"codes": ["menu"], "format": "png"})))]
pub struct QrCodesRequest {
    /// Up to 1,000.
    pub codes: Vec<String>,
    pub domain: Option<String>,
    pub format: Option<QrFormat>,
    pub size: Option<u32>,
    pub margin: Option<u32>,
    pub color: Option<String>,
    pub background: Option<String>,
    pub level: Option<String>,
    pub marker: Option<bool>,
    pub logo: Option<bool>,
}

impl QrCodesRequest {
    pub fn into_parts(self) -> (Vec<String>, QrQuery) {
        let Self { codes, domain, format, size, margin, color, background, level, marker, logo } =
            self;
        let format = format.unwrap_or_default();
        (
            codes,
            QrQuery {
                domain,
                code: None,
                format,
                size,
                margin,
                color,
                background,
                level,
                marker,
                logo,
            },
        )
    }
}

impl QrFormat {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Svg => "svg",
            Self::Png => "png",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum QrFormat {
    #[default]
    Svg,
    Png,
}
