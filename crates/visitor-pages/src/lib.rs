//! The pages that visitors see in place of a redirect, in their language. Each is one small answer,
//! with no script and no other file, and needs no template engine, which the redirect does not link.

mod gate;
mod page;
mod preview;
mod words;

use axum::http::header::ACCEPT_LANGUAGE;
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use linnet_domain::Brand;

pub use gate::{Gate, Refusal, UNLOCK_PATH};
pub use preview::Preview;

use page::{Icon, Page};
use words::Words;

pub enum Notice {
    /// A domain with no code after it.
    Home,
    Unknown,
    NotStarted,
    Expired,
    Disabled,
    UsedUp,
    Blocked,
    Unavailable,
    Gate(Box<Gate>),
    Preview(Box<Preview>),
    /// Thanks for the report that was sent from a preview.
    Reported,
}

impl Notice {
    /// The page, with its domain's name, colour and help address. `headers` are the visitor's.
    pub fn show(self, brand: &Brand, headers: &HeaderMap) -> Response {
        let languages = headers.get(ACCEPT_LANGUAGE).and_then(|value| value.to_str().ok());
        let words = Words::for_header(languages.unwrap_or_default());
        let page = match self {
            Self::Home => Page::new(StatusCode::OK, Icon::Link, words.home),
            Self::Unknown => Page::new(StatusCode::NOT_FOUND, Icon::Search, words.unknown),
            Self::NotStarted => Page::new(StatusCode::NOT_FOUND, Icon::Clock, words.not_started),
            Self::Expired => Page::new(StatusCode::GONE, Icon::Clock, words.expired),
            Self::Disabled => Page::new(StatusCode::GONE, Icon::Link, words.disabled),
            Self::UsedUp => Page::new(StatusCode::GONE, Icon::Clock, words.used_up),
            Self::Blocked => Page::new(StatusCode::GONE, Icon::Alert, words.blocked),
            Self::Unavailable => {
                Page::new(StatusCode::SERVICE_UNAVAILABLE, Icon::Alert, words.unavailable)
                    .retry_after(2)
            }
            Self::Gate(gate) => gate.page(words),
            Self::Preview(preview) => preview.page(words),
            Self::Reported => Page::new(StatusCode::ACCEPTED, Icon::Link, words.reported),
        };
        page.framed(brand, words)
    }
}
