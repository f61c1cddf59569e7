//! From a link's token to the conversions of a report.

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::support::{
    App, Browser, Fault, Platform, ROOT_KEY, Reply, apply, get, on_both_platforms, patch, post,
    request, token_in,
};

async fn convert(app: &App, conversion: Value) -> Reply {
    app.send(post("/v1/conversions", conversion).by_root()).await
}

async fn sign_up(app: &App, code: &str, id: &str) {
    convert(app, json!({"code": code, "name": "signup", "id": id})).await.json(201);
}

async fn count(app: &App, report: &str) -> u64 {
    let report = app.read(report).await;
    let lines = report["conversions"].as_array().unwrap();
    lines.iter().map(|line| line["count"].as_u64().unwrap()).sum()
}

#[apply(on_both_platforms)]
async fn the_token_is_the_same_for_everyone_and_a_visitor_cannot_replace_it(platform: Platform) {
    let app = App::start(platform).await;
    let url = "https://example.com/?a=1#top";
    app.create(json!({"url": url, "alias": "plain"})).await;
    app.create(json!({"url": url, "alias": "menu", "track_conversions": true})).await;
    let first = app.send(get("/menu")).await;
    let address = first.header("location");
    let token = token_in(address);
    assert_eq!(address, format!("https://example.com/?a=1&linnet_ref={token}#top"));
    assert_eq!(app.outcome(get("/menu").from("198.51.100.9").in_country("DE")).await, address);
    let plain = app.send(get("/plain")).await;
    plain.assert_redirects_to(url);
    assert_eq!(first.header("cache-control"), plain.header("cache-control"));

    app.create(json!({"url": url, "alias": "open", "forward_query": true, "query_precedence": "visit", "track_conversions": true})).await;
    let forwarded = app.outcome(get(&format!("/open?linnet_ref={token}&b=2"))).await;
    assert_eq!(forwarded.matches("linnet_ref").count(), 1, "{forwarded}");
    let counted = convert(&app, json!({"ref": token_in(&forwarded), "name": "a", "id": "1"})).await;
    assert_eq!(counted.json(201)["code"], "open");
}

#[apply(on_both_platforms)]
async fn each_id_counts_once_and_values_add_up_by_currency(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("menu").await;
    for _ in 0..4 {
        app.send(get("/menu")).await;
    }
    let sale = |id: &str, value: u64, currency: &str| json!({"code": "menu", "name": "sale", "id": id, "value": value, "currency": currency});
    let replies = join_all((0..8).map(|_| convert(&app, sale("1", 1990, "eur")))).await;
    let mut statuses: Vec<_> = replies.iter().map(|reply| reply.status).collect();
    statuses.sort_unstable();
    assert_eq!(statuses, [200, 200, 200, 200, 200, 200, 200, 201]);
    convert(&app, sale("2", 10, "EUR")).await.json(201);
    convert(&app, sale("3", 500, "JPY")).await.json(201);
    sign_up(&app, "menu", "4").await;
    app.set_time("2030-01-20T00:00:00Z");
    assert_eq!(convert(&app, sale("1", 5, "USD")).await.json(200)["value"], 1990);

    for report in ["/v1/links/menu/stats", "/v1/stats"] {
        assert_eq!(
            app.read(report).await["conversions"],
            json!([
                {"name": "sale", "count": 2, "value": 2000, "currency": "EUR", "rate": 0.5},
                {"name": "sale", "count": 1, "value": 500, "currency": "JPY", "rate": 0.25},
                {"name": "signup", "count": 1, "rate": 0.25},
            ])
        );
    }
}

#[tokio::test]
async fn a_conversion_whose_reply_is_lost_counts_once() {
    let app = App::on_aws().await;
    app.alias("menu").await;
    sign_up(&app, "menu", "0").await;
    app.network().fail("TransactWriteItems", 1, Fault::LoseReply);
    let conversion = json!({"code": "menu", "name": "signup", "id": "1"});
    convert(&app, conversion.clone()).await;
    convert(&app, conversion).await.json(200);
    assert_eq!(count(&app, "/v1/stats").await, 2);
}

