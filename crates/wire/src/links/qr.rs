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
    /// Hex, with no `#`. It must be clearly darker than `background`.
    pub color: Option<String>,
    pub background: Option<String>,
    /// How much damage it survives: `L`, `M` (the default), `Q` or `H`.
    pub level: Option<String>,
    /// `false` leaves out the `?qr=1` by which scans are counted apart.
    pub marker: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum QrFormat {
    #[default]
    Svg,
    Png,
}
