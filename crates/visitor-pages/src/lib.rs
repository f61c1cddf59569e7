//! The pages that visitors see in place of a redirect. Each is one small answer, with no script and
//! no other file, and needs no template engine, which the redirect does not link.

mod gate;
mod notice;
mod preview;

use axum::http::StatusCode;

pub use gate::{Refusal, UNLOCK_PATH, gate};
pub use notice::Notice;
pub use preview::preview;

use notice::Icon;

pub fn home() -> Notice {
    let text = "This address is only the first part of a link. Check whether its end was cut off.";
    Notice::new(StatusCode::OK, Icon::Link, "Short links live here", text)
}

pub fn unknown() -> Notice {
    let text = "Check how it is spelt. Capital and small letters can matter.";
    Notice::new(StatusCode::NOT_FOUND, Icon::Search, "This link does not exist", text)
}

pub fn not_started() -> Notice {
    let text = "You have the right address. Please come back later.";
    Notice::new(StatusCode::NOT_FOUND, Icon::Clock, "This link is not open yet", text)
}

pub fn gone() -> Notice {
    let text = "It has expired, or its owner has switched it off.";
    Notice::new(StatusCode::GONE, Icon::Clock, "This link is no longer active", text)
}

pub fn used_up() -> Notice {
    let text = "It could be opened only a limited number of times.";
    Notice::new(StatusCode::GONE, Icon::Clock, "This link has been used up", text)
}

pub fn blocked() -> Notice {
    let text = "It may have led to a scam or to harmful software. Be careful with other links from \
                the same sender. If you gave a password there earlier, change it.";
    Notice::new(StatusCode::GONE, Icon::Alert, "This link was blocked for your safety", text)
}

pub fn unavailable() -> Notice {
    let text = "This link cannot be looked up right now. The fault is ours.";
    Notice::new(StatusCode::SERVICE_UNAVAILABLE, Icon::Alert, "Please try again in a moment", text)
        .retry_after(2)
}
