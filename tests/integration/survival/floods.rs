//! What one caller can make the server spend.

use std::fs;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use reqwest::Method;
use serde_json::json;
use tempfile::tempdir;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;

use super::{add_links, faults, outcome, target};
use crate::support::{
    App, Browser, Platform, ROOT_KEY, Server, Terminal, eventually, files_in, get, text_of,
};

/// A number from one of the kernel's files about the server.
fn figure(server: &Server, file: &str, name: &str) -> u64 {
    let text = fs::read_to_string(format!("/proc/{}/{file}", server.id())).unwrap();
    text.lines()
        .find_map(|line| line.strip_prefix(name)?.split_whitespace().next()?.parse().ok())
        .unwrap()
}

#[tokio::test]
async fn an_erasure_writes_a_small_part_of_the_folder_and_leaves_no_trace() {
    const LINKS: usize = 12_000;
    let data = tempdir().unwrap();
    let server = Server::start(data.path()).await;
    server
        .create_as_root(
            &json!({"url": "zyxxyz.example/qwvvwq", "alias": "gone", "tags": ["jkqqkj"]}),
        )
        .await;
    add_links(&server, 0..LINKS).await;
    server.stop().await;
    let erase = async |alias| {
        let server = Server::start(data.path()).await;
        let erase =
            server.request(Method::POST, &format!("/v1/links/{alias}/erase")).bearer_auth(ROOT_KEY);
        assert_eq!(erase.send().await.unwrap().status(), 204);
        server
    };
    let has_text = |texts: &[&str]| {
        let files = files_in(data.path())
            .into_iter()
            .filter(|file| file.to_str().unwrap().contains(".sqlite"));
        files.map(|file| text_of(&file)).any(|all| texts.iter().any(|text| all.contains(text)))
    };
    // The first erasure also clears away what the import has left in the pages.
    let server = erase("n5000").await;
    assert_eq!(server.read("/v1/links?q=bank", ROOT_KEY).await.unwrap()["count"], LINKS - 1);
    server.stop().await;

    let secrets = ["zyxxyz", "qwvvwq", "jkqqkj"];
    assert!(has_text(&secrets));
    let server = erase("gone").await;
    eventually("no file has its text", async || !has_text(&secrets)).await;
    let written = figure(&server, "io", "wchar:");
    let size = data.path().join("links.sqlite").metadata().unwrap().len();
    assert!(written < size, "{written} bytes were written, beside a file of {size}");
    assert_eq!(server.read("/v1/links?q=bank", ROOT_KEY).await.unwrap()["count"], LINKS - 1);
    assert_eq!(faults(data.path()).await, None);
}

#[tokio::test]
async fn a_file_with_too_many_columns_is_refused_unless_they_are_empty() {
    let names: String = (0..30_000).map(|number| format!(",c{number}")).collect();
    let app = App::start(Platform::Machine).await;
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    for header in [format!("url{names}"), format!("code{names},url")] {
        let page = browser
            .fill_in("/app/import", &[("file", &format!("{header}\n{}", "a,b\n".repeat(5_000)))])
            .await;
        assert!(page.text("main").contains("it has more than 1000 columns"));
    }
    let terminal = Terminal::start().await;
    let wide: serde_json::Map<_, _> =
        (0..1_001).map(|number| (format!("c{number}"), json!(1))).collect();
    let lines = format!(
        "{}\n{}\n",
        json!({"url": "example.com"}),
        json!({"url": "example.com", "more": wide})
    );
    terminal.import(lines, &[]).await.failed(1, "more than 1000 fields");
    let padding = ",".repeat(16_000);
    terminal
        .import(format!("url,code{padding}\nexample.com,menu{padding}\n"), &[])
        .await
        .succeeded();
    assert_eq!(terminal.visit("/menu").await, "https://example.com/");
}

#[tokio::test]
async fn a_file_of_nothing_but_bad_rows_is_given_up_early() {
    let file = |rows| format!("url,code\n{}", "a,b,c\n".repeat(rows));
    let printed = Terminal::start()
        .await
        .import(file(3_000_000), &[])
        .await
        .failed(1, "10000 of 10000 rows fail alike");
    assert_eq!(printed.stderr.lines().count(), 1);
    let refused: String =
        (0..40_000).map(|number| format!("n{number},bad.example/{number}\n")).collect();
    let terminal = Terminal::start().await;
    terminal.ok(&["denylist", "add", "bad.example"]).await;
    let printed = terminal
        .import(format!("code,url\n{refused}"), &[])
        .await
        .failed(1, "nearly every row so far has failed");
    assert!(printed.stderr.lines().count() < 20_000);
    let app = App::start(Platform::Machine).await;
    let page = Browser::signed_in(&app, ROOT_KEY)
        .await
        .fill_in("/app/import", &[("file", &file(40_000))])
        .await;
    assert!(page.text("main").contains("such as line 2: it has 3 cells"));
}

#[tokio::test]
async fn a_flood_of_guesses_is_shed_and_another_links_visitor_goes_ahead_of_the_rest() {
    let app = App::start(Platform::Machine).await;
    for alias in ["flooded", "calm"] {
        app.create(json!({"url": "example.com", "alias": alias, "password": "right"})).await;
    }
    let pages = [app.send(get("/flooded")).await, app.send(get("/calm")).await];
    let guess = async |number: usize| {
        let is_calm = number == 1_000;
        let address = format!("203.0.{}.{}", number / 200, number % 200);
        let password = if is_calm { "right" } else { "wrong" };
        app.unlock(&pages[usize::from(is_calm)], password, |call| call.from(&address)).await.status
    };
    let statuses: Vec<_> = (0..=1_000).map(guess).collect::<FuturesUnordered<_>>().collect().await;
    let checked = |statuses: &[u16]| statuses.iter().filter(|&&status| status == 403).count();
    let (before, after) =
        statuses.split_at(statuses.iter().position(|&status| status == 303).unwrap());
    assert!(checked(&statuses) < 100 && checked(before) < checked(after), "{statuses:?}");
    assert_eq!(
        statuses.iter().filter(|&&status| status == 429).count(),
        1_000 - checked(&statuses)
    );
}

#[tokio::test]
async fn thousands_of_slow_connections_with_large_heads_take_bounded_memory() {
    const CONNECTIONS: u64 = 3_000;
    assert!(rlimit::increase_nofile_limit(2 * CONNECTIONS).unwrap() > CONNECTIONS + 500);
    let data = tempdir().unwrap();
    let server = Server::start(data.path()).await;
    add_links(&server, 0..1).await;
    let before = figure(&server, "status", "VmHWM:");
    let head = format!("GET /n0 HTTP/1.1\r\nPadding: {}", "a".repeat(60_000));
    let mut sockets = Vec::new();
    for _ in 0..CONNECTIONS {
        let mut socket =
            TcpStream::connect(server.url.trim_start_matches("http://")).await.unwrap();
        // The server may close before it has read everything.
        socket.write_all(head.as_bytes()).await.ok();
        sockets.push(socket);
    }
    assert_eq!(outcome(&server, 0).await, target(0));
    let large = server.request(Method::GET, "/n0").header("cookie", "a".repeat(30_000));
    assert_eq!(large.send().await.unwrap().status(), 302);
    let kilobytes = figure(&server, "status", "VmHWM:") - before;
    assert!(kilobytes < 80_000, "{kilobytes} KB");
}
