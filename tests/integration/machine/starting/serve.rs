//! `linnet serve` as a process.

use std::cell::RefCell;
use std::os::unix::fs::PermissionsExt;

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::json;
use tempfile::tempdir;

use crate::support::{Server, eventually, failure, linnet};

#[tokio::test]
async fn the_main_job_works_and_outlasts_a_restart() {
    let data = tempdir().unwrap();
    let server = Server::spawn(&mut linnet(&[], data.path())).await;
    let link = server.create(&json!({"url": "https://example.com/a?b=c"})).await.unwrap();
    let code = link["code"].as_str().unwrap();
    let token = link["manage_token"].as_str().unwrap();
    let path = format!("/{code}");
    let stats = format!("/v1/links/{code}/stats");
    assert_eq!(link["short_url"], format!("{}{path}", server.url));
    assert_eq!(server.visit(&path).await.headers()["location"], "https://example.com/a?b=c");

    let is_counted = async || server.read(&stats, token).await.unwrap()["clicks"] == 1;
    eventually("the click is counted", is_counted).await;
    let disable = server.request(Method::DELETE, &format!("/v1/links{path}")).bearer_auth(token);
    assert_eq!(disable.send().await.unwrap().status(), 204);
    assert_eq!(server.visit(&path).await.status(), 410);
    server.stop().await;

    let server = Server::start(data.path()).await;
    assert_eq!(server.visit(&path).await.status(), 410);
    assert_eq!(server.read(&stats, token).await.unwrap()["clicks"], 1);
}

#[tokio::test]
async fn a_stop_signal_loses_no_click_and_each_start_counts_on() {
    Server::stop_ignoring_hangups();
    let data = tempdir().unwrap();
    let mut server = Server::start(data.path()).await;
    server.create(&json!({"url": "example.com", "alias": "menu"})).await.unwrap();
    let redirected = RefCell::new(0);
    for (round, signal) in [(1, "TERM"), (2, "INT"), (3, "HUP")] {
        let visitor = async || {
            while let Ok(reply) = server.request(Method::GET, "/menu").send().await {
                assert_eq!(reply.status(), 302);
                if redirected.replace_with(|count| *count + 1) == round * 500 {
                    server.signal(signal).await;
                }
            }
        };
        join_all((0..8).map(|_| visitor())).await;
        assert!(server.exit_status().await.success());

        server = Server::start(data.path()).await;
        let redirected = *redirected.borrow();
        let clicks = async || server.clicks("/v1/links/menu/info").await;
        eventually("every click is counted", async || clicks().await >= redirected).await;
        assert_eq!(clicks().await, redirected);
    }
}

#[tokio::test]
async fn kill_9_during_creates_loses_no_acknowledged_link() {
    let data = tempdir().unwrap();
    let server = Server::start(data.path()).await;
    let acknowledged = RefCell::new(Vec::new());
    let creator = async |caller: u32| {
        for number in 0.. {
            let url = format!("https://example.com/{caller}/{number}");
            let Ok(link) = server.create(&json!({"url": url})).await else { return };
            acknowledged.borrow_mut().push((link["code"].as_str().unwrap().to_owned(), url));
            if acknowledged.borrow().len() == 150 {
                server.signal("KILL").await;
            }
        }
    };
    join_all((0..8).map(creator)).await;
    assert_eq!(server.exit_status().await.code(), None);

    let server = Server::start(data.path()).await;
    for (code, url) in acknowledged.take() {
        assert_eq!(server.visit(&format!("/{code}")).await.headers()["location"], url);
    }
}

#[tokio::test]
async fn the_data_folder_is_private_and_takes_one_server() {
    let parent = tempdir().unwrap();
    let data = parent.path().join("new/data");
    let _first = Server::start(&data).await;
    assert_eq!(data.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    for arguments in [&["serve"][..], &["keys", "reset-root"]] {
        let (code, message) = failure(&mut linnet(arguments, &data)).await;
        assert!(code == Some(1) && message.contains("another Linnet is using"), "{message}");
    }
}

#[tokio::test]
async fn the_root_key_is_shown_once_and_can_be_replaced() {
    let data = tempdir().unwrap();
    let first = Server::spawn(&mut linnet(&["serve"], data.path())).await;
    let key = first.announced("Root key").unwrap();
    first.create(&json!({"url": "example.com", "alias": "menu"})).await.unwrap();
    first.stop().await;

    let second = Server::spawn(&mut linnet(&["serve"], data.path())).await;
    assert_eq!(second.announced("Root key"), None);
    assert!(second.read("/v1/links/menu/info", &key).await.is_ok());
    second.stop().await;

    let output = linnet(&["keys", "reset-root"], data.path()).output().await.unwrap();
    let new_key = String::from_utf8(output.stdout).unwrap();
    let third = Server::spawn(&mut linnet(&["serve"], data.path())).await;
    assert!(third.read("/v1/links/menu/info", &key).await.is_err());
    assert!(third.read("/v1/links/menu/info", new_key.trim()).await.is_ok());
}

#[tokio::test]
async fn a_bad_setting_stops_the_start_and_says_why() {
    let data = tempdir().unwrap();
    let (code, message) =
        failure(linnet(&["serve"], data.path()).env("LINNET_ADMIN_KEY", "tiny-key")).await;
    assert!(
        code == Some(1)
            && message.contains("LINNET_ADMIN_KEY must be 16")
            && !message.contains("tiny-key")
    );
    for (flag, value, cause) in [
        ("--oidc-client-id", "linnet", "--oidc-issuer"),
        ("--base-url", "https://short.example/links", "no path"),
        ("--anonymous", "yes", "on or off"),
        ("--code-length", "3", "4 to 32"),
    ] {
        let (code, message) = failure(&mut linnet(&["serve", flag, value], data.path())).await;
        assert!(code == Some(2) && message.contains(cause), "{message}");
    }
}

#[tokio::test]
async fn an_archive_file_that_a_crash_left_half_written_is_deleted() {
    let data = tempdir().unwrap();
    Server::start(data.path()).await.stop().await;
    let hour = data.path().join("clicks/day=9000-01-01/00");
    std::fs::create_dir_all(&hour).unwrap();
    for name in ["whole.jsonl.gz", "half.jsonl.gz#1"] {
        std::fs::write(hour.join(name), "").unwrap();
    }
    Server::start(data.path()).await.stop().await;
    assert_eq!(crate::support::files_in(&hour), [hour.join("whole.jsonl.gz")]);
}
