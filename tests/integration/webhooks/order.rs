//! One link's events arrive in the order in which they happened.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use jiff::SignedDuration;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use super::path_of;
use crate::support::{App, Platform, Receiver, apply, on_both_platforms, patch};

const CODES: [&str; 3] = ["a", "b", "c"];

#[apply(on_both_platforms)]
async fn through_any_failures_and_pauses(platform: Platform) {
    for seed in 0..2 {
        let app = App::start(platform).await;
        let mut rng = StdRng::seed_from_u64(seed);
        let (receiver, webhook) = Receiver::of(&app, &["link.created", "link.updated"]).await;
        let switch = |paused| patch(&path_of(&webhook, ""), json!({"paused": paused})).by_root();
        let taken = Arc::new(Mutex::new(BTreeMap::<String, Vec<u32>>::new()));
        let answer = |status: u16| {
            let taken = taken.clone();
            receiver.answer(move |message| {
                let link = &message.json()["data"];
                let [code, title] = ["code", "title"].map(|field| link[field].as_str().unwrap());
                if status == 200 {
                    taken
                        .lock()
                        .unwrap()
                        .entry(code.to_owned())
                        .or_default()
                        .push(title.parse().unwrap());
                }
                Some(status)
            });
        };
        let mut made = BTreeMap::new();
        for code in CODES {
            app.create(json!({"url": "example.com", "alias": code, "title": "0"})).await;
            made.insert(code.to_owned(), vec![0]);
        }
        for step in 1..30 {
            answer([200, 500, 500, 503, 410][rng.random_range(0..5)]);
            app.deliver().await;
            app.wait(SignedDuration::from_secs([0, 1, 6, 40][rng.random_range(0..4)]));
            let code = CODES[rng.random_range(0..3)];
            let edit = patch(&format!("/v1/links/{code}"), json!({"title": step.to_string()}));
            app.send(edit.by_root()).await.json(200);
            made.get_mut(code).unwrap().push(step);
            app.send(switch(rng.random_bool(0.2))).await;
        }
        answer(200);
        app.send(switch(false)).await;
        app.wait(SignedDuration::from_hours(9));
        app.deliver().await;
        assert_eq!(*taken.lock().unwrap(), made, "seed {seed}");
    }
}

#[apply(on_both_platforms)]
async fn what_was_queued_under_a_clock_that_ran_ahead_is_sent_once_it_is_set_back(
    platform: Platform,
) {
    let app = App::start(platform).await;
    let (receiver, _) = Receiver::of(&app, &["link.created", "link.updated"]).await;
    app.set_time("2031-02-05T00:00:00Z");
    app.alias("menu").await;
    app.set_time("2030-01-01T00:01:00Z");
    app.send(patch("/v1/links/menu", json!({"title": "Menu"})).by_root()).await.json(200);
    app.deliver().await;
    app.deliver().await;
    let types: Vec<_> = receiver.take().iter().map(|each| each.json()["type"].clone()).collect();
    assert_eq!(types, ["link.created", "link.updated"]);
}
