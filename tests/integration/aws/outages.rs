use linnet_domain::staleness::{OUTAGE_GRACE, SERVER_CACHE};
use linnet_runtime::Metric;
use serde_json::json;

use crate::support::{App, Fault, get, post, request};

const ALWAYS: usize = usize::MAX;

#[tokio::test]
async fn with_the_store_down_known_links_last_a_while_then_all_get_503() {
    let app = App::on_aws().await;
    app.alias("menu").await;
    app.send(get("/menu")).await;
    app.network().fail("GetItem", ALWAYS, Fault::Unreachable);

    app.wait(SERVER_CACHE);
    app.send(get("/menu")).await.assert_redirects_to("https://example.com/menu");
    assert_eq!(app.metric(Metric::StaleAnswers), 1);

    app.wait(OUTAGE_GRACE);
    for path in ["/menu", "/MENU", "/never-made", "/v1/links/menu"] {
        let reply = app.send(get(path)).await;
        assert_eq!((reply.status, reply.header("retry-after")), (503, "2"), "{path}");
    }
    app.network().heal();
    assert_eq!(app.send(get("/menu")).await.status, 302);
}

#[tokio::test]
async fn a_failed_confirming_read_is_503_not_404() {
    let app = App::on_aws().await;
    app.network()
        .inject(|call| (call.body["ConsistentRead"] == true).then_some(Fault::Unreachable));
    assert_eq!(app.send(get("/maybe")).await.status, 503);
}

#[tokio::test]
async fn the_api_says_to_retry_and_keeps_the_cause_to_itself() {
    let app = App::on_aws().await;
    app.alias("menu").await;
    app.network().inject(|_| Some(Fault::Unreachable));
    for call in [
        post("/v1/links", json!({"url": "example.com"})),
        request("DELETE", "/v1/links/menu").by_root(),
    ] {
        let reply = app.send(call).await;
        reply.assert_problem(503, "unavailable", "try again");
        assert!(reply.header("retry-after") == "2" && !reply.text.contains("injected"));
    }
}

#[tokio::test]
async fn a_disable_whose_reply_was_lost_still_succeeds() {
    let app = App::on_aws().await;
    app.alias("menu").await;
    app.network().fail("TransactWriteItems", 1, Fault::LoseReply);
    assert_eq!(app.send(request("DELETE", "/v1/links/menu").by_root()).await.status, 204);
    assert_eq!(app.send(get("/menu")).await.status, 410);
}

#[tokio::test]
async fn a_lambda_puts_its_click_before_it_answers() {
    let app = App::on_aws().await;
    app.alias("menu").await;
    app.send(get("/menu")).await;
    assert_eq!(app.clicks("menu").await, 1);
}

#[tokio::test]
async fn with_the_stream_down_or_hung_a_lambda_still_redirects() {
    let app = App::on_aws().await;
    app.alias("menu").await;
    for fault in [Fault::Unreachable, Fault::Throttle, Fault::Hang] {
        app.network().fail("PutRecord", ALWAYS, fault);
        app.send(get("/menu")).await.assert_redirects_to("https://example.com/menu");
    }
    assert_eq!(app.metric(Metric::ClicksDropped), 3);
}

#[tokio::test]
async fn a_put_whose_reply_was_lost_is_reported_and_not_sent_twice() {
    let app = App::on_aws().await;
    app.alias("menu").await;
    app.network().fail("PutRecord", 1, Fault::LoseReply);
    app.send(get("/menu")).await;
    assert_eq!((app.clicks("menu").await, app.metric(Metric::ClicksDropped)), (1, 1));
}

#[tokio::test]
async fn a_failed_batch_is_counted_when_the_store_is_back() {
    let app = App::on_aws().await;
    app.alias("menu").await;
    app.send(get("/menu")).await;
    app.network().fail("PutItem", ALWAYS, Fault::Unreachable);
    assert!(app.settle().await.is_err());
    app.network().heal();
    assert_eq!(app.clicks("menu").await, 1);
}
