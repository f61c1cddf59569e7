//! A key's way to its holder, its use, and its end.

use jiff::SignedDuration;
use linnet_store::backend::Table;
use serde_json::{Value, json};

use crate::support::{
    App, Browser, Fault, Platform, ROOT_KEY, apply, get, on_both_platforms, post, request,
};

async fn make(app: &App, key: Value) -> Value {
    app.send(post("/v1/keys", key).by_root()).await.json(201)
}

async fn make_handover(app: &App) -> (Value, String) {
    let key = make(app, json!({"role": "write", "handover": true})).await;
    let address = key["handover_url"].as_str().unwrap().replace("https://short.example", "");
    (key, address)
}

#[apply(on_both_platforms)]
async fn a_key_and_its_session_end_when_it_expires(platform: Platform) {
    let app = App::start(platform).await;
    let past = json!({"role": "read", "expires_at": "2029-01-01T00:00:00Z"});
    app.send(post("/v1/keys", past).by_root()).await.assert_problem(400, "invalid_time", "past");
    let key = make(&app, json!({"role": "read", "expires_at": "2030-01-02T01:00:00+01:00"})).await;
    let secret = key["key"].as_str().unwrap();
    let mut browser = Browser::signed_in(&app, secret).await;

    app.set_time("2030-01-01T23:59:59Z");
    app.send(get("/v1/links").bearer(secret)).await.json(200);
    app.set_time("2030-01-02T00:00:00Z");
    app.send(get("/v1/links").bearer(secret)).await.assert_problem(
        401,
        "invalid_credential",
        "expired at 2030-01-02",
    );
    assert!(browser.fill_in("/app/links", &[("key", secret)]).await.error().contains("expired"));

    // 0.1.0 reads only format 1, so it refuses the key in place of ignoring its expiry.
    let items = app.items(Table::Links).await;
    let formats: Vec<_> =
        items.iter().filter(|item| item.key.sort == "key").map(|item| item.format).collect();
    assert_eq!(formats, [2; 4]);
}

#[apply(on_both_platforms)]
async fn the_list_shows_the_day_of_each_keys_last_use(platform: Platform) {
    let app = App::start(platform).await;
    let key = app.key("default", "write").await;
    let last_use = async || app.read("/v1/keys").await["keys"][0]["last_used_at"].clone();
    assert_eq!(last_use().await, Value::Null);
    for (day, call) in [
        ("2030-01-03", post("/v1/links", json!({"url": "example.com", "alias": "menu"}))),
        ("2030-01-04", request("DELETE", "/v1/links/menu")),
        ("2030-01-05", get("/v1/links")),
    ] {
        app.set_time(&format!("{day}T15:00:00Z"));
        assert!(app.send(call.bearer(&key)).await.status < 300);
        assert_eq!(last_use().await, format!("{day}T00:00:00Z"));
    }
}

#[tokio::test]
async fn noting_a_use_costs_one_write_a_day_and_fails_no_request() {
    let app = App::on_aws().await;
    let key = app.key("default", "read").await;
    let writes_of_three_calls = async || {
        app.network().take_calls();
        for _ in 0..3 {
            app.send(get("/v1/domains").bearer(&key)).await.json(200);
        }
        app.network()
            .take_operations()
            .iter()
            .filter(|operation| *operation == "UpdateItem")
            .count()
    };
    app.network().fail("UpdateItem", 1, Fault::Refuse(json!({"__type": "AccessDeniedException"})));
    assert_eq!(writes_of_three_calls().await, 1);
    for (hours, writes) in [(1, 1), (22, 0), (1, 1)] {
        app.wait(SignedDuration::from_hours(hours));
        assert_eq!(writes_of_three_calls().await, writes);
    }
}

#[apply(on_both_platforms)]
async fn a_handover_link_gives_its_key_once_and_only_when_asked(platform: Platform) {
    let app = App::start(platform).await;
    let (made, address) = make_handover(&app).await;
    assert_eq!(made["key"], Value::Null);
    let mut holder = Browser::new(&app);
    let mut late = Browser::new(&app);
    let offer = late.open(&address).await;

    let page = holder.fill_in(&address, &[]).await;
    let key = page.attribute("#secret", "value");
    app.send(post("/v1/links", json!({"url": "example.com"})).bearer(key)).await.json(201);
    assert_eq!(holder.open("/app/links").await.address, "/app/links");
    for page in [late.submit(&offer, "main form", &[]).await, late.open(&address).await] {
        assert!(
            page.text("[role=alert]").contains("has been used") && page.all("#secret").is_empty()
        );
    }
    let stored = json!(app.link_rows().await).to_string();
    assert!(!stored.contains(&key[key.len() - 32..]) && !stored.contains("linnet_ticket_"));
    let id = made["id"].as_str().unwrap();
    assert_eq!(app.trail(ROOT_KEY).await[1], format!("key.handed_over {id} by {id}"));
}

#[apply(on_both_platforms)]
async fn a_handover_link_ends_with_its_key_or_after_a_week(platform: Platform) {
    let app = App::start(platform).await;
    let (revoked, first) = make_handover(&app).await;
    let (_, second) = make_handover(&app).await;
    let status = async |address| app.send(get(address)).await.status;
    app.send(request("DELETE", &format!("/v1/keys/{}", revoked["id"].as_str().unwrap())).by_root())
        .await;
    assert_eq!([status(&first).await, status(&second).await], [400, 200]);
    app.wait(SignedDuration::from_hours(7 * 24));
    assert_eq!(status(&second).await, 400);
}
