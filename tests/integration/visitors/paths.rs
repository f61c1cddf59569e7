//! Codes with slashes and symbols, and what follows a code.

use serde_json::json;

use crate::support::{
    App, Browser, Platform, ROOT_KEY, apply, get, on_both_platforms, patch, post, request,
};

#[apply(on_both_platforms)]
async fn a_code_with_slashes_emoji_or_symbols_works_on_every_route(platform: Platform) {
    let app = App::start(platform).await;
    for alias in [
        "docs/start",
        "a/b/c/d/e/f/g/h",
        "🍕",
        "👩‍👩‍👧/❤️",
        "🇩🇪",
        "r&d",
        "@team",
        "~me",
        "c++/faq",
        "-",
    ] {
        let link = app.create(json!({"url": "example.com", "alias": alias})).await;
        let path =
            link["short_url"].as_str().unwrap().strip_prefix("https://short.example").unwrap();
        assert_eq!(app.outcome(get(path)).await, "https://example.com/", "{alias}");
        assert_eq!(app.outcome(get(&format!("{path}+"))).await, "200", "{alias}");

        let code = linnet_domain::path_segment(alias);
        assert_eq!(
            app.read(&format!("/v1/links/-/info?code={code}")).await["clicks"],
            1,
            "{alias}"
        );
        assert_eq!(
            app.outcome(get(&format!("/v1/links/-?code={code}"))).await,
            "https://example.com/"
        );
        for part in ["stats", "history", "qr"] {
            assert_eq!(
                app.outcome(get(&format!("/v1/links/-/{part}?code={code}")).by_root()).await,
                "200"
            );
        }
        app.send(request("DELETE", &format!("/v1/links/-?code={code}")).by_root()).await;
        assert_eq!(app.outcome(get(path)).await, "410", "{alias}");
    }
    app.send(get("/v1/links/other/info?code=docs/start").by_root()).await.assert_problem(
        400,
        "invalid_query",
        "code",
    );
}

#[apply(on_both_platforms)]
async fn the_dashboard_reaches_a_code_with_slashes(platform: Platform) {
    let app = App::start(platform).await;
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    let page =
        browser.fill_in("/app/new", &[("url", "example.com"), ("alias", "docs/start")]).await;
    for link in page.all("main a[href^='/app/']:not([href*='qr.png'])") {
        assert_eq!(
            browser.open(link.attr("href").unwrap()).await.reply.status,
            200,
            "{}",
            link.html()
        );
    }
    let saved =
        browser.fill_in(page.attribute("[href*=edit]", "href"), &[("title", "Guide")]).await;
    assert_eq!(
        saved.text("h1, .history li:first-child p"),
        "short.example/docs/start Title set to Guide"
    );
}

#[apply(on_both_platforms)]
async fn an_alias_that_could_not_be_reached_is_refused(platform: Platform) {
    let app = App::start(platform).await;
    app.domain("default", "go.example").await;
    let create = async |alias: &str, domain: &str| {
        app.send(
            post("/v1/links", json!({"url": "example.com", "alias": alias, "domain": domain}))
                .by_root(),
        )
        .await
    };
    for (alias, cause) in [
        ("a//b", "parts"),
        ("/a", "parts"),
        ("a/", "parts"),
        ("1/2/3/4/5/6/7/8/9", "at most 8"),
        ("a/../b", "dot"),
        (".well-known/x", "dot"),
        ("c++", "end in +"),
        ("a\u{200d}b", "contains"),
        ("a%20b", "contains"),
        ("app/x", "reserved"),
        ("API/x", "reserved"),
        ("v1/x", "reserved"),
        ("v1", "reserved"),
    ] {
        create(alias, "go.example").await.assert_problem(400, "invalid_alias", cause);
    }
    for alias in ["app", "api"] {
        create(alias, "short.example").await.assert_problem(400, "invalid_alias", "reserved");
        create(alias, "go.example").await.json(201);
        assert_eq!(
            app.outcome(get(&format!("/{alias}")).on("go.example")).await,
            "https://example.com/"
        );
        assert_eq!(
            app.read(&format!("/v1/links/{alias}/info?domain=go.example")).await["clicks"],
            1
        );
    }
    create("App", "short.example").await.json(201);
    assert_eq!(app.outcome(get("/app")).await, "/app/");
}

