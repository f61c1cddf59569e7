use jiff::SignedDuration;
use linnet_domain::staleness::FUNCTION_CACHE;
use linnet_redirector::ClickSource;
use serde_json::json;

use crate::support::{App, Platform, apply, get, on_both_platforms, request};

const NOT_STORED: &str = "private, no-store, max-age=0";

#[tokio::test]
async fn a_miss_costs_one_read_once_warm_and_a_hit_costs_none() {
    let app = App::on_aws().await;
    app.alias("menu").await;
    let redirect = app.redirect_instance(ClickSource::Edge);
    redirect.send(get("/warm-up")).await;
    app.network().take_calls();

    redirect.send(get("/menu")).await;
    assert_eq!(app.network().take_operations(), ["GetItem"]);
    redirect.send(get("/menu?fbclid=1")).await.assert_redirects_to("https://example.com/menu");
    assert_eq!(app.network().take_operations(), [""; 0]);
}

#[tokio::test]
async fn an_edit_drops_only_its_own_link_from_the_cache() {
    let app = App::on_aws().await;
    let paths: Vec<_> = (0..20).map(|number| format!("/link{number}")).collect();
    for path in &paths {
        app.alias(&path[1..]).await;
        app.send(request("HEAD", path)).await;
    }
    app.send(request("DELETE", "/v1/links/link0").by_root()).await;
    app.network().take_calls();
    for path in &paths {
        let status = app.send(request("HEAD", path)).await.status;
        assert_eq!(status, if path == "/link0" { 410 } else { 302 });
    }
    // Links share counters by their hash, so now and then another is read again too.
    assert!((1..=3).contains(&app.network().take_calls().len()));
}

#[apply(on_both_platforms)]
async fn another_instance_sees_a_disable_when_its_cache_runs_out(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("menu").await;
    let redirect = app.redirect_instance(ClickSource::Edge);
    redirect.send(get("/menu")).await;
    app.send(request("DELETE", "/v1/links/menu").by_root()).await;

    assert_eq!(redirect.send(get("/menu")).await.status, 302);
    app.wait(FUNCTION_CACHE);
    assert_eq!(redirect.send(get("/menu")).await.status, 410);
}

#[apply(on_both_platforms)]
async fn the_cdn_may_keep_only_an_exact_visit_that_it_logs_itself(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("menu").await;
    let edge = app.redirect_instance(ClickSource::Edge);
    let kept = edge.send(get("/menu")).await;
    assert_eq!(kept.header("cache-control"), "public, max-age=0, s-maxage=15, stale-if-error=10");

    for path in ["/MENU", "/menu/", "/v1/links/menu", "/missing"] {
        assert_eq!(edge.send(get(path)).await.header("cache-control"), NOT_STORED, "{path}");
    }
    assert_eq!(app.send(get("/menu")).await.header("cache-control"), NOT_STORED);
}

#[apply(on_both_platforms)]
async fn no_lifetime_reaches_past_the_expiry(platform: Platform) {
    let app = App::start(platform).await;
    app.create(
        json!({"url": "example.com", "alias": "soon", "expires_at": "2030-01-01T00:00:20Z"}),
    )
    .await;
    let edge = app.redirect_instance(ClickSource::Edge);
    for (wait, expected) in [
        (0, "public, max-age=0, s-maxage=15, stale-if-error=4"),
        (12, "public, max-age=0, s-maxage=7, stale-if-error=0"),
        (7, NOT_STORED),
    ] {
        app.wait(SignedDuration::from_secs(wait));
        let reply = edge.send(get("/soon")).await;
        assert_eq!((reply.status, reply.header("cache-control")), (302, expected));
    }
    app.wait(SignedDuration::from_secs(1));
    assert_eq!(edge.send(get("/soon")).await.status, 410);
}

#[apply(on_both_platforms)]
async fn only_one_machine_trusts_its_memory_for_long_and_never_for_a_link_that_expires(
    platform: Platform,
) {
    let app = App::start(platform).await;
    app.alias("menu").await;
    app.create(
        json!({"url": "example.com", "alias": "sale", "expires_at": "2031-01-01T00:00:00Z"}),
    )
    .await;
    let misses = async |path| {
        let [_, before] = app.functions.redirector.cache_hits_and_misses();
        assert_eq!(app.send(get(path)).await.status, 302);
        app.functions.redirector.cache_hits_and_misses()[1] - before
    };
    assert_eq!([misses("/menu").await, misses("/sale").await, misses("/sale").await], [1, 1, 0]);
    app.wait(linnet_domain::staleness::BUDGET);
    assert_eq!(
        [misses("/menu").await, misses("/sale").await],
        [u64::from(platform == Platform::Aws), 1]
    );
}
