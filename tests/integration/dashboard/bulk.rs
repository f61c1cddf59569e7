//! Many links at once, and tags.

use serde_json::{Value, json};

use crate::support::{App, Browser, Platform, ROOT_KEY, get, post};

const POSTED: &str = "main form[method=post]";

#[tokio::test]
async fn ticked_links_are_changed_and_a_slip_is_caught_once() {
    let app = App::start(Platform::Machine).await;
    app.domain("default", "go.example").await;
    app.create(json!({"url": "example.com", "alias": "a/b", "domain": "go.example"})).await;
    app.create(json!({"url": "example.com", "alias": "full", "tags": ('a'..='j').map(String::from).collect::<Vec<_>>()})).await;
    app.alias("spared").await;
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await.in_zone("Europe/Berlin");
    let list = browser.open("/app/links").await;
    let mut ticks: Vec<_> =
        list.all("[name=link]").iter().map(|tick| tick.attr("value").unwrap()).collect();
    ticks.sort_unstable();
    assert_eq!(ticks, ["/full", "/spared", "go.example/a/b"]);
    assert!(
        browser
            .open("/app/bulk?action=disable&which=ticked")
            .await
            .text("main")
            .contains("No link was ticked")
    );

    let selection = "/app/bulk?which=ticked&link=/full&link=go.example/a/b";
    let done =
        browser.fill_in(&format!("{selection}&action=tag"), &[("add_tags", "<print>, web")]).await;
    assert_eq!(done.text("main [role=status]"), "1 changed, 1 failed.");
    assert_eq!(done.text(".records li"), "short.example/fullTags may have at most 10 entries.");
    let slip = browser
        .fill_in(&format!("{selection}&action=expire"), &[("expires_at", "2020-01-01T00:00")])
        .await;
    assert!(slip.error().starts_with("expires_at=2020-01-01T00:00"));
    browser.submit(&slip, POSTED, &[("expires_at", "2031-01-01T01:00")]).await;
    let link = app.read("/v1/links/-/info?code=a/b&domain=go.example").await;
    assert_eq!(
        [&link["tags"], &link["expires_at"]],
        [&json!(["<print>", "web"]), &json!("2031-01-01T00:00:00Z")]
    );
    assert_eq!(app.read("/v1/links/spared/history").await["changes"], json!([]));
}

#[tokio::test]
async fn all_that_match_are_changed_in_steps_in_the_workspace_that_was_shown() {
    let app = App::start(Platform::Machine).await;
    for tag in ["print", "print", "web"] {
        let links = vec![json!({"url": "example.com", "tags": [tag]}); 600];
        app.send(post("/v1/batch", json!({"links": links})).by_root()).await.json(200);
    }
    app.send(
        post(
            "/v1/links?workspace=other",
            json!({"url": "example.com", "alias": "other", "tags": ["print"]}),
        )
        .by_root(),
    )
    .await;
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    let question =
        browser.open("/app/bulk?action=disable&which=matching&tag=print&status=active").await;
    assert_eq!(question.text(&format!("{POSTED} button")), "Disable 1,200 links");
    browser.open_workspace("other").await;

    let mut page = browser.submit(&question, POSTED, &[]).await;
    assert_eq!(page.attribute("progress", "max"), "1200");
    while !page.all("[data-press-after]").is_empty() {
        page = browser.submit(&page, POSTED, &[]).await;
    }
    assert_eq!(page.text("main [role=status]"), "1,200 changed.");
    assert_eq!(
        app.read("/v1/links?status=active&limit=1000").await["links"].as_array().unwrap().len(),
        600
    );
    assert_eq!(app.outcome(get("/other")).await, "https://example.com/");
}

#[tokio::test]
async fn all_other_matches_leave_out_the_link_that_the_search_named() {
    let app = App::start(Platform::Machine).await;
    app.alias("item4").await;
    app.wait(jiff::SignedDuration::from_secs(1));
    let others =
        (400..500).map(|number| json!({"url": "example.com", "alias": format!("item{number}")}));
    app.send(post("/v1/batch", json!({"links": others.into_iter().collect::<Vec<_>>()})).by_root())
        .await
        .json(200);
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    let list = browser.open("/app/links?q=item4").await;
    assert_eq!(list.text("[value=matching]"), "All other matches");
    let hidden = list.all("#selection [type=hidden]").into_iter();
    let hidden = hidden.map(|field| (field.attr("name").unwrap(), field.attr("value").unwrap()));
    let query = serde_html_form::to_string(hidden.into_iter().collect::<Vec<_>>()).unwrap();
    let done =
        browser.fill_in(&format!("/app/bulk?action=disable&which=matching&{query}"), &[]).await;
    assert_eq!(done.text("main [role=status]"), "100 changed.");
    assert_eq!(app.outcome(get("/item4")).await, "https://example.com/item4");
}

