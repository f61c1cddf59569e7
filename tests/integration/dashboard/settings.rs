use jiff::SignedDuration;
use serde_json::json;

use crate::support::{App, Browser, Home, ROOT_KEY, apply, get, in_both_homes, patch, post};

#[apply(in_both_homes)]
async fn a_key_is_shown_once_and_revoked_after_asking(home: Home) {
    let app = App::start(home).await;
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

    let list = root.open("/app/keys").await;
    assert!(!list.reply.text.contains(key));
    let list = root.fill_in(list.attribute("[href$=revoke]", "href"), &[]).await;
    assert_eq!(list.text(".records .first"), "Till Revoked");
    assert_eq!(member.open("/app/links").await.text("h1"), "Sign in to Linnet");
}

#[apply(in_both_homes)]
async fn a_domain_goes_through_its_dns_steps(home: Home) {
    let app = App::start(home).await;
    let mut admin = Browser::signed_in(&app, &app.key("shop", "admin").await).await;
    let page = admin.fill_in("/app/domains", &[("host", "https://Go.Example/")]).await;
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
    assert!(page.error().starts_with("not_found_url=go.example/x: This address points at"));
    let page = admin.submit(&page, "main form", &[("not_found_url", "")]).await;
    app.send(get("/").on("go.example")).await.assert_redirects_to("https://example.com/");

    let list = admin.fill_in(page.attribute("[href*=retire]", "href"), &[]).await;
    assert_eq!(list.text(".records .badge"), "Retired");
}

#[apply(in_both_homes)]
async fn root_makes_a_link_in_the_workspace_that_the_form_showed(home: Home) {
    let app = App::start(home).await;
    app.key("shop", "read").await;
    let mut root = Browser::signed_in(&app, ROOT_KEY).await;
    root.fill_in("/app/workspaces", &[("workspace", "shop")]).await;
    let form = root.open("/app/new").await;
    root.fill_in("/app/workspaces", &[("workspace", "default")]).await;
    root.submit(&form, "main form", &[("url", "example.com"), ("alias", "menu")]).await;
    assert_eq!(app.read("/v1/links/menu/info").await["workspace"], "shop");
}

#[apply(in_both_homes)]
async fn the_denylist_takes_all_of_a_pasted_list_or_none(home: Home) {
    let app = App::start(home).await;
    let mut root = Browser::signed_in(&app, ROOT_KEY).await;
    let page = root.fill_in("/app/denylist", &[("hosts", "b.example\r\nnonsense")]).await;
    assert!(page.error().starts_with("hosts=b.example\nnonsense: Line 2:"), "{}", page.error());
    assert_eq!(page.text(".empty h2"), "No site is denied");
    let page =
        root.submit(&page, "main form", &[("hosts", "B.example\r\n\r\n0.0.0.0 a.example")]).await;
    assert_eq!(page.texts(".records span"), ["a.example", "b.example"]);
    let page = root.submit(&page, "form:has(.records)", &[("hosts", "a.example")]).await;
    assert_eq!(page.texts(".records span"), ["b.example"]);
}

#[apply(in_both_homes)]
async fn one_step_blocks_a_reported_link_or_its_site_and_closes_the_report(home: Home) {
    let app = App::start(home).await;
    app.domain("default", "go.example").await;
    for (alias, url) in [
        ("fine", "a.example"),
        ("site", "b.example"),
        ("link", "a.example"),
        ("sibling", "www.b.example"),
    ] {
        app.create(json!({"url": url, "alias": alias, "domain": "go.example"})).await;
    }
    for alias in ["fine", "site", "link"] {
        app.wait(SignedDuration::from_secs(1));
        app.send(post(
            "/v1/abuse-reports",
            json!({"short_url": format!("go.example/{alias}"), "reason": "x"}),
        ))
        .await;
    }
    let mut root = Browser::signed_in(&app, ROOT_KEY).await;
    for pressed in [&[("block", "")][..], &[("deny", "b.example")], &[]] {
        root.fill_in("/app/abuse", pressed).await;
    }
    assert_eq!(root.open("/app/abuse").await.text(".empty h2"), "No open reports");
    for (alias, status) in [("link", 410), ("site", 410), ("sibling", 410), ("fine", 302)] {
        assert_eq!(
            app.send(get(&format!("/{alias}")).on("go.example")).await.status,
            status,
            "{alias}"
        );
    }
}

#[apply(in_both_homes)]
async fn the_queue_offers_the_sites_that_visitors_reach_or_were_sent_to_when_reported(home: Home) {
    let app = App::start(home).await;
    let variants = ["a", "b"]
        .map(|name| json!({"name": name, "url": format!("bad.example/{name}"), "weight": 1}));
    app.create(json!({"url": "innocent.example", "alias": "decoy", "variants": variants, "editable": true})).await;
    app.send(post("/v1/abuse-reports", json!({"short_url": "short.example/decoy", "reason": "x"})))
        .await;
    let mut root = Browser::signed_in(&app, ROOT_KEY).await;
    assert_eq!(
        root.open("/app/abuse").await.texts("[name=deny]"),
        ["Block all links to bad.example"]
    );

    app.send(patch("/v1/links/decoy", json!({"url": "new.example", "variants": null})).by_root())
        .await;
    assert_eq!(root.open("/app/abuse").await.texts(".second"), ["innocent.example", "new.example"]);
}
