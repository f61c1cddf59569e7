use std::str::FromStr;

text_type! {
    /// Three or six hex digits, with or without a `#`, as they were given.
    Color
}

#[derive(Debug, thiserror::Error)]
#[error("must be a colour in hex, such as 1d4ed8")]
pub struct ColorError;

impl Color {
    pub fn rgb(&self) -> [u8; 3] {
        channels(&self.0).unwrap_or_default()
    }

    /// As CSS and SVG write it.
    pub fn css(&self) -> String {
        format!("#{}", hex::encode(self.rgb()))
    }

    /// How many times lighter this is than `other`, by WCAG's measure: from 1/21 to 21.
    pub fn contrast_over(&self, other: &Self) -> f32 {
        (self.luminance() + 0.05) / (other.luminance() + 0.05)
    }

    /// Whether a QR code in this colour scans. By default it is black, on white.
    pub fn scans(color: Option<&Self>, background: Option<&Self>) -> bool {
        let [black, white] = ["000", "fff"].map(Self::from_stored);
        background.unwrap_or(&white).contrast_over(color.unwrap_or(&black)) >= 3.0
    }

    /// Whether white text reads better on it than black.
    pub fn is_dark(&self) -> bool {
        self.luminance() < 0.179
    }

    fn luminance(&self) -> f32 {
        let [red, green, blue] = self.rgb().map(|channel| match f32::from(channel) / 255.0 {
            low @ ..=0.04045 => low / 12.92,
            high => ((high + 0.055) / 1.055).powf(2.4),
        });
        0.2126 * red + 0.7152 * green + 0.0722 * blue
    }
}

impl FromStr for Color {
    type Err = ColorError;

    fn from_str(text: &str) -> Result<Self, ColorError> {
        channels(text.trim()).map(|_| Self(text.trim().into())).ok_or(ColorError)
    }
}

fn channels(text: &str) -> Option<[u8; 3]> {
    let digits = match *text.strip_prefix('#').unwrap_or(text).as_bytes() {
        [red, green, blue] => vec![red, red, green, green, blue, blue],
        ref six => six.to_vec(),
    };
    hex::FromHex::from_hex(digits).ok()
}
