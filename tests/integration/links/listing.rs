use std::collections::HashSet;

use futures_util::{StreamExt, stream};
use jiff::SignedDuration;
use linnet_domain::{Domain, Link, LinkKey, Target, Workspace};
use linnet_store::Inserted;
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
        json!({"url": "example.com/Spring", "alias": "a", "tags": ["print", "春のセール"], "ttl_days": 2}),
        json!({"url": "example.com", "alias": "b", "title": "SPRING sale", "ttl_days": 20}),
        json!({"url": "example.com", "alias": "spring", "domain": "go.example", "tags": ["print"]}),
        json!({"url": "example.com", "alias": "d", "starts_at": "2031-01-01T00:00:00Z", "external_id": "sms"}),
        json!({"url": "bad.example", "alias": "e"}),
        json!({"url": "example.com", "alias": "old", "imported": {"created_at": "2020-01-01T00:00:00Z", "clicks": 5, "run": "abcdefghijkl"}}),
        json!({"url": "example.com", "alias": "shelved", "tags": ["print"], "archived": true}),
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
        ("q=spr+SAL", "b"),
        ("q=ring", ""),
        ("q=%25", ""),
        ("q=セール", "a"),
        ("q=https://example.com/Spring", "spring a"),
        ("tag=print&tag=春のセール", "a"),
        ("url=example.com/Spring", "a"),
        ("url=example.com/spring", ""),
        ("host=BAD.example", "e"),
        ("created_after=2030-01-01T00:00:02Z&created_before=2030-01-01T00:00:04Z", "spring b"),
        ("import_run=abcdefghijkl", "old"),
        ("clicked=true", "old"),
        ("clicked=false&tag=print", "spring a"),
        ("archived=true", "shelved"),
        ("archived=any&tag=print", "shelved spring a"),
        ("created_by=me&limit=1", "e"),
        ("sort=clicks&limit=2", "old f"),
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
    assert_eq!(app.read("/v1/links?limit=2").await["count"], 7);
    assert_eq!(app.outcome(get("/shelved")).await, "https://example.com/");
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
        ("q=a&q=b", "invalid_query", "q"),
        ("url=nonsense", "invalid_url", "url"),
        ("host=a/b", "invalid_host", "host"),
        ("created_after=2030", "invalid_time", "created_after"),
        ("import_run=x", "invalid_query", "import_run"),
        ("archived=maybe", "invalid_query", "archived"),
        ("clicked=never", "invalid_query", "clicked"),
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
async fn an_old_link_is_on_the_first_page_of_every_question_that_it_answers() {
    let app = App::start_with(Platform::Machine, |policy| {
        policy.settings.compatible_apis = "shlink,yourls".parse().unwrap();
    })
    .await;
    let imported = json!({"created_at": "2001-01-01T00:00:00Z", "clicks": 500});
    let old = json!({"url": "example.com/old", "alias": "menu", "tags": ["Posters"], "ttl_days": 3, "imported": imported});
    app.create(old).await;
    app.create(json!({"url": "example.com/plain", "alias": "lunch-menu", "imported": {"created_at": "2001-01-01T00:00:00Z"}})).await;
    store_links(&app, 0..2_500).await;

    for query in ["q=poster", "q=/menu", "tag=Posters", "sort=clicks&limit=1", "clicked=true"] {
        assert_eq!(codes(&app, query).await, ["menu"], "{query}");
    }
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    assert!(
        browser.open("/app/links?q=poster").await.text(".links").contains("short.example/menu")
    );
    assert_eq!(browser.open("/app/links").await.text(".total"), "2,502 links");
    assert!(browser.open("/app/overview").await.text(".ruled").contains("short.example/menu"));

    let shlink = app
        .send(get("/rest/v3/short-urls?orderBy=visits-DESC").header("x-api-key", ROOT_KEY))
        .await
        .json(200);
    assert_eq!(shlink["shortUrls"]["data"][0]["shortCode"], "menu");
    assert_eq!(shlink["shortUrls"]["pagination"]["totalItems"], 2_502);
    let yourls =
        |query: &str| get(&format!("/yourls-api.php?format=json&signature={ROOT_KEY}&{query}"));
    let top = app.send(yourls("action=stats&filter=top&limit=1")).await.json(200);
    assert_eq!(top["links"]["link_1"]["url"], "https://example.com/old");
    let again = app.send(yourls("action=shorturl&url=example.com/plain")).await.json(400);
    assert_eq!(again["url"]["keyword"], "lunch-menu");
}

#[apply(on_both_platforms)]
async fn whatever_is_pasted_into_a_search_finds_its_link(platform: Platform) {
    let app = App::start(platform).await;
    let long = format!("https://example.com/?{}", "utm_content=spring&".repeat(50));
    app.create(json!({"url": "https://пример.рф/меню", "alias": "ru"})).await;
    app.create(json!({"url": "https://münchen.de/", "alias": "de"})).await;
    app.create(json!({"url": long, "alias": "long"})).await;
    let theirs = json!({"url": "example.org", "alias": "theirs"});
    app.send(post("/v1/links?workspace=shop", theirs).by_root()).await.json(201);
    for (pasted, expected) in [
        ("https://short.example/de", "de"),
        (" short.example/de ", "de"),
        ("https://short.example/theirs", ""),
        ("https://пример.рф/меню", "ru"),
        ("münch", "de"),
        (&long, "long"),
    ] {
        let query = serde_html_form::to_string([("q", pasted)]).unwrap();
        assert_eq!(codes(&app, &query).await.join(" "), expected, "{pasted}");
    }
}
