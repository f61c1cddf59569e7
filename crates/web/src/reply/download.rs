//! Answers that a browser saves as files.

use axum::http::StatusCode;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use linnet_domain::path_segment;
use linnet_link_files::SheetWriter;
use linnet_runtime::Problem;
use serde_json::Value;

use super::outcome::Outcome;

pub fn sheet(columns: &[&str], mut rows: impl Iterator<Item = Value>) -> Outcome {
    let mut bytes = Vec::new();
    let written = SheetWriter::new(&mut bytes, columns).and_then(|mut sheet| {
        rows.try_for_each(|row| sheet.write(&row))?;
        sheet.finish()
    });
    written
        .map_err(|error| Problem::new(StatusCode::INTERNAL_SERVER_ERROR, "page_failed", error))?;
    Ok(([(CONTENT_TYPE, "text/csv; charset=utf-8")], bytes).into_response())
}

pub fn attachment(subject: &str, file: &str, contents: Response) -> Response {
    let name = path_segment(&format!("{}-{file}", subject.replace('/', "-")));
    ([(CONTENT_DISPOSITION, format!("attachment; filename*=UTF-8''{name}"))], contents)
        .into_response()
}
