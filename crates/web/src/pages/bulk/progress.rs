//! Long work, a step for each request. The page's form carries what has been done so far.

use askama::Template;
use linnet_domain::LinkKey;
use linnet_http::ApiError;
use linnet_service::ServiceError;

use crate::filters;
use crate::forms::complaint::sentence;
use crate::reply::{Outcome, render};
use crate::request::{Fields, PageContext};

const FAILURES_SHOWN: usize = 200;
const FAILURE: [&str; 2] = ["failed_link", "reason"];

#[derive(Template)]
#[template(path = "bulk/progress.html")]
pub struct Progress<'a> {
    context: &'a PageContext,
    /// How many links there were to go through at the start. 0 if that is not known.
    total: u64,
    pub changed: u64,
    pub unchanged: u64,
    failed: u64,
    shown: Vec<[String; 2]>,
    /// What the next step needs, if there is one.
    next: Option<Fields>,
    back: String,
}

impl<'a> Progress<'a> {
    /// `back` is where the last page leads.
    pub fn so_far(context: &'a PageContext, back: String) -> Self {
        let [total, changed, unchanged, failed] = ["total", "changed", "unchanged", "failed"]
            .map(|name| context.sent.text(name).parse::<u32>().map_or(0, u64::from));
        let shown =
            context.sent.rows(FAILURE).into_iter().map(|row| row.map(str::to_owned)).collect();
        Self { context, total, changed, unchanged, failed, shown, next: None, back }
    }

    pub fn fail(&mut self, link: &LinkKey, error: ServiceError) {
        self.failed += 1;
        if self.shown.len() < FAILURES_SHOWN {
            self.shown
                .push([self.context.short_name(link), sentence(ApiError::from(error).0.detail())]);
        }
    }

    /// `next` is what the next step needs besides the counts, if there is one.
    pub fn show(mut self, next: Option<Fields>) -> Outcome {
        self.next = next.map(|fields| {
            let counts = [self.total, self.changed, self.unchanged, self.failed];
            let fields = fields.with_row(&["total", "changed", "unchanged", "failed"], counts);
            self.shown.iter().fold(fields, |fields, row| fields.with_row(&FAILURE, row))
        });
        render(&self)
    }
}
