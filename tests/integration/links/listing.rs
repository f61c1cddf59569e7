use std::collections::HashSet;
use std::sync::atomic::{AtomicI64, Ordering};

use futures_util::{StreamExt, stream};
use jiff::SignedDuration;
use linnet_domain::{Clock, Domain, Link, LinkKey, Secret, Target, Workspace};
use linnet_service::Service;
use linnet_store::Inserted;
use linnet_wire::{LinkOrder, LinksQuery};
use serde_json::json;

use crate::support::{
    App, Browser, Platform, ROOT_KEY, apply, get, on_both_platforms, post, request,
};

async fn codes(app: &App, query: &str) -> Vec<String> {
    let page = app.read(&format!("/v1/links?{query}")).await;
    page["links"]
        .as_array()
        .unwrap()
        .iter()
        .map(|link| link["code"].as_str().unwrap().to_owned())
        .collect()
}

#[apply(on_both_platforms)]
async fn every_filter_picks_its_links_newest_first(platform: Platform) {
    let app = App::start(platform).await;
    app.domain("default", "go.example").await;
    let writer = app.key("default", "write").await;
    for link in [
        json!({"url": "example.com/Spring", "alias": "a", "tags": ["print"], "ttl_days": 2}),
        json!({"url": "example.com", "alias": "b", "title": "SPRING sale", "ttl_days": 20}),
        json!({"url": "example.com", "alias": "spring", "domain": "go.example", "tags": ["print"]}),
        json!({"url": "example.com", "alias": "d", "starts_at": "2031-01-01T00:00:00Z", "external_id": "sms"}),
        json!({"url": "bad.example", "alias": "e"}),
        json!({"url": "example.com", "alias": "old", "imported": {"created_at": "2020-01-01T00:00:00Z", "clicks": 5}}),
    ] {
        app.wait(SignedDuration::from_secs(1));
        app.create(link).await;
    }
    app.wait(SignedDuration::from_secs(1));
    let by_key = app
        .send(post("/v1/links", json!({"url": "example.com", "alias": "f"})).bearer(&writer))
        .await
        .json(201);
    app.send(post("/v1/links", json!({"url": "example.com", "alias": "nobodys"}))).await;
    app.send(
        post("/v1/links?workspace=shop", json!({"url": "example.com", "alias": "theirs"}))
            .by_root(),
    )
    .await;
    app.send(request("PUT", "/v1/denylist/bad.example").by_root()).await;
    app.send(get("/old")).await;

    for (query, expected) in [
        ("", "f e d spring b a old"),
        ("limit=2", "f e"),
        ("sort=oldest", "old a b spring d e f"),
        ("sort=oldest&tag=print", "a spring"),
        ("sort=code", "a b d e f old spring"),
        ("sort=code&q=spring&limit=2", "a b"),
        ("tag=print", "spring a"),
        ("q=sPRING", "spring b a"),
        ("status=scheduled", "d"),
        ("status=blocked", "e"),
        ("domain=go.example", "spring"),
        ("domain=short.example&tag=print", "a"),
        ("status=active&expires_before=2030-01-08T00:00:00Z", "a"),
        (&format!("created_by={}", by_key["created_by"].as_str().unwrap()), "f"),
        ("external_id=sms", "d"),
        ("external_id=sms&status=active", ""),
        ("workspace=shop", "theirs"),
        ("anonymous=true", "nobodys"),
    ] {
        assert_eq!(codes(&app, query).await.join(" "), expected, "{query}");
    }
    assert_eq!(app.read("/v1/links?q=old").await["links"][0]["clicks"], 6);
}

#[apply(on_both_platforms)]
async fn a_bad_cursor_or_filter_is_named(platform: Platform) {
    let app = App::start(platform).await;
    let of_another_list = linnet_domain::Cursor("bad.example".into());
    for (query, code, cause) in [
        ("cursor=abc", "invalid_cursor", "cursor"),
        (&format!("cursor={of_another_list}"), "invalid_cursor", "cursor"),
        (&format!("sort=code&cursor={of_another_list}"), "invalid_cursor", "cursor"),
        ("sort=title", "invalid_query", "sort"),
        ("limit=1001", "invalid_limit", "limit"),
        ("status=live", "invalid_query", "status must be"),
        ("expires_before=tomorrow", "invalid_time", "expires_before"),
        ("domain=a/b", "invalid_host", "domain"),
        ("tags=print", "invalid_query", "tags"),
    ] {
        app.send(get(&format!("/v1/links?{query}")).by_root())
            .await
            .assert_problem(400, code, cause);
    }
}

