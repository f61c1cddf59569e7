//! A request that is sent again makes no second link.

use futures_util::future::join_all;
use jiff::SignedDuration;
use serde_json::{Value, json};

use crate::support::{App, Call, Fault, Platform, apply, get, on_both_platforms, post, request};

fn with_key(body: Value) -> Call {
    post("/v1/links", body).header("idempotency-key", "message-7").by_root()
}

fn with_external_id(url: &str) -> Call {
    post("/v1/links", json!({"url": url, "external_id": "message-7"})).by_root()
}

async fn link_count(app: &App) -> usize {
    app.link_rows().await.iter().filter(|row| row["sk"] == "link").count()
}

#[tokio::test(flavor = "multi_thread")]
async fn thirty_two_concurrent_retries_make_one_link_whichever_store_call_fails() {
    let requests: [fn() -> Call; 2] =
        [|| with_key(json!({"url": "example.com"})), || with_external_id("example.com")];
    let conflict = json!({"__type": "TransactionCanceledException", "CancellationReasons": [{"Code": "TransactionConflict"}]});
    let faults = [Fault::Unreachable, Fault::LoseReply, Fault::Delay, Fault::Throttle];
    let operations = ["BatchGetItem", "TransactWriteItems", "GetItem", "Query"];
    let mut cases: Vec<_> = operations
        .iter()
        .flat_map(|&operation| faults.clone().map(|fault| (operation, fault)))
        .collect();
    cases.push(("TransactWriteItems", Fault::Refuse(conflict)));

    let check = async |make_request: fn() -> Call, (operation, fault): &(&'static str, Fault)| {
        let app = App::on_aws().await;
        // Enough to outlast the SDK's own retries for some of the callers.
        app.network().fail(operation, 80, fault.clone());
        let caller = async || loop {
            let reply = app.send(make_request()).await;
            if reply.status != 503 {
                return reply;
            }
        };
        let replies = join_all((0..32).map(|_| caller())).await;
        app.network().land_delayed().await;

        let codes: Vec<_> = replies
            .iter()
            .map(|reply| reply.json(if reply.status == 201 { 201 } else { 200 })["code"].clone())
            .collect();
        assert!(codes.iter().all(|code| *code == codes[0]), "{operation}");
        assert!(replies.iter().filter(|reply| reply.status == 201).count() <= 1, "{operation}");
        assert_eq!(link_count(&app).await, 1, "{operation}");
    };
    // Most of a case's time goes in the SDK's pauses, so a few run side by side.
    let cases =
        requests.into_iter().flat_map(|request| cases.iter().map(move |case| (request, case)));
    futures_util::StreamExt::for_each_concurrent(
        futures_util::stream::iter(cases),
        8,
        |(request, case)| check(request, case),
    )
    .await;
}

#[apply(on_both_platforms)]
async fn an_idempotency_key_holds_for_a_day_for_one_body_in_one_workspace(platform: Platform) {
    let app = App::start(platform).await;
    let body = json!({"url": "example.com", "alias": "soon", "expires_at": "2030-01-01T01:00:00Z"});
    let first = app.send(with_key(body)).await.json(201);

    app.wait(SignedDuration::from_hours(24));
    let respelt = r#"{ "expires_at": "2030-01-01T01:00:00Z", "title": null, "alias": "soon", "url": "example.com" }"#;
    assert_eq!(app.send(with_key(json!({})).body(respelt)).await.json(200)["id"], first["id"]);
    let other = || with_key(json!({"url": "example.org"}));
    app.send(other()).await.assert_problem(409, "idempotency_key_used", "Idempotency-Key");
    assert_eq!(app.send(other().bearer(&app.key("shop", "write").await)).await.status, 201);

    app.wait(SignedDuration::from_secs(1));
    assert_eq!(app.send(other()).await.status, 201);
}

#[apply(on_both_platforms)]
async fn an_idempotency_key_holds_too_when_its_first_answer_was_an_earlier_link(
    platform: Platform,
) {
    for body in [
        json!({"url": "example.com", "external_id": "order-1"}),
        json!({"url": "example.com", "alias": "old", "imported": {}}),
    ] {
        let app = App::start(platform).await;
        let first = app.create(body.clone()).await;
        app.wait(SignedDuration::from_hours(48));
        assert_eq!(app.send(with_key(body.clone())).await.json(200), first);

        app.wait(SignedDuration::from_hours(24));
        assert_eq!(app.send(with_key(body)).await.json(200), first);
        let other = || with_key(json!({"url": "example.org"}));
        app.send(other()).await.assert_problem(409, "idempotency_key_used", "Idempotency-Key");

        app.wait(SignedDuration::from_secs(1));
        assert_eq!(app.send(other()).await.status, 201);
    }
}

