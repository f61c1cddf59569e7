//! Asks before a key or a role goes, and says what stops with it.

use askama::Template;
use linnet_service::{Cascade, Fallout};

use crate::forms::Form;
use crate::pages::confirm::Question;
use crate::reply::{Outcome, render};
use crate::request::{Fields, PageContext};

const KEYS_SHOWN: usize = 50;

#[derive(Template)]
#[template(path = "access/fallout.html")]
struct QuestionPage<'a> {
    context: &'a PageContext,
    question: Question,
    fallout: Fallout,
    form: Form,
    /// What a yes sends along.
    kept: Fields,
}

/// `stops` is whether the fallout stops unless the person says otherwise.
pub fn ask(
    context: &PageContext,
    question: Question,
    fallout: Fallout,
    stops: bool,
    kept: Fields,
) -> Outcome {
    let form = Form::opened(context, Fields::default().with_all("cascade", stops.then_some("on")));
    let kept = kept
        .with("confirmed", "on")
        .with_all("asked_to_cascade", (!fallout.is_empty()).then_some("on"));
    render(&QuestionPage { context, question, fallout, form, kept })
}

pub fn is_confirmed(sent: &Fields) -> bool {
    sent.has("confirmed")
}

/// For a person's role. It is on unless the page offered the choice, and that was unticked.
pub fn cascade(sent: &Fields) -> Cascade {
    Cascade { is_on: sent.has("cascade") || !sent.has("asked_to_cascade"), dry_run: false }
}
