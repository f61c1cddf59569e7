use jiff::{SignedDuration, Timestamp};
use linnet_store::backend::{Change, Item, Table};
use serde_json::{Value, json};

use super::path_of;
use crate::support::{
    App, Platform, ROOT_KEY, Receiver, apply, on_both_platforms, patch, post, request,
};

async fn attempts(app: &App, webhook: &Value) -> Vec<Value> {
    app.read(&path_of(webhook, "/deliveries")).await["deliveries"].as_array().unwrap().clone()
}

/// Delivers at each time that the log announces, until it announces none. Returns the waits in seconds.
async fn follow_retries(app: &App, webhook: &Value) -> Vec<i64> {
    let mut waits = Vec::new();
    loop {
        app.deliver().await;
        let log = attempts(app, webhook).await;
        let last_failure = log.iter().find(|attempt| attempt["delivered"] == false).unwrap();
        let Some(next) = last_failure["retry_at"].as_str() else { return waits };
        let wait = next.parse::<Timestamp>().unwrap().duration_since(app.clock.now());
        app.wait(wait - SignedDuration::from_millis(1));
        app.deliver().await;
        assert_eq!(attempts(app, webhook).await.len(), log.len(), "a retry came early");
        app.set_time(next);
        waits.push(wait.as_secs());
    }
}

#[apply(on_both_platforms)]
async fn after_a_day_of_failures_it_pauses_and_resuming_loses_nothing(platform: Platform) {
    let app = App::start(platform).await;
    let (receiver, webhook) = Receiver::of(&app, &["link.created"]).await;
    receiver.answer(|_| Some(500));
    app.alias("first").await;

    let waits = follow_retries(&app, &webhook).await;
    assert!(waits[0] < 10 && waits.is_sorted() && waits.iter().sum::<i64>() >= 86_400, "{waits:?}");
    let failed = receiver.take();
    assert_eq!(failed.len(), waits.len() + 1);
    assert!(failed.iter().all(|each| (each.id(), &each.text) == (failed[0].id(), &failed[0].text)));
    let newest = &attempts(&app, &webhook).await[0];
    assert_eq!(
        [&newest["id"], &newest["status"], &newest["attempt"]],
        [&json!(failed[0].id()), &json!(500), &json!(11)]
    );
    assert_eq!(app.read(&path_of(&webhook, "")).await["pause_reason"], "failing");
    assert!(app.trail(ROOT_KEY).await[1].ends_with("by linnet"));

    app.alias("second").await;
    app.deliver().await;
    assert_eq!(receiver.take().len(), 0);
    let mended = Receiver::start().await;
    app.send(patch(&path_of(&webhook, ""), json!({"url": mended.url, "paused": false})).by_root())
        .await
        .json(200);
    app.deliver().await;
    let taken = mended.take();
    assert!(taken.len() == 2 && taken.iter().any(|message| message.id() == failed[0].id()));
}

#[apply(on_both_platforms)]
async fn a_webhook_says_that_it_fails_how_much_waits_and_for_which_link(platform: Platform) {
    let app = App::start(platform).await;
    let (receiver, webhook) = Receiver::of(&app, &["link.created"]).await;
    let status = async || {
        let listed = &app.read("/v1/webhooks").await["webhooks"][0];
        assert_eq!(*listed, app.read(&path_of(&webhook, "")).await);
        json!([listed["failure"], listed["waiting"], listed["more_waiting"]])
    };
    receiver.answer(|_| Some(500));
    app.alias("menu").await;
    assert_eq!(status().await, json!([null, 1, false]));
    app.deliver().await;
    assert_eq!(status().await, json!(["the receiver answered 500", 1, false]));
    assert_eq!(attempts(&app, &webhook).await[0]["short_url"], "https://short.example/menu");

    let links = vec![json!({"url": "example.com"}); 50];
    app.send(post("/v1/batch", json!({"links": links})).by_root()).await.json(200);
    assert_eq!(status().await, json!(["the receiver answered 500", 50, true]));
    receiver.answer(|_| Some(200));
    app.wait(SignedDuration::from_mins(1));
    app.deliver().await;
    assert_eq!(status().await, json!([null, 0, false]));

    let moved = json!({"url": format!("{}/a-secret", receiver.url)});
    app.send(patch(&path_of(&webhook, ""), moved).by_root()).await.json(200);
    let entry = app.read("/v1/audit").await["entries"][0].to_string();
    assert!(entry.contains("its address was changed") && !entry.contains("a-secret"), "{entry}");
}

