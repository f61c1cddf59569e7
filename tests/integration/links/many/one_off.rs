//! A link for each message: whose click it was, how many were opened, and forgetting them again.

use jiff::SignedDuration;
use linnet_store::backend::Table;
use serde_json::{Value, json};

use crate::support::{
    App, Platform, Receiver, apply, get, on_both_platforms, patch, post, request, roles,
};

fn message(number: usize) -> Value {
    json!({
        "url": format!("https://example.com/person-{number}"),
        "external_id": format!("sms-{number}"),
        "metadata": {"customer": format!("person-{number}"), "paid": true},
    })
}

fn path_of(link: &Value) -> String {
    format!("/{}", link["code"].as_str().unwrap())
}

async fn is_stored(app: &App, text: &str) -> bool {
    let rows = [app.rows(Table::Links).await, app.rows(Table::Summaries).await];
    json!(rows).to_string().contains(text)
}

#[apply(on_both_platforms)]
async fn a_click_has_its_links_id_and_metadata_until_the_link_is_erased(platform: Platform) {
    let app = App::start(platform).await;
    let (receiver, _) = Receiver::of(&app, &["link.clicked"]).await;
    let link = app.create(message(7)).await;
    assert_eq!(link["metadata"], message(7)["metadata"]);
    app.set_time("2030-01-01T00:10:00Z");
    app.send(get(&path_of(&link))).await;
    let labels = |click: &Value| json!([click["external_id"], click["metadata"]]);
    let expected = labels(&message(7));
    assert_eq!(labels(&app.archived("").await[0]), expected);
    app.deliver().await;
    assert_eq!(labels(&receiver.take()[0].json()["data"]["clicks"][0]), expected);

    // This one is still waiting to be sent.
    app.send(get(&path_of(&link))).await;
    app.settle().await.unwrap();
    let erase = request("POST", "/v1/links/-/erase?external_id=sms-7");
    assert_eq!(app.send(erase.by_root()).await.status, 204);
    app.deliver().await;
    assert_eq!(labels(&receiver.take()[0].json()["data"]["clicks"][0]), json!([null, null]));
    let clicks = app.archived("").await;
    assert_eq!(
        clicks.iter().map(labels).collect::<Vec<_>>(),
        [json!([null, null]), json!([null, null])]
    );
    assert!(!is_stored(&app, "person-7").await && !is_stored(&app, "sms-7").await);
}

#[apply(on_both_platforms)]
async fn code_length_and_metadata_have_limits(platform: Platform) {
    let app = App::start(platform).await;
    let link = app.create(json!({"url": "example.com", "code_length": 20})).await;
    assert_eq!(link["code"].as_str().unwrap().len(), 20);
    for (mut link, cause) in [
        (json!({"code_length": 3}), "code_length"),
        (json!({"code_length": 33}), "code_length"),
        (json!({"code_length": 8, "alias": "menu"}), "alias"),
        (json!({"metadata": {"note": "x".repeat(2048)}}), "metadata"),
        (json!({"metadata": [1]}), "metadata"),
        (json!({"metadata": {"a": [1.2e22]}}), "put it in quotes"),
    ] {
        link["url"] = json!("example.com");
        let refused = app.send(post("/v1/links", link).by_root()).await;
        assert!(refused.status == 400 && refused.text.contains(cause), "{}", refused.text);
    }
}

#[apply(on_both_platforms)]
async fn links_are_edited_and_erased_by_their_external_ids(platform: Platform) {
    let app = App::start(platform).await;
    let links =
        [app.create(message(0)).await, app.create(message(1)).await, app.create(message(2)).await];
    let edit = patch("/v1/links/-?external_id=sms-0", json!({"metadata": null, "title": "One"}));
    let edited = app.send(edit.by_root()).await.json(200);
    assert_eq!(json!([edited["code"], edited["metadata"]]), json!([links[0]["code"], null]));
    let theirs = get("/v1/links/-/info?external_id=sms-0").bearer(&app.key("other", "admin").await);
    assert_eq!(app.send(theirs).await.status, 404);
    let rows = json!({"links": [{"external_id": "sms-1", "title": "Two"}]});
    let edited = app.send(patch("/v1/batch", rows).by_root()).await.json(200);
    assert_eq!(edited["results"][0]["link"]["title"], "Two");

    let rows = json!({"links": [{"external_id": "sms-0"}, {"external_id": "none"}, {"code": links[1]["code"]}, {}]});
    for query in ["?dry_run=true", ""] {
        assert!(is_stored(&app, "person-1").await);
        let reply = app
            .send(post(&format!("/v1/batch/erase{query}"), rows.clone()).by_root())
            .await
            .json(200);
        let statuses: Vec<_> =
            reply["results"].as_array().unwrap().iter().map(|row| &row["status"]).collect();
        assert_eq!(statuses, [200, 404, 200, 400]);
    }
    assert!(!is_stored(&app, "person-0").await && !is_stored(&app, "person-1").await);
    assert_eq!(app.outcome(get(&path_of(&links[1]))).await, "410");
    assert_eq!(app.outcome(get(&path_of(&links[2]))).await, "https://example.com/person-2");
}

