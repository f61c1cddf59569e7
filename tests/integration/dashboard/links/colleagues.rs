//! Two people work on one thing at once.

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::support::{App, Browser, Page, Platform, ROOT_KEY, patch};

async fn with_a_test(platform: Platform, pages: &[&str]) -> App {
    let app = App::start(platform).await;
    let variants = pages
        .iter()
        .map(|name| json!({"name": name, "url": format!("example.com/{name}"), "weight": 1}));
    let variants: Value = variants.into_iter().collect();
    app.create(
        json!({"url": "example.com", "alias": "menu", "editable": true, "variants": variants}),
    )
    .await;
    app
}

async fn save_variants(browser: &mut Browser<'_>, form: &Page, pages: &[&str]) -> Page {
    let urls: Vec<_> = pages.iter().map(|page| format!("https://example.com/{page}")).collect();
    let typed: Vec<_> = urls.iter().map(|url| ("variants.url", url.as_str())).collect();
    browser.submit(form, "main form", &typed).await
}

async fn stored_variants(app: &App) -> Vec<String> {
    let link = app.read("/v1/links/menu/info").await;
    let urls =
        link["variants"].as_array().unwrap().iter().map(|each| each["url"].as_str().unwrap());
    urls.map(|url| url.replace("https://example.com/", "")).collect()
}

#[tokio::test]
async fn edits_of_different_variants_are_all_kept_even_when_sent_at_once() {
    let app = with_a_test(Platform::Machine, &["a", "b", "c"]).await;
    let mut people = Vec::new();
    for pages in [["new-a", "b", "c"], ["a", "new-b", "c"], ["a", "b", "new-c"]] {
        let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
        people.push((browser.open("/app/links/menu/edit").await, browser, pages));
    }
    join_all(people.iter_mut().map(|(form, browser, pages)| save_variants(browser, form, pages)))
        .await;
    assert_eq!(stored_variants(&app).await, ["new-a", "new-b", "new-c"]);
}

#[tokio::test]
async fn a_conflict_is_shown_and_only_the_version_that_was_shown_is_overruled() {
    let app = with_a_test(Platform::Machine, &["a", "b"]).await;
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    let form = browser.open("/app/links/menu/edit").await;
    save_variants(&mut browser, &form, &["theirs", "also-theirs"]).await;

    let conflict = save_variants(&mut browser, &form, &["ours", "b"]).await;
    assert_eq!(conflict.reply.status, 409);
    assert!(conflict.text(".facts").starts_with("Variants a · https://example.com/theirs · 1"));
    assert_eq!(conflict.attribute("[name='variants.url']", "value"), "https://example.com/ours");

    let theirs = browser.open("/app/links/menu/edit").await;
    save_variants(&mut browser, &theirs, &["third", "also-theirs"]).await;
    let conflict = browser.submit(&conflict, "main form", &[]).await;
    assert!(conflict.text(".facts").contains("third"));
    browser.submit(&conflict, "main form", &[]).await;
    assert_eq!(stored_variants(&app).await, ["ours", "also-theirs"]);
}

#[tokio::test]
async fn a_row_that_a_colleague_added_stays() {
    let app = with_a_test(Platform::Machine, &["a", "b"]).await;
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    let form = browser.open("/app/links/menu/edit").await;
    save_variants(&mut browser, &form, &["a", "b", "c"]).await;
    save_variants(&mut browser, &form, &["ours", "b"]).await;
    assert_eq!(stored_variants(&app).await, ["ours", "b", "c"]);
}

#[tokio::test]
async fn a_save_that_is_sent_twice_is_no_conflict() {
    let app = with_a_test(Platform::Machine, &[]).await;
    app.domain("default", "go.example").await;
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    let link =
        [("url", "Example.com/new"), ("rules.countries", "de;at"), ("rules.url", "example.de")];
    let domain = [("root_url", "example.com"), ("not_found_url", "example.com/{code}")];
    for (address, typed) in
        [("/app/links/menu/edit", &link[..]), ("/app/domains/go.example", &domain)]
    {
        let form = browser.open(address).await;
        for _ in 0..2 {
            assert!(
                browser.submit(&form, "main form", typed).await.address.ends_with("done=saved")
            );
        }
    }
}

