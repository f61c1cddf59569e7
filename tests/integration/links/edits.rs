use std::cell::Cell;

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::support::{
    App, Call, Fault, Platform, Reply, apply, eventually, get, on_both_platforms, patch, request,
};

async fn edit(app: &App, changes: Value) -> Reply {
    app.send(patch("/v1/links/menu", changes).by_root()).await
}

#[apply(on_both_platforms)]
async fn null_clears_absent_keeps_and_the_history_says_who_changed_what(platform: Platform) {
    let app = App::start(platform).await;
    app.create(json!({"url": "example.com/old", "alias": "menu", "editable": true, "title": "Menu", "tags": ["print"]})).await;
    app.set_time("2030-01-02T00:00:00Z");
    let link = edit(&app, json!({"url": "example.com/new", "title": null})).await.json(200);
    assert_eq!((&link["title"], &link["tags"]), (&Value::Null, &json!(["print"])));
    app.send(get("/menu")).await.assert_redirects_to("https://example.com/new");

    edit(&app, json!({"tags": ["print"]})).await;
    app.send(request("DELETE", "/v1/links/menu").by_root()).await;
    assert_eq!(edit(&app, json!({"disabled": false})).await.json(200)["status"], "active");

    let change = |from, to| json!({"at": "2030-01-02T00:00:00Z", "key": "root", "key_name": null, "from": from, "to": to});
    let expected = json!([
        change(
            json!({"url": "https://example.com/old", "title": "Menu"}),
            json!({"url": "https://example.com/new", "title": null})
        ),
        change(json!({"disabled": false}), json!({"disabled": true})),
        change(json!({"disabled": true}), json!({"disabled": false})),
    ]);
    assert_eq!(app.read("/v1/links/menu/history").await["changes"], expected);
}

#[apply(on_both_platforms)]
async fn a_link_that_was_not_made_editable_keeps_its_targets(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("menu").await;
    for changes in [
        json!({"url": "example.org", "title": "x"}),
        json!({"url": "ftp://example.org"}),
        json!({"rules": []}),
        json!({"variants": null}),
    ] {
        edit(&app, changes).await.assert_problem(409, "not_editable", "editable");
    }
    edit(&app, json!({"editable": true})).await.assert_problem(400, "invalid_field", "editable");
    assert_eq!(app.read("/v1/links/menu/history").await["changes"], json!([]));
}

#[apply(on_both_platforms)]
async fn a_bad_edit_names_its_field_and_changes_nothing(platform: Platform) {
    let app = App::start(platform).await;
    let link = app
        .create(json!({"url": "example.com", "alias": "menu", "editable": true, "ttl_days": 1}))
        .await;
    app.send(request("PUT", "/v1/denylist/bad.example").by_root()).await;
    for (changes, code, cause) in [
        (
            json!({"starts_at": "0000-01-01T00:00:00+23:00"}),
            "invalid_time",
            "starts_at must be an RFC 3339",
        ),
        (json!({"url": null}), "invalid_url", "url is empty"),
        (json!({"url": "javascript:void(0)"}), "invalid_url", "url has the scheme"),
        (json!({"url": "www.bad.example"}), "host_denied", "url is on the denylist"),
        (
            json!({"rules": [{"devices": ["ios"], "url": "bad.example"}]}),
            "host_denied",
            "rules[0].url",
        ),
        (
            json!({"title": "kept out", "expires_at": "2029-01-01T00:00:00Z"}),
            "invalid_time",
            "in the past",
        ),
        (json!({"starts_at": "2030-01-03T00:00:00Z"}), "invalid_time", "starts_at must be before"),
    ] {
        edit(&app, changes).await.assert_problem(400, code, cause);
    }
    assert_eq!(app.read("/v1/links/menu/info").await, link);
}

