//! Which targets are requested, when, and what follows.

use jiff::SignedDuration;
use serde_json::{Value, json};

use super::{check, checking, link, turn};
use crate::support::{
    App, Platform, Receiver, Site, apply, get, on_both_platforms, patch, request,
};

async fn after_hours(app: &App, hours: i64) {
    app.wait(SignedDuration::from_mins(60 * hours + 10));
    app.check_due().await;
}

async fn broken(app: &App) -> Value {
    let list = app.read("/v1/links?health=broken").await;
    list["links"].as_array().unwrap().iter().map(|link| link["code"].clone()).collect()
}

#[apply(on_both_platforms)]
async fn three_failures_make_links_broken_and_one_request_serves_them_all(platform: Platform) {
    let app = checking(platform).await;
    let site = Site::start().await;
    let (receiver, _) = Receiver::of(&app, &["link.broken", "link.recovered"]).await;
    let events = async || {
        app.deliver().await;
        let event = |message: crate::support::Message| {
            format!("{} {}", message.json()["type"], message.json()["data"]["health"]["status"])
        };
        receiver.take().into_iter().map(event).collect::<Vec<_>>()
    };
    app.create(json!({"url": site.at("/page"), "alias": "clicked", "title": "Typed"})).await;
    app.wait(SignedDuration::from_secs(1));
    app.create(json!({"url": site.at("/page#top"), "alias": "quiet"})).await;
    app.send(get("/clicked")).await;
    app.check_due().await;
    assert_eq!(
        [&link(&app, "clicked").await["title"], &link(&app, "quiet").await["title"]],
        ["Typed", "Tea & cake"]
    );
    site.set_status(404);
    after_hours(&app, 6 * 24).await;
    assert_eq!(site.take_paths(), ["/page"]);

    for (hours, status) in [(24, "unknown"), (1, "unknown"), (1, "broken"), (24, "broken")] {
        after_hours(&app, hours).await;
        assert_eq!(link(&app, "quiet").await["health"]["status"], status);
        assert_eq!(site.take_paths(), ["/page"]);
    }
    assert_eq!(broken(&app).await, json!(["clicked", "quiet"]));
    assert_eq!(events().await, [r#""link.broken" "broken""#; 2]);
    assert_eq!(app.outcome(get("/clicked")).await, site.at("/page"));

    site.set_status(200);
    after_hours(&app, 24).await;
    assert_eq!(broken(&app).await, json!([]));
    assert_eq!(events().await, [r#""link.recovered" "ok""#; 2]);

    for code in ["quiet", "clicked"] {
        app.send(request("POST", &format!("/v1/links/{code}/erase")).by_root()).await;
    }
    assert!(!json!(app.link_rows().await).to_string().contains("cake"));
}

#[apply(on_both_platforms)]
async fn an_address_that_may_work_only_once_is_not_requested(platform: Platform) {
    let app = checking(platform).await;
    let site = Site::start().await;
    for (alias, mut options, cause) in [
        ("secret", json!({"password": "correct horse"}), "password"),
        ("limited", json!({"max_clicks": 500}), "click limit"),
        ("message", json!({"external_id": "1"}), "external id"),
        ("declined", json!({"check": false}), "turned off"),
    ] {
        (options["url"], options["alias"]) = (site.at("/never").into(), alias.into());
        app.create(options).await;
        check(&app, alias).await.assert_problem(409, "not_checked", cause);
    }
    app.create(json!({"url": site.at("/never"), "alias": "Xy3kP9", "imported": {"clicks": 3}}))
        .await;
    let mut codes = Vec::new();
    for (path, visitors) in [("/one", [1, 1, 1]), ("/two", [1, 2, 2])] {
        let code =
            app.create(json!({"url": site.at(path)})).await["code"].as_str().unwrap().to_owned();
        for visitor in visitors {
            app.send(get(&format!("/{code}")).from(&format!("192.0.2.{visitor}"))).await;
        }
        codes.push(code);
    }
    app.check_due().await;
    assert_eq!(site.take_paths(), ["/two"]);
    assert_eq!(link(&app, &codes[0]).await["health"], Value::Null);

    assert_eq!(check(&app, &codes[0]).await.json(200)["health"]["status"], "ok");
    after_hours(&app, 7 * 24).await;
    assert_eq!(site.take_paths(), ["/one", "/two"]);
}

#[tokio::test]
async fn a_busy_link_is_checked_daily_with_all_its_targets() {
    let app = checking(Platform::Machine).await;
    let site = Site::start().await;
    let rules = json!([{"countries": ["DE"], "url": site.at("/status?404")}, {"countries": ["FR"], "url": "mailto:a@example.com"}]);
    app.create(json!({"url": site.at("/busy-link"), "alias": "busy", "rules": rules, "expired_url": site.at("/later"), "imported": {"clicks": 100}})).await;
    app.create(json!({"url": site.at("/quiet"), "alias": "quiet"})).await;
    app.check_due().await;
    assert_eq!(site.take_paths(), ["/busy-link", "/later", "/quiet", "/status"]);
    after_hours(&app, 24).await;
    assert_eq!(site.take_paths(), ["/busy-link", "/later", "/status"]);
    assert_eq!(link(&app, "busy").await["health"]["url"], site.at("/status?404"));
}

#[apply(on_both_platforms)]
async fn nothing_is_requested_or_shown_unless_the_workspace_checks(platform: Platform) {
    let app = App::start(platform).await;
    let site = Site::start().await;
    app.create(json!({"url": site.at("/status?404"), "alias": "menu", "editable": true})).await;
    let before = app.link_rows().await;
    app.check_due().await;
    check(&app, "menu").await.assert_problem(409, "not_checked", "not turned on");
    assert!(site.take_paths().is_empty() && app.link_rows().await == before);

    turn(&app, true).await;
    assert_eq!(check(&app, "menu").await.json(200)["health"]["status"], "broken");
    turn(&app, false).await;
    assert_eq!(
        (link(&app, "menu").await["health"].clone(), broken(&app).await),
        (Value::Null, json!([]))
    );

    turn(&app, true).await;
    let edited = app.send(patch("/v1/links/menu", json!({"url": site.at("/new")})).by_root()).await;
    assert_eq!(edited.json(200)["health"]["status"], "unknown");
    app.check_due().await;
    assert_eq!(link(&app, "menu").await["health"]["status"], "ok");
}

#[tokio::test]
async fn an_unclear_answer_does_not_hide_a_broken_link_for_long() {
    let app = checking(Platform::Machine).await;
    let site = Site::start().await;
    app.create(json!({"url": site.at("/page"), "alias": "menu"})).await;
    for (status, health) in [(404, "broken"), (503, "unknown")] {
        site.set_status(status);
        assert_eq!(check(&app, "menu").await.json(200)["health"]["status"], health);
    }
    site.set_status(404);
    after_hours(&app, 24).await;
    assert_eq!(broken(&app).await, json!(["menu"]));
}
