//! The command line and the dashboard.

use serde_json::json;

use super::{check, checking, link};
use crate::support::{Browser, Platform, ROOT_KEY, Site, Terminal, eventually};

#[tokio::test]
async fn a_server_checks_by_itself_and_an_export_keeps_a_link_unchecked() {
    let terminal = Terminal::start().await;
    let site = Site::start().await;
    let address = |path| site.at(path).replace("127.0.0.1", "localhost");
    terminal.ok(&["shorten", &address("/page"), "--alias", "menu"]).await;
    terminal.ok(&["shorten", &address("/never"), "--alias", "once", "--no-check"]).await;
    terminal.run(&["workspace", "--check-targets", "on"]).await.succeeded().printed("are checked");
    eventually("the link is checked", async || {
        terminal.json(&["info", "menu"]).await["health"]["status"] == "ok"
    })
    .await;
    site.set_status(404);
    terminal.run(&["check-link", "menu"]).await.succeeded().printed("it answered 404");
    terminal.run(&["list", "--health", "broken"]).await.succeeded().printed("active, broken");
    assert_eq!(site.take_paths(), ["/page"; 2]);

    let other = Terminal::start().await;
    other.import(terminal.ok(&["export"]).await, &[]).await.succeeded();
    for (code, is_checked) in [("menu", true), ("once", false)] {
        assert_eq!(other.json(&["info", code]).await["check"], is_checked);
    }
}

#[tokio::test]
async fn the_list_mends_the_one_target_that_is_broken() {
    let app = checking(Platform::Machine).await;
    let site = Site::start().await;
    let rules = json!([{"countries": ["DE"], "url": site.at("/status?410")}]);
    app.create(json!({"url": site.at("/own"), "alias": "menu", "rules": rules, "editable": true}))
        .await;
    check(&app, "menu").await.json(200);
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    let list = browser.open("/app/links?health=broken").await;
    let refused = browser.submit(&list, ".mend", &[("url", "javascript:1")]).await;
    assert!(refused.error().starts_with("url=javascript:1"));
    let mended = browser.submit(&refused, "main form", &[("url", &site.at("/new"))]).await;
    assert!(mended.text("main").contains("No broken links"));
    let link = link(&app, "menu").await;
    assert_eq!(
        json!([link["url"], link["rules"][0]["url"], link["health"]["status"]]),
        json!([site.at("/own"), site.at("/new"), "ok"])
    );
}
