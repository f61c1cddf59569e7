mod colleagues;
mod duplicating;
mod link_form;
mod organising;

use jiff::SignedDuration;
use serde_json::json;

use crate::support::{App, Browser, Page, Platform, ROOT_KEY, get, patch, post};

fn names(page: &Page) -> Vec<String> {
    page.texts(".links .first a").iter().map(|name| name.replace("short.example/", "")).collect()
}

#[tokio::test]
async fn pages_lead_through_every_match_once_and_back() {
    let app = App::start(Platform::Machine).await;
    let link = |number: usize| {
        let created_at = app.functions.service.now() - SignedDuration::from_mins(number as i64);
        let tags = if number.is_multiple_of(10) { ["other"] } else { ["wanted"] };
        json!({"url": "example.com", "alias": format!("n{number}"), "tags": tags, "imported": {"created_at": created_at}})
    };
    app.send(post("/v1/batch", json!({"links": (0..430).map(link).collect::<Vec<_>>()})).by_root())
        .await
        .json(200);
    let wanted: Vec<_> =
        (0..430).filter(|number| number % 10 > 0).map(|number| format!("n{number}")).collect();

    // More pages than an address holds cursors for.
    let expected: Vec<_> = wanted.chunks(25).collect();
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    let mut page = browser.open("/app/links?tag=wanted").await;
    let onwards = expected[1..].iter();
    let back = expected.iter().rev().skip(1);
    for (way, links) in onwards.map(|each| ("next", each)).chain(back.map(|each| ("prev", each))) {
        page = browser.open(page.attribute(&format!("[rel={way}]"), "href")).await;
        assert_eq!(names(&page), *links, "{}", page.address);
    }
    assert_eq!((expected.len(), &*page.address), (16, "/app/links?tag=wanted"));
}

#[tokio::test]
async fn each_filter_narrows_the_list() {
    let app = App::start(Platform::Machine).await;
    app.domain("default", "go.example").await;
    for link in [
        json!({"url": "example.com/lunch/東京", "alias": "menu", "title": "Café", "ttl_days": 13}),
        json!({"url": "example.com", "alias": "later", "ttl_days": 15, "imported": {"clicks": 1_234_567}}),
        json!({"url": "example.com", "alias": "off", "disabled": true, "domain": "go.example"}),
    ] {
        app.wait(SignedDuration::from_secs(1));
        app.create(link).await;
    }
    app.send(post("/v1/links", json!({"url": "example.com", "alias": "public"}))).await;
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    assert_eq!(
        browser.open("/app/links").await.texts(".count"),
        ["0 clicks", "1,234,567 clicks", "0 clicks"]
    );
    for (query, expected) in [
        ("q=CAF%C3%89", "menu"),
        ("q=lunch&status=&tag=", "menu"),
        ("q=menu", "menu"),
        ("q=https://go.example/off", "go.example/off"),
        ("q=lunch+caf", "menu"),
        ("q=%E6%9D%B1%E4%BA%AC", "menu"),
        ("q=lunch&status=disabled", ""),
        ("status=disabled", "go.example/off"),
        ("status=expiring", "menu"),
        ("domain=short.example", "later menu"),
        ("anonymous=on", "public"),
    ] {
        assert_eq!(
            names(&browser.open(&format!("/app/links?{query}")).await).join(" "),
            expected,
            "{query}"
        );
    }
}

#[tokio::test]
async fn a_search_for_another_workspaces_code_finds_nothing() {
    let app = App::start(Platform::Machine).await;
    app.alias("menu").await;
    let mut browser = Browser::signed_in(&app, &app.key("theirs", "admin").await).await;
    assert_eq!(browser.open("/app/links?q=menu").await.text(".empty h2"), "No link matches");
}

#[tokio::test]
async fn disabling_asks_first_and_can_be_undone() {
    let app = App::start(Platform::Machine).await;
    app.alias("menu").await;
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    let question = browser.open("/app/links/menu/disable").await;
    assert_eq!(app.send(get("/menu")).await.status, 302);
    let page = browser.submit(&question, "main form", &[]).await;
    assert_eq!(app.send(get("/menu")).await.status, 410);
    let page = browser.submit(&page, "[action$=enable]", &[]).await;
    assert_eq!(app.send(get("/menu")).await.status, 302);
    assert_eq!(page.texts(".history b"), ["Enabled", "Disabled", "Created"]);
}

#[tokio::test]
async fn history_is_newest_first_and_names_the_key() {
    let app = App::start(Platform::Machine).await;
    app.alias("menu").await;
    let key = app
        .send(post("/v1/keys", json!({"role": "write", "name": "Shop"})).by_root())
        .await
        .json(201);
    for number in 1..=26 {
        let edit = patch("/v1/links/menu", json!({"title": format!("v{number}")}));
        app.send(edit.bearer(key["key"].as_str().unwrap())).await.json(200);
    }
    let reader = app.key("default", "read").await;
    let mut browser = Browser::signed_in(&app, &reader).await.in_zone("Asia/Tokyo");
    let page = browser.open("/app/links/menu").await;
    assert_eq!(page.texts(".history li")[0], "Title from v25 to v26 Jan 1, 2030, 09:00, by Shop");
    let all = browser.open(page.attribute("a.more", "href")).await;
    assert_eq!(
        browser.open(all.attribute("[rel=next]", "href")).await.texts(".history p"),
        ["Title set to v1"]
    );
}

#[tokio::test]
async fn history_shows_the_whole_difference_and_marks_it() {
    let app = App::start(Platform::Machine).await;
    let url = |end| format!("https://example.com/{}?utm_source={end}", "a".repeat(500));
    let variants = |end| json!([{"name": "a", "url": url("old"), "weight": 1}, {"name": "b", "url": url(end), "weight": 1}]);
    app.create(json!({"url": "example.com", "alias": "menu", "editable": true, "variants": variants("old")})).await;
    let rules = json!([{"countries": ["DE", "AT"], "devices": ["ios"], "url": "example.com/de"}]);
    app.send(
        patch("/v1/links/menu", json!({"variants": variants("new"), "rules": rules})).by_root(),
    )
    .await;
    let page = Browser::signed_in(&app, ROOT_KEY).await.open("/app/links/menu").await;
    assert_eq!(
        page.texts(".history li:first-child p"),
        [
            "Rule 1 set to DE, AT and ios → https://example.com/de".to_owned(),
            format!("Variant b from {} (weight 1) to {} (weight 1)", url("old"), url("new")),
        ]
    );
    assert_eq!(page.texts("mark"), ["old", "new"]);
}
