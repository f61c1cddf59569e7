use linnet_domain::LogLine;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::support::{
    App, Fault, Platform, Receiver, Shard, address, apply, click_line, get, on_both_platforms, post,
};

/// In the order of their ids.
fn sorted(mut clicks: Vec<Value>) -> Vec<Value> {
    clicks.sort_by_key(|click| click["id"].to_string());
    clicks
}

fn clicks_of(receiver: &Receiver) -> Vec<Value> {
    let messages = receiver.messages();
    sorted(
        messages
            .iter()
            .flat_map(|message| message.json()["data"]["clicks"].as_array().unwrap().clone())
            .collect(),
    )
}

#[apply(on_both_platforms)]
async fn a_workspaces_clicks_come_in_batches_as_the_archive_has_them(platform: Platform) {
    let app = App::start(platform).await;
    let (receiver, webhook) = Receiver::of(&app, &["link.clicked"]).await;
    app.create(json!({"url": "example.com", "alias": "menu", "tags": ["print"]})).await;
    app.send(
        post("/v1/links?workspace=other", json!({"url": "example.com", "alias": "theirs"}))
            .by_root(),
    )
    .await;
    for path in ["/menu", "/theirs", "/menu", "/unknown", "/menu"] {
        app.send(get(path)).await;
    }
    let archived = app.archived("").await;
    app.deliver().await;

    let [message] = &receiver.messages()[..] else { panic!("{:?}", receiver.messages()) };
    assert!(message.is_signed_by(&webhook) && message.json()["type"] == "link.clicked");
    assert_eq!((archived.len(), clicks_of(&receiver)), (3, sorted(archived)));
    assert!(!message.text.contains("address") && !message.text.contains("203.0.113"));
}

#[tokio::test]
async fn however_a_replay_is_cut_each_click_is_in_one_message_of_bounded_size() {
    let app = App::on_aws().await;
    let (receiver, _) = Receiver::of(&app, &["link.clicked"]).await;
    app.alias("menu").await;
    let mut shard = Shard::new("clicks", 0);
    let mut rng = StdRng::seed_from_u64(1);
    for _ in 0..12 {
        let lines = (0..rng.random_range(1..400)).map(|visitor| {
            LogLine { address: address(visitor), ..click_line("/menu", "2030-01-01T00:00:00Z") }
                .to_string()
        });
        shard.put(lines.into_iter().collect::<String>());
    }

    let mut failures = 0;
    let mut faults = StdRng::seed_from_u64(2);
    app.network().inject(move |call| {
        let fault = [Fault::LoseReply, Fault::Refuse(json!({"__type": "AccessDeniedException"}))]
            .into_iter()
            .nth(faults.random_range(0..6));
        fault.filter(|_| call.operation == "TransactWriteItems")
    });
    let mut done = 0;
    while done < 12 {
        let records = rng.random_range(0..=done)..rng.random_range(done + 1..=(done + 3).min(12));
        match app.line_counter().count_records(&shard.batch(records.clone())).await {
            Ok(()) => done = records.end,
            Err(_) => failures += 1,
        }
    }
    app.network().heal();
    app.deliver().await;
    assert!(failures > 0 && receiver.messages().iter().all(|message| message.text.len() < 100_000));
    assert_eq!(clicks_of(&receiver), sorted(app.archived("").await));
}
