use askama::Template;

use crate::request::context::PageContext;

/// Asks before something drastic. The form posts to the page's own address.
#[derive(Template)]
#[template(path = "confirm.html")]
pub struct Confirm<'a> {
    pub context: &'a PageContext,
    /// Such as "Disable".
    pub verb: &'a str,
    /// Such as "link".
    pub kind: &'a str,
    pub subject: &'a str,
    pub consequence: &'a str,
    pub cancel: &'a str,
}
