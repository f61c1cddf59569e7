//! What is erased is in no waiting event, no later message and no later backup.

use jiff::SignedDuration;
use linnet_domain::LogLine;
use linnet_store::backend::Table;
use serde_json::{Value, json};

use super::path_of;
use crate::support::{
    App, LogBucket, Platform, Receiver, Shard, address, apply, click_line, get, on_both_platforms,
    patch, post, request,
};

const VISITOR: &str = "203.0.113.7";

async fn erase_visitor(app: &App) -> Value {
    app.send(post("/v1/erasures", json!({"ip": VISITOR})).by_root()).await.json(200)["erased"]
        .take()
}

fn clicks_in(receiver: &Receiver) -> usize {
    receiver.take().iter().map(|each| each.json()["data"]["clicks"].as_array().unwrap().len()).sum()
}

#[apply(on_both_platforms)]
async fn an_erased_target_is_in_no_item_that_a_backup_would_take(platform: Platform) {
    let app = App::start(platform).await;
    let events = ["link.created", "link.updated"];
    let (receiver, paused) = Receiver::of(&app, &events).await;
    let (_, deleted) = Receiver::of(&app, &events).await;
    app.send(patch(&path_of(&paused, ""), json!({"paused": true})).by_root()).await;
    app.create(json!({"url": "example.com/private-1", "alias": "menu", "editable": true})).await;
    let report =
        json!({"short_url": "short.example/menu", "reason": "It leads to example.com/private-1."});
    app.send(post("/v1/abuse-reports", report)).await;
    for edit in [json!({"url": "example.com/private-2"}), json!({"workspace": "shop"})] {
        app.send(patch("/v1/links/menu", edit).by_root()).await.json(200);
    }
    app.send(request("DELETE", &path_of(&deleted, "")).by_root()).await;
    let holders = async || {
        let items = app.items(Table::Links).await.into_iter();
        items.filter(|item| String::from_utf8_lossy(&item.packed).contains("private-")).count()
    };
    assert!(holders().await > 6);

    assert_eq!(app.send(request("POST", "/v1/links/menu/erase").by_root()).await.status, 204);
    assert_eq!(holders().await, 0);
    assert_eq!(
        app.read("/v1/abuse-reports").await["reports"][0]["reasons"][0]["reason"],
        "It leads to …."
    );
    app.send(patch(&path_of(&paused, ""), json!({"paused": false})).by_root()).await;
    app.deliver().await;
    let messages = receiver.take();
    assert!(messages.len() >= 2 && messages.iter().all(|each| !each.text.contains("private-")));
}

#[apply(on_both_platforms)]
async fn an_erased_visitors_clicks_are_taken_out_of_the_events_that_wait(platform: Platform) {
    let app = App::start(platform).await;
    let (receiver, _) = Receiver::of(&app, &["link.clicked"]).await;
    app.alias("menu").await;
    for visitors in [&[VISITOR][..], &[VISITOR, "203.0.113.8"]] {
        for visitor in visitors {
            app.send(get("/menu").from(visitor)).await;
        }
        app.settle().await.unwrap();
    }
    assert_eq!(erase_visitor(&app).await, 2);
    app.deliver().await;
    assert_eq!((receiver.messages().len(), clicks_in(&receiver)), (1, 1));
}

#[apply(on_both_platforms)]
async fn an_erasure_covers_the_clicks_that_were_not_counted_yet_and_no_later_one(
    platform: Platform,
) {
    let app = App::start(platform).await;
    let (receiver, _) = Receiver::of(&app, &["link.clicked"]).await;
    app.alias("menu").await;
    for visitor in [VISITOR; 5].into_iter().chain(["203.0.113.8"]) {
        app.send(get("/menu").from(visitor)).await;
    }
    erase_visitor(&app).await;
    app.wait(SignedDuration::from_secs(1));
    app.send(get("/menu").from(VISITOR)).await;

    assert_eq!((app.archived("").await.len(), app.clicks("menu").await), (2, 7));
    app.deliver().await;
    assert_eq!(clicks_in(&receiver), 2);
}

#[tokio::test]
async fn so_it_does_when_cloudfronts_log_comes_a_day_late_or_a_batch_is_replayed() {
    let app = App::on_aws().await;
    let bucket = LogBucket::new(&app);
    let mut shard = Shard::new("edge", 0);
    app.alias("menu").await;
    let line = || click_line("/menu", "2030-01-01T00:00:00Z");
    let lines = || [line(), LogLine { address: address(1), ..line() }];
    app.count(&mut shard, lines()).await;
    assert_eq!(erase_visitor(&app).await, 1);

    app.wait(SignedDuration::from_hours(23));
    bucket.deliver("late.gz", &lines().map(|line| line.to_string()).concat());
    bucket.count(&app).await.unwrap();
    app.line_counter().count_records(&shard.batch(..)).await.unwrap();
    assert_eq!((app.archived("").await.len(), app.clicks("menu").await), (2, 4));
    assert_eq!(erase_visitor(&app).await, 0);
}