#[tokio::test]
async fn a_host_is_replaced_as_its_preview_showed() {
    let app = App::start(Platform::Machine).await;
    app.create(json!({"url": "old.example/menu", "alias": "menu", "editable": true})).await;
    app.create(json!({"url": "old.example/print", "alias": "fixed"})).await;
    app.create(json!({"url": "www.old.example", "editable": true})).await;
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    let address = "/app/bulk?action=replace_host&which=matching";
    let form = browser.open(address).await;
    assert_eq!(form.texts("main form button"), ["Preview"]);
    app.send(post("/v1/denylist", json!({"hosts": ["bad.example"]})).by_root()).await;
    let to =
        |host| [("replace_host.from", "old.example"), ("replace_host.to", host), ("preview", "")];
    for host in ["new example", "bad.example"] {
        let slip = browser.submit(&form, POSTED, &to(host)).await;
        assert!(slip.error().starts_with(&format!("replace_host.to={host}")));
        assert_eq!(slip.texts("main form button"), ["Preview"]);
    }

    // The typo is corrected, and the button pressed that would have replaced the host.
    let typo = browser.submit(&form, POSTED, &to("nwe.example")).await;
    let preview = browser.submit(&typo, POSTED, &to("new.example")[..2]).await;
    assert!(preview.text("[role=alert]").contains("nothing is replaced yet"));
    assert_eq!(app.outcome(get("/menu")).await, "https://old.example/menu");
    assert_eq!(
        [preview.text("del"), preview.text("ins")],
        ["https://old.example/menu", "https://new.example/menu"]
    );
    assert!(preview.text(".notice").contains("1 of the links"));
    assert_eq!(
        browser.submit(&preview, POSTED, &[]).await.text("main [role=status]"),
        "1 changed, 1 failed."
    );
    assert_eq!(app.outcome(get("/menu")).await, "https://new.example/menu");
}

#[tokio::test]
async fn an_export_has_the_selection_and_passwords_only_for_an_admin() {
    let app = App::start(Platform::Machine).await;
    app.create(json!({"url": "example.com", "alias": "menu", "title": "=1+1", "tags": ["print"], "password": "open sesame"})).await;
    app.alias("other").await;
    for (role, has_hash) in [("read", false), ("admin", true)] {
        let mut browser = Browser::signed_in(&app, &app.key("default", role).await).await;
        let file =
            browser.open("/app/bulk?action=export&which=matching&tag=print").await.reply.text;
        let [header, row] = file.lines().collect::<Vec<_>>()[..] else { panic!("{file}") };
        assert_eq!(header, linnet_link_files::ExportedLink::FIELDS.join(","));
        assert!(row.starts_with(
            "https://short.example/menu,https://example.com/,menu,,default,'=1+1,print"
        ));
        assert_eq!(row.contains("$argon2"), has_hash);
    }
}

#[tokio::test]
async fn tags_are_paged_renamed_and_removed() {
    let app = App::start(Platform::Machine).await;
    for link in 0..6 {
        app.create(json!({"url": "example.com", "tags": (0..9).map(|tag| format!("t{link}{tag}")).chain(["<a>/&".to_owned()]).collect::<Vec<_>>()})).await;
    }
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    let list = browser.open("/app/tags").await;
    assert_eq!(list.texts(".records .first")[0], "<a>/&6 links");
    assert_eq!(
        browser.open(list.attribute("[rel=next]", "href")).await.texts(".tag"),
        ["t54", "t55", "t56", "t57", "t58"]
    );

    let rename = list.attribute("[href*=rename]", "href");
    assert!(browser.fill_in(rename, &[("name", " ")]).await.error().contains("blank"));
    assert_eq!(
        browser.fill_in(rename, &[("name", "t00")]).await.text("main [role=status]"),
        "6 changed."
    );
    assert_eq!(app.read("/v1/tags").await["tags"][0], json!({"name": "t00", "links": 6}));
    browser.fill_in("/app/tags/remove?tag=t00", &[]).await;
    assert_eq!(app.read("/v1/links?tag=t00").await["links"], Value::Array(Vec::new()));
}
