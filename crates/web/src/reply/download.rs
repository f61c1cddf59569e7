//! Answers that a browser saves as files.

use std::io;

use axum::http::StatusCode;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use linnet_domain::path_segment;
use linnet_link_files::SheetWriter;
use linnet_runtime::Problem;
use serde_json::Value;

use super::outcome::Outcome;

/// One of Lambda's answers holds 6 MB, with its line ends and quotes escaped.
pub const MAX_BYTES: u64 = 5_500_000;

pub fn sheet(columns: &[&str], mut rows: impl Iterator<Item = Value>) -> Outcome {
    let mut bytes = Vec::new();
    let written = SheetWriter::new(&mut bytes, columns).and_then(|mut sheet| {
        rows.try_for_each(|row| sheet.write(&row))?;
        sheet.finish()
    });
    written.map_err(unwritable)?;
    Ok(csv(bytes))
}

pub fn csv(contents: impl IntoResponse) -> Response {
    ([(CONTENT_TYPE, "text/csv; charset=utf-8")], contents).into_response()
}

pub fn unwritable(error: io::Error) -> Problem {
    Problem::new(StatusCode::INTERNAL_SERVER_ERROR, "page_failed", error)
}

pub fn attachment(subject: &str, file: &str, contents: Response) -> Response {
    let name = path_segment(&format!("{}-{file}", subject.replace('/', "-")));
    ([(CONTENT_DISPOSITION, format!("attachment; filename*=UTF-8''{name}"))], contents)
        .into_response()
}
