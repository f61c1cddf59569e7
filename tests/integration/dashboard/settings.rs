use serde_json::json;

use crate::support::{App, Browser, Platform, ROOT_KEY, get, post};

#[tokio::test]
async fn a_key_is_shown_once_and_revoked_after_asking() {
    let app = App::start(Platform::Machine).await;
    let mut root = Browser::signed_in(&app, ROOT_KEY).await;
    let refused = root.fill_in("/app/keys", &[("name", "Till"), ("workspace", "My Shop")]).await;
    assert!(refused.error().starts_with("workspace=My Shop: Workspace must be"));
    let made = root.submit(&refused, "main form", &[("workspace", "shop")]).await;
    let key = made.attribute("#secret", "value");
    let mut member = Browser::signed_in(&app, key).await;
    assert_eq!(
        member.open("/app/links").await.text(".workspace, .account p"),
        "Workspace shop Till Write access"
    );

    let list = root.open(made.attribute(".dialog a", "href")).await;
    assert!(!list.reply.text.contains(key));
    let list = root.fill_in(list.attribute("[href$=revoke]", "href"), &[]).await;
    assert_eq!(list.text(".records .first"), "Till Revoked");
    assert_eq!(member.open("/app/links").await.text("h1"), "Sign in to Linnet");
}

#[tokio::test]
async fn a_domain_goes_through_its_dns_steps() {
    let app = App::start(Platform::Machine).await;
    let mut admin = Browser::signed_in(&app, &app.key("shop", "admin").await).await;
    let page = admin.fill_in("/app/domains", &[("host", "https://Go.Example/")]).await;
    assert!(page.text(".steps .notice").contains("not your website"));
    let page = admin.submit(&page, "[action*=verify]", &[]).await;
    assert!(page.text("[role=alert]").starts_with("_linnet.go.example has 0 TXT records"));
    assert_eq!(admin.open("/app/new").await.texts("#domain option"), ["short.example"]);

    app.dns
        .publish(page.attribute("#record-name", "value"), page.attribute("#record-value", "value"));
    let page = admin.submit(&page, "[action*=verify]", &[]).await;
    assert_eq!(
        admin.open("/app/new").await.texts("#domain option"),
        ["short.example", "go.example"]
    );
    let page = admin
        .submit(
            &page,
            "main form",
            &[("root_url", "example.com"), ("not_found_url", "go.example/x")],
        )
        .await;
    assert!(page.error().starts_with("not_found_url=go.example/x: This is one of our own"));
    let page = admin.submit(&page, "main form", &[("not_found_url", "")]).await;
    app.send(get("/").on("go.example")).await.assert_redirects_to("https://example.com/");

    let list = admin.fill_in(page.attribute("[href*=retire]", "href"), &[]).await;
    assert_eq!(list.text(".records .badge"), "Retired");
}

#[tokio::test]
async fn root_makes_a_link_in_the_workspace_that_the_form_showed() {
    let app = App::start(Platform::Machine).await;
    app.key("shop", "read").await;
    let mut root = Browser::signed_in(&app, ROOT_KEY).await;
    root.open_workspace("shop").await;
    let form = root.open("/app/new").await;
    root.open_workspace("default").await;
    root.submit(&form, "main form", &[("url", "example.com"), ("alias", "menu")]).await;
    assert_eq!(app.read("/v1/links/menu/info").await["workspace"], "shop");
}

#[tokio::test]
async fn revoking_an_admins_key_offers_to_revoke_those_that_it_made() {
    let app = App::start(Platform::Machine).await;
    let admin = app.key("shop", "admin").await;
    let make = post("/v1/keys", json!({"role": "write", "name": "Till"})).bearer(&admin);
    let till = app.send(make).await.json(201);
    app.key("default", "read").await;
    let mut root = Browser::signed_in(&app, ROOT_KEY).await;
    assert_eq!(root.open("/app/keys").await.texts(".records .badge"), ["Read"]);
    root.open_workspace("shop").await;

    let question =
        root.open(&format!("/app/keys/{}/revoke", till["created_by"].as_str().unwrap())).await;
    assert_eq!(question.texts(".tags li"), ["Till (write)"]);
    let list = root.submit(&question, "main form", &[("cascade", "on")]).await;
    assert_eq!(list.texts(".records .badge"), ["Revoked"; 2]);
}

#[tokio::test]
async fn root_releases_a_domain_unless_it_has_had_a_link() {
    let app = App::start(Platform::Machine).await;
    app.domain("default", "www.example").await;
    app.domain("default", "go.example").await;
    app.create(json!({"url": "example.com", "domain": "go.example"})).await;
    let mut root = Browser::signed_in(&app, ROOT_KEY).await;
    let refused = root.fill_in("/app/domains/go.example/release", &[]).await;
    assert!(refused.text("[role=alert]").starts_with("go.example has had links"));
    let list = root.fill_in("/app/domains/www.example/release", &[]).await;
    assert_eq!(list.texts(".records a"), ["go.example"]);
}

#[tokio::test]
async fn a_form_saves_to_its_own_workspace_after_another_tab_has_switched() {
    let app = App::start(Platform::Machine).await;
    app.key("shop", "read").await;
    let mut root = Browser::signed_in(&app, ROOT_KEY).await;
    let form = root.open("/app/time-zone").await;
    root.open_workspace("shop").await;
    root.submit(&form, "main form", &[("time_zone", "Asia/Tokyo")]).await;
    app.wait(jiff::SignedDuration::from_mins(2));
    for (workspace, zone) in [("default", "Asia/Tokyo"), ("shop", "UTC")] {
        assert_eq!(app.read(&format!("/v1/workspaces/{workspace}")).await["time_zone"], zone);
    }
}
