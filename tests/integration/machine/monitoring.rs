//! Metrics, readiness, JSON logs, and what a proxy asks. `tests/server` runs Prometheus and Caddy.

use std::collections::BTreeMap;
use std::fs;

use jiff::SignedDuration;
use reqwest::Method;
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::support::{
    App, Fault, Platform, ROOT_KEY, Receiver, Server, apply, eventually, failure, get,
    on_both_platforms, post, request,
};

async fn metrics(server: &Server) -> BTreeMap<String, f64> {
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let text = client
        .get(server.announced("Metrics").unwrap())
        .send()
        .await
        .unwrap()
        .text()
        .await
        .unwrap();
    let samples =
        text.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.rsplit_once(' '));
    samples.map(|(name, value)| (name.to_owned(), value.parse().unwrap())).collect()
}

#[tokio::test]
async fn metrics_follow_what_happens_and_no_request_adds_a_series() {
    let data = tempdir().unwrap();
    let receiver = Receiver::start().await;
    let server =
        Server::spawn(Server::command(data.path()).args(["--metrics", "127.0.0.1:0"])).await;
    let at_start = metrics(&server).await;
    let webhook = json!({"url": receiver.url, "events": ["link.created"]});
    server
        .request(Method::POST, "/v1/webhooks")
        .bearer_auth(ROOT_KEY)
        .json(&webhook)
        .send()
        .await
        .unwrap();
    server.create_as_root(&json!({"url": "example.com", "alias": "menu"})).await;
    fs::write(data.path().join("clicks"), "").unwrap();
    for path in ["/menu", "/menu", "/menu", "/metrics"] {
        server.visit(path).await;
    }
    server
        .request(Method::from_bytes(b"ODD").unwrap(), "/v1/odd")
        .header("host", "odd.example")
        .send()
        .await
        .unwrap();

    let value = async |name: &str| metrics(&server).await[name];
    eventually("the webhook is sent", async || {
        value("linnet_webhook_attempts_total{result=\"delivered\"}").await == 1.0
    })
    .await;
    eventually("counting is seen to fail", async || value("linnet_ready").await == 0.0).await;
    let now = metrics(&server).await;
    assert!(now.keys().eq(at_start.keys()));
    for (name, expected) in [
        (r#"linnet_requests_total{function="redirect",status="3xx"}"#, 3.0),
        (r#"linnet_requests_total{function="redirect",status="4xx"}"#, 1.0),
        (r#"linnet_requests_total{function="create",status="2xx"}"#, 1.0),
        (r#"linnet_requests_total{function="manage",status="4xx"}"#, 1.0),
        (r#"linnet_request_duration_seconds_count{function="redirect"}"#, 4.0),
        (r#"linnet_cache_lookups_total{result="hit"}"#, 2.0),
        (r#"linnet_cache_lookups_total{result="miss"}"#, 2.0),
    ] {
        assert_eq!(now[name], expected, "{name}");
    }
    assert!(now["linnet_counting_lag_seconds"] > 0.0 && now["linnet_click_log_bytes"] > 0.0);
    assert!((1.0..now["linnet_disk_size_bytes"]).contains(&now["linnet_disk_available_bytes"]));
    assert!(
        server.visit("/v1/ready").await.text().await.unwrap().contains("clicks cannot be counted")
    );

    fs::remove_file(data.path().join("clicks")).unwrap();
    eventually("it is ready again", async || server.visit("/v1/ready").await.status() == 200).await;
    eventually("nothing waits", async || value("linnet_counting_lag_seconds").await == 0.0).await;
    assert_eq!(server.clicks("/v1/stats").await, 3);
}

#[tokio::test]
async fn readiness_reads_and_writes_the_store_at_most_once_a_second() {
    let app = App::on_aws().await;
    for operation in ["Query", "UpdateItem"] {
        app.network().fail(operation, usize::MAX, Fault::Unreachable);
        app.send(get("/v1/ready")).await.assert_problem(503, "unavailable", "database");
        assert_eq!(app.send(get("/v1/health")).await.status, 200);
        app.network().heal();
        assert_eq!(app.send(get("/v1/ready")).await.status, 503);
        app.wait(SignedDuration::from_secs(1));
    }
    assert_eq!(app.send(get("/v1/ready")).await.status, 200);
}

#[apply(on_both_platforms)]
async fn certificates_are_for_the_default_domain_and_verified_ones_even_when_retired(
    platform: Platform,
) {
    let app = App::start(platform).await;
    for host in ["go.example", "retired.example"] {
        app.domain("ours", host).await;
    }
    app.send(request("DELETE", "/v1/domains/retired.example").by_root()).await;
    app.send(post("/v1/domains", json!({"host": "pending.example"})).by_root()).await.json(201);
    for (status, hosts) in [
        (
            200,
            &["short.example", "alias.example", "GO.example", "www.go.example", "retired.example"]
                [..],
        ),
        (
            404,
            &["pending.example", "a.go.example", "other.example", "192.0.2.1", "localhost", "a/b"],
        ),
    ] {
        for host in hosts {
            assert_eq!(
                app.send(get(&format!("/v1/tls-check?domain={host}"))).await.status,
                status,
                "{host}"
            );
        }
    }
}

#[tokio::test]
async fn with_json_logs_even_a_failed_start_is_json() {
    let data = tempdir().unwrap();
    let (code, log) =
        failure(Server::command(data.path()).args(["--log-format", "json", "--geoip", "no\nfile"]))
            .await;
    let line: Value = log.parse().unwrap();
    assert_eq!((code, &line["level"]), (Some(1), &json!("ERROR")));
    assert!(line["error"].as_str().unwrap().contains("no\nfile"));
}
