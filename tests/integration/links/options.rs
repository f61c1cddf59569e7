//! The checks on a link's options, and how they are stored.

use linnet_store::backend::{Change, Condition, Item, Key, Table};
use serde_json::json;

use crate::support::{App, Platform, address, apply, get, on_both_platforms, patch, post, request};

#[apply(on_both_platforms)]
async fn a_bad_option_names_its_field_when_a_link_is_made_and_when_it_is_edited(
    platform: Platform,
) {
    let app = App::start(platform).await;
    app.send(request("PUT", "/v1/denylist/bad.example").by_root()).await;
    app.create(json!({"url": "example.com", "alias": "menu", "editable": true})).await;
    let before = app.link_rows().await;
    let paused = ["a", "b"].map(|name| json!({"name": name, "url": "example.com", "weight": 0}));
    for (mut options, code, cause) in [
        (json!({"password": ""}), "invalid_field", "password must have"),
        (json!({"password": "x".repeat(257)}), "invalid_field", "password must have"),
        (json!({"max_clicks": 0}), "invalid_field", "max_clicks"),
        (json!({"max_clicks": -1}), "invalid_field", "max_clicks"),
        (json!({"max_clicks": u64::MAX}), "invalid_field", "max_clicks"),
        (json!({"query_precedence": "both"}), "invalid_field", "query_precedence"),
        (json!({"expired_url": "short.example/menu"}), "invalid_url", "expired_url"),
        (json!({"expired_url": "bad.example"}), "host_denied", "expired_url"),
        (json!({"expired_url": "mailto:a@BAD.example"}), "host_denied", "expired_url"),
        (json!({"expired_url": "myapp://www.Bad.example/x"}), "host_denied", "expired_url"),
        (json!({"expired_url": "sms:123"}), "invalid_url", "expired_url has the scheme"),
        (json!({"card": {"title": " "}}), "invalid_text", "card.title"),
        (
            json!({"card": {"title": "a", "image_url": "mailto:a@example.com"}}),
            "invalid_url",
            "card.image_url",
        ),
        (
            json!({"card": {"title": "a", "image_url": "bad.example/a.png"}}),
            "host_denied",
            "card.image_url",
        ),
        (json!({"variants": paused}), "invalid_rule", "variants may not all"),
    ] {
        app.send(patch("/v1/links/menu", options.clone()).by_root())
            .await
            .assert_problem(400, code, cause);
        options["url"] = json!("example.com");
        app.send(post("/v1/links", options).by_root()).await.assert_problem(400, code, cause);
    }
    assert_eq!(app.link_rows().await, before);
}

#[apply(on_both_platforms)]
async fn each_option_needs_a_key_and_those_that_move_visitors_an_editable_link(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("fixed").await;
    for (name, value, status) in [
        ("password", json!("x"), 200),
        ("max_clicks", json!(1), 200),
        ("card", json!({"title": "x"}), 200),
        ("permanent", json!(true), 200),
        ("expired_url", json!("example.com"), 409),
        ("forward_query", json!(true), 409),
        ("forward_path", json!(true), 409),
        ("query_precedence", json!("visit"), 409),
    ] {
        let anonymous = post("/v1/links", json!({"url": "example.com", name: value}));
        app.send(anonymous).await.assert_problem(401, "credential_needed", "");
        assert_eq!(
            app.send(patch("/v1/links/fixed", json!({name: value})).by_root()).await.status,
            status,
            "{name}"
        );
    }
    app.send(request("POST", "/v1/links/fixed/erase").by_root()).await;
    let erased = app.read("/v1/links/fixed/info").await;
    assert_eq!(json!([erased["card"], erased["has_password"]]), json!([null, false]));
}

#[apply(on_both_platforms)]
async fn key_holders_may_use_the_schemes_that_the_operator_lists(platform: Platform) {
    let app = App::start(platform).await;
    for (url, target) in [
        (
            "MAILTO:help@short.example?subject=Hi there",
            "mailto:help@short.example?subject=Hi%20there",
        ),
        ("tel:+1 555 0100", "tel:+1%20555%200100"),
        ("myapp://open/item?id=7", "myapp://open/item?id=7"),
    ] {
        let code = app.create(json!({"url": url})).await["code"].take();
        assert_eq!(app.outcome(get(&format!("/{}", code.as_str().unwrap()))).await, target);
        app.send(post("/v1/links", json!({"url": url}))).await.assert_problem(
            400,
            "invalid_url",
            "url ",
        );
    }
    for scheme in ["JavaScript", "data:", "file://", "blob", "vbscript", "no scheme"] {
        assert!(format!("tel,{scheme}").parse::<linnet_domain::Schemes>().is_err(), "{scheme}");
    }
}

#[apply(on_both_platforms)]
async fn a_paused_variant_gets_no_visitor(platform: Platform) {
    let app = App::start(platform).await;
    let variants = [("a", 0), ("b", 1), ("c", 0)].map(
        |(name, weight)| json!({"name": name, "url": format!("{name}.example"), "weight": weight}),
    );
    app.create(json!({"url": "example.com", "alias": "test", "variants": variants})).await;
    for visitor in 0..50 {
        assert_eq!(
            app.outcome(get("/test").from(&address(visitor).unwrap().to_string())).await,
            "https://b.example/"
        );
    }
    assert!(app.send(get("/test+")).await.text.contains("This link leads to b.example"));
}

#[apply(on_both_platforms)]
async fn only_a_protected_link_has_the_format_that_an_older_linnet_refuses(platform: Platform) {
    let app = App::start(platform).await;
    app.create(json!({"url": "example.com", "alias": "menu", "card": {"title": "x"}, "forward_path": true})).await;
    for (edit, format) in [
        (json!({"title": "x"}), 1),
        (json!({"password": "x"}), 2),
        (json!({"disabled": true}), 2),
        (json!({"password": null, "max_clicks": 1}), 2),
        (json!({"max_clicks": null}), 1),
    ] {
        app.send(patch("/v1/links/menu", edit).by_root()).await.json(200);
        let items = app.items(Table::Links).await;
        assert_eq!(items.iter().find(|item| item.key.sort == "link").unwrap().format, format);
    }
}

#[apply(on_both_platforms)]
async fn an_edit_keeps_attributes_that_it_does_not_know(platform: Platform) {
    let app = App::start(platform).await;
    app.domain("default", "go.example").await;
    app.create(json!({"url": "example.com", "alias": "menu", "title": "Old"})).await;
    app.send(patch("/v1/domains/default", json!({})).by_root()).await.json(200);
    for (partition, sort, path, edit) in [
        ("link#@#menu", "link", "/v1/links/menu", json!({"title": null})),
        (
            "domains",
            "default#go.example",
            "/v1/domains/go.example",
            json!({"root_url": "example.com"}),
        ),
        ("domain#@", "domain", "/v1/domains/default", json!({"root_url": "example.com"})),
    ] {
        let newer =
            Item::new(Key::new(partition, sort), &json!({"from_the_future": {"a": [1]}})).unwrap();
        app.database
            .backend()
            .commit(Table::Links, vec![Change::Set(newer, Condition::Always)])
            .await
            .unwrap();
        app.send(patch(path, edit).by_root()).await.json(200);
        let row = app.link_rows().await.into_iter().find(|row| row["pk"] == partition).unwrap();
        assert_eq!((&row["from_the_future"], row.get("title")), (&json!({"a": [1]}), None));
    }
}