#[apply(on_both_platforms)]
async fn no_stranger_takes_a_path_that_a_link_forwards(platform: Platform) {
    let app = App::start(platform).await;
    app.create(json!({"url": "docs.example", "alias": "docs", "forward_path": true})).await;
    let other = app.key("other", "write").await;
    for alias in ["docs/pricing", "DOCS/a/b"] {
        let create = || post("/v1/links", json!({"url": "example.org", "alias": alias}));
        for call in [create(), create().bearer(&other)] {
            app.send(call).await.assert_problem(409, "alias_shadows", "\"docs\"");
        }
    }
    assert_eq!(app.outcome(get("/docs/pricing")).await, "https://docs.example/pricing");
}

#[apply(on_both_platforms)]
async fn the_extra_path_goes_to_the_longest_code_that_takes_one(platform: Platform) {
    let app = App::start(platform).await;
    for (alias, url, forward_path) in [
        ("docs", "docs.example/manual/?v=2#top", true),
        ("docs/Api", "api.example", true),
        ("docs/faq", "faq.example", false),
        ("plain", "example.com", false),
        ("guide", "example.com/guide?v=2", true),
        ("file", "example.com/a.pdf", false),
    ] {
        app.create(json!({"url": url, "alias": alias, "forward_path": forward_path})).await;
    }
    for (path, outcome) in [
        ("/docs/a/b%20c.html", "https://docs.example/manual/a/b%20c.html?v=2#top"),
        ("/DOCS/C++", "https://docs.example/manual/C++?v=2#top"),
        ("/docs//evil.example/", "https://docs.example/manual//evil.example/?v=2#top"),
        ("/docs/faq/7", "https://docs.example/manual/faq/7?v=2#top"),
        ("/docs/", "https://docs.example/manual/?v=2#top"),
        ("/docs/faq", "https://faq.example/"),
        ("/docs/api/v1/links", "https://api.example/v1/links"),
        ("/docs/%2e%2e/admin", "404"),
        ("/docs/a/..%5Cadmin", "404"),
        ("/plain/extra", "404"),
        ("/guide/", "https://example.com/guide/?v=2"),
        ("/GUIDE/).", "https://example.com/guide/?v=2"),
        ("/guide", "https://example.com/guide?v=2"),
        ("//guide.", "https://example.com/guide?v=2"),
        ("/file/", "https://example.com/a.pdf"),
    ] {
        assert_eq!(app.outcome(get(path)).await, outcome, "{path}");
    }
    assert_eq!(app.clicks("docs").await, 5);
}

#[tokio::test]
async fn a_miss_costs_one_more_read_however_long_its_path() {
    let app = App::on_aws().await;
    app.send(get("/first")).await;
    app.network().take_calls();
    assert_eq!(app.outcome(get("/A/B/C/D/E/F/G/H/I/J/K")).await, "404");
    assert_eq!(app.network().take_operations(), ["GetItem", "GetItem", "BatchGetItem"]);
}

#[apply(on_both_platforms)]
async fn the_visits_query_can_win_and_forwarding_can_be_edited(platform: Platform) {
    let app = App::start(platform).await;
    app.create(
        json!({"url": "example.com/?ref=ours&keep=1#top", "alias": "sale", "editable": true}),
    )
    .await;
    for (edit, outcome) in [
        (json!({"forward_query": true}), "https://example.com/?ref=ours&keep=1&x#top"),
        (json!({"query_precedence": "visit"}), "https://example.com/?keep=1&r%65f=theirs&x#top"),
        (json!({"query_precedence": null}), "https://example.com/?ref=ours&keep=1&x#top"),
        (json!({"forward_query": false}), "https://example.com/?ref=ours&keep=1#top"),
    ] {
        app.send(patch("/v1/links/sale", edit).by_root()).await.json(200);
        assert_eq!(app.outcome(get("/sale?r%65f=theirs&x")).await, outcome);
    }
}
