//! One link that cannot be read costs only itself.

use linnet_store::backend::{Change, Item, Key, Table};
use serde_json::json;

use super::{add_links, complaint, faults, flip_text, target};
use crate::support::{
    App, Browser, Platform, Server, Terminal, apply, eventually, get, on_both_platforms, patch,
    post, request,
};

async fn with_damaged(platform: Platform, alias: &str) -> (App, String) {
    let app = App::start(platform).await;
    let key = app.key("shop", "admin").await;
    for alias in ["menu", "wine", "beer"] {
        let link = json!({"url": "old.example", "alias": alias, "tags": ["print"]});
        app.send(post("/v1/links", link).bearer(&key)).await.json(201);
    }
    app.read("/v1/links?workspace=shop").await;
    let damaged = Item::damaged(Key::new(format!("link#@#{alias}"), "link"));
    app.database.backend().commit(Table::Links, vec![Change::put(damaged)]).await.unwrap();
    (app, key)
}

#[apply(on_both_platforms)]
async fn lists_exports_and_pages_have_the_others_and_name_it(platform: Platform) {
    let (app, key) = with_damaged(platform, "wine").await;
    for query in ["", "?tag=print", "?q=old", "?sort=clicks"] {
        let list = app.send(get(&format!("/v1/links{query}")).bearer(&key)).await.json(200);
        assert_eq!(
            (list["links"].as_array().unwrap().len(), &list["damaged"]),
            (2, &json!(["https://short.example/wine"])),
            "{query}"
        );
    }
    app.send(get("/v1/links/wine/info").bearer(&key)).await.assert_problem(
        500,
        "damaged_data",
        "short.example/wine is damaged",
    );
    assert!(app.send(get("/wine")).await.status >= 500);
    assert_ne!(
        app.send(post("/v1/links", json!({"url": "thief.example", "alias": "wine"}))).await.status,
        201
    );

    let mut browser = Browser::signed_in(&app, &key).await;
    for page in ["/app/overview", "/app/tags"] {
        assert_eq!(browser.open(page).await.reply.status, 200, "{page}");
    }
    assert!(
        browser
            .open("/app/links?q=wine")
            .await
            .text("main [role=alert]")
            .contains("/wine is damaged")
    );
    let export = browser.send(get("/app/bulk/links.csv?which=matching&sort=clicks")).await.text;
    assert!(export.lines().any(|row| row.contains("/wine") && row.contains("damaged")), "{export}");
    assert_eq!(export.lines().count(), 4);
}

#[apply(on_both_platforms)]
async fn only_root_can_give_it_a_url_again_or_erase_it(platform: Platform) {
    let (app, key) = with_damaged(platform, "wine").await;
    let mend = || patch("/v1/links/wine", json!({"url": "new.example", "workspace": "shop"}));
    assert_eq!(app.send(mend().bearer(&key)).await.status, 500);
    assert_eq!(
        app.send(patch("/v1/links/wine", json!({"url": "javascript:1"})).by_root()).await.status,
        400
    );
    assert_eq!(app.send(mend().by_root()).await.json(200)["editable"], false);
    assert_eq!(app.outcome(get("/wine")).await, "https://new.example/");

    let (app, key) = with_damaged(platform, "wine").await;
    assert_eq!(app.send(request("POST", "/v1/links/wine/erase").bearer(&key)).await.status, 500);
    assert_eq!(app.send(request("POST", "/v1/links/wine/erase").by_root()).await.status, 204);
    assert_eq!(app.outcome(get("/wine")).await, "410");
    assert!(app.read("/v1/links?workspace=shop").await["damaged"].is_null());
}

#[tokio::test]
async fn the_server_finds_it_unasked_commands_name_it_and_mending_it_ends_the_alarm() {
    let terminal = Terminal::start_on(async |data| {
        let server = Server::start(data).await;
        add_links(&server, 0..3).await;
        server.stop().await;
        flip_text(&data.join("links.sqlite"), &target(1));
    })
    .await;
    let data = terminal.folder.path().join("data");
    eventually("it is found", async || complaint(&terminal.server).await.contains("damaged")).await;
    let said = faults(&data).await.unwrap();
    assert!(said.contains("link#@#n1") && said.contains("has 1 fault"), "{said}");
    for command in ["export", "list"] {
        terminal.run(&[command]).await.failed(1, "/n1 is damaged").printed(&target(2));
    }

    terminal.ok(&["edit", "n1", "--url", &target(1)]).await;
    assert_eq!(terminal.visit("/n1").await, target(1));
    assert_eq!(terminal.links().await.len(), 3);
    eventually("it is ready", async || complaint(&terminal.server).await.is_empty()).await;
    assert_eq!(faults(&data).await, None);
}