#[tokio::test]
async fn a_stale_domain_form_keeps_a_colleagues_change_or_shows_the_conflict() {
    let app = App::start(Platform::Machine).await;
    app.domain("default", "go.example").await;
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    let form = browser.open("/app/domains/go.example").await;
    app.send(patch("/v1/domains/go.example", json!({"root_url": "theirs.example"})).by_root())
        .await;

    browser.submit(&form, "main form", &[("not_found_url", "ours.example")]).await;
    let conflict = browser.submit(&form, "main form", &[("root_url", "ours.example")]).await;
    assert_eq!(conflict.text(".facts"), "The bare domain https://theirs.example/");
    let domain = &app.read("/v1/domains").await["domains"][0];
    assert_eq!(
        [&domain["root_url"], &domain["not_found_url"]],
        ["https://theirs.example/", "https://ours.example/"]
    );
}

#[tokio::test]
async fn removing_a_pending_domain_does_not_retire_it_once_it_is_verified() {
    let app = App::start(Platform::Machine).await;
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    browser.fill_in("/app/domains", &[("host", "go.example")]).await;
    let question = browser.open("/app/domains/go.example/retire").await;
    app.domain("default", "go.example").await;
    let page = browser.submit(&question, "main form", &[]).await;
    assert!(page.text("[role=alert]").contains("nothing was done"));
    assert_eq!(page.text(".heading .badge"), "Active");
}

async fn edit(app: &App, change: Value) {
    app.send(patch("/v1/links/menu", change).by_root()).await.json(200);
}

#[tokio::test]
async fn overruling_one_conflict_overwrites_no_field_that_was_not_shown() {
    let app = with_a_test(Platform::Machine, &[]).await;
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    let form = browser.open("/app/links/menu/edit").await;
    edit(&app, json!({"title": "Theirs", "url": "theirs.example"})).await;

    let first = browser.submit(&form, "main form", &[("title", "Ours")]).await;
    assert_eq!(first.text(".facts"), "Title Theirs");
    let second = browser.submit(&first, "main form", &[("url", "ours.example")]).await;
    assert!(second.reply.status == 409 && second.text(".facts").contains("theirs.example"));
    browser.submit(&second, "main form", &[]).await;
    let link = app.read("/v1/links/menu/info").await;
    assert_eq!([&link["title"], &link["url"]], ["Ours", "https://ours.example/"]);
}

#[tokio::test]
async fn a_colleagues_password_is_neither_replaced_nor_removed_unseen() {
    let app = with_a_test(Platform::Machine, &[]).await;
    edit(&app, json!({"password": "first"})).await;
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    for ours in [("password", "ours"), ("remove_password", "on")] {
        let form = browser.open("/app/links/menu/edit").await;
        edit(&app, json!({"password": "theirs"})).await;
        let conflict = browser.submit(&form, "main form", &[ours]).await;
        assert_eq!(
            (conflict.reply.status, &*conflict.text(".facts")),
            (409, "Password A new password")
        );
        let other = browser.submit(&form, "main form", &[("title", "Menu")]).await;
        assert!(other.address.ends_with("done=saved"));
        assert!(
            browser.submit(&conflict, "main form", &[ours]).await.address.ends_with("done=saved")
        );
    }
    assert_eq!(app.read("/v1/links/menu/info").await["has_password"], false);
}

#[tokio::test]
async fn two_peoples_utm_edits_leave_one_campaign() {
    let app = with_a_test(Platform::Machine, &[]).await;
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    let form = browser.open("/app/links/menu/edit").await;
    let theirs =
        [("utm_campaign", "autumn"), ("rules.countries", "DE"), ("rules.url", "example.de")];
    browser.submit(&form, "main form", &theirs).await;

    let mut page = browser.submit(&form, "main form", &[("utm_campaign", "spring")]).await;
    assert_eq!(page.reply.status, 409);
    while page.reply.status == 409 {
        assert!(page.text(".facts").contains("autumn"));
        page = browser.submit(&page, "main form", &[]).await;
    }
    let link = app.read("/v1/links/menu/info").await.to_string();
    assert!(link.contains("spring") && !link.contains("autumn"), "{link}");
}