#[apply(on_both_platforms)]
async fn anonymous_callers_cannot_reach_each_others_links_by_a_shared_key(platform: Platform) {
    let app = App::start(platform).await;
    for _ in 0..2 {
        assert_eq!(
            app.send(
                post("/v1/links", json!({"url": "example.com"})).header("idempotency-key", "1")
            )
            .await
            .status,
            201
        );
    }
}

#[apply(on_both_platforms)]
async fn an_external_id_holds_for_good_for_one_url_and_cannot_bring_an_erased_link_back(
    platform: Platform,
) {
    let app = App::start(platform).await;
    let first = app.send(with_external_id("https://example.com/")).await.json(201);
    app.wait(SignedDuration::from_hours(24 * 3_650));
    assert_eq!(app.send(with_external_id("EXAMPLE.com")).await.json(200), first);
    app.send(with_external_id("example.org")).await.assert_problem(
        409,
        "external_id_used",
        "external_id",
    );
    assert_eq!(app.read("/v1/links?external_id=message-7").await["links"], json!([first]));

    app.send(
        request("POST", &format!("/v1/links/{}/erase", first["code"].as_str().unwrap())).by_root(),
    )
    .await;
    app.send(with_external_id("example.com")).await.assert_problem(
        409,
        "external_id_used",
        "external_id",
    );
    assert_eq!(app.read("/v1/links?external_id=message-7").await["links"], json!([]));
}

#[apply(on_both_platforms)]
async fn an_import_keeps_exact_codes_and_replaces_its_old_total(platform: Platform) {
    let app = App::start(platform).await;
    let import = |alias: &str, url: &str, clicks: u32| {
        post("/v1/links", json!({"url": url, "alias": alias, "imported": {"clicks": clicks, "created_at": "2024-04-30T22:30:00Z"}})).by_root()
    };
    app.send(import("ab3", "example.com/lower", 1)).await.json(201);
    let link = app.send(import("Ab3", "example.com/mixed", 42)).await.json(201);
    assert_eq!(
        (&link["clicks"], &link["created_at"]),
        (&json!(42), &json!("2024-04-30T22:30:00Z"))
    );
    app.send(get("/Ab3")).await.assert_redirects_to("https://example.com/mixed");
    assert_eq!(app.read("/v1/links/Ab3/stats").await["clicks"], 1);

    assert_eq!(app.send(import("Ab3", "example.com/mixed", 50)).await.json(200)["clicks"], 51);
    app.send(import("Ab3", "example.com/other", 60)).await.assert_problem(
        409,
        "alias_taken",
        "Ab3",
    );
    let stranger = app.key("shop", "write").await;
    app.send(import("Ab3", "example.com/mixed", 60).bearer(&stranger)).await.assert_problem(
        409,
        "alias_shadows",
        "Ab3",
    );
    app.send(import("AB3", "example.org", 0).bearer(&stranger)).await.assert_problem(
        409,
        "alias_shadows",
        "ab3",
    );
    assert_eq!(app.clicks("Ab3").await, 51);

    let expired = app.create(json!({"url": "example.com", "alias": "old", "expires_at": "2025-01-01T00:00:00Z", "imported": {}})).await;
    assert_eq!(expired["status"], "expired");
}

#[apply(on_both_platforms)]
async fn a_row_that_meets_another_links_external_id_leaves_its_total(platform: Platform) {
    let app = App::start(platform).await;
    let row = |alias: &str, url: &str, clicks: u32| json!({"url": url, "alias": alias, "external_id": "7", "imported": {"clicks": clicks}});
    app.create(row("first", "example.com", 10)).await;
    let rows = [row("second", "example.com", 99), row("third", "example.org", 98)];
    app.send(post("/v1/batch", json!({"links": rows})).by_root()).await.json(200);
    assert_eq!(app.clicks("first").await, 10);
}

#[apply(on_both_platforms)]
async fn a_links_own_export_does_not_add_its_clicks_again(platform: Platform) {
    let app = App::start(platform).await;
    app.create(json!({"url": "example.com", "alias": "old", "imported": {"clicks": 10}})).await;
    app.create(json!({"url": "example.com", "alias": "new"})).await;
    for (alias, total) in [("old", 11), ("new", 1)] {
        app.send(get(&format!("/{alias}"))).await;
        for _ in 0..2 {
            let link = app.read(&format!("/v1/links/{alias}/info")).await;
            let imported = json!({"clicks": link["clicks"], "created_at": link["created_at"], "short_url": link["short_url"]});
            let again = json!({"url": "example.com", "alias": alias, "imported": imported});
            assert_eq!(
                app.send(post("/v1/links", again).by_root()).await.json(200)["clicks"],
                total
            );
        }
    }
}