#[apply(on_both_platforms)]
async fn a_report_says_how_many_links_were_opened(platform: Platform) {
    let app = App::start(platform).await;
    let tagged = |number| json!({"url": "example.com", "alias": format!("m{number}"), "tags": [if number < 50 { "first" } else { "second" }]});
    let links: Vec<_> = (0..400).map(tagged).collect();
    app.send(post("/v1/batch", json!({"links": links})).by_root()).await.json(200);
    for (day, numbers) in [("01", 0..300), ("02", 290..310)] {
        app.set_time(&format!("2030-01-{day}T12:00:00Z"));
        for number in numbers {
            app.send(get(&format!("/m{number}"))).await;
        }
        app.settle().await.unwrap();
    }
    app.send(get("/m399").header("user-agent", "Googlebot/2.1")).await;
    for (query, expected) in [
        ("", [310, 400]),
        ("tag=first", [50, 50]),
        ("tag=second", [260, 350]),
        ("from=2030-01-02", [20, 400]),
    ] {
        let report = app.read(&format!("/v1/stats?{query}")).await;
        assert_eq!(json!([report["links_clicked"], report["links"]]), json!(expected), "{query}");
    }

    let first: Vec<_> = (0..50).map(|number| json!({"code": format!("m{number}")})).collect();
    app.send(post("/v1/batch/erase", json!({"links": first})).by_root()).await.json(200);
    for (query, clicked) in [("tag=first", 50), ("utm_campaign=none", 310)] {
        let report = app.read(&format!("/v1/stats?{query}")).await;
        assert_eq!(json!([report["links_clicked"], report["links"]]), json!([clicked, null]));
    }
}

#[apply(on_both_platforms)]
async fn a_workspace_can_erase_its_expired_links_sooner(platform: Platform) {
    let app = App::start(platform).await;
    let expiring = |number, days| {
        let mut link = message(number);
        link["ttl_days"] = json!(days);
        link
    };
    let due = app.create(expiring(0, 1)).await;
    app.create(expiring(1, 5)).await;
    app.create(message(2)).await;
    app.create(json!({"url": "example.com/person-3", "alias": "printed", "ttl_days": 1})).await;
    app.send(post("/v1/links", expiring(4, 1)).bearer(&app.key("other", "write").await))
        .await
        .json(201);
    app.send(get(&path_of(&due))).await;

    let keep = async |days: Value| {
        app.send(patch("/v1/workspaces/default", json!({"keep_expired_days": days})).by_root())
            .await
    };
    let kept_after = async |time| {
        app.set_time(time);
        app.read("/v1/links").await;
        let deadline = app.clock.deadline_in(SignedDuration::from_mins(1));
        let expired = app.functions.service.expired_links();
        roles::run_as("UpkeepFunction", expired.erase_due(&deadline)).await.unwrap();
        let mut kept = Vec::new();
        for number in 0..5 {
            kept.extend(is_stored(&app, &format!("person-{number}")).await.then_some(number));
        }
        kept
    };
    for days in [0, 366] {
        keep(json!(days)).await.assert_problem(400, "invalid_field", "from 1 to 365");
    }
    assert_eq!(keep(json!(7)).await.json(200)["keep_expired_days"], 7);
    assert_eq!(kept_after("2030-01-08T23:59:00Z").await, [0, 1, 2, 3, 4]);
    assert_eq!(kept_after("2030-01-09T00:01:00Z").await, [1, 2, 3, 4]);
    assert_eq!(app.clicks(due["code"].as_str().unwrap()).await, 1);
    assert!(app.send(get(&path_of(&due))).await.text.contains("has expired"));
    assert_eq!(keep(Value::Null).await.json(200)["keep_expired_days"], Value::Null);
    assert_eq!(kept_after("2030-03-01T00:00:00Z").await, [1, 2, 3, 4]);
}
