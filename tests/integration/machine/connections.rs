//! Slow, idle and oversized requests leave `linnet serve` answering everyone else.

use std::io::ErrorKind;

use reqwest::Method;
use serde_json::json;
use tempfile::tempdir;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::process::Command;

use crate::support::{ROOT_KEY, Server};

const POST: &str = "POST /v1/links HTTP/1.1\r\nHost: localhost\r\n";

async fn connect(server: &Server, sent: &str) -> TcpStream {
    let mut socket = TcpStream::connect(server.url.trim_start_matches("http://")).await.unwrap();
    // The server may close before it has read everything.
    socket.write_all(sent.as_bytes()).await.ok();
    socket
}

/// A request's age runs from when the server first reads its body, so this waits for that to keep their order.
async fn begin_upload(server: &Server, length: usize) -> TcpStream {
    let head = format!("{POST}Expect: 100-continue\r\nContent-Length: {length}\r\n\r\n");
    let mut socket = connect(server, &head).await;
    let mut go_on = [0; 25];
    socket.read_exact(&mut go_on).await.unwrap();
    assert_eq!(&go_on, b"HTTP/1.1 100 Continue\r\n\r\n");
    socket.write_all(b"{").await.unwrap();
    socket
}

async fn assert_serves(server: &Server, alias: &str) {
    server.create(&json!({"url": "example.com", "alias": alias})).await.unwrap();
    assert_eq!(server.visit(&format!("/{alias}")).await.status(), 302);
}

#[tokio::test]
async fn more_stalled_connections_than_files_make_way_for_a_visitor() {
    let data = tempdir().unwrap();
    let mut command = Command::new("sh");
    command.args(["-c", r#"ulimit -n 200 && exec "$0""#, env!("CARGO_BIN_EXE_linnet")]).env_clear();
    command.env("LINNET_DATA", data.path()).env("LINNET_LISTEN", "127.0.0.1:0").kill_on_drop(true);
    let server = Server::spawn(&mut command).await;

    let mut stalled = Vec::new();
    for number in 0..250 {
        stalled.push(match number % 4 {
            0 => connect(&server, "").await,
            1 => connect(&server, POST).await,
            2 => begin_upload(&server, 100).await,
            _ => begin_upload(&server, 900_000).await,
        });
    }
    assert_serves(&server, "menu").await;

    // It did not merely wait for timeouts: the oldest was closed, and one that came later is still open.
    assert_eq!(stalled[0].read(&mut [0]).await.unwrap(), 0);
    let later = stalled.swap_remove(172).into_std().unwrap();
    assert_eq!(later.peek(&mut [0]).unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[tokio::test]
async fn stalled_uploads_hold_up_no_batch_and_end_in_408() {
    let data = tempdir().unwrap();
    let server = Server::start(data.path()).await;
    // Together, they are more than there is room for.
    let mut stalled = Vec::new();
    for _ in 0..56 {
        let mut socket = begin_upload(&server, 1_000_000).await;
        socket.write_all(&[b' '; 999_000]).await.unwrap();
        stalled.push(socket);
    }
    let links = vec![json!({"url": format!("example.com/{}", "a".repeat(2_000))}); 400];
    let batch = server.request(Method::POST, "/v1/batch").bearer_auth(ROOT_KEY);
    assert_eq!(batch.json(&json!({"links": links})).send().await.unwrap().status(), 200);

    // It did not merely wait for timeouts: the oldest was cut off, and the newest was not.
    let newest = stalled.pop().unwrap().into_std().unwrap();
    assert_eq!(newest.peek(&mut [0]).unwrap_err().kind(), ErrorKind::WouldBlock);
    let mut answer = [0; 12];
    stalled[0].read_exact(&mut answer).await.unwrap();
    assert_eq!(&answer, b"HTTP/1.1 408");
}

#[tokio::test]
async fn an_oversized_head_or_body_is_refused() {
    let data = tempdir().unwrap();
    let server = Server::start(data.path()).await;
    let mut answer = [0; 12];
    let mut socket = connect(&server, &format!("{POST}Padding: {}", "a".repeat(66_000))).await;
    socket.read_exact(&mut answer).await.unwrap();
    assert_eq!(&answer, b"HTTP/1.1 431");

    // This one has its end, and may come in a single read.
    let head = format!("GET /menu HTTP/1.1\r\nPadding: {}\r\n\r\n", "a".repeat(100_000));
    for _ in 0..20 {
        connect(&server, &head).await.read_exact(&mut answer).await.unwrap();
        assert_eq!(&answer, b"HTTP/1.1 431");
    }

    // More of them than are read at once.
    let posts = (0..40)
        .map(|_| server.request(Method::POST, "/v1/links").body(vec![b' '; 1_100_000]).send());
    for reply in futures_util::future::join_all(posts).await {
        assert_eq!(reply.unwrap().status(), 413);
    }
    assert_serves(&server, "menu").await;
}

#[tokio::test]
async fn a_client_that_sends_too_much_gets_to_read_the_413() {
    let data = tempdir().unwrap();
    let server = Server::start(data.path()).await;
    let reply =
        server.request(Method::POST, "/v1/links").body(vec![b' '; 8 << 20]).send().await.unwrap();
    assert_eq!(reply.status(), 413);
}
