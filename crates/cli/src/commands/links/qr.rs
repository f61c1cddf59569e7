mod many;

use std::fs;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};
use clap::ValueEnum;
use linnet_domain::scan;
use linnet_wire::{QrFormat, QrQuery};
use qrcode::QrCode;
use qrcode::render::unicode::Dense1x2;
use serde_json::json;

use super::selection::{FILTER_FLAGS, Selection};
use crate::context::Context;
use crate::output;
use crate::wrong_call::WrongCall;

/// Scanners want dark on light, whatever the terminal's own colours.
const BLACK_ON_WHITE: (&str, &str) = ("\x1b[30;107m", "\x1b[0m");

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  linnet qr menu --output menu.svg\n  linnet qr --tag print --output codes.zip"
)]
#[command(group = clap::ArgGroup::new("image").args(["output", "format"]).multiple(true))]
pub struct Options {
    #[command(flatten)]
    selection: Selection,
    /// Every link of the workspace
    #[arg(long, conflicts_with_all = ["names", "domain"], conflicts_with_all = FILTER_FLAGS)]
    all: bool,
    /// Save it as FILE.svg or FILE.png, or any number of codes as FILE.zip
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
    /// Put the domain's logo in the middle
    #[arg(long, requires = "image")]
    logo: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Image {
    Svg,
    Png,
}

pub async fn run(
    context: &Context,
    Options { selection, all, output, format, no_marker, look }: Options,
) -> Result<()> {
    let ImageOptions { size, margin, color, background, level, logo } = look;
    let logo = logo.then_some(true);
    let marker = no_marker.then_some(false);
    let look =
        QrQuery { size, margin, color, background, level, marker, logo, ..QrQuery::default() };
    let advice = "name a link, or for a ZIP use a filter such as --tag, or --all";
    ensure!(all || !selection.is_everything(), WrongCall(advice.to_owned()));
    if let Some(file) = output
        .as_ref()
        .filter(|file| file.extension().is_some_and(|end| end.eq_ignore_ascii_case("zip")))
    {
        let format = format.map(Into::into).unwrap_or_default();
        return many::save(context, &selection, &QrQuery { format, ..look }, file).await;
    }
    let [link] = &selection.named()[..] else {
        bail!(WrongCall("for several links, add --output FILE.zip".to_owned()));
    };
    let fetch = async |format: Image| {
        link.read(&context.client, "qr")
            .query(&QrQuery { format: format.into(), ..look.clone() })
            .bytes()
            .await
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

impl From<Image> for QrFormat {
    fn from(image: Image) -> Self {
        match image {
            Image::Svg => Self::Svg,
            Image::Png => Self::Png,
        }
    }
}

fn format_of(file: &Path) -> Result<Image, WrongCall> {
    Image::from_str(&file.extension().unwrap_or_default().to_string_lossy(), true).map_err(|_| {
        WrongCall("end --output with .svg or .png, or .zip, or give --format".to_owned())
    })
}
