//! `linnet repair`.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use super::{add_links, faults, flip_text, outcome, target};
use crate::support::{ROOT_KEY, Server, files_in, linnet};

const LINKS: usize = 300;

/// The backup lacks the last link.
async fn folder_and_backup() -> (TempDir, PathBuf, String) {
    let folder = tempdir().unwrap();
    let data = folder.path().join("data");
    let backup = folder.path().join("old.linnet").display().to_string();
    let server = Server::start(&data).await;
    add_links(&server, 0..LINKS - 1).await;
    outcome(&server, 7).await;
    server.stop().await;
    assert!(
        linnet(&["backup", "--output", &backup], &data).output().await.unwrap().status.success()
    );
    let server = Server::start(&data).await;
    add_links(&server, LINKS - 1..LINKS).await;
    server.stop().await;
    (folder, data, backup)
}

async fn repair(data: &Path, flags: &[&str]) -> (bool, Value) {
    let output = linnet(&[&["repair", "--json"], flags].concat(), data).output().await.unwrap();
    (output.status.success(), serde_json::from_slice(&output.stdout).expect("it says what it did"))
}

async fn assert_whole(data: &Path) {
    assert_eq!(faults(data).await, None);
    let server = Server::start(data).await;
    assert_eq!(server.read("/v1/links", ROOT_KEY).await.unwrap()["count"], LINKS);
    assert_eq!(server.read("/v1/clicks", ROOT_KEY).await.unwrap()["clicks"][0]["code"], "n7");
    for number in 0..LINKS {
        assert_eq!(outcome(&server, number).await, target(number));
    }
}

#[tokio::test]
async fn a_backup_fills_the_gaps_and_newer_links_stay() {
    let (_folder, data, backup) = folder_and_backup().await;
    flip_text(&data.join("links.sqlite"), &target(7));
    fs::write(files_in(&data.join("clicks")).remove(0), "other").unwrap();
    fs::write(data.join("hashing-secret"), "").unwrap();
    flip_text(&data.join("folder.json"), "ready");
    let (is_whole, repaired) = repair(&data, &["--from", &backup]).await;
    assert!(is_whole && repaired["restored"].as_array().unwrap().len() == 3, "{repaired}");
    assert_whole(&data).await;
}

#[tokio::test]
async fn a_file_of_counts_that_cannot_be_opened_comes_from_the_backup() {
    let (_folder, data, backup) = folder_and_backup().await;
    flip_text(&data.join("summaries.sqlite"), "CREATE TABLE");
    fs::remove_file(data.join("limits.sqlite")).unwrap();
    assert_eq!(
        repair(&data, &["--from", &backup]).await.1["incomplete"],
        json!(["summaries", "limits"])
    );
    assert_eq!(Server::start(&data).await.clicks("/v1/links/n7/info").await, 1);
}

#[tokio::test]
async fn a_page_of_rows_or_of_an_index_that_is_wiped_costs_no_link() {
    // The first bytes of a table's leaves, and of an index's.
    for kind in [0x0D, 0x0A] {
        let (_folder, data, backup) = folder_and_backup().await;
        let mut bytes = fs::read(data.join("links.sqlite")).unwrap();
        let has_link = |page: &[u8]| page.windows(10).any(|text| text == b"link#@#n10");
        bytes.chunks_mut(4_096).find(|page| page[0] == kind && has_link(page)).unwrap().fill(0);
        fs::write(data.join("links.sqlite"), bytes).unwrap();
        assert!(faults(&data).await.unwrap().contains("links.sqlite is damaged"));
        assert!(repair(&data, &["--from", &backup]).await.0);
        assert_whole(&data).await;
    }
}

#[tokio::test]
async fn without_a_backup_a_lost_file_is_given_up_but_an_address_stays_taken() {
    let (_folder, data, _) = folder_and_backup().await;
    flip_text(&data.join("links.sqlite"), &target(7));
    fs::remove_dir_all(data.join("clicks")).unwrap();
    let (is_whole, repaired) = repair(&data, &[]).await;
    assert!(!is_whole && repaired["dropped"][0].as_str().unwrap().ends_with(".parquet"));
    assert_eq!(repaired["still_damaged"], json!([r#""link#@#n7" "link" in the links table"#]));
    assert!(faults(&data).await.unwrap().contains("has 1 fault"));
    let server = Server::start(&data).await;
    assert!(server.create(&json!({"url": "thief.example", "alias": "n7"})).await.is_err());
    assert!(outcome(&server, 7).await.starts_with('5'));
}
