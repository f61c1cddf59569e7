//! One code, as SVG or PNG.

use std::io::Write;
use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::imageops::FilterType;
use image::{ImageFormat, Pixel, Rgb, RgbaImage};
use linnet_domain::{Color, scan};
use linnet_runtime::Problem;
use linnet_service::QrStyle;
use linnet_wire::{QrFormat, QrQuery};
use qrcode::{EcLevel, QrCode};

use super::undrawn;

/// The blank border that the standard asks for, in modules.
const USUAL_MARGIN: u32 = 4;
const MAX_MARGIN: u32 = 20;
const MAX_SIZE: u32 = 4_096;
const LEAST_PIXELS_A_MODULE: u32 = 2;
/// Smaller modules may not scan if they differ by a pixel.
const LEAST_UNEVEN_PIXELS: u32 = 4;
const USUAL_PNG_SIZE: u32 = 1_024;
const USUAL_SVG_PIXELS_A_MODULE: u32 = 8;
/// The blank square for a logo is about this share of the width. It hides a tenth of the code, which can lose three.
const LOGO_SHARE: f32 = 0.28;

struct Drawing<'a> {
    code: QrCode,
    margin: u32,
    /// In pixels.
    size: u32,
    color: Color,
    background: Color,
    logo: Option<&'a [u8]>,
}

pub fn draw(short_url: &str, options: &QrQuery, style: &QrStyle) -> Result<Vec<u8>, Problem> {
    let address =
        if options.marker == Some(false) { short_url.to_owned() } else { scan::marked(short_url) };
    let drawing = Drawing::new(&address, options, style)
        .map_err(|cause| Problem::bad_request("invalid_query", cause))?;
    match options.format {
        QrFormat::Svg => Ok(drawing.svg().into_bytes()),
        QrFormat::Png => {
            drawing.png(drawing.scaled_logo().map_err(undrawn)?.as_ref()).map_err(undrawn)
        }
    }
}

impl<'a> Drawing<'a> {
    fn new(address: &str, options: &QrQuery, style: &'a QrStyle) -> Result<Self, String> {
        let level = match options.level.as_deref().unwrap_or("M") {
            "L" | "l" => EcLevel::L,
            "M" | "m" => EcLevel::M,
            "Q" | "q" => EcLevel::Q,
            "H" | "h" => EcLevel::H,
            _ => return Err("level must be L, M, Q or H".to_owned()),
        };
        let level = if style.logo.is_some() { EcLevel::H } else { level };
        let code = QrCode::with_error_correction_level(address, level)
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
        let must_be_even = margin == 0
            && matches!(options.format, QrFormat::Png)
            && size < modules * LEAST_UNEVEN_PIXELS;
        let size = if must_be_even { size - size % modules } else { size };
        let parse = |field, text: &Option<String>, usual: &Option<Color>, plain| {
            let text = text.as_deref().or(usual.as_ref().map(Color::as_str)).unwrap_or(plain);
            text.parse::<Color>().map_err(|error| format!("{field} {error}"))
        };
        let color = parse("color", &options.color, &style.color, "000")?;
        let background = parse("background", &options.background, &style.background, "fff")?;
        if !Color::scans(Some(&color), Some(&background)) {
            return Err("color must be clearly darker than background, or the code will not scan"
                .to_owned());
        }
        Ok(Self { code, margin, size, color, background, logo: style.logo.as_deref() })
    }

    fn modules(&self) -> u32 {
        self.code.width() as u32 + 2 * self.margin
    }

    /// The rows, and the columns, that make way for the logo. Like all places here, they count from the margin's corner.
    fn logo_square(&self) -> Range<u32> {
        let side = (self.code.width() as f32 * LOGO_SHARE) as u32 | 1;
        let start = (self.modules() - side) / 2;
        if self.logo.is_some() { start..start + side } else { 0..0 }
    }

