//! `PATCH /v1/batch`.

use serde_json::{Value, json};

use crate::support::{App, Fault, Platform, apply, get, on_both_platforms, patch, post, put};

async fn edit(app: &App, query: &str, links: Value) -> Vec<Value> {
    let reply =
        app.send(patch(&format!("/v1/batch{query}"), json!({"links": links})).by_root()).await;
    reply.json(200)["results"].as_array().unwrap().clone()
}

/// Each as its status, and then what changed or the error's code.
fn outcomes(results: &[Value]) -> Vec<String> {
    let outcome = |row: &Value| {
        let changed = row["changed"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let words = changed.chain(row["error"]["code"].as_str());
        words.fold(row["status"].to_string(), |text, word| format!("{text} {word}"))
    };
    results.iter().map(outcome).collect()
}

async fn history_length(app: &App, code: &str) -> usize {
    app.read(&format!("/v1/links/{code}/history")).await["changes"].as_array().unwrap().len()
}

#[apply(on_both_platforms)]
async fn each_row_has_its_own_outcome_and_history_and_a_repeat_changes_nothing(platform: Platform) {
    let app = App::start(platform).await;
    app.domain("default", "go.example").await;
    app.create(json!({"url": "example.com", "alias": "menu", "tags": ["old", "kept"]})).await;
    app.create(json!({"url": "example.com", "alias": "menu", "domain": "go.example"})).await;
    app.create(json!({"url": "example.com", "alias": "full", "tags": ('a'..='j').map(String::from).collect::<Vec<_>>()})).await;
    app.alias("gone").await;
    app.send(post("/v1/links/gone/erase", json!({})).by_root()).await;
    let rows = json!([
        {"code": "menu", "add_tags": ["new", "kept"], "remove_tags": ["old", "absent"]},
        {"code": "menu", "domain": "go.example", "disabled": true, "title": "Off"},
        {"code": "nothing", "disabled": true},
        {"code": "full", "add_tags": ["k"], "title": "Half of an edit"},
        {"code": "menu", "url": "example.net"},
        {"code": "gone", "title": "Back"},
        {"code": "menu", "tittle": "Slip"},
        {"code": "menu", "max_clicks": "many"},
        {"title": "No code"},
        7,
    ]);
    let failures = [
        "404 link_not_found",
        "400 invalid_text",
        "409 not_editable",
        "409 link_erased",
        "400 invalid_field",
        "400 invalid_field",
        "400 invalid_field",
        "400 invalid_json",
    ];

    let before = app.link_rows().await;
    let bare = app.send(patch("/v1/batch?dry_run", json!({"links": rows})).by_root()).await;
    bare.assert_problem(400, "invalid_query", "dry_run");
    let rehearsed = edit(&app, "?dry_run=true", rows.clone()).await;
    assert_eq!(app.link_rows().await, before);
    let first = edit(&app, "", rows.clone()).await;
    assert_eq!(rehearsed, first);
    assert_eq!(outcomes(&first), [&["200 tags", "200 disabled title"][..], &failures].concat());
    assert_eq!(first[0]["link"]["tags"], json!(["kept", "new"]));
    assert!(first[7]["error"]["detail"].as_str().unwrap().starts_with("max_clicks"));
    assert_eq!(app.outcome(get("/menu").on("go.example")).await, "410");
    assert_eq!(app.read("/v1/links/full/info").await["title"], Value::Null);

    assert_eq!(outcomes(&edit(&app, "", rows).await), [&["200", "200"][..], &failures].concat());
    assert_eq!([history_length(&app, "menu").await, history_length(&app, "full").await], [1, 0]);
}

#[apply(on_both_platforms)]
async fn rows_for_one_link_apply_in_their_order(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("menu").await;
    edit(
        &app,
        "",
        (0..30).map(|number| json!({"code": "menu", "title": format!("{number}")})).collect(),
    )
    .await;
    assert_eq!(app.read("/v1/links/menu/info").await["title"], "29");
    assert_eq!(history_length(&app, "menu").await, 30);
}

#[apply(on_both_platforms)]
async fn a_row_reaches_only_what_its_caller_could_edit_alone(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("roots").await;
    let key = app.key("team", "write").await;
    app.send(post("/v1/links", json!({"url": "example.com", "alias": "own"})).bearer(&key)).await;
    let rows = json!([{"code": "roots", "disabled": true}, {"code": "own", "blocked": true}, {"code": "own", "workspace": "default"}]);
    let reply = app.send(patch("/v1/batch", json!({"links": rows})).bearer(&key)).await.json(200);
    assert_eq!(
        outcomes(reply["results"].as_array().unwrap()),
        ["404 link_not_found", "403 forbidden", "403 forbidden"]
    );

    let rows = json!([{"code": "roots", "title": "a"}, {"code": "own", "title": "a"}]);
    assert_eq!(
        outcomes(&edit(&app, "?workspace=team", rows).await),
        ["404 link_not_found", "200 title"]
    );
    let too_many = json!({"links": vec![json!({"code": "own"}); 1001]});
    app.send(patch("/v1/batch", too_many).by_root()).await.assert_problem(
        400,
        "too_many_entries",
        "1000",
    );
}

#[apply(on_both_platforms)]
async fn a_host_is_replaced_exactly_and_only_in_editable_links(platform: Platform) {
    let app = App::start(platform).await;
    let untouched = [
        "https://www.old.example/",
        "https://old.example.net/",
        "https://a.example/old.example?u=old.example",
        "mailto:a@old.example",
    ];
    let rules: Vec<_> = untouched
        .iter()
        .chain(&["http://old.example:8080/de"])
        .map(|url| json!({"countries": ["DE"], "url": url}))
        .collect();
    app.create(json!({
        "alias": "all", "editable": true, "url": "https://OLD.example/a%20b?q=old.example#top", "rules": rules, "expired_url": "old.example/over",
        "variants": [{"name": "a", "url": "old.example/a", "weight": 1}, {"name": "b", "url": "b.example", "weight": 1}],
    }))
    .await;
    app.create(json!({"alias": "fixed", "url": "old.example"})).await;
    app.create(json!({"alias": "elsewhere", "url": "other.example"})).await;
    app.send(put("/v1/denylist/bad.example", json!({})).by_root()).await;
    let row = |code, to| json!({"code": code, "replace_host": {"from": "Old.Example", "to": to}});

    let refused = edit(
        &app,
        "",
        json!([
            row("all", "bad.example"),
            row("all", "short.example"),
            row("all", "new.example/path")
        ]),
    )
    .await;
    assert_eq!(outcomes(&refused), ["400 host_denied", "400 invalid_url", "400 invalid_host"]);
    let results = edit(
        &app,
        "",
        json!([
            row("all", "new.example"),
            row("fixed", "new.example"),
            row("elsewhere", "new.example")
        ]),
    )
    .await;
    assert_eq!(
        outcomes(&results),
        ["200 expired_url rules url variants", "409 not_editable", "200"]
    );
    let link = &results[0]["link"];
    assert_eq!(link["url"], "https://new.example/a%20b?q=old.example#top");
    let rule_targets: Vec<_> = link["rules"]
        .as_array()
        .unwrap()
        .iter()
        .map(|rule| rule["url"].as_str().unwrap())
        .collect();
    assert_eq!(rule_targets, [&untouched[..], &["http://new.example:8080/de"]].concat());
    assert_eq!(
        [&link["variants"][0]["url"], &link["expired_url"]],
        ["https://new.example/a", "https://new.example/over"]
    );
}

#[tokio::test]
async fn a_failed_write_leaves_the_rest_done_and_a_repeat_finishes() {
    let app = App::on_aws().await;
    let codes = ["first", "second", "third"];
    for code in codes {
        app.alias(code).await;
    }
    let rows: Value =
        codes.into_iter().map(|code| json!({"code": code, "add_tags": ["print"]})).collect();
    app.network().inject(|call| {
        (call.operation == "TransactWriteItems" && call.body.to_string().contains("second"))
            .then_some(Fault::Unreachable)
    });
    assert_eq!(
        outcomes(&edit(&app, "", rows.clone()).await),
        ["200 tags", "503 unavailable", "200 tags"]
    );
    app.network().heal();
    assert_eq!(outcomes(&edit(&app, "", rows).await), ["200", "200 tags", "200"]);
}

#[tokio::test]
async fn a_reply_stays_inside_what_lambda_can_send() {
    let app = App::start(Platform::Machine).await;
    let long = format!("https://example.com/{}", "a".repeat(7_900));
    app.create(json!({"alias": "large", "url": long, "rules": vec![json!({"countries": ["DE"], "url": long}); 7]})).await;
    let results = edit(&app, "", vec![json!({"code": "large"}); 200].into()).await;
    assert_eq!([&results[0]["status"], &results[199]["status"]], [200, 503]);
    assert!(json!(results).to_string().len() < 3_000_000);
}
