//! Serves HTTP on a socket until told to stop.

mod bodies;
mod connections;

use std::convert::Infallible;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::Request;
use axum::response::Response;
use futures_util::FutureExt;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use connections::{Activity, Connections};

/// Also how long an idle connection is kept.
const HEAD_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_HEAD_BYTES: usize = 64 * 1024;
/// How long requests in progress get to finish at shutdown.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(5);

/// When this returns, no request is being answered any more.
pub async fn serve<Answer, Reply>(listener: TcpListener, stop: CancellationToken, answer: Answer)
where
    Answer: Fn(IpAddr, Request) -> Reply + Clone + Send + 'static,
    Reply: Future<Output = Response> + Send + 'static,
{
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEAD_TIMEOUT).max_buf_size(MAX_HEAD_BYTES);
    let (graceful, mut connections) = (GracefulShutdown::new(), Connections::new());

    while let Some(accepted) = stop.run_until_cancelled(listener.accept()).await {
        let Ok((socket, peer)) =
            accepted.inspect_err(|error| tracing::warn!(%error, "cannot accept a connection"))
        else {
            // Out of file descriptors, most likely: wait for some to close.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        socket.set_nodelay(true).ok();
        let answer = answer.clone();
        let serve = |activity: Arc<Activity>| {
            let service = service_fn(move |request: Request<_>| {
                activity.note();
                let answer = answer.clone();
                let answer = move |request| answer(peer.ip().to_canonical(), request);
                bodies::answer_within_bounds(request.map(Body::new), answer)
                    .map(Ok::<_, Infallible>)
            });
            graceful.watch(http.serve_connection(TokioIo::new(socket), service)).map(drop)
        };
        connections.add(serve).await;
    }

    drop(listener);
    tokio::time::timeout(DRAIN_TIMEOUT, graceful.shutdown()).await.ok();
    connections.close_all().await;
}
