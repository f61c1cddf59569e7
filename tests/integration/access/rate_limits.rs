use futures_util::future::join_all;
use jiff::SignedDuration;
use reqwest::Method;
use serde_json::json;

use crate::support::{
    App, Call, Platform, Server, apply, get, linnet, on_both_platforms, post, request,
};

fn create() -> Call {
    post("/v1/links", json!({"url": "example.com"}))
}

#[apply(on_both_platforms)]
async fn of_200_concurrent_creates_over_two_instances_30_are_admitted(platform: Platform) {
    let app = App::start_with(platform, |policy| policy.settings.rate_limit = 30).await;
    let instances = [app.create_instance(), app.create_instance()];
    app.set_time("2030-01-01T00:00:59Z");
    let replies = join_all((0..200).map(|number| instances[number % 2].send(create()))).await;

    let (admitted, refused): (Vec<_>, Vec<_>) =
        replies.iter().partition(|reply| reply.status == 201);
    assert_eq!((admitted.len(), app.link_rows().await.len()), (30, 30));
    refused
        .iter()
        .for_each(|reply| reply.assert_problem(429, "rate_limited", "30 links from one address"));

    app.wait(SignedDuration::from_millis(58_500));
    assert_eq!(app.send(create()).await.header("retry-after"), "2");
    app.wait(SignedDuration::from_secs(2));
    assert_eq!(app.send(create()).await.status, 201);
}

#[apply(on_both_platforms)]
async fn a_clock_that_is_set_back_makes_nobody_wait_longer_than_a_minute(platform: Platform) {
    let app = App::start_with(platform, |policy| policy.settings.rate_limit = 1).await;
    app.set_time("2030-01-02T00:00:00Z");
    assert_eq!(app.send(create()).await.status, 201);
    app.set_time("2030-01-01T00:00:00Z");
    assert_eq!(app.send(create()).await.status, 201);
    assert_eq!(app.send(create()).await.header("retry-after"), "60");
}

#[apply(on_both_platforms)]
async fn an_address_is_limited_alone_and_ipv6_by_its_64(platform: Platform) {
    let app = App::start_with(platform, |policy| policy.settings.rate_limit = 1).await;
    for (address, status) in [
        ("192.0.2.1", 201),
        ("::ffff:192.0.2.1", 429),
        ("192.0.2.2", 201),
        ("2001:db8:0:1::1", 201),
        ("2001:db8:0:1:ffff::2", 429),
        ("2001:db8:0:2::1", 201),
    ] {
        assert_eq!(app.send(create().from(address)).await.status, status, "{address}");
    }
    assert_eq!(app.send(create().from("192.0.2.1").by_root()).await.status, 201);
    let counters = format!("{:?}", app.rows(linnet_store::backend::Table::Limits).await);
    assert!(
        counters.contains("creates#") && !counters.contains("192.0") && !counters.contains("2001:")
    );
}

#[apply(on_both_platforms)]
async fn a_key_is_limited_in_its_writes_but_can_still_read_and_disable(platform: Platform) {
    let app = App::start_with(platform, |policy| policy.settings.key_rate_limit = 2).await;
    let busy = app.key("shop", "write").await;
    let idle = app.key("shop", "write").await;
    app.send(post("/v1/links", json!({"url": "example.com", "alias": "sale"})).bearer(&busy)).await;
    app.send(create().bearer(&busy)).await;

    app.send(create().bearer(&busy)).await.assert_problem(429, "rate_limited", "one key");
    assert_eq!(app.send(create().bearer(&idle)).await.status, 201);
    assert_eq!(app.send(get("/v1/stats").bearer(&busy)).await.status, 200);
    assert_eq!(app.send(request("DELETE", "/v1/links/sale").bearer(&busy)).await.status, 204);
}

#[apply(on_both_platforms)]
async fn abuse_reports_are_limited_and_redirects_never_touch_the_limiter(platform: Platform) {
    let app = App::start_with(platform, |policy| policy.settings.rate_limit = 1).await;
    app.send(post("/v1/links", json!({"url": "example.com", "alias": "sale"}))).await;
    for status in [202, 429] {
        let report = post(
            "/v1/abuse-reports",
            json!({"short_url": "https://short.example/sale", "reason": "spam"}),
        );
        assert_eq!(app.send(report).await.status, status);
    }
    let form = app
        .send(request("POST", "/app/report").body("short_url=short.example/sale&reason=spam"))
        .await;
    assert_eq!((form.status, form.header("retry-after")), (429, "60"));

    let counters = app.rows(linnet_store::backend::Table::Limits).await;
    for _ in 0..5 {
        assert_eq!(app.send(get("/sale")).await.status, 302);
    }
    assert_eq!(app.rows(linnet_store::backend::Table::Limits).await, counters);
}

#[tokio::test]
async fn a_forged_forwarding_header_does_not_reset_the_limit() {
    for (proxies, suffix) in [("", ""), ("127.0.0.1", ", 203.0.113.7")] {
        let data = tempfile::tempdir().unwrap();
        let server = Server::spawn(&mut linnet(
            &["serve", "--anonymous", "on", "--rate-limit", "1", "--trusted-proxies", proxies],
            data.path(),
        ))
        .await;
        for (forged, status) in [("192.0.2.1", 201), ("192.0.2.2", 429)] {
            let create =
                server.request(Method::POST, "/v1/links").json(&json!({"url": "example.com"}));
            let create = create
                .header("x-forwarded-for", format!("{forged}{suffix}"))
                .header("x-linnet-address", forged);
            assert_eq!(create.send().await.unwrap().status(), status);
        }
    }
}
