//! The codes that people asked for and did not find.

use jiff::SignedDuration;
use linnet_domain::{LogLine, Remark};
use serde_json::{Value, json};

use crate::support::{
    App, Browser, Platform, ROOT_KEY, Shard, apply, click_line, get, on_both_platforms, patch,
};

const DAY: &str = "from=2030-01-03&to=2030-01-03";

fn missed(path: &str) -> LogLine<'_> {
    LogLine { status: 404, result_type: "Error", ..click_line(path, "2030-01-03T09:00:00Z") }
}

async fn listed(app: &App, query: &str) -> Value {
    let reply = app.read(&format!("/v1/misses?{query}")).await;
    reply["misses"]
        .as_array()
        .unwrap()
        .iter()
        .map(|miss| json!([miss["code"], miss["visits"]]))
        .collect()
}

#[apply(on_both_platforms)]
async fn a_lost_link_is_listed_for_its_domain_until_it_is_made(platform: Platform) {
    let app = App::start(platform).await;
    app.domain("shop", "go.example").await;
    let elsewhere = json!({"not_found_url": "https://example.com/sorry"});
    app.send(patch("/v1/domains/go.example", elsewhere).by_root()).await.json(200);
    let asked = [
        "/flyer",
        "/flyer).",
        "/other",
        "/%E5%9C%B0%E5%9B%B3",
        "/",
        "/favicon.ico",
        "/apple-touch-icon.png",
        "/gone+",
    ];
    let others = [get("/bait").header("user-agent", "curl/8.0"), get("/poster").on("go.example")];
    for visit in asked.map(get).into_iter().chain(others) {
        app.wait(SignedDuration::from_secs(1));
        app.send(visit).await;
    }
    app.settle().await.unwrap();
    assert_eq!(listed(&app, "").await, json!([["flyer", 2], ["other", 1], ["地図", 1]]));
    assert_eq!(listed(&app, "domain=go.example").await, json!([["poster", 1]]));
    assert_eq!(app.read("/v1/stats?workspace=shop").await["clicks"], 0);

    let [ours, theirs] = [app.key("shop", "admin").await, app.key("cafe", "admin").await];
    app.send(get("/v1/misses?domain=go.example").bearer(&ours)).await.json(200);
    app.send(get("/v1/misses?domain=go.example").bearer(&theirs)).await.json(404);

    let mut browser = Browser::signed_in(&app, &ours).await;
    let page = browser.open("/app/misses").await;
    assert_eq!(page.texts(".records .first"), ["go.example/poster"]);
    browser.fill_in(page.attribute(".records a", "href"), &[("url", "example.com/poster")]).await;
    assert_eq!(app.outcome(get("/poster").on("go.example")).await, "https://example.com/poster");
    assert_eq!(listed(&app, "domain=go.example").await, json!([]));
}

#[tokio::test]
async fn the_edges_lines_count_once_however_they_are_replayed() {
    let app = App::on_aws().await;
    let redirected = LogLine { status: 302, remark: Some(Remark::Missed), ..missed("/flyer") };
    let head = LogLine { method: "HEAD", ..missed("/flyer") };
    let mut shard = Shard::new("stream", 0);
    app.count(&mut shard, [missed("/flyer"), head, missed("/v1/nothing"), redirected]).await;
    shard.put(missed("/flyer").to_string());
    for replay in [1..5, 0..2, 0..5] {
        app.line_counter().count_records(&shard.batch(replay)).await.unwrap();
    }
    app.count(&mut Shard::new("stream", 1), [missed("/flyer")]).await;
    assert_eq!(listed(&app, DAY).await, json!([["flyer", 4]]));
    assert_eq!(listed(&app, "from=2030-01-04&to=2030-01-05").await, json!([]));
}

#[apply(on_both_platforms)]
async fn a_code_that_people_keep_asking_for_stands_out_from_a_scan(platform: Platform) {
    let app = App::start(platform).await;
    let mut shard = Shard::new("stream", 0);
    let scan: Vec<_> = (0..900).map(|number| format!("/scan{number}")).collect();
    for paths in scan.chunks(300) {
        app.count(
            &mut shard,
            paths.iter().map(|path| missed(path)).chain(vec![missed("/flyer"); 5]),
        )
        .await;
    }
    let codes = listed(&app, DAY).await;
    assert_eq!((codes.as_array().unwrap().len(), &codes[0]), (100, &json!(["flyer", 15])));
    let page = Browser::signed_in(&app, ROOT_KEY).await.open(&format!("/app/misses?{DAY}")).await;
    assert_eq!(page.texts(".records .second")[..2], ["15 visits", "1 visit"]);
}

#[tokio::test]
async fn a_flood_of_misses_puts_one_record_a_second_on_the_stream() {
    let app = App::on_aws().await;
    for _ in 0..20 {
        app.send(get("/flyer")).await;
    }
    app.settle().await.unwrap();
    assert_eq!(listed(&app, "").await, json!([["flyer", 1]]));
}
