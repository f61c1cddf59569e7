//! Links that end after some clicks, and where visitors go once a link has ended.

use std::convert::identity;

use futures_util::future::join_all;
use jiff::SignedDuration;
use linnet_domain::{LogLine, Remark};
use linnet_redirector::ClickSource;
use linnet_runtime::Metric;
use linnet_store::backend::{Change, Table};
use serde_json::json;

use crate::support::{
    App, BROWSER, Fault, Platform, Shard, apply, click_line, get, on_both_platforms, patch,
    request, roles,
};

const TARGET: &str = "https://secret.example/";

async fn limited(app: &App, max_clicks: u32) {
    app.create(json!({"url": TARGET, "alias": "once", "max_clicks": max_clicks, "editable": true}))
        .await;
}

#[apply(on_both_platforms)]
async fn a_limit_is_exact_however_many_come_at_once_and_raising_it_revives_the_link(
    platform: Platform,
) {
    let app = App::start(platform).await;
    limited(&app, 7).await;
    let instances: Vec<_> = (0..4).map(|_| app.redirect_instance(ClickSource::Edge)).collect();
    let replies =
        join_all(instances.iter().cycle().take(60).map(|each| each.send(get("/once")))).await;
    let count = |status| replies.iter().filter(|reply| reply.status == status).count();
    assert_eq!([count(302), count(410)], [7, 53]);
    assert!(replies.iter().all(|reply| reply.header("cache-control").contains("no-store")));
    assert_eq!(app.read("/v1/links?status=used_up").await["links"][0]["clicks_left"], 0);

    let raised =
        app.send(patch("/v1/links/once", json!({"max_clicks": 8})).by_root()).await.json(200);
    assert_eq!(json!([raised["status"], raised["clicks_left"]]), json!(["active", 1]));
    assert_eq!([app.outcome(get("/once")).await, app.outcome(get("/once")).await], [TARGET, "410"]);
}

#[apply(on_both_platforms)]
async fn previews_prefetches_and_heads_neither_use_a_click_nor_learn_the_target(
    platform: Platform,
) {
    let app = App::start(platform).await;
    limited(&app, 1).await;
    let lookers = || {
        let agents = [
            "whatsapp/2.24 A",
            "Slackbot-LinkExpanding 1.0",
            "Mozilla/5.0 (compatible; Googlebot/2.1)",
            "Mozilla/5.0 (compatible; Yahoo! Slurp; http://help.yahoo.com/help/us/ysearch/slurp)",
            "Mozilla/5.0 Chrome/120.0.0.0 Mobile Safari/537.36 (compatible; GoogleOther)",
            "Microsoft Office/16.0 (Microsoft Outlook 16.0)",
            "meta-externalagent/1.1",
            "Zoombot",
        ];
        let others = [
            request("HEAD", "/once"),
            get("/once").header("sec-purpose", "prefetch"),
            get("/once+"),
        ];
        agents.map(|agent| get("/once").header("user-agent", agent)).into_iter().chain(others)
    };
    for call in lookers() {
        let reply = app.send(call).await;
        assert!(reply.status == 200 && !format!("{reply:?}").contains(TARGET), "{reply:?}");
    }
    app.send(get("/v1/links/once")).await.assert_problem(403, "link_protected", "click limit");

    // A person who was taken for a program presses the button.
    let page = app.send(lookers().next().unwrap()).await;
    let onward = app.unlock(&page, "", identity).await;
    let visit = get(onward.header("location")).header("user-agent", "whatsapp/2.24 A");
    assert_eq!(app.outcome(visit).await, TARGET);
    for call in lookers().chain([get("/once"), get("/v1/links/once")]) {
        assert_eq!(app.outcome(call).await, "410");
    }
}

#[apply(on_both_platforms)]
async fn only_a_browsers_navigation_or_a_named_tool_uses_a_click(platform: Platform) {
    let app = App::start(platform).await;
    limited(&app, 3).await;
    let by = |agent| get("/once").header("user-agent", agent).without("sec-fetch-mode");
    let scanners =
        ["Barracuda Sentinel (EE)", "", BROWSER, "python-requests/2.32", "Go-http-client/1.1"];
    let embedded = [
        get("/once").header("sec-fetch-mode", "no-cors"),
        get("/once").header("sec-fetch-dest", "iframe"),
        get("/once").without("user-agent"),
    ];
    for call in scanners.map(by).into_iter().chain(embedded) {
        let reply = app.send(call).await;
        assert!(reply.status == 200 && !format!("{reply:?}").contains(TARGET), "{reply:?}");
    }
    let button = app.unlock(&app.send(by(BROWSER)).await, "", identity).await;
    let old_browser = get(button.header("location")).without("sec-fetch-mode");
    for call in [get("/once"), by("curl/8.5.0"), old_browser] {
        assert_eq!(app.outcome(call).await, TARGET);
    }
    assert_eq!(app.outcome(get("/once")).await, "410");
}