#[apply(on_both_platforms)]
async fn a_bad_conversion_is_refused_by_name_and_counts_nothing(platform: Platform) {
    let app = App::start(platform).await;
    app.create(json!({"url": "example.com", "alias": "menu", "track_conversions": true})).await;
    let address = app.outcome(get("/menu")).await;
    let token = token_in(&address);
    for (change, status, code, cause) in [
        (json!({"ref": "not a token"}), 400, "invalid_field", "linnet_ref"),
        (json!({"ref": null}), 400, "invalid_field", "either ref"),
        (json!({"code": "menu"}), 400, "invalid_field", "either ref"),
        (json!({"name": " "}), 400, "invalid_text", "name"),
        (json!({"id": ""}), 400, "invalid_text", "id"),
        (json!({"value": 19.9}), 400, "invalid_field", "1990 for 19.90"),
        (json!({"currency": "EURO"}), 400, "invalid_field", "ISO 4217"),
        (json!({"value": 1_000_000_000_001_u64}), 400, "invalid_field", "at most"),
    ] {
        let mut conversion = json!({"ref": token, "name": "sale", "id": "1"});
        conversion.as_object_mut().unwrap().extend(change.as_object().unwrap().clone());
        convert(&app, conversion).await.assert_problem(status, code, cause);
    }
    let theirs = post("/v1/conversions", json!({"ref": token, "name": "sale", "id": "1"}));
    let refused = app.send(theirs.bearer(&app.key("other", "admin").await)).await;
    refused.assert_problem(404, "link_not_found", "no link of yours");
    assert_eq!(count(&app, "/v1/stats").await, 0);

    for number in 0..100 {
        let name = format!("n{number}");
        convert(&app, json!({"ref": token, "name": name, "id": name})).await.json(201);
    }
    let refused = convert(&app, json!({"ref": token, "name": "one more", "id": "1"})).await;
    refused.assert_problem(400, "too_many_entries", "at most 100");
}

#[apply(on_both_platforms)]
async fn filters_of_a_link_apply_and_those_of_a_visitor_say_that_they_cannot(platform: Platform) {
    let app = App::start(platform).await;
    let spring = "example.com/?utm_campaign=spring&utm_source=mail";
    app.create(json!({"url": spring, "alias": "a", "tags": ["print", "menu"]})).await;
    app.create(json!({"url": "example.com", "alias": "b", "tags": ["print"]})).await;
    app.alias("c").await;
    for (code, times) in [("a", 1), ("b", 2), ("c", 4)] {
        for number in 0..times {
            sign_up(&app, code, &format!("{code}{number}")).await;
        }
    }
    for (query, expected) in [
        ("", 7),
        ("tag=print", 3),
        ("tag=print&tag=menu", 3),
        ("tag=none", 0),
        ("utm_campaign=spring", 1),
        ("utm_campaign=spring&tag=none", 0),
        ("utm_source=mail", 1),
    ] {
        assert_eq!(count(&app, &format!("/v1/stats?{query}")).await, expected, "{query}");
    }
    let by_country = app.read("/v1/stats?country=DE").await;
    assert_eq!(by_country["conversions"], Value::Null);
    assert!(by_country["conversions_note"].as_str().unwrap().ends_with("filtered by country"));

    app.set_time("2030-01-01T05:00:00Z");
    app.send(patch("/v1/tags/print", json!({"name": "paper"})).by_root()).await.json(200);
    app.set_time("2030-01-01T09:00:00Z");
    sign_up(&app, "b", "later").await;
    assert_eq!(count(&app, "/v1/stats?tag=paper").await, 4);
    assert_eq!(count(&app, "/v1/stats?tag=print").await, 0);
}

#[apply(on_both_platforms)]
async fn a_conversion_falls_on_the_day_of_the_workspaces_zone(platform: Platform) {
    let app = App::start(platform).await;
    let zone = json!({"time_zone": "Asia/Kathmandu"});
    app.send(patch("/v1/workspaces/default", zone).by_root()).await.json(200);
    app.alias("menu").await;
    // Midnight there is at 18:15.
    for time in ["2030-01-09T18:14:59Z", "2030-01-09T18:15:00Z", "2030-01-10T18:14:59Z"] {
        app.set_time(time);
        sign_up(&app, "menu", time).await;
    }
    for (day, expected) in [("08", 0), ("09", 1), ("10", 2)] {
        let report = format!("/v1/stats?from=2030-01-{day}&to=2030-01-{day}");
        assert_eq!(count(&app, &report).await, expected, "{day}");
    }
}

