//! What an action answers, before it is given a format.

use axum::http::StatusCode;
use linnet_http::ApiError;
use linnet_runtime::Problem;
use linnet_service::ServiceError;
use serde::{Serialize, Serializer};

pub struct Reply {
    pub status: StatusCode,
    pub fields: Fields,
    /// The whole answer in the format `simple`.
    pub simple: String,
}

/// They keep their order, since `link_10` has to follow `link_9`.
#[derive(Default)]
pub struct Fields(pub Vec<(String, Field)>);

#[derive(Serialize)]
#[serde(untagged)]
pub enum Field {
    Text(String),
    Number(u64),
    Group(Fields),
}

impl Reply {
    pub fn error(status: StatusCode, message: impl ToString) -> Self {
        let simple = message.to_string();
        let fields = match status {
            StatusCode::FORBIDDEN => Fields::default()
                .text("message", &simple)
                .text("errorCode", "403")
                .text("callback", ""),
            _ => Fields::default().text("errorCode", status.as_str()).text("message", &simple),
        };
        Self { status, fields, simple }
    }
}

impl From<Problem> for Reply {
    fn from(problem: Problem) -> Self {
        // YOURLS's clients know a refused key as 403.
        let is_refused = problem.status() == StatusCode::UNAUTHORIZED;
        Self::error(
            if is_refused { StatusCode::FORBIDDEN } else { problem.status() },
            problem.detail(),
        )
    }
}

impl From<ServiceError> for Reply {
    fn from(error: ServiceError) -> Self {
        ApiError::from(error).0.into()
    }
}

impl Fields {
    pub fn text(self, name: &str, text: impl ToString) -> Self {
        self.with(name, Field::Text(text.to_string()))
    }

    pub fn number(self, name: &str, number: u64) -> Self {
        self.with(name, Field::Number(number))
    }

    pub fn group(self, name: &str, fields: Self) -> Self {
        self.with(name, Field::Group(fields))
    }

    fn with(mut self, name: &str, field: Field) -> Self {
        self.0.retain(|(earlier, _)| earlier != name);
        self.0.push((name.to_owned(), field));
        self
    }
}

impl Serialize for Fields {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, field)| (name, field)))
    }
}
