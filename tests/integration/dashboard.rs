//! The dashboard, without scripts. `tests/browser` drives it in Chromium.

mod access;
mod link_form;
mod links;
mod public;
mod reports;
mod sessions;
mod settings;
mod users_text;
