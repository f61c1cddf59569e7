//! Where a visit came from: its campaign, a scan, or its referrer.

use serde_json::json;

use super::counts;
use crate::support::{
    App, Browser, Platform, ROOT_KEY, apply, get, on_both_platforms, post, put, request,
};

#[apply(on_both_platforms)]
async fn a_scan_is_counted_and_its_marker_is_never_passed_on(platform: Platform) {
    let app = App::start(platform).await;
    app.create(json!({"url": "example.com/a", "alias": "menu", "forward_query": true})).await;
    for (query, forwarded) in [("?qr=1", ""), ("?x=1&qr=1", "?x=1"), ("?qr=2", "?qr=2")] {
        app.send(get(&format!("/menu{query}")))
            .await
            .assert_redirects_to(&format!("https://example.com/a{forwarded}"));
    }
    assert_eq!(counts(&app.read("/v1/links/menu/stats").await["via"]), json!({"qr": 2, "link": 1}));
}

#[apply(on_both_platforms)]
async fn campaigns_are_those_of_the_address_that_the_visitor_was_sent_to(platform: Platform) {
    let app = App::start(platform).await;
    let rules =
        json!([{"countries": ["JP"], "url": "example.com/?utm_campaign=%E6%98%A5#utm_source=no"}]);
    app.create(json!({"url": "example.com/?utm_campaign=spring+sale", "alias": "sale", "forward_query": true, "rules": rules})).await;
    app.alias("menu").await;
    for visit in [
        get("/sale?utm_campaign=overruled&utm_source=mail"),
        get("/sale").in_country("JP"),
        get("/menu?utm_source=dropped"),
    ] {
        assert_eq!(app.send(visit).await.status, 302);
    }
    for query in ["", "?via=link"] {
        let report = app.read(&format!("/v1/stats{query}")).await;
        assert_eq!(counts(&report["utm_campaigns"]), json!({"spring sale": 1, "春": 1, "none": 1}));
        assert_eq!(counts(&report["utm_sources"]), json!({"mail": 1, "none": 2}));
    }
}

#[apply(on_both_platforms)]
async fn a_visit_keeps_its_referrer_and_its_marker_through_the_password_page(platform: Platform) {
    let app = App::start(platform).await;
    app.create(json!({"url": "example.com/a", "alias": "menu", "password": "sesame", "forward_query": true})).await;
    for first in
        [get("/menu?qr=1").header("referer", "https://news.example/private?x"), get("/menu")]
    {
        let gate = app.send(first).await;
        let refused = app.unlock(&gate, "wrong", |call| call).await;
        let onward = app.unlock(&refused, "sesame", |call| call).await;
        assert!(!onward.header("location").contains("private"));
        let back = get(onward.header("location")).header("referer", "https://short.example/menu");
        app.send(back).await.assert_redirects_to("https://example.com/a");
    }
    let report = app.read("/v1/links/menu/stats").await;
    assert_eq!(
        json!([counts(&report["referrers"]), counts(&report["via"])["qr"]]),
        json!([{"news.example": 1, "direct": 1}, 1])
    );
}

#[apply(on_both_platforms)]
async fn a_links_page_says_which_imported_clicks_are_not_in_the_chart(platform: Platform) {
    let app = App::start(platform).await;
    let visits: Vec<_> =
        (1..=3).map(|number| json!({"at": "2029-12-30T10:00:00Z", "number": number})).collect();
    for (total, facts) in
        [(0, "3 3 of them imported. Created"), (5, "5 5 of them imported. 2 came with no date")]
    {
        let code = format!("old{total}");
        app.create(json!({"url": "example.com", "alias": code, "imported": {"clicks": total}}))
            .await;
        app.send(
            post(&format!("/v1/links/{code}/past-visits"), json!({"visits": visits})).by_root(),
        )
        .await
        .json(200);
        let page =
            Browser::signed_in(&app, ROOT_KEY).await.open(&format!("/app/links/{code}")).await;
        assert_eq!(page.text(".totals .clicks dd"), "3");
        assert!(
            page.texts(".facts dt, .facts dd").join(" ").contains(facts),
            "{}",
            page.text(".facts")
        );
    }
}

#[apply(on_both_platforms)]
async fn a_saved_preset_is_offered_by_its_workspaces_link_form(platform: Platform) {
    let app = App::start(platform).await;
    let save = |preset| app.send(put("/v1/utm-presets", preset).by_root());
    save(json!({"name": "Mail"})).await.assert_problem(400, "invalid_field", "at least one");
    for source in ["old", "news & views"] {
        save(json!({"name": "Mail", "utm_source": source})).await.json(200);
    }
    let form = Browser::signed_in(&app, ROOT_KEY).await.open("/app/new").await;
    assert_eq!(
        (form.texts("[data-utm]"), form.attribute("[data-utm]", "data-utm")),
        (vec!["Mail".to_owned()], "utm_source=news+%26+views")
    );
    assert_eq!(app.read("/v1/utm-presets?workspace=theirs").await, json!({"presets": []}));
    assert_eq!(
        app.send(request("DELETE", "/v1/utm-presets?name=Mail").by_root()).await.status,
        204
    );
    assert_eq!(app.read("/v1/utm-presets").await, json!({"presets": []}));
}
