//! The abuse queue and the denylist.

use jiff::SignedDuration;
use serde_json::json;

use crate::support::{App, Browser, Platform, ROOT_KEY, get, patch, post};

async fn report(app: &App, short_url: &str) {
    app.wait(SignedDuration::from_secs(1));
    app.send(post("/v1/abuse-reports", json!({"short_url": short_url, "reason": "x"}))).await;
}

#[tokio::test]
async fn the_denylist_takes_all_of_a_pasted_list_or_none() {
    let app = App::start(Platform::Machine).await;
    let mut root = Browser::signed_in(&app, ROOT_KEY).await;
    let page = root.fill_in("/app/denylist", &[("hosts", "b.example\r\nnonsense")]).await;
    assert!(page.error().starts_with("hosts=b.example\nnonsense: Line 2:"), "{}", page.error());
    assert_eq!(page.text(".empty h2"), "No site is denied");
    let page =
        root.submit(&page, "main form", &[("hosts", "B.example\r\n\r\n0.0.0.0 a.example")]).await;
    let page = root.submit(&page, "main form", &[]).await;
    assert_eq!(page.texts(".records span"), ["a.example", "b.example"]);
    let page = root.submit(&page, "form:has(.records)", &[("hosts", "a.example")]).await;
    assert_eq!(page.texts(".records span"), ["b.example"]);
}

#[tokio::test]
async fn a_decision_blocks_a_reported_link_or_its_site_and_closes_the_report() {
    let app = App::start(Platform::Machine).await;
    app.domain("default", "go.example").await;
    for (alias, url) in [
        ("fine", "a.example"),
        ("site", "b.example"),
        ("link", "a.example"),
        ("sibling", "www.b.example"),
    ] {
        app.create(json!({"url": url, "alias": alias, "domain": "go.example"})).await;
    }
    for alias in ["fine", "site", "link"] {
        report(&app, &format!("go.example/{alias}")).await;
    }
    let mut root = Browser::signed_in(&app, ROOT_KEY).await;
    root.fill_in("/app/abuse", &[("block", "")]).await;
    let question = root.fill_in("/app/abuse", &[("deny", "b.example")]).await;
    assert_eq!(question.text(".dialog b"), "This stops 2 links.");
    root.submit(&question, "main form", &[]).await;
    root.fill_in("/app/abuse", &[]).await;
    assert_eq!(root.open("/app/abuse").await.text(".empty h2"), "No open reports");
    for (alias, status) in [("link", 410), ("site", 410), ("sibling", 410), ("fine", 302)] {
        assert_eq!(
            app.send(get(&format!("/{alias}")).on("go.example")).await.status,
            status,
            "{alias}"
        );
    }
}

#[tokio::test]
async fn the_owner_cannot_revive_or_erase_a_reported_link_once_its_site_is_denied() {
    let app = App::start(Platform::Machine).await;
    let key = app.key("default", "write").await;
    for alias in ["unreported", "listed", "decided"] {
        app.create(json!({"url": "bad.example", "alias": alias, "editable": true})).await;
    }
    report(&app, "short.example/listed").await;
    report(&app, "short.example/decided").await;
    let mut root = Browser::signed_in(&app, ROOT_KEY).await;
    let question = root.fill_in("/app/abuse", &[("deny", "bad.example")]).await;
    root.submit(&question, "main form", &[]).await;

    for (alias, edited, visited) in
        [("decided", 403, 410), ("listed", 403, 410), ("unreported", 200, 302)]
    {
        let path = format!("/v1/links/{alias}");
        let edit = app.send(patch(&path, json!({"url": "example.com"})).bearer(&key)).await;
        assert_eq!(
            [edit.status, app.send(get(&format!("/{alias}"))).await.status],
            [edited, visited],
            "{alias}"
        );
        let erase = app.send(post(&format!("{path}/erase"), json!({})).bearer(&key)).await;
        assert_eq!(erase.status == 403, edited == 403, "{alias}");
    }
}

