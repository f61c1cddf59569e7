//! Hours, comparisons, and clicks by link, tag, domain and rule.

use linnet_domain::LogLine;
use serde_json::{Value, json};

use crate::support::{
    App, Browser, Platform, ROOT_KEY, Shard, apply, click_line, get, on_both_platforms, patch, post,
};

/// Each row's name, or its code, with its clicks.
fn rows(list: &Value) -> Value {
    let row = |row: &Value| json!([row.get("name").unwrap_or(&row["code"]), row["clicks"]]);
    list.as_array().unwrap().iter().map(row).collect()
}

#[apply(on_both_platforms)]
async fn hours_start_in_the_reports_zone_and_the_days_before_can_be_compared(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("menu").await;
    let times = [
        "2030-01-02T12:00:00Z",
        "2030-01-03T09:29:00Z",
        "2030-01-03T09:30:00Z",
        "2030-01-03T10:29:00Z",
    ];
    app.count(&mut Shard::new("stream", 0), times.map(|at| click_line("/menu", at))).await;
    for path in ["/v1/links/menu/stats", "/v1/stats"] {
        let report = app.read(&format!("{path}?from=2030-01-03&to=2030-01-03&tz=Asia/Kolkata&interval=hour&compare=previous")).await;
        let hours = report["hours"].as_array().unwrap();
        let busy: Vec<_> = hours
            .iter()
            .filter(|hour| hour["clicks"] != 0)
            .map(|hour| json!([hour["start"], hour["clicks"]]))
            .collect();
        assert_eq!(
            json!([hours.len(), busy]),
            json!([24, [["2030-01-03T08:30:00Z", 1], ["2030-01-03T09:30:00Z", 2]]])
        );
        assert_eq!(report["previous"], json!({"clicks": 1, "bots": 0, "uniques": 1}));
        app.send(get(&format!("{path}?interval=hour")).by_root()).await.assert_problem(
            400,
            "invalid_range",
            "at most 7",
        );
    }
    let page = Browser::signed_in(&app, ROOT_KEY)
        .await
        .open("/app/overview?from=2030-01-03&to=2030-01-03")
        .await;
    assert!(page.text(".comparison").contains("clicks +200% from 1, visitors unchanged"));
    assert_eq!(page.texts("#days tbody th")[9], "Thu, Jan 3, 09:00");
}

#[tokio::test]
async fn the_days_before_have_no_visitors_if_they_have_no_clicks() {
    let app = App::start(Platform::Machine).await;
    app.alias("menu").await;
    app.count(&mut Shard::new("stream", 0), [click_line("/menu", "2030-01-03T20:00:00Z")]).await;
    let report = app
        .read("/v1/stats?from=2030-01-04&to=2030-01-04&tz=Pacific/Auckland&compare=previous")
        .await;
    assert_eq!(report["previous"], json!({"clicks": 0, "bots": 0, "uniques": 0}));
}

#[tokio::test]
async fn a_tags_top_link_is_exact_among_more_links_than_a_report_lists() {
    let app = App::start(Platform::Machine).await;
    let mut shard = Shard::new("stream", 0);
    let paths: Vec<_> = (0..270).map(|number| format!("/link-{number}")).collect();
    let links = paths
        .iter()
        .map(|path| json!({"url": "example.com", "alias": path[1..], "tags": ["print"]}));
    app.send(post("/v1/batch", json!({"links": links.into_iter().collect::<Vec<_>>()})).by_root())
        .await
        .json(200);
    app.alias("menu").await;
    let line = click_line("/menu", "2030-01-01T13:00:00Z");
    app.count(&mut shard, vec![line.clone(); 30]).await;
    app.send(patch("/v1/links/menu", json!({"tags": ["print"]})).by_root()).await.json(200);
    app.count(&mut shard, vec![line; 2]).await;
    let times = [1, 2, 3].map(|day| format!("2030-01-0{day}T13:00:00Z"));
    app.count(
        &mut shard,
        paths.iter().zip(times.iter().cycle()).map(|(path, at)| click_line(path, at)),
    )
    .await;
    let report = app.read("/v1/stats?tag=print&from=2030-01-01&to=2030-01-03&top=1").await;
    assert_eq!(rows(&report["top_links"]), json!([["menu", 2]]));
}

