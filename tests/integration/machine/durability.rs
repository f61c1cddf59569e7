//! What `linnet serve` does about a disk that is slow or full, and a `kill -9` at the worst moment.

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use jiff::SignedDuration;
use linnet_domain::Clock;
use linnet_service::Index;
use reqwest::Method;
use serde_json::json;
use tempfile::{NamedTempFile, tempdir};
use tokio::io::AsyncReadExt;
use tokio::time::timeout;

use crate::storage::fixtures::Fixture;
use crate::support::disk::Disk;
use crate::support::{App, Platform, ROOT_KEY, Server, eventually, failure};

#[tokio::test]
async fn no_write_is_acknowledged_before_its_sync_and_no_visitor_waits_for_one() {
    let data = tempdir().unwrap();
    let disk = Disk::new();
    let server = Server::spawn(disk.under(&mut Server::command(data.path()))).await;
    server.create(&json!({"url": "example.com", "alias": "menu"})).await.unwrap();
    for (method, path, body) in [
        (Method::POST, "/v1/links", json!({"url": "example.com", "alias": "new"})),
        (Method::POST, "/v1/batch", json!({"links": [{"url": "example.com"}]})),
        (Method::PATCH, "/v1/links/new", json!({"title": "New"})),
        (Method::DELETE, "/v1/links/new", json!({})),
    ] {
        disk.stall("links.sqlite");
        let write =
            || server.request(method.clone(), path).bearer_auth(ROOT_KEY).json(&body).send();
        let meanwhile = async {
            eventually("the write is synced", async || disk.is_sync_waiting()).await;
            for (path, status) in [("/unknown", 404), ("/MENU", 302), ("/menu.", 302)] {
                let visit = timeout(Duration::from_secs(30), server.visit(path));
                assert_eq!(visit.await.expect("a visit waits for no sync").status(), status);
            }
            disk.fail();
        };
        // An answer that did not wait for the sync could not know that it failed.
        let answer = tokio::join!(write(), meanwhile).0.unwrap().text().await.unwrap();
        assert!(answer.contains(r#""status":503"#), "{path}: {answer}");
        disk.mend();
        assert!(write().await.unwrap().status().is_success());
    }
}

#[tokio::test]
async fn no_click_is_counted_before_the_log_is_synced() {
    let data = tempdir().unwrap();
    let disk = Disk::new();
    let mut command = Server::command(data.path());
    let server = Server::spawn(disk.under(&mut command).args(["--metrics", "127.0.0.1:0"])).await;
    server.create(&json!({"url": "example.com", "alias": "menu"})).await.unwrap();
    disk.stall(".clicks");
    server.visit("/menu").await;
    eventually("the log is synced", async || disk.is_sync_waiting()).await;
    assert_eq!(server.visit("/menu").await.status(), 302);
    // A click that had been handed over would be waiting there, or else be counted.
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let metrics = client.get(server.announced("Metrics").unwrap()).send().await.unwrap();
    assert!(metrics.text().await.unwrap().contains("\nlinnet_click_log_bytes 0\n"));
    assert_eq!(server.clicks("/v1/links/menu/info").await, 0);
    disk.mend();
    eventually("both are counted", async || server.clicks("/v1/links/menu/info").await == 2).await;
}

#[tokio::test]
async fn a_stop_does_not_wait_for_counting_and_the_next_start_counts_the_rest() {
    let data = tempdir().unwrap();
    let disk = Disk::new();
    let log = NamedTempFile::new().unwrap();
    let mut command = Server::command(data.path());
    let server = Server::spawn(disk.under(&mut command).stderr(log.reopen().unwrap())).await;
    server.create(&json!({"url": "example.com", "alias": "menu"})).await.unwrap();
    disk.stall("summaries.sqlite");
    server.visit("/menu").await;
    eventually("counting is stuck", async || disk.is_sync_waiting()).await;
    server.visit("/menu").await;
    server.signal("TERM").await;
    eventually("the stop says so", async || has_logged(&log, "the next start counts them")).await;
    disk.mend();
    assert!(server.exit_status().await.success());

    let server = Server::start(data.path()).await;
    eventually("the rest is counted", async || server.clicks("/v1/links/menu/info").await >= 2)
        .await;
    server.stop().await;
    assert_eq!(Server::start(data.path()).await.clicks("/v1/links/menu/info").await, 2);
}

#[tokio::test]
async fn a_full_disk_is_named_at_the_start_and_leaves_the_folder_usable() {
    let new = tempdir().unwrap();
    let used = tempdir().unwrap();
    let old = Fixture::first().data();
    Server::start(used.path()).await.stop().await;
    let disk = Disk::new();
    disk.fill();
    for data in [new, used, old] {
        let (code, message) = failure(disk.under(&mut Server::command(data.path()))).await;
        assert!(code == Some(1) && message.contains("is full"), "{message}");
        Server::start(data.path()).await.stop().await;
    }
}

#[tokio::test]
async fn while_the_disk_is_full_links_redirect_and_writes_are_refused() {
    let data = tempdir().unwrap();
    let disk = Disk::new();
    let server = Server::spawn(disk.under(&mut Server::command(data.path()))).await;
    server.create(&json!({"url": "example.com", "alias": "menu"})).await.unwrap();
    disk.fill();
    let late = json!({"url": "example.com", "alias": "late"});
    let refusal =
        server.request(reqwest::Method::POST, "/v1/links").json(&late).send().await.unwrap();
    assert_eq!(refusal.status(), 503);
    assert!(refusal.text().await.unwrap().contains("disk is full"));
    assert_eq!(server.visit("/v1/ready").await.status(), 503);
    assert_eq!(server.visit("/menu").await.status(), 302);
    assert_eq!(server.visit("/late").await.status(), 404);

    disk.mend();
    server.create(&late).await.unwrap();
    server.visit("/late").await;
    eventually("counting goes on", async || server.clicks("/v1/links/late/info").await == 1).await;
}

#[tokio::test]
async fn a_conversion_that_is_killed_at_any_sync_ends_whole_at_the_next_start() {
    let fixture = Fixture::first();
    let disk = Disk::new();
    for sync in 1.. {
        let data = fixture.data();
        if starts_before(sync, &disk, &mut Server::command(data.path())).await {
            return assert!(sync > 20, "a conversion has many steps");
        }
        let app = App::on_data_folder(Platform::Machine, data).await;
        // As a server does in the background, if the build of the index was cut off.
        let a_minute = Clock::system().deadline_in(SignedDuration::from_mins(1));
        Index::new(app.store()).build(&a_minute).await.unwrap();
        fixture.assert_answers(&app).await;
    }
}

/// The server is killed at that sync, or else once it has started.
async fn starts_before(sync: u32, disk: &Disk, command: &mut tokio::process::Command) -> bool {
    disk.killing_at_sync(sync, command).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut process = command.spawn().unwrap();
    // It prints nothing until it has started.
    let has_started = process.stdout.take().unwrap().read(&mut [0]).await.unwrap() > 0;
    process.start_kill().ok();
    assert_eq!(process.wait().await.unwrap().code(), None);
    has_started
}

fn has_logged(log: &NamedTempFile, text: &str) -> bool {
    fs::read_to_string(log.path()).unwrap().contains(text)
}
