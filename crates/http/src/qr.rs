//! A short link as a QR code. Options that would keep it from scanning are refused.

use std::io::Write;

use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use linnet_domain::{Color, scan};
use linnet_runtime::Problem;
use linnet_wire::{QrFormat, QrQuery};
use qrcode::{EcLevel, QrCode};

/// The blank border that the standard asks for, in modules.
const USUAL_MARGIN: u32 = 4;
const MAX_MARGIN: u32 = 20;
const MAX_SIZE: u32 = 4_096;
const LEAST_PIXELS_A_MODULE: u32 = 2;
const USUAL_PNG_SIZE: u32 = 1_024;
const USUAL_SVG_PIXELS_A_MODULE: u32 = 8;
const LEAST_CONTRAST: f32 = 3.0;

struct Drawing {
    code: QrCode,
    margin: u32,
    /// In pixels.
    size: u32,
    color: Color,
    background: Color,
}

pub fn draw_qr(options: &QrQuery, short_url: &str) -> Result<Response, Problem> {
    let address =
        if options.marker == Some(false) { short_url.to_owned() } else { scan::marked(short_url) };
    let drawing = Drawing::new(options, &address)
        .map_err(|cause| Problem::bad_request("invalid_query", cause))?;
    let (media_type, image) = match options.format {
        QrFormat::Svg => ("image/svg+xml", drawing.svg().into_bytes()),
        QrFormat::Png => ("image/png", drawing.png().expect("writing to memory cannot fail")),
    };
    Ok(([(CONTENT_TYPE, media_type)], image).into_response())
}

impl Drawing {
    fn new(options: &QrQuery, short_url: &str) -> Result<Self, String> {
        let level = match options.level.as_deref().unwrap_or("M") {
            "L" | "l" => EcLevel::L,
            "M" | "m" => EcLevel::M,
            "Q" | "q" => EcLevel::Q,
            "H" | "h" => EcLevel::H,
            _ => return Err("level must be L, M, Q or H".to_owned()),
        };
        let code = QrCode::with_error_correction_level(short_url, level)
            .map_err(|_| "level is too high for a link this long")?;
        let margin =
            Some(options.margin.unwrap_or(USUAL_MARGIN)).filter(|&margin| margin <= MAX_MARGIN);
        let margin = margin.ok_or(format!("margin must be from 0 to {MAX_MARGIN}"))?;

        let modules = code.width() as u32 + 2 * margin;
        let size = options.size.unwrap_or(match options.format {
            QrFormat::Svg => modules * USUAL_SVG_PIXELS_A_MODULE,
            QrFormat::Png => USUAL_PNG_SIZE.next_multiple_of(modules),
        });
        let least = modules * LEAST_PIXELS_A_MODULE;
        if !(least..=MAX_SIZE).contains(&size) {
            return Err(format!("size must be from {least} to {MAX_SIZE} for this link"));
        }

        let parse = |field, text: &Option<String>, usual| {
            text.as_deref()
                .unwrap_or(usual)
                .parse::<Color>()
                .map_err(|error| format!("{field} {error}"))
        };
        let color = parse("color", &options.color, "000")?;
        let background = parse("background", &options.background, "fff")?;
        if background.contrast_over(&color) < LEAST_CONTRAST {
            return Err("color must be clearly darker than background, or the code will not scan"
                .to_owned());
        }
        Ok(Self { code, margin, size, color, background })
    }

    fn modules(&self) -> u32 {
        self.code.width() as u32 + 2 * self.margin
    }

    /// Counted from the corner of the margin.
    fn is_dark(&self, column: u32, row: u32) -> bool {
        let inside = |at: u32| {
            Some(at.checked_sub(self.margin)? as usize).filter(|&at| at < self.code.width())
        };
        inside(column).zip(inside(row)).is_some_and(|place| self.code[place] == qrcode::Color::Dark)
    }

    fn svg(&self) -> String {
        let Self { size, color, background, .. } = self;
        let modules = self.modules();
        let places = (0..modules).flat_map(|row| (0..modules).map(move |column| (column, row)));
        let dark = places.filter(|&(column, row)| self.is_dark(column, row));
        let path = dark
            .map(|(column, row)| format!("M{column} {row}h1v1h-1z"))
            .collect::<Vec<_>>()
            .concat();
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{size}" height="{size}" viewBox="0 0 {modules} {modules}" shape-rendering="crispEdges"><rect width="{modules}" height="{modules}" fill="{}"/><path fill="{}" d="{path}"/></svg>"#,
            background.css(),
            color.css(),
        )
    }

    /// Each module is a whole number of pixels, so edges stay sharp in print. What is left over
    /// widens the margin.
    fn png(&self) -> Result<Vec<u8>, png::EncodingError> {
        let dark = self.color.rgb();
        let light = self.background.rgb();
        let is_grey = [dark, light].iter().all(|[red, green, blue]| red == green && green == blue);
        let kind = if is_grey { png::ColorType::Grayscale } else { png::ColorType::Rgb };
        let scale = self.size / self.modules();
        let offset = self.size % self.modules() / 2;
        let module_at = |pixel: u32| Some(pixel.checked_sub(offset)? / scale);

        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.size, self.size);
        encoder.set_color(kind);
        let mut image = encoder.write_header()?;
        let mut rows = image.stream_writer()?;
        for y in 0..self.size {
            let is_dark =
                |x| module_at(x).zip(module_at(y)).is_some_and(|(x, y)| self.is_dark(x, y));
            let row = (0..self.size)
                .flat_map(|x| &(if is_dark(x) { &dark } else { &light })[..kind.samples()]);
            rows.write_all(&row.copied().collect::<Vec<_>>())?;
        }
        rows.finish()?;
        image.finish()?;
        Ok(bytes)
    }
}
