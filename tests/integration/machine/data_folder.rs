//! What the data folder must hold, and what it must not.

use std::path::Path;

use reqwest::Method;
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::storage::fixtures::Fixture;
use crate::support::{ROOT_KEY, Server, copy_folder, eventually, failure, files_in, text_of};

fn holds(folder: &Path, text: &str) -> bool {
    let is_table = |file: &&std::path::PathBuf| file.to_string_lossy().contains(".sqlite");
    files_in(folder).iter().filter(is_table).any(|file| text_of(file).contains(text))
}

async fn send(server: &Server, method: Method, path: &str, body: Value) {
    let reply = server.request(method, path).bearer_auth(ROOT_KEY).json(&body).send().await;
    reply.unwrap().error_for_status().unwrap();
}

#[tokio::test]
async fn a_missing_or_empty_database_or_secret_stops_the_start_and_is_named() {
    let current = tempdir().unwrap();
    let old = Fixture::first().data();
    Server::start(current.path()).await.stop().await;
    let current_files = ["links.sqlite", "summaries.sqlite", "limits.sqlite", "hashing-secret"];
    for (whole, names) in
        [(current, &current_files[..]), (old, &["tables.sqlite", "hashing-secret"])]
    {
        for (name, is_kept_empty) in names.iter().flat_map(|name| [(name, false), (name, true)]) {
            let data = tempdir().unwrap();
            copy_folder(whole.path(), data.path());
            let file = data.path().join(name);
            if is_kept_empty { std::fs::write(&file, "") } else { std::fs::remove_file(&file) }
                .unwrap();
            // A refusal must not make the folder pass the second time.
            for _ in 0..2 {
                let (code, message) = failure(&mut Server::command(data.path())).await;
                assert!(code == Some(1) && message.contains(name), "{name}: {message}");
            }
        }
    }
}

#[tokio::test]
async fn after_a_clean_stop_the_main_files_hold_everything() {
    Server::stop_ignoring_hangups();
    let data = tempdir().unwrap();
    for signal in ["TERM", "HUP", "INT"] {
        let server = Server::start(data.path()).await;
        server.create(&json!({"url": format!("example.com/after-{signal}")})).await.unwrap();
        server.signal(signal).await;
        assert!(server.exit_status().await.success(), "{signal}");
        let files = files_in(data.path());
        assert!(!files.iter().any(|file| file.to_string_lossy().ends_with("-wal")), "{files:?}");
        assert!(holds(data.path(), &format!("after-{signal}")));
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn under_nohup_a_hangup_stays_ignored() {
    let data = tempdir().unwrap();
    let mut command = tokio::process::Command::new("nohup");
    command.arg(env!("CARGO_BIN_EXE_linnet")).env_clear().kill_on_drop(true);
    command.env("LINNET_DATA", data.path()).env("LINNET_LISTEN", "127.0.0.1:0");
    let server = Server::spawn(&mut command).await;
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.id())).unwrap();
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:")).unwrap();
    assert_eq!(u64::from_str_radix(ignored.trim(), 16).unwrap() & 1, 1, "SIGHUP is the lowest bit");
    server.signal("HUP").await;
    assert_eq!(server.visit("/unknown").await.status(), 404);
}

#[tokio::test]
async fn what_is_erased_cannot_be_read_in_the_files() {
    let data = tempdir().unwrap();
    let server = Server::start(data.path()).await;
    let url = format!("example.com/private-target?{}private-end", "a".repeat(6_000));
    let link = json!({"url": url, "alias": "menu", "title": "private-title", "editable": true});
    send(&server, Method::POST, "/v1/links", link).await;
    let edit = json!({"url": "example.com/private-later", "title": "private-edit"});
    send(&server, Method::PATCH, "/v1/links/menu", edit).await;
    assert!(holds(data.path(), "private-"));
    send(&server, Method::POST, "/v1/links/menu/erase", json!({})).await;
    assert!(!holds(data.path(), "private-"));
}

#[tokio::test]
async fn stray_copies_of_erased_links_go_soon_after_or_at_a_stop() {
    // In no order, so that pages are split again and again, which is what leaves copies.
    let link = |number: usize| {
        let code = number * 7_919 % 1_000;
        let kind = if code.is_multiple_of(5) { "private" } else { "public" };
        json!({"url": format!("example.com/{kind}-{}", "a".repeat(number % 300)), "alias": code.to_string()})
    };
    for is_stopped in [false, true] {
        let data = tempdir().unwrap();
        let server = Server::start(data.path()).await;
        let links: Vec<_> = (0..1_000).map(link).collect();
        send(&server, Method::POST, "/v1/batch", json!({"links": links})).await;
        for code in (0..1_000).step_by(5) {
            send(&server, Method::POST, &format!("/v1/links/{code}/erase"), json!({})).await;
        }
        if is_stopped {
            server.stop().await;
        }
        eventually("the file is rewritten", async || !holds(data.path(), "private-")).await;
        assert!(holds(data.path(), "public-"));
    }
}