#[apply(on_both_platforms)]
async fn a_tags_top_link_counts_from_when_it_got_the_tag(platform: Platform) {
    let app = App::start(platform).await;
    app.domain("default", "go.example").await;
    app.alias("menu").await;
    app.create(json!({"url": "example.com", "alias": "sale", "domain": "go.example", "tags": ["other", "print"]})).await;
    let mut shard = Shard::new("stream", 0);
    let line = click_line("/menu", "2030-01-01T13:00:00Z");
    app.count(&mut shard, vec![line.clone(); 3]).await;
    app.send(patch("/v1/links/menu", json!({"tags": ["print"]})).by_root()).await.json(200);
    app.count(
        &mut shard,
        [line.clone(), line.clone(), LogLine { host: "go.example".into(), path: "/sale", ..line }],
    )
    .await;

    let tag = app.read("/v1/stats?tag=print").await;
    assert_eq!(
        json!([tag["clicks"], rows(&tag["top_links"])]),
        json!([3, [["menu", 2], ["sale", 1]]])
    );
    assert_eq!(app.archived("tag=print").await.len(), 3);
    let all = app.read("/v1/stats").await;
    assert_eq!(rows(&all["top_links"]), json!([["menu", 5], ["sale", 1]]));
    assert_eq!(rows(&all["tags"]), json!([["print", 3], ["other", 1]]));
    assert_eq!(rows(&all["domains"]), json!([["short.example", 5], ["go.example", 1]]));
}

#[tokio::test]
async fn the_top_hundred_links_and_the_list_by_clicks_have_the_same_order() {
    let app = App::start(Platform::Machine).await;
    let paths: Vec<_> = (1..=105).map(|clicks| format!("/c{clicks}")).collect();
    for path in &paths {
        app.alias(&path[1..]).await;
    }
    let lines = paths
        .iter()
        .zip(1..)
        .flat_map(|(path, clicks)| vec![click_line(path, "2030-01-01T13:00:00Z"); clicks]);
    app.count(&mut Shard::new("stream", 0), lines).await;
    let expected = |lowest| {
        (lowest..=105).rev().map(|clicks| json!([format!("c{clicks}"), clicks])).collect::<Value>()
    };
    assert_eq!(rows(&app.read("/v1/stats?top=100").await["top_links"]), expected(6));
    app.send(get("/v1/stats?top=101").by_root()).await.assert_problem(
        400,
        "invalid_limit",
        "at most 100",
    );

    let mut listed = Vec::new();
    let mut cursor = Some(String::new());
    while let Some(after) = cursor {
        let page = app.read(&format!("/v1/links?sort=clicks&limit=40&cursor={after}")).await;
        listed.extend(page["links"].as_array().unwrap().clone());
        cursor = page["next_cursor"].as_str().map(str::to_owned);
    }
    assert_eq!(rows(&listed.into()), expected(1));

    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    let overview = browser.open("/app/overview").await;
    let hundred = browser.open(overview.attribute("a[href*='top=100']", "href")).await;
    assert_eq!(hundred.all(".panel:first-child li").len(), 100);
    let first = browser.open("/app/links?sort=clicks").await;
    let second = browser.open(first.attribute("[rel=next]", "href")).await;
    assert!(
        first.texts(".links > li")[0].contains("/c105")
            && second.texts(".links > li")[0].contains("/c80")
    );
}

#[apply(on_both_platforms)]
async fn a_rule_keeps_its_clicks_when_it_is_moved(platform: Platform) {
    let app = App::start(platform).await;
    let europe = json!({"countries": ["DE", "AT", "CH", "FR", "IT", "ES"], "devices": ["desktop"], "url": "example.com/eu"});
    let japan = json!({"countries": ["JP"], "url": "example.com/jp"});
    app.create(
        json!({"url": "example.com", "alias": "get", "editable": true, "rules": [europe, japan]}),
    )
    .await;
    for rules in [json!([japan, europe]), json!([europe, japan])] {
        app.send(patch("/v1/links/get", json!({"rules": rules})).by_root()).await.json(200);
        app.send(get("/get").in_country("DE")).await;
    }
    app.send(get("/get").in_country("JP")).await;
    app.send(get("/get").in_country("US")).await;
    assert_eq!(app.clicks("get").await, 4);
    assert_eq!(
        rows(&app.read("/v1/links/get/stats").await["rules"]),
        json!([["DE AT CH FR and 2 more, desktop", 2], ["JP", 1], ["other", 1]])
    );
    let page = Browser::signed_in(&app, ROOT_KEY).await.open("/app/links/get").await;
    assert_eq!(page.texts(".bars a")[1..3], ["Japan", "No rule"]);
}
