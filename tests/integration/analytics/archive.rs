use std::collections::HashSet;

use jiff::{SignedDuration, Timestamp};
use linnet_domain::{Cursor, LogLine};
use serde_json::{Value, json};

use crate::support::{
    App, Platform, Shard, address, apply, click_line, files_in, get, on_both_platforms, post,
    text_of,
};

const NOON: &str = "2030-01-01T12:00:00Z";
const JANUARY: &str = "from=2030-01-01&to=2030-01-31";

/// Three visitors an hour, for a week, with a replay on top.
async fn busy_week(app: &App) {
    app.alias("menu").await;
    let start: Timestamp = NOON.parse().unwrap();
    let lines = (0..3 * 168).map(|number| LogLine {
        at: start + SignedDuration::from_mins(20 * i64::from(number)),
        address: address(number % 3),
        ..click_line("/menu", NOON)
    });
    let mut shard = Shard::new("clicks", 0);
    app.count(&mut shard, lines).await;
    for replay in [1..5, 10..11, 280..302] {
        app.line_counter().count_records(&shard.batch(replay)).await.unwrap();
    }
}

async fn erase(app: &App, ip: &str, cursor: &Value) -> Value {
    app.send(post("/v1/erasures", json!({"ip": ip, "cursor": cursor})).by_root()).await.json(200)
}

fn ids(rows: &[Value]) -> HashSet<&str> {
    rows.iter().map(|row| row["id"].as_str().unwrap()).collect()
}

#[apply(on_both_platforms)]
async fn a_row_says_what_was_counted(platform: Platform) {
    let app = App::start(platform).await;
    let link = app.create(json!({"url": "example.com", "alias": "menu", "tags": ["print"]})).await;
    app.alias("other").await;
    app.count(
        &mut Shard::new("clicks", 3),
        [click_line("/other", NOON), click_line("/MENU", NOON)],
    )
    .await;

    let [row] = &app.archived("code=menu").await[..] else { panic!("one click") };
    let expected = json!({
        "id": row["id"], "clicked_at": NOON, "link_id": link["id"], "domain": null, "code": "menu", "tags": ["print"],
        "bot": false, "country": "DE", "referrer": "direct", "device": "desktop", "browser": "Firefox", "system": "Linux",
        "variant": null, "rule": null, "via": "link", "utm_source": null, "utm_medium": null, "utm_campaign": null,
        "visitor": row["visitor"], "external_id": null, "metadata": null,
    });
    assert_eq!(row, &expected);
}

#[apply(on_both_platforms)]
async fn pages_of_any_size_give_each_click_once_though_files_overlap(platform: Platform) {
    let app = App::start(platform).await;
    busy_week(&app).await;
    let stored: usize = files_in(&app.folder.path().join("clicks"))
        .iter()
        .map(|file| text_of(file).lines().count())
        .sum();
    assert!(stored > 504);

    let all = app.archived(JANUARY).await;
    assert_eq!((all.len(), ids(&all).len()), (504, 504));
    assert_eq!(app.archived(&format!("{JANUARY}&limit=31")).await, all);
    assert_eq!(app.archived("from=2030-01-01&to=2030-01-01&limit=1").await, all[..36]);
}

#[apply(on_both_platforms)]
async fn an_erasure_removes_one_addresss_clicks_and_can_be_repeated(platform: Platform) {
    let app = App::start(platform).await;
    busy_week(&app).await;
    let before = app.archived(JANUARY).await;
    let others: Vec<_> =
        before.iter().filter(|row| row["visitor"] != before[1]["visitor"]).cloned().collect();

    let reply = erase(&app, "::ffff:10.0.0.1", &Value::Null).await;
    assert_eq!(reply, json!({"erased": 168, "next_cursor": null}));

    assert_eq!(app.archived(JANUARY).await, others);
    let hash = app.hasher.address(address(1).unwrap()).to_string();
    assert!(
        files_in(&app.folder.path().join("clicks"))
            .iter()
            .all(|file| !text_of(file).contains(&hash))
    );
    assert_eq!(erase(&app, "10.0.0.1", &Value::Null).await["erased"], 0);
    assert_eq!(app.clicks("menu").await, 504);
}

#[tokio::test]
async fn a_request_that_runs_out_of_time_ends_with_a_cursor() {
    let app = App::on_aws().await;
    busy_week(&app).await;
    let all = app.archived(JANUARY).await;
    let now = app.now.clone();
    app.network().inject(move |call| {
        *now.lock().unwrap() += SignedDuration::from_secs((call.operation == "GetObject").into());
        None
    });

    let first = app.read(&format!("/v1/clicks?{JANUARY}&tag=none&limit=5")).await;
    assert!(first["clicks"] == json!([]) && first["next_cursor"].is_string());
    assert_eq!(app.archived(&format!("{JANUARY}&limit=200")).await, all);

    let mut calls = 0;
    let mut erased = 0;
    let mut cursor = Value::Null;
    while calls == 0 || cursor.is_string() {
        let reply = erase(&app, "10.0.0.1", &cursor).await;
        (calls, erased) = (calls + 1, erased + reply["erased"].as_u64().unwrap());
        cursor = reply["next_cursor"].clone();
    }
    assert_eq!((calls > 5, erased, app.archived(JANUARY).await.len()), (true, 168, 336));
}

