//! Webhooks of the real `linnet serve`.

use std::collections::BTreeSet;

use reqwest::Method;
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::support::{Message, ROOT_KEY, Receiver, Server, eventually};

async fn make(server: &Server, path: &str, body: Value) -> Value {
    let reply =
        server.request(Method::POST, path).bearer_auth(ROOT_KEY).json(&body).send().await.unwrap();
    reply.error_for_status().unwrap().json().await.unwrap()
}

async fn subscribe(server: &Server, receiver: &Receiver) -> Value {
    make(
        server,
        "/v1/webhooks",
        json!({"url": receiver.url, "events": ["link.created", "link.clicked"]}),
    )
    .await
}

fn ids(messages: &[Message]) -> BTreeSet<&str> {
    messages.iter().map(Message::id).collect()
}

#[tokio::test]
async fn what_was_waiting_or_on_its_way_at_a_kill_comes_again_under_its_id() {
    let data = tempdir().unwrap();
    let receiver = Receiver::start().await;
    let server = Server::start(data.path()).await;
    receiver.answer(|_| None);
    let webhook = subscribe(&server, &receiver).await;
    make(&server, "/v1/batch", json!({"links": vec![json!({"url": "example.com"}); 40]})).await;
    eventually("a message is on its way", async || !receiver.messages().is_empty()).await;
    server.signal("KILL").await;
    server.exit_status().await;

    let unanswered = receiver.take();
    receiver.answer(|_| Some(200));
    let _server = Server::start(data.path()).await;
    eventually("all 40 come", async || ids(&receiver.messages()).len() == 40).await;
    let messages = receiver.take();
    assert!(ids(&unanswered).is_subset(&ids(&messages)));
    assert!(messages.iter().all(|message| message.is_signed_by(&webhook)));
}

#[tokio::test]
async fn a_receiver_that_hangs_holds_up_no_visit_no_count_no_other_receiver_and_no_stop() {
    let data = tempdir().unwrap();
    let hanging = Receiver::start().await;
    let failing = Receiver::start().await;
    let server = Server::start(data.path()).await;
    hanging.answer(|_| None);
    failing.answer(|_| Some(500));
    let stuck = subscribe(&server, &hanging).await;
    make(&server, "/v1/links", json!({"url": "example.com", "alias": "first"})).await;
    eventually("it hangs", async || !hanging.messages().is_empty()).await;

    subscribe(&server, &failing).await;
    make(&server, "/v1/links", json!({"url": "example.com", "alias": "menu"})).await;
    assert_eq!(server.visit("/menu").await.status(), 302);
    eventually("the click is counted", async || server.clicks("/v1/links/menu/info").await == 1)
        .await;
    eventually("the other has both events", async || ids(&failing.messages()).len() == 2).await;
    // The log has an attempt only once it has ended, so all of that came before the first had.
    let log = server.read(&super::path_of(&stuck, "/deliveries"), ROOT_KEY).await.unwrap();
    assert_eq!(log["deliveries"], json!([]));

    eventually("both are tried again", async || failing.messages().len() >= 4).await;
    server.stop().await;
}
