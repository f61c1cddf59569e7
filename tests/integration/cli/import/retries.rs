//! Imports that are cut off, or held up.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::TcpListener;

use crate::cli::{case, numbered_rows};
use crate::support::Terminal;

#[tokio::test]
async fn an_import_killed_halfway_and_run_again_has_each_row_once() {
    const ROWS: usize = 3_000;
    let terminal = Terminal::start().await;
    // Every other row has no code, and so nothing of its own to be known by.
    let rows = (0..ROWS).map(|number| match number % 2 {
        0 => format!("https://example.com/{number},c{number}\n"),
        _ => format!("https://example.com/{number},\n"),
    });
    let file = format!("url,code\n{}", rows.into_iter().collect::<String>());
    std::fs::write(terminal.folder.path().join("links.csv"), file).unwrap();

    let mut import = terminal.command(&["import", "links.csv"]).spawn().unwrap();
    let mut progress = BufReader::new(import.stdout.take().unwrap()).lines();
    progress.next_line().await.unwrap().unwrap();
    import.kill().await.unwrap();

    let report = terminal.json(&["import", "links.csv"]).await;
    assert!(
        report["created"] != 0 && report["unchanged"] != 0,
        "the first run was not cut halfway"
    );
    let links = terminal.links().await;
    let targets: BTreeSet<_> = links.iter().map(|link| link["url"].as_str()).collect();
    assert_eq!((links.len(), targets.len()), (ROWS, ROWS));
}

#[tokio::test]
async fn an_import_goes_on_when_its_reader_has_left() {
    let terminal = Terminal::start().await;
    std::fs::write(terminal.folder.path().join("links.csv"), numbered_rows(600)).unwrap();
    let mut import = terminal.command(&["import", "links.csv"]).spawn().unwrap();
    drop(import.stdout.take());
    assert!(import.wait().await.unwrap().success());
    assert_eq!(terminal.links().await.len(), 600);
}

/// Refuses the first batch, loses the reply to the second, and passes on everything else.
async fn busy_front(
    State((server, batches)): State<(String, Arc<AtomicUsize>)>,
    (method, uri, headers): (Method, Uri, HeaderMap),
    body: Bytes,
) -> Response {
    let batch = (uri.path() == "/v1/batch").then(|| batches.fetch_add(1, Ordering::SeqCst));
    if batch == Some(0) {
        return (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "2")]).into_response();
    }
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let request = client.request(method, format!("{server}{uri}")).headers(headers).body(body);
    let reply = request.send().await.unwrap();
    let status = if batch == Some(1) { StatusCode::SERVICE_UNAVAILABLE } else { reply.status() };
    (status, reply.bytes().await.unwrap()).into_response()
}

#[tokio::test]
async fn a_busy_server_is_waited_for_and_a_lost_reply_makes_no_duplicates() {
    let terminal = Terminal::start().await;
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let front = format!("http://{}", listener.local_addr().unwrap());
    let state = (terminal.server.url.clone(), Arc::default());
    let router = axum::Router::new().fallback(busy_front).with_state(state);
    tokio::spawn(axum::serve(listener, router).into_future());

    (terminal.import(case("plain.txt"), &["--server", &front]).await.succeeded())
        .remarked("429 Too Many Requests; trying again in 2 s")
        .remarked("503 Service Unavailable; trying again");
    assert_eq!(terminal.links().await.len(), 3);
}