#[apply(on_both_platforms)]
async fn a_password_page_uses_one_click_however_often_its_button_is_pressed(platform: Platform) {
    let app = App::start(platform).await;
    app.create(json!({"url": TARGET, "alias": "once", "max_clicks": 1, "password": "right"})).await;
    let page = app.send(get("/once")).await;
    app.unlock(&page, "wrong", identity).await;
    let other_page = app.send(get("/once")).await;
    let press =
        async |page| app.unlock(page, "right", identity).await.header("location").to_owned();
    let passes = [press(&page).await, press(&page).await, press(&other_page).await];
    let arrivals = join_all(passes[..2].iter().map(|pass| app.outcome(get(pass)))).await;
    assert_eq!(arrivals, [TARGET; 2]);
    assert_eq!(app.clicks("once").await, 1);

    assert_eq!(app.outcome(get(&passes[0]).from("203.0.113.8")).await, "410");
    assert_eq!(app.outcome(get(&passes[2])).await, "410");
    app.wait(SignedDuration::from_mins(1));
    assert_eq!(app.outcome(get(&press(&page).await)).await, "410");
}

/// Deletes the counts in one table, as if it had been made anew or restored to an earlier time.
async fn lose_counts(app: &App, table: Table) {
    for item in app.items(table).await {
        if item.key.partition.starts_with("clicks#") {
            let delete = Change::delete(item.key);
            app.database.backend().commit(table, vec![delete]).await.unwrap();
        }
    }
}

#[apply(on_both_platforms)]
async fn a_used_up_link_stays_so_whichever_table_is_lost(platform: Platform) {
    for lost in [&[Table::Limits][..], &[Table::Links], &[Table::Links, Table::Limits]] {
        let app = App::start(platform).await;
        limited(&app, 1).await;
        assert_eq!(app.outcome(get("/once")).await, TARGET);
        for &table in lost {
            lose_counts(&app, table).await;
            // Without those of the links table, they are as 0.2.0 kept them, which upkeep mends.
            if lost.len() == 2 && table == Table::Links {
                let store = app.store();
                let deadline = app.clock.deadline_in(SignedDuration::from_mins(1));
                roles::run_as("UpkeepFunction", store.copy_click_counts(&deadline)).await.unwrap();
            }
        }
        assert_eq!(app.read("/v1/links/once/info").await["status"], "used_up", "{lost:?}");
        assert_eq!(app.outcome(get("/once")).await, "410", "{lost:?}");
    }
}

#[tokio::test]
async fn a_click_that_cannot_be_counted_is_not_granted() {
    let app = App::on_aws().await;
    limited(&app, 1).await;
    app.network().inject(|call| (call.operation == "UpdateItem").then_some(Fault::Unreachable));
    assert_eq!(app.outcome(get("/once")).await, "503");
    app.network().heal();
    app.network().take_calls();
    assert_eq!(app.outcome(get("/once")).await, TARGET);
    assert_eq!(app.network().take_operations(), ["UpdateItem", "UpdateItem", "PutRecord"]);
}

#[apply(on_both_platforms)]
async fn an_ended_link_falls_back_without_a_click_and_a_stopped_one_does_not(platform: Platform) {
    let app = App::start(platform).await;
    let fallback = "https://example.com/over";
    for mut link in
        [json!({"alias": "timed", "ttl_days": 1}), json!({"alias": "once", "max_clicks": 1})]
    {
        (link["url"], link["expired_url"], link["permanent"]) =
            (json!(TARGET), json!(fallback), json!(true));
        let alias = app.create(link).await["code"].as_str().unwrap().to_owned();
        assert_eq!(app.outcome(get(&format!("/{alias}"))).await, TARGET);
        app.wait(SignedDuration::from_hours(24));
        for path in [format!("/{alias}"), format!("/v1/links/{alias}")] {
            app.send(get(&path)).await.assert_redirects_to(fallback);
        }
        assert_eq!(app.clicks(&alias).await, 1);
    }
    app.send(request("DELETE", "/v1/links/timed").by_root()).await;
    app.send(request("PUT", "/v1/denylist/example.com").by_root()).await;
    assert_eq!([app.outcome(get("/timed")).await, app.outcome(get("/once")).await], ["410"; 2]);
}

#[tokio::test]
async fn the_edges_line_for_a_fallback_is_no_click() {
    let app = App::on_aws().await;
    app.create(
        json!({"url": TARGET, "alias": "sale", "ttl_days": 1, "expired_url": "example.com"}),
    )
    .await;
    app.wait(SignedDuration::from_hours(24));
    let reply = app.redirect_instance(ClickSource::Edge).send(get("/sale")).await;
    assert_eq!(reply.header("x-linnet-variant"), Remark::Uncounted.into_str());

    let live = || click_line("/sale", "2030-01-01T12:00:00Z");
    let remarked = LogLine { remark: Some(Remark::Uncounted), ..live() };
    app.count(
        &mut Shard::new("edge", 0),
        [live(), remarked, click_line("/sale", "2030-01-02T00:00:01Z")],
    )
    .await;
    assert_eq!([app.clicks("sale").await, app.metric(Metric::ClicksUnmatched)], [1, 0]);
}

#[apply(on_both_platforms)]
async fn an_imported_link_has_only_the_clicks_that_it_had_left(platform: Platform) {
    let app = App::start(platform).await;
    for (imported, left) in [
        (json!({"clicks": 4}), 1),
        (json!({"clicks": 9}), 0),
        (json!({"clicks": 9, "clicks_left": 2}), 2),
    ] {
        let link = app.create(json!({"url": TARGET, "max_clicks": 5, "imported": imported})).await;
        let path = format!("/{}", link["code"].as_str().unwrap());
        let outcomes = join_all((0..4).map(|_| app.outcome(get(&path)))).await;
        assert_eq!(outcomes.iter().filter(|each| *each == TARGET).count(), left);
    }
}
