//! Whatever people write stays text.

use serde_json::json;

use crate::support::{App, Browser, Page, Platform, ROOT_KEY, get, patch, post};

const MARKUP: &str = r#"'"></textarea></title><x-bad x-bad=1>"#;

#[tokio::test]
async fn markup_is_text_on_every_page() {
    let app = App::start(Platform::Machine).await;
    let url = format!("https://example.com/{MARKUP}?{MARKUP}#{MARKUP}");
    let variants = ["a", "b"].map(|name| json!({"name": name, "url": url, "weight": 1}));
    let key = app
        .send(post("/v1/keys", json!({"role": "admin", "name": MARKUP})).by_root())
        .await
        .json(201);
    let secret = key["key"].as_str().unwrap();
    app.create(json!({"url": url, "alias": "menu", "editable": true, "ttl_days": 3, "external_id": MARKUP})).await;
    let edit = json!({"title": MARKUP, "tags": [MARKUP], "variants": variants, "rules": [{"countries": ["DE"], "url": url}]});
    app.send(patch("/v1/links/menu", edit).bearer(secret)).await.json(200);
    app.send(get("/menu").header("referer", format!("https://{MARKUP}.example/")).in_country("<b"))
        .await;
    app.settle().await.unwrap();
    app.send(post(
        "/v1/abuse-reports",
        json!({"short_url": "short.example/menu", "reason": MARKUP}),
    ))
    .await;

    let assert_inert = |page: &Page| {
        assert!(page.all("x-bad, [x-bad]").is_empty(), "{}", page.address);
        let in_value = page.all("input").iter().any(|input| input.attr("value") == Some(MARKUP));
        assert!(in_value || page.text("body").contains(MARKUP), "{} lacks the text", page.address);
    };
    let mut root = Browser::signed_in(&app, ROOT_KEY).await;
    let asked: String = url::form_urlencoded::byte_serialize(MARKUP.as_bytes()).collect();
    for address in [
        "links",
        "links/menu",
        "links/menu/edit",
        "links/menu/history",
        "overview",
        "keys",
        "abuse",
        &format!("keys/{}/revoke", key["id"].as_str().unwrap()),
        &format!("links?q={asked}&tag={asked}"),
        &format!("denylist?q={asked}"),
        &format!("overview?tag={asked}&from={asked}&done={asked}"),
    ] {
        assert_inert(&root.open(&format!("/app/{address}")).await);
    }
    assert_inert(&Browser::signed_in(&app, secret).await.open("/app/workspaces").await);
    assert_inert(&Browser::new(&app).open(&format!("/app/sign-in?next={asked}")).await);

    let names = [
        "url",
        "alias",
        "shown_tag",
        "zone",
        "rules.url",
        "variants.name",
        "short_url",
        "reason",
        "name",
        "role",
        "host",
        "hosts",
    ];
    let typed = names.map(|name| (name, MARKUP));
    for form in ["new", "links/menu/edit", "report", "keys", "domains", "denylist"] {
        assert_inert(&root.fill_in(&format!("/app/{form}"), &typed).await);
    }
    assert_inert(&Browser::new(&app).fill_in("/", &typed).await);
}
