//! Files that are gone, cut short or damaged as a whole.

use std::fs;

use linnet_store_sqlite::Snapshot;
use reqwest::Method;
use serde_json::json;
use tempfile::{TempDir, tempdir};

use super::{add_links, complaint, faults, flip, kill, outcome, target};
use crate::support::{ROOT_KEY, Server, copy_folder, eventually, failure, files_in};

/// The link `n0` was disabled, and `n1` to `n4` were made, just before the crash.
async fn crashed_folder() -> TempDir {
    let [data, copy] = [(); 2].map(|()| tempdir().unwrap());
    let server = Server::start(data.path()).await;
    add_links(&server, 0..1).await;
    server.stop().await;
    let server = Server::start(data.path()).await;
    // A reader keeps the log from being folded.
    let _reader = Snapshot::take(data.path()).unwrap();
    server.request(Method::DELETE, "/v1/links/n0").bearer_auth(ROOT_KEY).send().await.unwrap();
    for number in 1..5 {
        add_links(&server, number..number + 1).await;
    }
    kill(server).await;
    copy_folder(data.path(), copy.path());
    copy
}

#[tokio::test]
async fn a_damaged_or_lost_log_is_noticed_and_its_commits_are_made_again() {
    for is_lost in [false, true] {
        let data = crashed_folder().await;
        let log = data.path().join("links.sqlite-wal");
        if is_lost {
            fs::remove_file(&log).unwrap()
        } else {
            flip(&log, 8 * 200)
        }
        for _ in 0..2 {
            assert!(
                faults(data.path())
                    .await
                    .unwrap()
                    .contains("links.sqlite-wal is damaged or missing")
            );
        }
        let server = Server::start(data.path()).await;
        assert_eq!(
            [outcome(&server, 0).await, outcome(&server, 4).await],
            ["410".to_owned(), target(4)]
        );
        assert_eq!(server.read("/v1/links", ROOT_KEY).await.unwrap()["count"], 5);
        assert_eq!(faults(data.path()).await, None);
    }
}

#[tokio::test]
async fn a_database_that_is_further_behind_than_the_second_copy_reaches_is_refused() {
    let [data, earlier] = [(); 2].map(|()| tempdir().unwrap());
    Server::start(data.path()).await.stop().await;
    copy_folder(data.path(), earlier.path());
    let data = crashed_folder().await;
    fs::remove_file(data.path().join("links.sqlite-wal")).unwrap();
    fs::copy(earlier.path().join("links.sqlite"), data.path().join("links.sqlite")).unwrap();
    let (_, message) = failure(&mut Server::command(data.path())).await;
    assert!(message.contains("links.sqlite has lost changes"), "{message}");
}

#[tokio::test]
async fn the_logs_are_emptied_while_the_server_is_idle() {
    let data = tempdir().unwrap();
    let server = Server::start(data.path()).await;
    add_links(&server, 0..100).await;
    let is_empty = |name| data.path().join(name).metadata().unwrap().len() == 0;
    eventually("they are empty", async || {
        is_empty("links.sqlite-wal") && is_empty("links.sqlite-redo")
    })
    .await;
}

async fn folder_with_a_click() -> TempDir {
    let data = tempdir().unwrap();
    let server = Server::start(data.path()).await;
    add_links(&server, 0..3).await;
    outcome(&server, 0).await;
    server.stop().await;
    data
}

#[tokio::test]
async fn a_deleted_archive_is_missed_by_a_check_and_by_the_server() {
    let data = folder_with_a_click().await;
    fs::remove_dir_all(data.path().join("clicks")).unwrap();
    assert!(faults(data.path()).await.unwrap().contains(".parquet is missing"));
    let server = Server::start(data.path()).await;
    eventually("it is missed", async || complaint(&server).await.contains("damaged")).await;
}

#[tokio::test]
async fn half_a_hashing_secret_is_never_used() {
    let data = folder_with_a_click().await;
    let file = data.path().join("hashing-secret");
    let secret = fs::read(&file).unwrap();
    fs::write(&file, &secret[..secret.len() / 2]).unwrap();
    assert!(faults(data.path()).await.unwrap().contains("hashing-secret"));
    assert!(failure(&mut Server::command(data.path())).await.1.contains("hashing-secret"));
}

#[tokio::test]
async fn a_damaged_index_is_built_anew_while_the_server_runs() {
    let data = folder_with_a_click().await;
    let index = rusqlite::Connection::open(data.path().join("index.sqlite")).unwrap();
    assert_ne!(index.execute("UPDATE items SET checksum = 1", []).unwrap(), 0);
    drop(index);
    let server = Server::start(data.path()).await;
    let count = async || server.read("/v1/links", ROOT_KEY).await.map(|list| list["count"].clone());
    eventually("lists work again", async || {
        count().await.inspect(|count| assert_eq!(count, &json!(3))).is_ok()
    })
    .await;
    assert_eq!(files_in(&data.path().join("clicks")).len(), 1);
    assert_eq!(faults(data.path()).await, None);
}
