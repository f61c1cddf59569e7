use jiff::SignedDuration;
use serde_json::{Value, json};

use crate::support::{App, Fault, Platform, apply, on_both_platforms, post};

async fn send(app: &App, links: &[Value]) -> Vec<Value> {
    app.send(post("/v1/batch", json!({"links": links})).by_root()).await.json(200)["results"]
        .as_array()
        .unwrap()
        .clone()
}

fn statuses(results: &[Value]) -> Vec<u64> {
    results.iter().map(|result| result["status"].as_u64().unwrap()).collect()
}

fn messages(count: usize) -> Vec<Value> {
    (0..count).map(|number| json!({"url": format!("https://example.com/{number}"), "external_id": number.to_string()})).collect()
}

#[apply(on_both_platforms)]
async fn each_row_gets_its_own_result_in_order(platform: Platform) {
    let app = App::start(platform).await;
    let rows = [
        json!({"url": "example.com/first", "alias": "menu"}),
        json!({"url": "example.com", "expires": "soon"}),
        json!("example.com"),
        json!({"url": "example.com/second", "alias": "menu"}),
        json!({"url": "example.com", "alias": "MENU"}),
        json!({"url": "nope"}),
        json!({"url": "example.com", "external_id": "1"}),
        json!({"url": "example.com", "external_id": "1"}),
    ];
    let results = send(&app, &rows).await;
    assert_eq!(statuses(&results), [201, 400, 400, 409, 409, 400, 201, 200]);
    assert_eq!(results[0]["link"]["url"], "https://example.com/first");
    assert!(results[1]["error"]["detail"].as_str().unwrap().contains("unknown field `expires`"));
    assert_eq!(results[6]["link"], results[7]["link"]);
}

#[apply(on_both_platforms)]
async fn a_batch_takes_1000_rows_and_no_more(platform: Platform) {
    let app = App::start(platform).await;
    let too_many = app.send(post("/v1/batch", json!({"links": messages(1_001)})).by_root()).await;
    too_many.assert_problem(400, "too_many_entries", "links may have at most 1000");
    assert_eq!(app.link_rows().await, []);
    assert_eq!(statuses(&send(&app, &messages(1_000)).await), [201; 1_000]);
}

#[tokio::test]
async fn a_batch_cut_off_halfway_and_sent_again_makes_no_duplicates() {
    let app = App::on_aws().await;
    let cut = std::sync::Arc::new(tokio::sync::Notify::new());
    let mut writes = 0;
    let signal = cut.clone();
    app.network().inject(move |call| {
        writes += usize::from(call.operation == "TransactWriteItems");
        (writes > 50).then(|| {
            signal.notify_one();
            Fault::Hang
        })
    });
    let rows = messages(100);
    tokio::select! {
        _ = send(&app, &rows) => panic!("the batch should hang"),
        () = cut.notified() => {}
    }
    app.network().heal();

    let again = statuses(&send(&app, &rows).await);
    assert!(
        again.contains(&200) && again.contains(&201) && again.iter().all(|&status| status < 300)
    );
    assert_eq!(app.read("/v1/links?limit=1000").await["links"].as_array().unwrap().len(), 100);
}

#[tokio::test]
async fn rows_not_begun_in_time_get_503_and_an_idempotency_key_covers_the_retry() {
    let app = App::on_aws().await;
    let time = app.now.clone();
    app.network().inject(move |_| {
        *time.lock().unwrap() += SignedDuration::from_millis(200);
        None
    });
    let batch = async || {
        let call = post("/v1/batch", json!({"links": vec![json!({"url": "example.com"}); 100]}))
            .header("idempotency-key", "k");
        statuses(app.send(call.by_root()).await.json(200)["results"].as_array().unwrap())
    };
    let first = batch().await;
    assert_eq!((first[0], first[99]), (201, 503));

    app.network().heal();
    let expected: Vec<_> =
        first.iter().map(|&status| if status == 201 { 200 } else { 201 }).collect();
    assert_eq!(batch().await, expected);

    let longer = post("/v1/batch", json!({"links": vec![json!({"url": "example.com"}); 101]}));
    app.send(longer.header("idempotency-key", "k").by_root()).await.assert_problem(
        409,
        "idempotency_key_used",
        "another body",
    );
}
