//! A brand as the API shows it.

use linnet_domain::Brand;
use linnet_wire::{BrandBody, Patch};

/// As a request, it changes nothing.
pub fn brand_body(brand: &Brand) -> BrandBody {
    let given = |text: Option<String>| text.map_or(Patch::Keep, Patch::Set);
    BrandBody {
        name: brand.name.as_ref().map(ToString::to_string),
        color: brand.color.as_ref().map(ToString::to_string),
        help_url: brand.help_url.as_ref().map(ToString::to_string),
        logo: given(brand.logo.as_ref().map(|logo| logo.id.clone())),
        qr_color: given(brand.qr_color.as_ref().map(ToString::to_string)),
        qr_background: given(brand.qr_background.as_ref().map(ToString::to_string)),
    }
}