#[tokio::test]
async fn the_queue_offers_the_sites_that_visitors_reach_or_were_sent_to_when_reported() {
    let app = App::start(Platform::Machine).await;
    let variants = ["a", "b"]
        .map(|name| json!({"name": name, "url": format!("bad.example/{name}"), "weight": 1}));
    app.create(json!({"url": "innocent.example", "alias": "decoy", "variants": variants, "editable": true})).await;
    report(&app, "short.example/decoy").await;
    let mut root = Browser::signed_in(&app, ROOT_KEY).await;
    assert_eq!(
        root.open("/app/abuse").await.texts("[name=deny]"),
        ["Block all links to bad.example"]
    );

    app.send(patch("/v1/links/decoy", json!({"url": "new.example", "variants": null})).by_root())
        .await;
    let page = root.open("/app/abuse").await;
    let expected = [
        "bad.example/a Changed since",
        "bad.example/b Changed since",
        "new.example New since",
        "innocent.example Changed since",
    ];
    assert_eq!(page.texts(".second"), expected);
    assert_eq!(page.all("[name=deny]").len(), 2);
}

#[tokio::test]
async fn a_decision_applies_once_and_only_to_what_was_shown() {
    let app = App::start(Platform::Machine).await;
    for alias in ["older", "newer"] {
        app.alias(alias).await;
        report(&app, &format!("short.example/{alias}")).await;
    }
    let mut root = Browser::signed_in(&app, ROOT_KEY).await;
    let queue = root.open("/app/abuse").await;
    root.submit(&queue, "main form", &[]).await;
    let queue = root.submit(&queue, "main form", &[("block", "")]).await;
    assert!(queue.text("[role=alert]").contains("decided already"));
    assert_eq!(app.send(get("/newer")).await.status, 302);

    report(&app, "short.example/older").await;
    let whole = root.submit(&queue, "main form", &[]).await;
    assert!(whole.text("[role=alert]").contains("stays open"));
    assert_eq!(whole.text(".first"), "short.example/older Active Reported 2 times");
    assert_eq!(root.submit(&whole, "main form", &[]).await.text(".empty h2"), "No open reports");
}

#[tokio::test]
async fn denying_asks_first_and_counts_the_working_links_of_every_workspace() {
    let app = App::start(Platform::Machine).await;
    app.send(post("/v1/links", json!({"url": "a.github.io", "alias": "public"}))).await;
    let ruled =
        json!({"url": "example.com", "rules": [{"countries": ["DE"], "url": "b.github.io"}]});
    app.send(post("/v1/links?workspace=shop", ruled).by_root()).await.json(201);
    app.create(json!({"url": "c.github.io", "disabled": true})).await;
    app.create(json!({"url": "notgithub.io"})).await;

    let mut root = Browser::signed_in(&app, ROOT_KEY).await;
    let refused = root.fill_in("/app/denylist", &[("hosts", "co.uk")]).await;
    assert!(refused.error().starts_with("hosts=co.uk: co.uk is a public ending"));
    let question = root.fill_in("/app/denylist", &[("hosts", "github.io")]).await;
    assert_eq!(question.text(".dialog b"), "This stops 2 links.");
    assert!(question.text(".notice").starts_with("Many unrelated people"));
    assert_eq!(app.send(get("/public")).await.status, 302);

    root.submit(&question, "main form", &[]).await;
    let blocked = root.open("/app/links?all=on&status=blocked").await;
    assert_eq!(blocked.texts(".first .badge:last-child"), ["No key", "default", "shop"]);
}

#[tokio::test]
async fn the_denylist_is_searched_and_says_when_a_parent_still_covers_a_host() {
    let app = App::start(Platform::Machine).await;
    let hosts = ["bad.example", "www.bad.example", "other.example"];
    app.send(post("/v1/denylist", json!({"hosts": hosts})).by_root()).await;
    let mut root = Browser::signed_in(&app, ROOT_KEY).await;
    let found = root.open("/app/denylist?q=BAD").await;
    assert_eq!(found.texts(".records span"), hosts[..2]);
    let page = root.submit(&found, "form:has(.records)", &[("hosts", hosts[1])]).await;
    assert!(page.text("[role=alert]").contains("still denied"));
    assert_eq!(page.texts(".records span"), hosts[..1]);
}
