//! A short link as a QR code.

use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use linnet_wire::QrFormat;
use qrcode::render::svg;
use qrcode::{Color, QrCode};

/// The blank border that scanners need, in modules.
const QUIET_ZONE: usize = 4;
const MIN_PIXELS: usize = 1024;

pub fn draw_qr(format: QrFormat, short_url: &str) -> Response {
    let code =
        QrCode::new(short_url).expect("the longest short link is half of what a QR code holds");
    let (media_type, image) = match format {
        QrFormat::Svg => ("image/svg+xml", code.render::<svg::Color<'_>>().build().into_bytes()),
        QrFormat::Png => ("image/png", png(&code).expect("writing to memory cannot fail")),
    };
    ([(CONTENT_TYPE, media_type)], image).into_response()
}

/// Each module is a whole number of pixels, so edges stay sharp in print.
fn png(code: &QrCode) -> Result<Vec<u8>, png::EncodingError> {
    let modules = code.width() + 2 * QUIET_ZONE;
    let scale = MIN_PIXELS.div_ceil(modules);
    let side = modules * scale;
    let module_at = |pixel: usize| {
        (pixel / scale).checked_sub(QUIET_ZONE).filter(|&module| module < code.width())
    };
    let is_dark =
        |x, y| module_at(x).zip(module_at(y)).is_some_and(|place| code[place] == Color::Dark);
    let pixels: Vec<u8> = (0..side * side)
        .map(|index| if is_dark(index % side, index / side) { 0 } else { 255 })
        .collect();

    let mut bytes = Vec::new();
    let mut image = png::Encoder::new(&mut bytes, side as u32, side as u32).write_header()?;
    image.write_image_data(&pixels)?;
    image.finish()?;
    Ok(bytes)
}
