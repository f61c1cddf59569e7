//! Narrowing the list, archiving, and exporting what the list shows.

use futures_util::StreamExt;
use linnet_archive::exports::Exports;
use object_store::ObjectStoreExt;
use object_store::aws::AmazonS3Builder;
use object_store::memory::InMemory;
use serde_json::json;

use crate::support::{App, Browser, Platform, ROOT_KEY, apply, get, on_both_platforms, post};

fn codes_in(csv: &str) -> Vec<String> {
    csv::Reader::from_reader(csv.as_bytes())
        .records()
        .map(|row| row.unwrap()[2].to_owned())
        .collect()
}

/// Each has so many imported clicks as its number.
async fn create_numbered(app: &App, count: usize, url: &str) {
    for start in (0..count).step_by(100) {
        let link = |number| json!({"url": url, "alias": format!("n{number}"), "imported": {"clicks": number}});
        let links: Vec<_> = (start..count.min(start + 100)).map(link).collect();
        app.send(post("/v1/batch", json!({"links": links})).by_root()).await.json(200);
    }
}

#[apply(on_both_platforms)]
async fn the_list_and_its_export_take_the_same_filters_and_order(platform: Platform) {
    let app = App::start(platform).await;
    let writer = app.key("default", "write").await;
    let made = |day: &str, clicks: u64| json!({"created_at": format!("2029-{day}T12:00:00Z"), "clicks": clicks});
    app.create(json!({"url": "example.com", "alias": "may", "tags": ["a", "b"], "imported": made("05-31", 9)})).await;
    app.create(
        json!({"url": "example.org", "alias": "june", "tags": ["a"], "imported": made("06-01", 0)}),
    )
    .await;
    app.create(
        json!({"url": "example.com", "alias": "shelved", "tags": ["old"], "archived": true}),
    )
    .await;
    app.send(post("/v1/links", json!({"url": "example.com", "alias": "own"})).bearer(&writer))
        .await
        .json(201);

    let mut browser = Browser::signed_in(&app, &writer).await;
    for (query, expected) in [
        ("tag=a&tag=b&tag=", vec!["may"]),
        ("created_by=me", vec!["own"]),
        ("from=2029-05-01&to=2029-05-31", vec!["may"]),
        ("clicked=false&sort=oldest", vec!["june", "own"]),
        ("status=active&sort=clicks", vec!["may", "own", "june"]),
        ("host=example.org", vec!["june"]),
        ("archived=true", vec!["shelved"]),
    ] {
        let page = browser.open(&format!("/app/links?{query}")).await;
        let names: Vec<_> = expected.iter().map(|code| format!("short.example/{code}")).collect();
        assert_eq!(page.texts(".links .short"), names, "{query}");
        assert!(page.text(".total").starts_with(&format!("{} link", expected.len())));
        let export = page.attribute("a[href*='links.csv']", "href");
        assert_eq!(codes_in(&browser.send(get(export)).await.text), expected, "{query}");
    }
    let whole =
        browser.open("/app/links").await.attribute("a[href*='links.csv']", "href").to_owned();
    assert_eq!(codes_in(&browser.send(get(&whole)).await.text).len(), 4);
    assert_eq!(browser.open("/app/links?tag=old").await.text(".empty a"), "Show 1 archived link");
}

#[tokio::test]
async fn an_export_by_clicks_has_each_link_once_although_clicks_come_meanwhile() {
    let app = App::start(Platform::Machine).await;
    create_numbered(&app, 2_100, "example.com").await;
    let browser = Browser::signed_in(&app, ROOT_KEY).await;
    let response = app
        .answer(browser.with_cookies(get("/app/bulk/links.csv?which=matching&sort=clicks")))
        .await;
    let mut parts = response.into_body().into_data_stream();
    let mut file = parts.next().await.unwrap().unwrap().to_vec();
    let risen = json!({"url": "example.com", "alias": "n0", "imported": {"clicks": 9_000}});
    app.send(post("/v1/links", risen).by_root()).await.json(200);
    while let Some(part) = parts.next().await {
        file.extend(part.unwrap());
    }

    let mut expected: Vec<_> = (1..2_100).rev().map(|number| format!("n{number}")).collect();
    expected.insert(1_000, "n0".to_owned());
    assert_eq!(codes_in(str::from_utf8(&file).unwrap()), expected);
}

#[tokio::test]
async fn on_aws_a_large_export_is_written_to_the_bucket_and_has_a_short_lived_address() {
    let mut app = App::start(Platform::Machine).await;
    let bucket = std::sync::Arc::new(InMemory::new());
    let signer = AmazonS3Builder::new()
        .with_bucket_name("archive")
        .with_access_key_id("local")
        .with_secret_access_key("local");
    let signer = signer.with_endpoint("http://127.0.0.1:9").build().unwrap();
    app.archive.exports = Some(Exports::new(bucket.clone(), signer));
    app.redeploy(|_| {});
    create_numbered(&app, 1_100, &format!("https://example.com/{}", "a".repeat(5_500))).await;

    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    let small = browser.send(get("/app/bulk/links.csv?which=matching&q=n1099")).await;
    assert_eq!(codes_in(&small.text), ["n1099"]);
    let progress = browser.open("/app/bulk/links.csv?which=matching&sort=clicks").await;
    assert!(progress.text("[role=status]").starts_with("1,000 of 1,100 links"));
    // The same step again changes nothing.
    browser.submit(&progress, "form.stack", &[]).await;
    let ready = browser.submit(&progress, "form.stack", &[]).await;
    let address: url::Url = ready.attribute("a.primary", "href").parse().unwrap();
    assert!(address.query().unwrap().contains("X-Amz-Expires=600"));

    let name = address.path().strip_prefix("/archive/").unwrap();
    let file = bucket.get(&name.into()).await.unwrap().bytes().await.unwrap();
    let expected: Vec<_> = (0..1_100).rev().map(|number| format!("n{number}")).collect();
    assert_eq!(codes_in(str::from_utf8(&file).unwrap()), expected);
}

#[apply(on_both_platforms)]
async fn links_are_archived_one_by_one_or_in_bulk_and_keep_working(platform: Platform) {
    let app = App::start(platform).await;
    create_numbered(&app, 3, "example.com").await;
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    let question = browser.open("/app/bulk?action=archive&which=matching&clicked=true").await;
    assert_eq!(question.text("form.stack button"), "Archive 2 links");
    browser.submit(&question, "form.stack", &[]).await;
    assert_eq!(browser.open("/app/links").await.texts(".links .short"), ["short.example/n0"]);
    assert_eq!(app.outcome(get("/n2")).await, "https://example.com/");

    let link = browser.open("/app/links/n2").await;
    let link = browser.submit(&link, "form[action$='/unarchive']", &[]).await;
    assert!(link.text(".history").contains("Taken out of the archive"));
    assert_eq!(browser.open("/app/links").await.text(".total"), "2 links");
}

#[tokio::test]
async fn the_form_remembers_the_last_domain_unless_it_is_given_an_alias() {
    let app = App::start(Platform::Machine).await;
    app.domain("default", "go.example").await;
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    for (domain, shown) in [("go.example", "go.example"), ("", "short.example")] {
        let form = browser.open("/app/new").await;
        browser
            .submit(&form, "form[action='/app/new']", &[("url", "example.com"), ("domain", domain)])
            .await;
        assert_eq!(browser.open("/app/new").await.text("#domain [selected]"), shown);
        assert_eq!(
            browser.open("/app/new?alias=missed").await.text("#domain [selected]"),
            "short.example"
        );
    }
}