    fn is_dark(&self, column: u32, row: u32) -> bool {
        let inside = |at: u32| {
            Some(at.checked_sub(self.margin)? as usize).filter(|&at| at < self.code.width())
        };
        let square = self.logo_square();
        !(square.contains(&column) && square.contains(&row))
            && inside(column)
                .zip(inside(row))
                .is_some_and(|place| self.code[place] == qrcode::Color::Dark)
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
        let logo = self.logo.map(|png| {
            let Range { start, end } = self.logo_square();
            let side = end - start - 1;
            // Print programs know only the older spelling of `href`.
            format!(
                r#"<image xmlns:xlink="http://www.w3.org/1999/xlink" x="{start}.5" y="{start}.5" width="{side}" height="{side}" xlink:href="data:image/png;base64,{}"/>"#,
                BASE64_STANDARD.encode(png)
            )
        });
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{size}" height="{size}" viewBox="0 0 {modules} {modules}" shape-rendering="crispEdges"><rect width="{modules}" height="{modules}" fill="{}"/><path fill="{}" d="{path}"/>{}</svg>"#,
            background.css(),
            color.css(),
            logo.unwrap_or_default(),
        )
    }

    /// On the background, and half a module inside its square.
    fn scaled_logo(&self) -> image::ImageResult<Option<RgbaImage>> {
        let Some(png) = self.logo else { return Ok(None) };
        let mut picture = image::load_from_memory_with_format(png, ImageFormat::Png)?.into_rgba8();
        for pixel in picture.pixels_mut() {
            let above = std::mem::replace(pixel, Rgb(self.background.rgb()).to_rgba());
            pixel.blend(&above);
        }
        let side = (self.logo_square().len() as u32 - 1) * self.extent() / self.modules();
        Ok(Some(
            image::DynamicImage::from(picture)
                .resize(side, side, FilterType::Triangle)
                .into_rgba8(),
        ))
    }

    /// How many pixels the modules take. Each is a whole number of them, so edges stay sharp in print, and what is
    /// left over widens the margin. With no margin, some modules are a pixel wider instead.
    fn extent(&self) -> u32 {
        if self.margin == 0 { self.size } else { self.size - self.size % self.modules() }
    }

    /// Without a logo, a pixel takes one bit, since nearly all the time goes into compressing.
    fn png(&self, logo: Option<&RgbaImage>) -> Result<Vec<u8>, png::EncodingError> {
        let palette = [self.background.rgb(), self.color.rgb()];
        let (extent, modules) = (self.extent(), self.modules());
        let module_at: Vec<_> = (0..self.size)
            .map(|pixel| pixel.saturating_sub((self.size - extent) / 2).min(extent - 1))
            .map(|inside| ((2 * inside + 1) * modules / (2 * extent)) as usize)
            .collect();
        let row_of = |row| -> Vec<u8> {
            let shades: Vec<_> =
                (0..modules).map(|column| u8::from(self.is_dark(column, row))).collect();
            let byte_of = |pixels: &[usize]| {
                (0..).zip(pixels).map(|(bit, &module)| shades[module] << (7 - bit)).sum()
            };
            match logo {
                None => module_at.chunks(8).map(byte_of).collect(),
                Some(_) => module_at
                    .iter()
                    .flat_map(|&module| palette[usize::from(shades[module])])
                    .collect(),
            }
        };
        let module_rows: Vec<_> = (0..modules).map(row_of).collect();

        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.size, self.size);
        if logo.is_some() {
            encoder.set_color(png::ColorType::Rgb);
        } else {
            encoder.set_color(png::ColorType::Indexed);
            encoder.set_depth(png::BitDepth::One);
            encoder.set_palette(palette.as_flattened());
        }
        encoder.set_filter(png::Filter::Up);
        let mut image = encoder.write_header()?;
        let mut rows = image.stream_writer()?;
        for (y, &module) in (0_u32..).zip(&module_at) {
            let mut row = module_rows[module].clone();
            if let Some(logo) = logo
                && let Some(line) = y
                    .checked_sub((self.size - logo.height()) / 2)
                    .filter(|&line| line < logo.height())
            {
                let places = row.chunks_mut(3).skip((self.size - logo.width()) as usize / 2);
                (0..logo.width())
                    .zip(places)
                    .for_each(|(x, place)| place.copy_from_slice(&logo[(x, line)].0[..3]));
            }
            rows.write_all(&row)?;
        }
        rows.finish()?;
        image.finish()?;
        Ok(bytes)
    }
}
