use jiff::SignedDuration;
use serde_json::{Value, json};

use super::path_of;
use crate::support::{
    App, Browser, Fault, Message, Platform, ROOT_KEY, Receiver, apply, on_both_platforms, patch,
    post, request,
};

const OF_LINKS: [&str; 3] = ["link.created", "link.updated", "link.erased"];

#[apply(on_both_platforms)]
async fn each_change_of_a_link_is_sent_signed_in_order_and_as_the_api_showed_it(
    platform: Platform,
) {
    let app = App::start(platform).await;
    let (receiver, webhook) = Receiver::of(&app, &OF_LINKS).await;
    let (only_erasures, other) = Receiver::of(&app, &["link.erased"]).await;
    let made =
        app.create(json!({"url": "example.com", "alias": "café", "password": "open sesame"})).await;
    let edited =
        app.send(patch("/v1/links/café", json!({"title": "Lunch"})).by_root()).await.json(200);
    app.send(request("DELETE", "/v1/links/café").by_root()).await;
    let disabled = app.read("/v1/links/café/info").await;
    app.deliver().await;
    app.send(request("POST", "/v1/links/café/erase").by_root()).await;
    let erased = app.read("/v1/links/café/info").await;

    for _ in 0..2 {
        app.deliver().await;
    }
    let messages = receiver.take();
    let expected = [("created", made), ("updated", edited), ("updated", disabled), ("erased", erased)]
        .map(|(event, link)| json!({"type": format!("link.{event}"), "timestamp": "2030-01-01T00:00:00Z", "data": link}));
    assert_eq!(messages.iter().map(Message::json).collect::<Vec<_>>(), expected);
    assert!(
        messages
            .iter()
            .all(|message| message.is_signed_by(&webhook) && !message.is_signed_by(&other))
    );
    assert_eq!(only_erasures.take().iter().map(Message::json).collect::<Vec<_>>(), expected[3..]);
    assert!(!app.read("/v1/webhooks").await.to_string().contains("whsec_"));
}

#[apply(on_both_platforms)]
async fn what_did_not_happen_here_is_not_sent(platform: Platform) {
    let app = App::start(platform).await;
    let link = json!({"url": "example.com", "alias": "menu", "external_id": "one"});
    app.create(link.clone()).await;
    let (receiver, _) = Receiver::of(&app, &OF_LINKS).await;
    for (call, status) in [
        (post("/v1/links", link).by_root(), 200),
        (post("/v1/links", json!({"url": "example.net", "alias": "menu"})).by_root(), 409),
        (patch("/v1/links/menu", json!({"disabled": false})).by_root(), 200),
        (post("/v1/batch?dry_run=true", json!({"links": [{"url": "example.com"}]})).by_root(), 200),
        (post("/v1/links?workspace=other", json!({"url": "example.com"})).by_root(), 201),
        (post("/v1/links", json!({"url": "example.com"})), 201),
    ] {
        app.send(call).await.json(status);
    }
    app.deliver().await;
    assert_eq!(receiver.take().len(), 0);
}

#[tokio::test]
async fn a_link_and_its_event_are_one_write_even_when_its_reply_is_lost() {
    let app = App::on_aws().await;
    let (receiver, _) = Receiver::of(&app, &OF_LINKS).await;
    app.network().fail("TransactWriteItems", 1, Fault::LoseReply);
    app.create(json!({"url": "example.com"})).await;
    app.network()
        .inject(|call| call.body.to_string().contains("outbox#").then_some(Fault::Unreachable));
    assert_eq!(
        app.send(post("/v1/links", json!({"url": "example.net"})).by_root()).await.status,
        503
    );
    app.network().heal();
    app.deliver().await;
    assert_eq!(
        (receiver.take().len(), app.read("/v1/links").await["links"].as_array().unwrap().len()),
        (1, 1)
    );
}

#[tokio::test]
async fn a_workspace_without_webhooks_pays_one_read_in_five_seconds_and_no_write() {
    let app = App::on_aws().await;
    let other_function = app.create_instance();
    let create = async || {
        other_function
            .send(post("/v1/links", json!({"url": "example.com"})).by_root())
            .await
            .json(201)
    };
    for _ in 0..20 {
        create().await;
    }
    let calls = app.network().take_calls();
    let about_webhooks = calls.iter().filter(|call| {
        ["subscriptions#", "outbox#"].iter().any(|key| call.body.to_string().contains(key))
    });
    assert_eq!(about_webhooks.map(|call| &call.operation).collect::<Vec<_>>(), ["GetItem"]);
    app.deliver().await;
    assert_eq!(app.network().take_operations(), ["Query"]);

    let (receiver, _) = Receiver::of(&app, &OF_LINKS).await;
    app.wait(SignedDuration::from_secs(5));
    create().await;
    app.deliver().await;
    assert_eq!(receiver.take().len(), 1);
}

#[apply(on_both_platforms)]
async fn a_deleted_webhook_gets_nothing_more(platform: Platform) {
    let app = App::start(platform).await;
    let (receiver, webhook) = Receiver::of(&app, &OF_LINKS).await;
    app.alias("waiting").await;
    assert_eq!(app.send(request("DELETE", &path_of(&webhook, "")).by_root()).await.status, 204);
    app.alias("later").await;
    app.deliver().await;
    assert_eq!(receiver.take().len(), 0);
    assert_eq!(
        app.link_rows()
            .await
            .iter()
            .filter(|row| row["pk"].to_string().contains("outbox#"))
            .count(),
        1
    );
}

#[apply(on_both_platforms)]
async fn an_admin_makes_tests_pauses_and_deletes_one_in_the_dashboard(platform: Platform) {
    let app = App::start(platform).await;
    let receiver = Receiver::start().await;
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    let slip = browser.fill_in("/app/webhooks", &[("url", "ftp://a"), ("link.erased", "on")]).await;
    assert!(slip.error().starts_with("url=ftp://a: This address must be like https://"));
    let made = browser.submit(&slip, "main form", &[("url", &receiver.url)]).await;
    let page = browser.open(made.attribute("main .actions a", "href")).await;

    let tested = browser.submit(&page, "[action$=test]", &[]).await;
    assert!(tested.text("main li").starts_with("webhook.testDelivered"), "{}", tested.text("main"));
    assert!(
        receiver.take()[0].is_signed_by(&json!({"secret": made.attribute("#secret", "value")}))
    );
    browser.submit(&tested, "[action$=pause]", &[]).await;
    browser.submit(&tested, "form.card", &[("link.clicked", "on")]).await;
    let webhook: Value = app.read("/v1/webhooks").await["webhooks"][0].clone();
    assert_eq!(
        [&webhook["events"], &webhook["pause_reason"]],
        [&json!(["link.erased", "link.clicked"]), &json!("requested")]
    );
    assert!(browser.fill_in(page.attribute("a.wary", "href"), &[]).await.all("main li").is_empty());
}
