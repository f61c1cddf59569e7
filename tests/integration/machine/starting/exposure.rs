//! What a start assumes about who can reach the server, and the settings that it refuses.

use std::fs::{self, File};

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::support::{ROOT_KEY, Server, failure};

const SECRET: &str = "LINNET_HASHING_SECRET";

async fn status(request: RequestBuilder) -> u16 {
    request.send().await.unwrap().status().as_u16()
}

async fn as_root(server: &Server, path: &str, body: Value) -> Value {
    let reply = server.request(Method::POST, path).bearer_auth(ROOT_KEY).json(&body).send().await;
    reply.unwrap().error_for_status().unwrap().json().await.unwrap()
}

#[tokio::test]
async fn strangers_make_no_links_unless_that_is_asked_for() {
    let forwarded = Some(("x-forwarded-for", "203.0.113.7"));
    for (flags, header, expected) in [
        ("", None, 201),
        ("", forwarded, 401),
        ("", Some(("forwarded", "for=203.0.113.7")), 401),
        ("", Some(("host", "go.example")), 401),
        ("--base-url http://go.example", None, 401),
        ("--base-url https://go.example --trusted-proxies 127.0.0.1", None, 401),
        ("--base-url https://go.example --trusted-proxies none --anonymous on", forwarded, 201),
    ] {
        let data = tempdir().unwrap();
        let server =
            Server::spawn(Server::command(data.path()).args(flags.split_whitespace())).await;
        let send = |method, path| {
            let request = server.request(method, path);
            header.into_iter().fold(request, |request, (name, value)| request.header(name, value))
        };
        let create = send(Method::POST, "/v1/links").json(&json!({"url": "example.com"}));
        assert_eq!(status(create).await, expected, "{flags} {header:?}");
        let front_page = status(send(Method::GET, "/app/")).await;
        assert_eq!(front_page == 200, expected == 201, "{flags} {header:?}");
    }
}

#[tokio::test]
async fn an_https_base_url_needs_its_proxy_named() {
    let data = tempdir().unwrap();
    let (code, message) =
        failure(Server::command(data.path()).args(["--base-url", "https://go.example"])).await;
    assert!(code == Some(2) && message.contains("--trusted-proxies 127.0.0.1"), "{message}");
    assert_eq!(fs::read_dir(data.path()).unwrap().count(), 0);
}

#[tokio::test]
async fn behind_a_proxy_on_the_same_machine_visitors_are_told_apart() {
    let data = tempdir().unwrap();
    let server =
        Server::spawn(Server::command(data.path()).args(["--base-url", "http://go.example"])).await;
    server.create_as_root(&json!({"url": "example.com", "alias": "menu"})).await;
    server
        .create_as_root(&json!({"url": "example.com", "alias": "locked", "password": "right"}))
        .await;
    let from = |visitor: u8, method, path| {
        server.request(method, path).header("x-forwarded-for", format!("203.0.113.{visitor}"))
    };
    for visitor in (1..=50).chain([7; 4]) {
        assert_eq!(status(from(visitor, Method::GET, "/menu")).await, 302);
    }
    assert_eq!(as_root(&server, "/v1/erasures", json!({"ip": "203.0.113.7"})).await["erased"], 5);
    assert_eq!(server.read("/v1/links/menu/stats", ROOT_KEY).await.unwrap()["uniques"], 50);

    let guess = async |visitor, password| {
        let form = format!("visit=/locked&password={password}");
        status(from(visitor, Method::POST, "/app/unlock").body(form)).await
    };
    while guess(1, "wrong").await != 429 {}
    assert_eq!(guess(2, "right").await, 303);
}

#[tokio::test]
async fn only_a_trusted_proxy_can_name_the_domain_in_a_header() {
    for (proxies, target) in
        [("127.0.0.1", "https://shop.example/"), ("none", "https://example.com/")]
    {
        let data = tempdir().unwrap();
        let server =
            Server::spawn(Server::command(data.path()).args(["--trusted-proxies", proxies])).await;
        as_root(&server, "/v1/domains", json!({"host": "go.example", "skip_verification": true}))
            .await;
        server.create_as_root(&json!({"url": "example.com", "alias": "menu"})).await;
        server
            .create_as_root(
                &json!({"url": "shop.example", "alias": "menu", "domain": "go.example"}),
            )
            .await;
        for (name, value) in [
            ("x-forwarded-host", "go.example"),
            ("x-forwarded-host", "Go.Example:443, inner.example"),
            ("forwarded", r#"for=203.0.113.7;Host="go.example";proto=https"#),
        ] {
            let reply = server.request(Method::GET, "/menu").header(name, value).send().await;
            assert_eq!(reply.unwrap().headers()["location"], target, "{value}");
        }
    }
}

#[tokio::test]
async fn a_base_url_that_is_a_branded_domain_is_refused_with_the_links_that_it_would_hide() {
    let data = tempdir().unwrap();
    let server = Server::start(data.path()).await;
    as_root(&server, "/v1/domains", json!({"host": "go.example", "skip_verification": true})).await;
    server
        .create_as_root(&json!({"url": "shop.example", "alias": "menu", "domain": "go.example"}))
        .await;
    server.stop().await;

    let (code, message) =
        failure(Server::command(data.path()).args(["--base-url", "http://go.example"])).await;
    assert!(code == Some(1) && message.contains("go.example/menu"), "{message}");
    Server::start(data.path()).await.stop().await;
}

#[tokio::test]
async fn a_misspelt_variable_is_named_at_the_start() {
    let folder = tempdir().unwrap();
    let log = folder.path().join("log");
    let mut command = Server::command(&folder.path().join("data"));
    command.env("LINNET_ANONYMUS", "off").env("LINNET_SERVER", "http://127.0.0.1:1");
    Server::spawn(command.stderr(File::create(&log).unwrap())).await.stop().await;
    let log = fs::read_to_string(log).unwrap();
    assert!(log.contains(
        "LINNET_ANONYMUS is not a setting, so it has no effect; did you mean LINNET_ANONYMOUS?"
    ));
    assert_eq!(log.matches("is not a setting").count(), 1, "{log}");
}

#[tokio::test]
async fn the_hashing_secret_changes_only_on_purpose() {
    let data = tempdir().unwrap();
    let start = |secret: Option<&str>| {
        let mut command = Server::command(data.path());
        command.envs(secret.map(|secret| (SECRET, secret.repeat(32))));
        command
    };
    Server::spawn(&mut start(Some("a"))).await.stop().await;
    for secret in [Some("b"), None, Some("a")] {
        let (code, message) = failure(&mut start(secret)).await;
        assert!(code == Some(1) && message.contains("--change-hashing-secret"), "{message}");
        Server::spawn(start(secret).arg("--change-hashing-secret")).await.stop().await;
        Server::spawn(&mut start(secret)).await.stop().await;
    }
}