#[apply(on_both_platforms)]
async fn a_test_finds_its_winner_and_choosing_it_sends_everyone_there(platform: Platform) {
    let app = App::start(platform).await;
    let variants = ["a", "b"]
        .map(|name| json!({"name": name, "url": format!("example.com/{name}"), "weight": 1}));
    let link = json!({"url": "example.com/old", "alias": "menu", "variants": variants, "editable": true, "track_conversions": true});
    app.create(link).await;
    let mut sign_ups = 0;
    // All visit first, since a test is judged only once two variants have clicks.
    let mut addresses = Vec::new();
    for visitor in 0..80 {
        addresses.push(app.outcome(get("/menu").from(&format!("198.51.100.{visitor}"))).await);
    }
    for (visitor, address) in addresses.into_iter().enumerate() {
        if address.contains("/b?") {
            let conversion =
                json!({"ref": token_in(&address), "name": "signup", "id": visitor.to_string()});
            assert_eq!(convert(&app, conversion).await.json(201)["variant"], "b");
            sign_ups += 1;
            if sign_ups == 3 {
                assert_eq!(app.read("/v1/links/menu/stats").await["tests"][0]["clear"], false);
            }
        }
    }
    let test = app.read("/v1/links/menu/stats").await["tests"][0].take();
    assert_eq!((&test["leader"], &test["clear"]), (&json!("b"), &json!(true)));
    assert_eq!(test["variants"][0]["clicks"], 80 - sign_ups);
    assert_eq!(count(&app, "/v1/stats?variant=b").await, sign_ups);

    let choose = async |name| {
        app.send(post("/v1/links/menu/winner", json!({"variant": name})).by_root()).await
    };
    choose("c").await.assert_problem(400, "invalid_field", "one of a, b");
    let link = choose("b").await.json(200);
    assert_eq!((&link["url"], &link["variants"]), (&json!("https://example.com/b"), &json!([])));
    choose("b").await.assert_problem(400, "invalid_field", "no test running");
    app.set_time("2030-01-01T01:00:00Z");
    assert!(app.outcome(get("/menu")).await.starts_with("https://example.com/b?linnet_ref="));
    let report = app.read("/v1/links/menu/stats").await;
    assert_eq!(report["tests"][0], test);
    let won = report["variants"].as_array().unwrap().iter().find(|entry| entry["name"] == "b");
    assert_eq!(won.unwrap()["conversions"], sign_ups);

    let next = ["c", "d"].map(|name| json!({"name": name, "url": "example.com", "weight": 1}));
    app.send(patch("/v1/links/menu", json!({"variants": next})).by_root()).await.json(200);
    assert_eq!(app.read("/v1/links/menu/stats").await["tests"], Value::Null);
}

#[tokio::test]
async fn the_dashboard_has_them_and_a_shared_report_does_not() {
    let app = App::start(Platform::Machine).await;
    app.alias("menu").await;
    app.send(get("/menu")).await;
    app.settle().await.unwrap();
    let sale =
        json!({"code": "menu", "name": "=sale", "id": "1", "value": 1990, "currency": "EUR"});
    convert(&app, sale).await.json(201);
    convert(
        &app,
        json!({"code": "menu", "name": "=sale", "id": "2", "value": 5, "currency": "JPY"}),
    )
    .await
    .json(201);
    let mut root = Browser::signed_in(&app, ROOT_KEY).await;
    for page in ["/app/overview", "/app/links/menu"] {
        let page = root.open(page).await;
        assert_eq!(page.texts(".variants p"), ["2 · 200.0% of clicks", "19.90 EUR", "5 JPY"]);
        let file = root.send(get(page.attribute("a[href*='conversions.csv']", "href"))).await;
        assert!(file.text.contains("'=sale,1,1990,EUR"), "{}", file.text);
    }
    let filtered = root.open("/app/overview?device=desktop").await.text("main");
    assert!(filtered.contains("cannot be filtered by device") && !filtered.contains("19.90"));

    let share = app.send(post("/v1/shares", json!({"code": "menu"})).by_root()).await.json(201);
    let address = share["url"].as_str().unwrap().replace("https://short.example", "");
    let shared = app.send(request("GET", &address)).await;
    assert!(
        shared.status == 200
            && !shared.text.contains("sale")
            && !shared.text.contains("onversions")
    );
}
