use askama::Template;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use linnet_http::ApiError;
use linnet_runtime::Problem;
use linnet_service::ServiceError;

use crate::forms::complaint::Complaint;
use crate::forms::merge::Conflict;
use crate::reply::{Failure, Outcome, render};
use crate::request::{Fields, PageContext};

const CONFLICT: &str = "someone else changed the same thing while this form was open, so nothing is \
    saved yet. Their version is below. Save again to put yours in its place, or leave this page to keep theirs";

/// What a form shows: its values, and what was wrong with them if it has been sent.
#[derive(Default)]
pub struct Form {
    pub fields: Fields,
    pub conflicts: Vec<Conflict>,
    rejection: Option<(Problem, Complaint)>,
}

impl Form {
    pub fn of(fields: Fields) -> Self {
        Self { fields, ..Self::default() }
    }

    /// The form as its page first shows it: `fresh`, unless a draft is being brought back.
    pub fn opened(context: &PageContext, fresh: Fields) -> Self {
        Self::of(context.draft.clone().unwrap_or(fresh))
    }

    /// Fails if the trouble is with the caller, which no input can mend.
    pub fn refused(fields: Fields, error: ServiceError) -> Result<Self, Failure> {
        let complaint = Complaint::about(&error);
        let ApiError(problem) = error.into();
        match problem.status().as_u16() {
            401 | 403 => Err(Failure(problem)),
            _ => Ok(Self { rejection: Some((problem, complaint)), ..Self::of(fields) }),
        }
    }

    /// For a failure that belongs to no field.
    pub fn failed(fields: Fields, problem: Problem) -> Self {
        let complaint = Complaint::on("", problem.detail());
        Self { rejection: Some((problem, complaint)), ..Self::of(fields) }
    }

    /// For what only a page can see to be wrong.
    pub fn faulted(fields: Fields, field: &str, message: impl ToString) -> Self {
        Self::faulted_in_row(fields, field, 0, message)
    }

    pub fn faulted_in_row(fields: Fields, field: &str, row: usize, message: impl ToString) -> Self {
        let complaint = Complaint { row, ..Complaint::on(field, message) };
        let problem = Problem::bad_request("invalid_field", &complaint.message);
        Self { rejection: Some((problem, complaint)), ..Self::of(fields) }
    }

    /// Sending this form again overrules what it has shown, and nothing else.
    pub fn conflicted(fields: Fields, conflicts: Vec<Conflict>) -> Self {
        let complaint = Complaint::on("", CONFLICT);
        let problem = Problem::new(StatusCode::CONFLICT, "changed", &complaint.message);
        let shown = fields
            .given("overrule")
            .into_iter()
            .chain(conflicts.iter().map(|each| each.version.clone()));
        let shown = shown.collect::<Vec<_>>().join(" ");
        let fields = fields.without("overrule").with("overrule", shown);
        Self { fields, conflicts, rejection: Some((problem, complaint)) }
    }

    pub fn problem(&self) -> Option<&Problem> {
        self.rejection.as_ref().map(|(problem, _)| problem)
    }

    pub fn is_refused(&self) -> bool {
        self.rejection.is_some()
    }

    pub fn error(&self, field: &str, row: usize) -> Option<&str> {
        let complaint = self.complaint().filter(|each| each.field == field && each.row == row);
        complaint.map(|complaint| complaint.message.as_str())
    }

    /// A complaint about no field of this form.
    pub fn general_error(&self) -> Option<&str> {
        let has_no_place = |each: &&Complaint| self.fields.all(&each.field).nth(each.row).is_none();
        let complaint = self.complaint().filter(has_no_place);
        complaint.map(|complaint| complaint.message.as_str())
    }

    /// Sends the page that holds this form, with the status of its rejection.
    pub fn send(&self, page: &impl Template) -> Outcome {
        let page = render(page)?;
        Ok(match &self.rejection {
            Some((problem, _)) => (problem.status(), problem.retry_header(), page).into_response(),
            None => page,
        })
    }

    fn complaint(&self) -> Option<&Complaint> {
        self.rejection.as_ref().map(|(_, complaint)| complaint)
    }
}

/// Whether an `<option>` is the one that was sent.
pub fn is_chosen(sent: &str, option: impl ToString) -> bool {
    option.to_string() == sent
}