#[apply(on_both_platforms)]
async fn pages_in_any_order_hold_each_link_once(platform: Platform) {
    let app = App::start(platform).await;
    store_links(&app, 0..150).await;
    let whole_list = async |query: &str| {
        let mut all = Vec::new();
        let mut cursor = Some(String::new());
        while let Some(text) = cursor {
            let page = app.read(&format!("/v1/links?limit=40&cursor={text}&{query}")).await;
            let links = page["links"].as_array().unwrap();
            all.extend(links.iter().map(|link| link["code"].as_str().unwrap().to_owned()));
            cursor = page["next_cursor"].as_str().map(str::to_owned);
        }
        all
    };
    let mut expected = whole_list("sort=newest").await;
    assert_eq!(expected.len(), 150);

    expected.reverse();
    assert_eq!(whole_list("sort=oldest").await, expected);
    assert_eq!(whole_list("sort=oldest&all_workspaces=true").await, expected);
    expected.sort();
    assert_eq!(whole_list("sort=code").await, expected);
}

/// Four to a millisecond, as under load.
async fn store_links(app: &App, numbers: std::ops::Range<i64>) {
    let store = app.store();
    let inserts = numbers.map(|number| {
        let key =
            LinkKey { domain: Domain::Default, code: format!("link{number}").parse().unwrap() };
        let made = jiff::Timestamp::from_millisecond(1_800_000_000_000 + number / 4).unwrap();
        let link =
            Link::new(key, Target::from_stored("https://example.com/"), made, &mut rand::rng());
        Link { workspace: Some(Workspace::default()), ..link }
    });
    // Writes that wait together share a commit.
    let insert = async |link| store.insert_link(&link, &[], &Default::default()).await.unwrap();
    let outcomes = stream::iter(inserts).map(insert).buffer_unordered(64);
    assert!(outcomes.all(async |outcome| outcome == Inserted::Done).await);
}

/// The most rows that a request's queries of the index could have read.
async fn rows_examined(app: &App, query: &str) -> u64 {
    app.network().take_calls();
    codes(app, query).await;
    app.network()
        .take_calls()
        .iter()
        .filter(|call| call.body["IndexName"].is_string())
        .map(|call| call.body["Limit"].as_u64().unwrap())
        .sum()
}

#[tokio::test]
async fn a_page_examines_a_bounded_number_of_rows_however_many_there_are() {
    let app = App::on_aws().await;
    store_links(&app, 0..5_000).await;
    assert!(rows_examined(&app, "limit=50").await <= 500);
    assert!(rows_examined(&app, "q=nothing-has-this").await <= 4_500);
}

#[apply(on_both_platforms)]
async fn paging_while_more_links_are_made_yields_each_once(platform: Platform) {
    let app = App::start(platform).await;
    store_links(&app, 0..1_200).await;
    let mut seen = HashSet::new();
    let mut cursor = Some(String::new());
    let mut last_time = jiff::Timestamp::MAX;
    while let Some(after) = cursor {
        let page = app.read(&format!("/v1/links?limit=397&cursor={after}")).await;
        for link in page["links"].as_array().unwrap() {
            let time = link["created_at"].as_str().unwrap().parse().unwrap();
            assert!(seen.insert(link["code"].as_str().unwrap().to_owned()) && time <= last_time);
            last_time = time;
        }
        cursor = page["next_cursor"].as_str().map(str::to_owned);
        app.create(json!({"url": "example.com"})).await;
    }
    assert_eq!(seen, (0..1_200).map(|number| format!("link{number}")).collect());
}

#[tokio::test]
async fn a_search_covers_tags_and_codes_and_the_dashboard_takes_it_to_the_end() {
    let app = App::start(Platform::Machine).await;
    app.create(json!({"url": "example.com", "alias": "menu", "tags": ["Posters"], "imported": {"created_at": "2001-01-01T00:00:00Z", "clicks": 1}})).await;
    app.create(json!({"url": "example.com", "alias": "lunch-menu"})).await;
    assert_eq!([codes(&app, "q=poster").await, codes(&app, "q=/menu").await], [["menu"], ["menu"]]);

    store_links(&app, 0..20_500).await;
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    assert!(
        browser.open("/app/links?q=poster").await.text(".links").contains("short.example/menu")
    );
    assert_eq!(
        browser.open("/app/links?q=nothing-has-this").await.text(".empty h2"),
        "No link matches"
    );
    let ranked = app.read("/v1/links?sort=clicks&limit=1").await;
    assert_eq!((&ranked["links"][0]["code"], &ranked["note"]), (&json!("menu"), &json!(null)));
}

#[tokio::test]
async fn a_sorted_list_says_how_far_it_got_when_time_runs_out() {
    let app = App::start(Platform::Machine).await;
    store_links(&app, 0..4_000).await;
    let start = app.clock.now();
    let readings = AtomicI64::new(0);
    let racing = Clock::new(move || {
        start + SignedDuration::from_secs(6 * readings.fetch_add(1, Ordering::Relaxed))
    });
    let service = Service::new(app.store(), racing, app.functions.service.policy().clone());
    let asked = LinksQuery { sort: Some(LinkOrder::Clicks), ..LinksQuery::default() };
    let root = service.access().authenticate(&Secret::offered(ROOT_KEY)).await.unwrap();
    let ranking = service.links().list_sorted(&root, &asked).await.unwrap();
    assert!(matches!(ranking.ranked_only, Some(1_000..4_000)), "{:?}", ranking.ranked_only);
    assert_eq!(ranking.page.items.len(), 50);
}
