//! What `linnet serve` does about a disk that is slow or full, and a `kill -9` at the worst moment.

use std::pin::pin;
use std::process::Stdio;
use std::time::Duration;

use reqwest::Method;
use serde_json::json;
use tempfile::tempdir;
use tokio::io::AsyncReadExt;
use tokio::time::timeout;

use crate::storage::fixtures::Fixture;
use crate::support::disk::Disk;
use crate::support::{App, Home, ROOT_KEY, Server, eventually, failure};

#[tokio::test]
async fn no_write_is_acknowledged_before_its_sync_and_no_visitor_waits_for_one() {
    let (data, disk) = (tempdir().unwrap(), Disk::new());
    let server = Server::spawn(disk.under(&mut Server::command(data.path()))).await;
    server.create(&json!({"url": "example.com", "alias": "menu"})).await.unwrap();
    for (method, path, body) in [
        (Method::POST, "/v1/links", json!({"url": "example.com", "alias": "new"})),
        (Method::POST, "/v1/batch", json!({"links": [{"url": "example.com"}]})),
        (Method::PATCH, "/v1/links/new", json!({"title": "New"})),
        (Method::DELETE, "/v1/links/new", json!({})),
    ] {
        disk.stall();
        let mut write = pin!(server.request(method, path).bearer_auth(ROOT_KEY).json(&body).send());
        let meanwhile = async {
            eventually("the write is synced", async || disk.is_sync_waiting()).await;
            for (path, status) in [("/unknown", 404), ("/MENU", 302), ("/menu.", 302)] {
                let visit = timeout(Duration::from_secs(30), server.visit(path));
                assert_eq!(visit.await.expect("a visit waits for no sync").status(), status);
            }
            // Time for an answer that was sent too early to arrive.
            tokio::time::sleep(Duration::from_millis(200)).await;
        };
        tokio::select! {
            _ = &mut write => panic!("{path} was answered before its sync had ended"),
            () = meanwhile => disk.mend(),
        }
        assert!(write.await.unwrap().status().is_success());
    }
}

#[tokio::test]
async fn a_full_disk_is_named_at_the_start_and_leaves_the_folder_usable() {
    let (new, used, old) = (tempdir().unwrap(), tempdir().unwrap(), Fixture::first().data());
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
    let (data, disk) = (tempdir().unwrap(), Disk::new());
    let server = Server::spawn(disk.under(&mut Server::command(data.path()))).await;
    server.create(&json!({"url": "example.com", "alias": "menu"})).await.unwrap();
    disk.fill();
    let late = json!({"url": "example.com", "alias": "late"});
    assert_eq!(server.create(&late).await.unwrap_err().status().unwrap(), 503);
    assert_eq!(server.visit("/menu").await.status(), 302);
    assert_eq!(server.visit("/late").await.status(), 404);

    disk.mend();
    server.create(&late).await.unwrap();
    server.visit("/late").await;
    eventually("counting goes on", async || server.clicks("/v1/links/late/info").await == 1).await;
}

#[tokio::test]
async fn a_conversion_that_is_killed_at_any_sync_ends_whole_at_the_next_start() {
    let (fixture, disk) = (Fixture::first(), Disk::new());
    for sync in 1.. {
        let data = fixture.data();
        let mut command = Server::command(data.path());
        disk.killing_at_sync(sync, &mut command).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = command.spawn().unwrap();
        // It prints nothing until it has started.
        let has_started = process.stdout.take().unwrap().read(&mut [0]).await.unwrap() > 0;
        process.start_kill().ok();
        assert_eq!(process.wait().await.unwrap().code(), None);
        if has_started {
            return assert!(sync > 20, "a conversion has many steps");
        }
        fixture.assert_answers(&App::on_data_folder(Home::Machine, data).await).await;
    }
}
