//! Starting a link from another, and seeing beforehand what it will be called.

use serde_json::json;

use crate::support::{App, Browser, Platform, ROOT_KEY, get, patch, request};

#[tokio::test]
async fn a_duplicate_has_the_settings_of_its_original_and_a_name_of_its_own() {
    let app = App::start(Platform::Machine).await;
    app.domain("shop", "go.example").await;
    app.create(json!({
        "url": "example.com/?utm_source=print", "alias": "menu", "domain": "go.example",
        "external_id": "7", "title": "Menu", "tags": ["table, inside", "print"], "max_clicks": 5,
        "forward_path": true, "expires_at": "2031-01-01T00:00:00Z", "card": {"title": "Lunch"},
        "rules": [{"countries": ["DE"], "url": "example.com/de"}],
    }))
    .await;
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    browser.fill_in("/app/links/menu/duplicate?domain=go.example", &[("alias", "wine")]).await;

    let original = app.read("/v1/links/menu/info?domain=go.example").await;
    let copy = app.read("/v1/links/wine/info?domain=go.example").await;
    let differing =
        original.as_object().unwrap().iter().filter(|(name, value)| copy[name] != **value);
    let mut differing: Vec<_> = differing.map(|(name, _)| name.as_str()).collect();
    differing.retain(|name| *name != "id");
    differing.sort_unstable();
    assert_eq!(differing, ["alias", "code", "editable", "external_id", "short_url"]);
}

#[tokio::test]
async fn what_stopped_the_original_is_pointed_out() {
    let app = App::start(Platform::Machine).await;
    app.domain("default", "go.example").await;
    app.create(json!({"url": "example.com", "alias": "retired", "domain": "go.example"})).await;
    app.create(json!({"url": "example.com", "alias": "expired", "ttl_days": 1})).await;
    app.alias("blocked").await;
    app.send(patch("/v1/links/blocked", json!({"blocked": true})).by_root()).await;
    app.send(request("DELETE", "/v1/domains/go.example").by_root()).await;
    app.set_time("2030-01-03T00:00:00Z");

    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    for (address, cause) in [
        ("retired/duplicate?domain=go.example", "domain is retired"),
        ("expired/duplicate", "has expired"),
        ("blocked/duplicate", "cannot be duplicated"),
    ] {
        let page = browser.open(&format!("/app/links/{address}")).await;
        assert!(page.text("main").contains(cause), "{address}");
    }
}

#[tokio::test]
async fn a_duplicate_loses_its_password_only_by_choice() {
    let app = App::start(Platform::Machine).await;
    app.create(json!({"url": "example.com", "alias": "plans", "password": "open sesame"})).await;
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    let form = "/app/links/plans/duplicate";

    let refused = browser.fill_in(form, &[("alias", "forgotten")]).await;
    assert!(refused.error().starts_with("password=: The original has a password"));
    assert_eq!(app.send(get("/forgotten")).await.status, 404);

    browser.fill_in(form, &[("alias", "locked"), ("password", "another")]).await;
    browser.fill_in(form, &[("alias", "open"), ("remove_password", "on")]).await;
    assert_eq!(app.read("/v1/links/locked/info").await["has_password"], true);
    assert_eq!(app.send(get("/open")).await.status, 302);
}

#[tokio::test]
async fn the_preview_shows_the_qr_code_to_come_or_why_there_is_none() {
    let app = App::start(Platform::Machine).await;
    app.create(json!({"url": "example.com", "alias": "menu"})).await;
    let mut browser = Browser::signed_in(&app, &app.key("shop", "write").await).await;
    let rows = app.link_rows().await;
    for (query, cause) in [
        ("alias=menu", "is taken"),
        ("alias=MENU", "the existing link \"menu\""),
        ("alias=%3Cb%3E", "'<'"),
        ("alias=wine&domain=other.example", "other.example"),
    ] {
        let preview = browser.open(&format!("/app/new/preview?{query}")).await;
        assert!(preview.text(".error").contains(cause), "{}", preview.reply.text);
        assert!(preview.all("img").is_empty());
    }
    let preview = browser.open("/app/new/preview?alias=caf%C3%A9").await;
    assert_eq!(preview.text("b"), "short.example/café");
    let promised = browser.send(get(preview.attribute("img", "src"))).await.text;
    assert_eq!(app.link_rows().await, rows);

    browser.fill_in("/app/new", &[("url", "example.com"), ("alias", "café")]).await;
    assert_eq!(browser.send(get("/app/links/caf%C3%A9/qr.svg")).await.text, promised);
}
