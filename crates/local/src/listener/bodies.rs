//! Bounds the time and the memory that request bodies can take.

use std::time::Duration;

use axum::BoxError;
use axum::body::{Body, HttpBody};
use axum::extract::Request;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use futures_util::{TryStreamExt, stream};
use linnet_runtime::Problem;
use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout, timeout_at};

const BODY_TIMEOUT: Duration = Duration::from_secs(30);
/// Nearly every request's. These never wait for others.
const SMALL_BYTES: u64 = 16 * 1024;

/// A function keeps at most 1 MB of a body, so this bounds their memory.
static LARGE_BODIES: Semaphore = Semaphore::const_new(32);

/// The body fails if it is not whole in time. A request with a large one waits for its turn.
pub async fn answer_within_bounds<Reply: Future<Output = Response>>(
    request: Request,
    answer: impl FnOnce(Request) -> Reply,
) -> Response {
    let _turn = if request.body().size_hint().upper().is_some_and(|bytes| bytes <= SMALL_BYTES) {
        None
    } else {
        let Ok(turn) = timeout(BODY_TIMEOUT, LARGE_BODIES.acquire()).await else {
            let detail = "too many large requests are under way; try again";
            return Problem::new(StatusCode::SERVICE_UNAVAILABLE, "unavailable", detail)
                .into_response();
        };
        Some(turn)
    };
    answer(request.map(with_deadline)).await
}

fn with_deadline(body: Body) -> Body {
    if body.is_end_stream() {
        return body;
    }
    let deadline = Instant::now() + BODY_TIMEOUT;
    Body::from_stream(stream::try_unfold(body.into_data_stream(), move |mut chunks| async move {
        let chunk = timeout_at(deadline, chunks.try_next()).await??;
        Ok::<_, BoxError>(chunk.map(|chunk| (chunk, chunks)))
    }))
}