#[apply(on_both_platforms)]
async fn two_erasures_at_once_do_not_undo_each_other(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("menu").await;
    let lines =
        (0..9).map(|visitor| LogLine { address: address(visitor), ..click_line("/menu", NOON) });
    app.count(&mut Shard::new("clicks", 0), lines).await;
    let addresses: Vec<_> = (0..8).map(|visitor| format!("10.0.0.{visitor}")).collect();
    futures_util::future::join_all(addresses.iter().map(|ip| erase(&app, ip, &Value::Null))).await;
    assert_eq!(app.archived("").await.len(), 1);
}

#[apply(on_both_platforms)]
async fn nothing_is_counted_until_it_is_archived(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("menu").await;
    app.send(get("/menu")).await;
    let obstacle = app.folder.path().join("clicks");
    std::fs::write(&obstacle, "").unwrap();
    assert!(app.settle().await.is_err());
    assert_eq!(app.rows(linnet_store::backend::Table::Summaries).await, []);

    std::fs::remove_file(obstacle).unwrap();
    assert_eq!((app.clicks("menu").await, app.archived("").await.len()), (1, 1));
}

#[apply(on_both_platforms)]
async fn a_damaged_file_is_named_and_the_others_are_still_read_and_erased_from(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("menu").await;
    let mut shard = Shard::new("clicks", 0);
    for _ in 0..2 {
        app.count(&mut shard, [click_line("/menu", NOON)]).await;
    }
    let file = files_in(&app.folder.path().join("clicks")).remove(0);
    let bytes = std::fs::read(&file).unwrap();
    std::fs::write(&file, &bytes[..bytes.len() / 2]).unwrap();
    let named = json!([file.strip_prefix(app.folder.path()).unwrap()]);

    let page = app.read("/v1/clicks").await;
    assert_eq!((page["clicks"].as_array().unwrap().len(), &page["damaged"]), (1, &named));
    let download = crate::support::Browser::signed_in(&app, crate::support::ROOT_KEY)
        .await
        .send(get("/app/overview/clicks.csv"))
        .await
        .text;
    assert!(
        download.lines().count() == 3 && download.contains(named[0].as_str().unwrap()),
        "{download}"
    );
    app.send(get("/v1/stats?device=desktop").by_root()).await.assert_problem(
        500,
        "damaged_data",
        "day=2030-01-01",
    );
    let erasure = post("/v1/erasures", json!({"ip": click_line("/menu", NOON).address})).by_root();
    let erasure = app.send(erasure).await.json(200);
    assert_eq!((&erasure["erased"], &erasure["damaged"]), (&json!(1), &named));
}

#[apply(on_both_platforms)]
async fn days_past_the_retention_are_deleted_and_their_totals_kept(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("menu").await;
    app.count(
        &mut Shard::new("clicks", 0),
        [click_line("/menu", NOON), click_line("/menu", "2030-01-02T00:00:00Z")],
    )
    .await;
    for (now, left) in [("2030-04-01T23:59:59Z", 2), ("2030-04-02T00:00:00Z", 1)] {
        app.set_time(now);
        app.tidy().await.unwrap();
        assert_eq!(app.archived(JANUARY).await.len(), left);
    }
    assert!(!app.folder.path().join("clicks/day=2030-01-01").exists());
    assert_eq!(app.read(&format!("/v1/stats?{JANUARY}")).await["clicks"], 2);
}

#[apply(on_both_platforms)]
async fn bad_parameters_are_named(platform: Platform) {
    let app = App::start(platform).await;
    for (call, status, code, cause) in [
        (get("/v1/clicks?cursor=abc"), 400, "invalid_cursor", "cursor"),
        (get("/v1/clicks?since=2030-01-01"), 400, "invalid_since", "resume"),
        (
            get(&format!("/v1/clicks?since={}", Cursor("1:".into()))),
            400,
            "invalid_since",
            "retention",
        ),
        (get("/v1/clicks?limit=0"), 400, "invalid_limit", "limit"),
        (get("/v1/clicks?limit=many"), 400, "invalid_query", "limit"),
        (get("/v1/clicks?from=yesterday"), 400, "invalid_range", "from"),
        (get("/v1/clicks?code=missing"), 404, "link_not_found", "code"),
        (get("/v1/stats?tz=CEST"), 400, "invalid_range", "tz"),
        (get("/v1/stats?tag=%0A%20"), 400, "invalid_text", "tag"),
        (post("/v1/erasures", json!({"ip": "203.0.113.0/24"})), 400, "invalid_ip", "ip"),
    ] {
        app.send(call.by_root()).await.assert_problem(status, code, cause);
    }
    let empty = app.read("/v1/clicks?from=&to=&code=&cursor=&since=").await;
    assert_eq!(empty, json!({"clicks": [], "next_cursor": null, "resume": empty["resume"]}));
}
