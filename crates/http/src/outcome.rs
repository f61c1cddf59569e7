//! What a caller is told of a new link, alone or as a row of a batch.

use axum::http::StatusCode;
use linnet_runtime::Problem;
use linnet_service::{Created, Result};
use linnet_wire::{LinkReply, RowReply};

use crate::ApiError;

pub fn created_reply(created: Created) -> (StatusCode, LinkReply) {
    let manage_token = created.manage_token.map(|token| token.reveal().to_owned());
    let status = if created.is_repeat { StatusCode::OK } else { StatusCode::CREATED };
    (status, LinkReply { manage_token, ..created.details.into() })
}

pub fn row_reply(row: Result<Result<Created>, Problem>) -> RowReply {
    match row.and_then(|outcome| outcome.map_err(|error| ApiError::from(error).0)) {
        Ok(created) => {
            let changed = created.changed.clone();
            let kept = created.kept.clone();
            let (status, link) = created_reply(created);
            RowReply { status: status.as_u16(), link: Some(link), error: None, changed, kept }
        }
        Err(problem) => failed_row(problem),
    }
}

pub fn failed_row(problem: Problem) -> RowReply {
    RowReply {
        status: problem.status().as_u16(),
        error: Some(problem.into()),
        ..RowReply::default()
    }
}
