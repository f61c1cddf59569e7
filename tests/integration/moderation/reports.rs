//! The queue holds one report for each link, with its evidence.

use futures_util::future::join_all;
use jiff::SignedDuration;
use linnet_store::backend::{Change, Item, Key, Table};
use serde_json::{Value, json};

use crate::support::{App, Platform, Reply, apply, on_both_platforms, patch, post, request};

async fn report(app: &App, short_url: &str, reason: &str) -> Reply {
    app.wait(SignedDuration::from_millis(1));
    app.send(post("/v1/abuse-reports", json!({"short_url": short_url, "reason": reason}))).await
}

async fn queue(app: &App) -> Vec<Value> {
    app.read("/v1/abuse-reports").await["reports"].as_array().unwrap().clone()
}

fn reasons(report: &Value) -> Vec<&str> {
    report["reasons"]
        .as_array()
        .unwrap()
        .iter()
        .map(|each| each["reason"].as_str().unwrap())
        .collect()
}

#[apply(on_both_platforms)]
async fn the_queue_comes_in_pages(platform: Platform) {
    let app = App::start(platform).await;
    for number in 0..35 {
        app.alias(&format!("n{number}")).await;
        report(&app, &format!("short.example/n{number}"), "Spam").await;
    }
    let first = app.read("/v1/abuse-reports").await;
    let second = app
        .read(&format!("/v1/abuse-reports?cursor={}", first["next_cursor"].as_str().unwrap()))
        .await;
    assert_eq!([&first["reports"][24]["code"], &second["reports"][0]["code"]], ["n10", "n9"]);
    assert_eq!(second["next_cursor"], Value::Null);
}

#[apply(on_both_platforms)]
async fn a_bad_report_names_its_cause_and_markup_in_it_stays_text(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("sale").await;
    for (short_url, reason, status, code, cause) in [
        ("nonsense", "spam", 400, "invalid_url", "short_url must be"),
        (
            "https://other.example/sale",
            "spam",
            400,
            "invalid_url",
            "other.example, which is not one of",
        ),
        ("short.example/sale", " ", 400, "invalid_text", "reason must have"),
        ("short.example/sale", &"x".repeat(2_001), 400, "invalid_text", "1 to 2000 characters"),
        ("short.example/missing", "spam", 404, "link_not_found", "no link has this code"),
    ] {
        report(&app, short_url, reason).await.assert_problem(status, code, cause);
    }
    let page =
        app.send(request("POST", "/app/report").body("short_url=<script>&reason=<script>")).await;
    assert!(page.status == 400 && !page.text.contains("<script>"));
    assert!(queue(&app).await.is_empty());
}

#[apply(on_both_platforms)]
async fn reports_of_one_link_add_up_under_any_of_its_names_and_all_at_once(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("sale").await;
    let names =
        ["short.example/sale", "alias.example/SALE+", "I got https://short.example/sale by mail."];
    let replies =
        join_all(names.iter().cycle().take(9).map(|name| report(&app, name, "Spam"))).await;
    assert!(replies.iter().all(|reply| reply.status == 202));
    for number in 0..30 {
        report(&app, names[0], &number.to_string()).await;
    }

    let [one] = &queue(&app).await[..] else { panic!("there are several") };
    assert_eq!(one["count"], 39);
    assert_eq!((reasons(one).len(), &reasons(one)[..2]), (20, &["Spam", "11"][..]));

    let close = request("DELETE", &format!("/v1/abuse-reports/{}", one["id"].as_str().unwrap()));
    app.send(close.by_root()).await;
    report(&app, names[0], "Again").await;
    assert_eq!(queue(&app).await[0]["count"], 1);
}

#[apply(on_both_platforms)]
async fn a_report_keeps_every_target_and_marks_those_that_have_changed(platform: Platform) {
    let app = App::start(platform).await;
    let variants =
        ["a", "b"].map(|name| json!({"name": name, "url": format!("{name}.example"), "weight": 1}));
    let rules = json!([{"countries": ["DE"], "url": "bad.example"}]);
    app.create(json!({"url": "own.example", "alias": "sale", "editable": true, "rules": rules, "variants": variants})).await;
    report(&app, "short.example/sale", "Phishing").await;
    app.send(patch("/v1/links/sale", json!({"rules": null})).by_root()).await.json(200);

    let target = |field, host, changed| json!({"field": field, "url": format!("https://{host}.example/"), "changed": changed});
    let expected = [
        target("url", "own", false),
        target("rules[0].url", "bad", true),
        target("variants[0].url", "a", false),
        target("variants[1].url", "b", false),
    ];
    assert_eq!(queue(&app).await[0]["targets"], json!(expected));
}

#[apply(on_both_platforms)]
async fn the_single_reports_that_the_first_release_stored_are_joined_and_lose_no_reason(
    platform: Platform,
) {
    let app = App::start(platform).await;
    app.alias("sale").await;
    for number in 0..25_i64 {
        let id = format!("{number:015}abcdefgh");
        let at = 1_893_455_000_000 + number;
        let fields = json!({
            "id": id, "domain": "@", "code": "sale", "url": "https://example.com/sale",
            "reason": number.to_string(), "created_at": at, "ttl": 2_000_000_000,
        });
        let put = Change::put(Item::new(Key::new("abuse", id), &fields).unwrap());
        app.database.backend().commit(Table::Links, vec![put]).await.unwrap();
    }
    let joined = queue(&app).await;
    assert_eq!(joined.iter().map(|each| &each["count"]).collect::<Vec<_>>(), [20, 5]);
    let mut kept: Vec<i64> =
        joined.iter().flat_map(reasons).map(|text| text.parse().unwrap()).collect();
    kept.sort_unstable();
    assert_eq!(kept, (0..25).collect::<Vec<_>>());
    assert_eq!(queue(&app).await, joined);
}
