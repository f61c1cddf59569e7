//! The dashboard, without scripts. `tests/browser` drives it in Chromium.

mod access;

mod bulk;
mod drafts;
mod import;
mod links;
mod moderation;
mod page_size;
mod public;
mod reports;
mod sessions;
mod settings;
mod users_text;
