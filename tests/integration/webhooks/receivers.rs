//! Where a webhook may lead. Only loopback is ever called; `crates/outbound` tests the rule on other addresses.

use jiff::SignedDuration;
use linnet_service::Service;
use serde_json::json;

use super::path_of;
use crate::support::{App, Platform, Receiver, apply, on_both_platforms, patch, post, request};

#[apply(on_both_platforms)]
async fn without_a_listed_network_no_spelling_of_loopback_is_taken(platform: Platform) {
    let app =
        App::start_with(platform, |policy| policy.settings.webhook_networks = Default::default())
            .await;
    let receiver = Receiver::start().await;
    for host in ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"] {
        for scheme in ["http:", "https:"] {
            let url = receiver.url.replace("127.0.0.1", host).replace("http:", scheme);
            let reply = app
                .send(
                    post("/v1/webhooks", json!({"url": url, "events": ["link.created"]})).by_root(),
                )
                .await;
            reply.assert_problem(400, "invalid_url", "not on the public internet");
        }
    }
    assert_eq!(app.link_rows().await, []);
}

#[apply(on_both_platforms)]
async fn the_address_is_judged_again_for_each_connection(platform: Platform) {
    let app = App::start(platform).await;
    let (receiver, by_address) = Receiver::of(&app, &["link.created"]).await;
    let by_name =
        json!({"url": receiver.url.replace("127.0.0.1", "localhost"), "events": ["link.created"]});
    let by_name = app.send(post("/v1/webhooks", by_name).by_root()).await.json(201);
    app.alias("menu").await;

    let mut policy = app.functions.service.policy().clone();
    policy.settings.webhook_networks = Default::default();
    let strict = Service::new(app.store(), app.clock.clone(), policy);
    strict
        .webhooks()
        .deliverer()
        .deliver_all(&app.clock.deadline_in(SignedDuration::from_mins(1)))
        .await
        .unwrap();
    assert_eq!(receiver.take().len(), 0);
    for webhook in [by_address, by_name] {
        let log = app.read(&path_of(&webhook, "/deliveries")).await.to_string();
        assert!(log.contains("not on the public internet"), "{log}");
    }
    app.wait(SignedDuration::from_secs(5));
    app.deliver().await;
    assert_eq!(receiver.take().len(), 2);
}

#[apply(on_both_platforms)]
async fn no_redirect_is_followed_and_the_log_keeps_nothing_of_an_answer_or_an_address(
    platform: Platform,
) {
    let app = App::start(platform).await;
    let (receiver, webhook) = Receiver::of(&app, &["link.created"]).await;
    let test =
        async || app.send(request("POST", &path_of(&webhook, "/test")).by_root()).await.json(200);
    for status in [301, 302, 307, 308] {
        receiver.answer(move |_| Some(status));
        assert!(test().await["error"].as_str().unwrap().contains("redirects are not followed"));
        assert_eq!(receiver.take().len(), 1);
    }
    let without_tls = json!({"url": receiver.url.replace("http:", "https:")});
    app.send(patch(&path_of(&webhook, ""), without_tls).by_root()).await.json(200);
    assert!(test().await["error"].as_str().unwrap().starts_with("the connection failed"));
    let log = app.read(&path_of(&webhook, "/deliveries")).await.to_string();
    assert!(!log.contains("words of the receiver") && !log.contains("secret-path"), "{log}");
}

#[apply(on_both_platforms)]
async fn bad_events_and_an_eleventh_webhook_are_refused(platform: Platform) {
    let app = App::start(platform).await;
    let receiver = Receiver::start().await;
    let make = async |events| {
        app.send(post("/v1/webhooks", json!({"url": receiver.url, "events": events})).by_root())
            .await
    };
    for events in [json!([]), json!(["link.created", "link.liked"]), json!(["webhook.test"])] {
        make(events).await.assert_problem(400, "invalid_field", "link.clicked");
    }
    for _ in 0..10 {
        make(json!(["link.created"])).await.json(201);
    }
    make(json!(["link.created"])).await.assert_problem(
        409,
        "workspace_full",
        "at most 10 webhooks",
    );
    app.alias("menu").await;
    app.deliver().await;
    assert_eq!(receiver.take().len(), 10);
}
