use askama::Template;

use crate::reply::{Outcome, render};
use crate::request::PageContext;

/// What is asked before something drastic.
pub struct Question {
    /// Such as "Disable".
    pub verb: &'static str,
    /// Such as "link".
    pub kind: &'static str,
    pub subject: String,
    pub consequence: String,
    /// Where a yes is posted, and where a no leads.
    pub action: String,
    pub cancel: String,
}

#[derive(Template)]
#[template(path = "confirm.html")]
struct QuestionPage<'a> {
    context: &'a PageContext,
    question: Question,
}

impl Question {
    pub fn ask(self, context: &PageContext) -> Outcome {
        render(&QuestionPage { context, question: self })
    }
}
