use jiff::SignedDuration;
use serde_json::{Value, json};

use super::NOON;
use crate::support::{
    App, Browser, Platform, Shard, apply, click_line, get, on_both_platforms, post, request,
};

/// With its path in place of its address.
async fn share(app: &App, key: &str, body: Value) -> (String, String) {
    let share = app.send(post("/v1/shares", body).bearer(key)).await.json(201);
    let path = share["url"].as_str().unwrap().strip_prefix("https://short.example").unwrap();
    (share["id"].as_str().unwrap().to_owned(), path.to_owned())
}

#[apply(on_both_platforms)]
async fn a_share_opens_its_own_report_and_nothing_else(platform: Platform) {
    let app = App::start(platform).await;
    let key = app.key("default", "write").await;
    for link in [
        json!({"url": "secret.example/a", "alias": "open", "title": "Poster", "tags": ["agency"]}),
        json!({"url": "secret.example/b", "alias": "locked", "title": "secret", "tags": ["agency"], "password": "sesame"}),
        json!({"url": "secret.example/c", "alias": "secret-once", "tags": ["agency"], "max_clicks": 9}),
        json!({"url": "secret.example/d", "alias": "secret-other"}),
    ] {
        app.create(link).await;
    }
    app.count(
        &mut Shard::new("clicks", 0),
        ["/open", "/locked", "/secret-once", "/secret-other"].map(|path| click_line(path, NOON)),
    )
    .await;
    let (_, path) =
        share(&app, &key, json!({"filters": {"tag": "agency", "country": ["DE", "AT"]}})).await;
    let (_, of_link) = share(
        &app,
        &key,
        json!({"code": "locked", "filters": {"from": "2030-01-01", "to": "2030-01-01"}}),
    )
    .await;

    let mut stranger = Browser::new(&app);
    for (path, clicks) in [(&path, "3"), (&format!("{of_link}&from=2029-01-01&to=2029-01-02"), "1")]
    {
        let page = stranger.open(path).await;
        assert_eq!(page.text(".totals .clicks dd"), clicks);
        for link in page.all("main a") {
            let address = link.attr("href").unwrap();
            let reply = app.send(get(address)).await;
            assert!(
                address.starts_with("/app/shared")
                    && reply.status == 200
                    && !reply.text.contains("secret"),
                "{address}"
            );
        }
    }
    assert_eq!(app.send(get(&format!("{path}&tag=other"))).await.status, 400);
    assert_eq!(app.send(get(&path.replace("shared?", "shared/clicks.csv?"))).await.status, 404);
    let token = path.split_once('=').unwrap().1;
    assert_eq!(app.send(get("/v1/stats").bearer(token)).await.status, 401);
    assert!(!format!("{:?}", app.link_rows().await).contains(token));
    for filters in [json!({"city": "Bonn"}), json!({"tag": []})] {
        assert_eq!(
            app.send(post("/v1/shares", json!({"filters": filters})).bearer(&key)).await.status,
            400
        );
    }
}

#[apply(on_both_platforms)]
async fn a_share_ends_when_it_is_revoked_expires_or_its_maker_loses_access(platform: Platform) {
    let app = App::start(platform).await;
    let made = app.send(post("/v1/keys", json!({"role": "write"})).by_root()).await.json(201);
    let key = made["key"].as_str().unwrap();
    let revoked = share(&app, key, json!({})).await;
    let expiring = share(&app, key, json!({"expires_at": "2030-01-02T00:00:00Z"})).await;
    let lasting = share(&app, key, json!({})).await;
    let open = async || {
        let mut statuses = Vec::new();
        for (_, path) in [&revoked, &expiring, &lasting] {
            statuses.push(app.send(get(path)).await.status);
        }
        json!([statuses, app.read("/v1/shares").await["shares"].as_array().unwrap().len()])
    };
    assert_eq!(open().await, json!([[200, 200, 200], 3]));
    app.send(request("DELETE", &format!("/v1/shares/{}", revoked.0)).bearer(key)).await;
    assert_eq!(open().await, json!([[404, 200, 200], 2]));
    app.wait(SignedDuration::from_hours(24));
    assert_eq!(open().await, json!([[404, 404, 200], 1]));
    app.send(request("DELETE", &format!("/v1/keys/{}", made["id"].as_str().unwrap())).by_root())
        .await;
    assert_eq!(open().await, json!([[404, 404, 404], 0]));
}