#[tokio::test]
async fn an_edit_racing_a_disable_or_a_block_never_revives_the_link() {
    for (flag, status) in [("disabled", "disabled"), ("blocked", "blocked")] {
        let app = App::on_aws().await;
        app.alias("menu").await;
        // The stop lands after the edit has read the link, and just before it writes.
        let mut is_first = true;
        app.network().inject(move |call| {
            (call.operation == "TransactWriteItems" && std::mem::take(&mut is_first)).then(|| {
                let mut stop = call.body["TransactItems"][0].clone();
                stop["Put"]["Item"][flag] = json!({"BOOL": true});
                stop["Put"]["Item"].as_object_mut().unwrap().remove("title");
                Fault::Preceded(json!({"TransactItems": [stop]}))
            })
        });
        let link = edit(&app, json!({"title": "Lunch"})).await.json(200);
        assert_eq!([&link["title"], &link["status"]], ["Lunch", status]);
        assert_eq!(app.send(get("/menu")).await.status, 410);
    }
}

#[apply(on_both_platforms)]
async fn a_block_a_disable_and_an_erasure_win_over_a_stream_of_edits(platform: Platform) {
    let app = App::start(platform).await;
    let stops: [fn(&str) -> Call; 3] = [
        |path| patch(path, json!({"blocked": true})),
        |path| request("DELETE", path),
        |path| request("POST", &format!("{path}/erase")),
    ];
    for (round, stop) in stops.iter().enumerate() {
        app.alias(&format!("link{round}")).await;
        let path = format!("/v1/links/link{round}");
        let edits = Cell::new(0);
        let is_over = Cell::new(false);
        let editor = async || {
            while !is_over.get() {
                let title = edits.replace(edits.get() + 1).to_string();
                app.send(patch(&path, json!({"title": title})).by_root()).await;
                // A refused edit waits for nothing, and would never let the stop finish.
                tokio::task::yield_now().await;
            }
        };
        let (_, reply) = tokio::join!(join_all((0..16).map(|_| editor())), async {
            eventually("edits are under way", async || edits.get() > 20).await;
            let reply = app.send(stop(&path).by_root()).await;
            is_over.set(true);
            reply
        });
        assert!(reply.status < 300, "{}", reply.text);
        assert_eq!(app.send(get(&format!("/link{round}"))).await.status, 410);
    }
}

#[apply(on_both_platforms)]
async fn the_ttl_follows_the_expiry_and_is_cleared_with_it(platform: Platform) {
    let app = App::start(platform).await;
    let link = app.create(json!({"url": "example.com", "ttl_days": 1})).await;
    let path = format!("/v1/links/{}", link["code"].as_str().unwrap());
    let ttl = async || app.link_rows().await.iter().find_map(|row| row.get("ttl")?.as_i64());
    let before = ttl().await.unwrap();

    app.set_time("2030-01-05T00:00:00Z");
    let extended = app
        .send(patch(&path, json!({"expires_at": "2030-01-12T00:00:00Z"})).by_root())
        .await
        .json(200);
    assert_eq!((&extended["status"], ttl().await), (&json!("active"), Some(before + 10 * 86_400)));
    app.send(patch(&path, json!({"expires_at": null})).by_root()).await.json(200);
    assert_eq!(ttl().await, None);
}

#[apply(on_both_platforms)]
async fn erasing_leaves_a_410_and_nothing_of_the_content(platform: Platform) {
    let app = App::start(platform).await;
    let rules = json!([{"countries": ["DE"], "url": "example.com/private"}]);
    let private = json!({"url": "example.com/private", "alias": "menu", "title": "private", "tags": ["private"], "external_id": "private", "rules": rules});
    app.create(private).await;
    for number in 0..120 {
        edit(&app, json!({"title": format!("private {number}")})).await;
    }
    assert!(app.read("/v1/links/menu/history").await["next_cursor"].is_string());

    for _ in 0..2 {
        assert_eq!(app.send(request("POST", "/v1/links/menu/erase").by_root()).await.status, 204);
    }
    let rows = app.link_rows().await;
    // The link, the receipt of its external id, and the audit entry.
    assert!(rows.len() == 3 && !format!("{rows:?}").contains("private"));
    assert_eq!(app.read("/v1/links/menu/info").await["url"], Value::Null);
    edit(&app, json!({"disabled": false})).await.assert_problem(409, "link_erased", "erased");
    assert_eq!(app.send(get("/menu")).await.status, 410);
}
