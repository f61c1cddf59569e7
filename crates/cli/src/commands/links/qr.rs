use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use clap::ValueEnum;
use linnet_domain::scan;
use linnet_wire::{QrFormat, QrQuery};
use qrcode::QrCode;
use qrcode::render::unicode::Dense1x2;
use serde_json::json;

use super::link::LinkArgument;
use crate::context::Context;
use crate::output;
use crate::wrong_call::WrongCall;

/// Scanners want dark on light, whatever the terminal's own colours.
const BLACK_ON_WHITE: (&str, &str) = ("\x1b[30;107m", "\x1b[0m");

#[derive(clap::Args)]
#[command(after_help = "Example:\n  linnet qr menu --output menu.svg")]
#[command(group = clap::ArgGroup::new("image").args(["output", "format"]).multiple(true))]
pub struct Options {
    #[command(flatten)]
    link: LinkArgument,
    /// Save it as an image: FILE.svg or FILE.png
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The image's format. Without --output, the image goes to standard output
    #[arg(long)]
    format: Option<Image>,
    /// Leave out the ?qr=1 by which scans are counted apart from other clicks
    #[arg(long)]
    no_marker: bool,
    #[command(flatten)]
    look: ImageOptions,
}

/// These are for an image. The drawing in a terminal is always the same.
#[derive(clap::Args)]
struct ImageOptions {
    /// The width and height
    #[arg(long, value_name = "PIXELS", requires = "image")]
    size: Option<u32>,
    /// The blank border, counted in the code's small squares [default: 4]
    #[arg(long, value_name = "N", requires = "image")]
    margin: Option<u32>,
    /// The dark colour, such as 1d4ed8
    #[arg(long, value_name = "HEX", requires = "image")]
    color: Option<String>,
    /// The light colour
    #[arg(long, value_name = "HEX", requires = "image")]
    background: Option<String>,
    /// How much damage the code survives: L (7%), M (15%), Q (25%) or H (30%) [default: M]
    #[arg(long, requires = "image")]
    level: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Image {
    Svg,
    Png,
}

pub async fn run(
    context: &Context,
    Options { link, output, format, no_marker, look }: Options,
) -> Result<()> {
    let ImageOptions { size, margin, color, background, level } = look;
    let marker = no_marker.then_some(false);
    let look = QrQuery { size, margin, color, background, level, marker, ..QrQuery::default() };
    let fetch = async |format| {
        let format = match format {
            Image::Svg => QrFormat::Svg,
            Image::Png => QrFormat::Png,
        };
        link.read(&context.client, "qr").query(&QrQuery { format, ..look.clone() }).bytes().await
    };
    match (output, format) {
        (Some(file), _) => {
            let image = fetch(format.map_or_else(|| format_of(&file), Ok)?).await?;
            let name = file.display().to_string();
            fs::write(&file, image).with_context(|| format!("cannot write {name}"))?;
            context.show(&json!({"file": name}), || output::line(format_args!("Saved {name}")))
        }
        (None, Some(format)) => Ok(io::stdout().write_all(&fetch(format).await?)?),
        (None, None) => {
            let short_url = link.info(&context.client).await?.short_url;
            let drawing =
                QrCode::new(if no_marker { short_url.clone() } else { scan::marked(&short_url) })?
                    .render::<Dense1x2>()
                    .build();
            context.show(&json!({"short_url": short_url, "qr": drawing}), || {
                let (on, off) = if io::stdout().is_terminal() { BLACK_ON_WHITE } else { ("", "") };
                drawing.lines().try_for_each(|line| writeln!(io::stdout(), "{on}{line}{off}"))?;
                output::line(&short_url)
            })
        }
    }
}

fn format_of(file: &Path) -> Result<Image, WrongCall> {
    Image::from_str(&file.extension().unwrap_or_default().to_string_lossy(), true)
        .map_err(|_| WrongCall("end --output with .svg or .png, or give --format".to_owned()))
}
