//! The dashboard, without scripts. `tests/browser` drives it in Chromium.

mod access;
mod colleagues;
mod drafts;
mod link_form;
mod links;
mod moderation;
mod page_size;
mod public;
mod reports;
mod sessions;
mod settings;
mod users_text;
