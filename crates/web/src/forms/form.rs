use askama::Template;
use axum::response::IntoResponse;
use linnet_api::ApiError;
use linnet_runtime::Problem;
use linnet_service::ServiceError;

use crate::forms::complaint::Complaint;
use crate::reply::failure::Failure;
use crate::reply::outcome::{Outcome, render};
use crate::request::fields::Fields;

/// What a form shows: its values, and what was wrong with them if it has been sent.
#[derive(Default)]
pub struct Form {
    pub fields: Fields,
    rejection: Option<(Problem, Complaint)>,
}

impl Form {
    pub fn of(fields: Fields) -> Self {
        Self { fields, rejection: None }
    }

    /// Fails if the trouble is with the caller, which no input can mend.
    pub fn refused(fields: Fields, error: ServiceError) -> Result<Self, Failure> {
        let complaint = Complaint::about(&error);
        let ApiError(problem) = error.into();
        match problem.status().as_u16() {
            401 | 403 => Err(Failure(problem)),
            _ => Ok(Self { fields, rejection: Some((problem, complaint)) }),
        }
    }

    /// For what only a page can see to be wrong.
    pub fn faulted(fields: Fields, field: &str, message: impl ToString) -> Self {
        let complaint = Complaint::on(field, message);
        let problem = Problem::bad_request("invalid_field", &complaint.message);
        Self { fields, rejection: Some((problem, complaint)) }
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
        let complaint = self.complaint().filter(|complaint| !self.fields.has(&complaint.field));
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
