//! A brand's logo and colours for QR codes.

use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::{
    DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, ImageResult, Limits,
};
use linnet_domain::{Brand, BrandedDomain, Color, Link, Logo, Secret};
use tracing::instrument;

use crate::{Domains, ErrorKind, Result, ServiceError, boxed};

/// As base64, it still fits into a request.
const MAX_LOGO_BYTES: usize = 700_000;
const MAX_PIXELS_A_SIDE: u32 = 4_096;
/// Any picture of this size fits into an item.
const STORED_PIXELS_A_SIDE: u32 = 300;

/// How a domain's codes look, unless a request says otherwise.
#[derive(Clone, Default)]
pub struct QrStyle {
    pub color: Option<Color>,
    pub background: Option<Color>,
    /// As PNG.
    pub logo: Option<Vec<u8>>,
}

impl Domains {
    /// For a link that the caller has been let see.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn qr_style(&self, link: &Link, wants_logo: bool) -> Result<QrStyle> {
        let (brand, claim) = self.brand_of(link).await?;
        self.style_of(brand, claim.as_ref(), wants_logo).await
    }

    /// With no claim, it is the default domain's brand.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn style_of(
        &self,
        brand: Brand,
        claim: Option<&BrandedDomain>,
        wants_logo: bool,
    ) -> Result<QrStyle> {
        let logo = if wants_logo {
            let host = claim.map_or(self.policy.base_url.host(), |claim| &claim.host);
            let lacking =
                || ErrorKind::InvalidQuery.because(format!("the domain {host} has no logo"));
            Some(self.store.logo(claim).await?.ok_or_else(lacking)?)
        } else {
            None
        };
        Ok(QrStyle { color: brand.qr_color, background: brand.qr_background, logo })
    }

    #[instrument(skip_all)]
    #[boxed]
    pub async fn brand_of(&self, link: &Link) -> Result<(Brand, Option<BrandedDomain>)> {
        let Some(host) = link.key.domain.host() else {
            return Ok((self.store.default_domain().await?.settings.brand, None));
        };
        let claim = self.store.domain(host).await?;
        Ok((claim.as_ref().map(|claim| claim.settings.brand.clone()).unwrap_or_default(), claim))
    }
}

/// From base64, by itself or as a `data:` address. The id of the present logo stands for that one.
pub(super) async fn parse(text: &str, present: Option<&Logo>) -> Result<Logo> {
    if let Some(present) = present.filter(|logo| logo.id == text) {
        return Ok(present.clone());
    }
    let encoded: String = text.rsplit(',').next().unwrap_or_default().split_whitespace().collect();
    let file = BASE64_STANDARD
        .decode(encoded)
        .map_err(|_| invalid("must be a PNG or JPEG file, as base64"))?;
    if file.len() > MAX_LOGO_BYTES {
        return Err(invalid(format!("may have at most {} KB", MAX_LOGO_BYTES / 1000)));
    }
    let png = match tokio::task::spawn_blocking(move || shrunk(&file)).await {
        Ok(Ok(png)) => png,
        Ok(Err(ImageError::Limits(_))) => {
            return Err(invalid(format!("may have at most {MAX_PIXELS_A_SIDE} pixels each way")));
        }
        _ => return Err(invalid("cannot be read as a PNG or JPEG picture")),
    };
    Ok(Logo {
        id: Secret::offered(&BASE64_STANDARD.encode(&png)).hash().to_string(),
        unsaved: Some(png),
    })
}

/// Only its pixels are kept, so nothing else in the file reaches anyone.
fn shrunk(file: &[u8]) -> ImageResult<Vec<u8>> {
    let mut limits = Limits::default();
    limits.max_image_width = Some(MAX_PIXELS_A_SIDE);
    limits.max_image_height = Some(MAX_PIXELS_A_SIDE);
    let mut reader = ImageReader::new(Cursor::new(file)).with_guessed_format()?;
    reader.limits(limits);
    let mut decoder = reader.into_decoder()?;
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    if picture.width().max(picture.height()) > STORED_PIXELS_A_SIDE {
        picture = picture.thumbnail(STORED_PIXELS_A_SIDE, STORED_PIXELS_A_SIDE);
    }
    picture.apply_orientation(orientation);
    let mut png = Vec::new();
    picture.into_rgba8().write_to(&mut Cursor::new(&mut png), ImageFormat::Png)?;
    Ok(png)
}

fn invalid(reason: impl ToString) -> ServiceError {
    ErrorKind::InvalidField.on("brand.logo", reason.to_string())
}