#[apply(on_both_platforms)]
async fn one_event_that_is_always_refused_holds_up_only_its_own_link_and_pauses_nothing(
    platform: Platform,
) {
    let app = App::start(platform).await;
    app.alias("other").await;
    let (receiver, webhook) = Receiver::of(&app, &["link.created", "link.updated"]).await;
    receiver
        .answer(|message| Some(if message.json()["type"] == "link.created" { 422 } else { 200 }));
    app.alias("menu").await;
    app.deliver().await;
    app.wait(SignedDuration::from_secs(1));
    for path in ["/v1/links/menu", "/v1/links/other"] {
        app.send(request("DELETE", path).by_root()).await;
    }

    follow_retries(&app, &webhook).await;
    app.wait(SignedDuration::from_hours(24));
    app.deliver().await;
    let messages: Vec<_> = receiver.take().iter().map(|each| each.json()).collect();
    let told = [1, 12].map(|place| [&messages[place]["type"], &messages[place]["data"]["code"]]);
    assert_eq!(told, [["link.updated", "other"], ["link.updated", "menu"]]);
    assert_eq!(messages.len(), 13);
    assert_eq!(app.read(&path_of(&webhook, "")).await["paused"], false);
}

#[apply(on_both_platforms)]
async fn a_receiver_that_is_gone_pauses_it_at_once_but_a_failed_test_does_not(platform: Platform) {
    let app = App::start(platform).await;
    let (receiver, webhook) = Receiver::of(&app, &["link.created", "link.updated"]).await;
    receiver.answer(|_| Some(410));
    let test = app.send(request("POST", &path_of(&webhook, "/test")).by_root()).await.json(200);
    assert_eq!(
        [&test["delivered"], &test["status"], &test["retry_at"]],
        [&json!(false), &json!(410), &Value::Null]
    );
    assert_eq!(app.read(&path_of(&webhook, "")).await["paused"], false);
    app.alias("menu").await;
    app.send(request("DELETE", "/v1/links/menu").by_root()).await;
    app.wait(SignedDuration::from_secs(1));
    app.deliver().await;
    assert_eq!(app.read(&path_of(&webhook, "")).await["pause_reason"], "gone");
    assert_eq!(receiver.take().len(), 2);

    receiver.answer(|_| Some(200));
    app.send(patch(&path_of(&webhook, ""), json!({"paused": false})).by_root()).await;
    app.deliver().await;
    assert_eq!(
        receiver.take().iter().map(|message| message.json()["type"].clone()).collect::<Vec<_>>(),
        ["link.created", "link.updated"]
    );
}

#[apply(on_both_platforms)]
async fn an_event_that_cannot_be_read_fails_one_run_and_blocks_no_other(platform: Platform) {
    let app = App::start(platform).await;
    let (receiver, _) = Receiver::of(&app, &["link.created", "link.updated"]).await;
    app.alias("menu").await;
    let waiting = app
        .items(Table::Links)
        .await
        .into_iter()
        .find(|item| item.key.partition.starts_with("outbox#"));
    let damaged = Item::new(waiting.unwrap().key, &json!({"event": 7})).unwrap();
    app.database.backend().commit(Table::Links, vec![Change::put(damaged)]).await.unwrap();
    app.send(request("DELETE", "/v1/links/menu").by_root()).await;

    let deadline = app.clock.deadline_in(SignedDuration::from_mins(1));
    assert!(app.functions.service.webhooks().deliverer().deliver_all(&deadline).await.is_err());
    app.deliver().await;
    assert_eq!(receiver.take().len(), 1);
}

#[apply(on_both_platforms)]
async fn a_receiver_that_is_down_is_not_hit_with_the_whole_backlog(platform: Platform) {
    let app = App::start(platform).await;
    let (receiver, _) = Receiver::of(&app, &["link.created"]).await;
    receiver.answer(|_| Some(503));
    let links = vec![json!({"url": "example.com"}); 100];
    app.send(post("/v1/batch", json!({"links": links})).by_root()).await.json(200);
    app.deliver().await;
    // Three in each of eight lanes.
    assert!((3..=24).contains(&receiver.take().len()));
    receiver.answer(|_| Some(200));
    app.wait(SignedDuration::from_secs(5));
    app.deliver().await;
    assert_eq!(receiver.take().len(), 100);
}

#[apply(on_both_platforms)]
async fn a_retry_does_not_spread_what_was_erased_meanwhile(platform: Platform) {
    let app = App::start(platform).await;
    let (receiver, _) = Receiver::of(&app, &["link.created"]).await;
    receiver.answer(|_| Some(500));
    app.create(json!({"url": "example.com/private-text", "alias": "menu"})).await;
    app.deliver().await;
    app.send(request("POST", "/v1/links/menu/erase").by_root()).await;
    app.wait(SignedDuration::from_secs(5));
    app.deliver().await;
    let messages = receiver.take();
    assert_eq!(
        messages.iter().map(|message| message.text.contains("private-text")).collect::<Vec<_>>(),
        [true, false]
    );
}
