//! Links whose answer depends on the time, the visitor or the query.

use std::collections::BTreeMap;

use linnet_redirector::ClickSource;
use serde_json::{Value, json};

use crate::support::{App, Call, Platform, address, apply, get, on_both_platforms, patch, post};

const IPHONE: &str = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_1 like Mac OS X) AppleWebKit/605.1.15 Mobile/15E148 Safari/604.1";

fn variants(weights: [i64; 2]) -> Value {
    json!([{"name": "a", "url": "example.com/a", "weight": weights[0]}, {"name": "new page", "url": "example.com/b", "weight": weights[1]}])
}

#[apply(on_both_platforms)]
async fn a_scheduled_link_is_404_until_it_starts_and_a_permanent_one_is_a_counted_301(
    platform: Platform,
) {
    let app = App::start(platform).await;
    let link = app.create(json!({"url": "example.com", "alias": "launch", "starts_at": "2030-01-01T09:00:00Z", "permanent": true})).await;
    assert_eq!(link["status"], "scheduled");
    assert_eq!(
        [app.send(get("/launch")).await.status, app.send(get("/launch+")).await.status],
        [404; 2]
    );

    app.set_time("2030-01-01T09:00:00Z");
    let reply = app.send(get("/launch")).await;
    assert!(reply.status == 301 && reply.header("cache-control").contains("max-age=0"));
    assert_eq!(app.clicks("launch").await, 1);
}

#[tokio::test]
async fn a_forwarded_query_is_appended_as_it_came() {
    let app = App::start(Platform::Machine).await;
    for (target, query, location) in [
        ("/#12/34", "x=1", "/?x=1#12/34"),
        ("/", "Sales%20Area=N&a.b=1&k=1&k=2&flag", "/?Sales%20Area=N&a.b=1&k=1&k=2&flag"),
        ("/?ref=mine", "ref=blog&b=2", "/?ref=mine&b=2"),
        ("/?ref=mine", "r%65f=blog&&", "/?ref=mine"),
        ("/?#a?b", "x=1", "/?x=1#a?b"),
        ("/a", "", "/a"),
    ] {
        let link = app
            .create(json!({"url": format!("https://example.com{target}"), "forward_query": true}))
            .await;
        let code = link["code"].as_str().unwrap();
        for path in
            [format!("/{code}?{query}"), format!("/v1/links/{code}?domain=short.example&{query}")]
        {
            app.send(get(&path))
                .await
                .assert_redirects_to(&format!("https://example.com{location}"));
        }
    }
}

#[tokio::test]
async fn the_first_rule_whose_conditions_all_hold_wins() {
    let app = App::start(Platform::Machine).await;
    let rules = json!([
        {"countries": ["de", "AT"], "devices": ["ios"], "url": "example.com/german-iphone"},
        {"languages": ["de", "pt-BR"], "url": "example.com/language"},
        {"devices": ["android", "ios"], "url": "example.com/phone"},
    ]);
    app.create(json!({"url": "example.com/rest", "alias": "app2", "rules": rules})).await;
    let speaking = |languages: &str| get("/app2").header("accept-language", languages);
    for (visit, page) in [
        (speaking("de").header("user-agent", IPHONE).in_country("DE"), "german-iphone"),
        (speaking("en").header("user-agent", IPHONE).in_country("FR"), "phone"),
        (speaking("en").in_country("DE"), "rest"),
        (speaking("de-AT,en;q=0.9"), "language"),
        (speaking("en;q=0.5, PT-br"), "language"),
        (speaking("en,de;q=0.9"), "rest"),
        (speaking("pt"), "rest"),
        (speaking("del, é"), "rest"),
    ] {
        app.send(visit).await.assert_redirects_to(&format!("https://example.com/{page}"));
    }
    assert!(app.send(get("/app2+")).await.text.contains("example.com/german-iphone"));
}

#[apply(on_both_platforms)]
async fn a_70_30_split_holds_over_many_visitors_who_stay_put_and_is_reported_as_served(
    platform: Platform,
) {
    let app = App::start(platform).await;
    let rules = json!([{"countries": ["JP"], "url": "example.com/jp"}]);
    app.create(json!({"url": "example.com", "alias": "split", "variants": variants([70, 30]), "rules": rules})).await;
    app.send(get("/split").in_country("JP")).await.assert_redirects_to("https://example.com/jp");
    app.settle().await.unwrap();

    let other_instance = app.redirect_instance(ClickSource::Edge);
    let mut served = BTreeMap::<_, u64>::new();
    let visitors: u32 = if platform == Platform::Aws { 400 } else { 10_000 };
    for visitor in 0..visitors {
        let visit = || -> Call { get("/split").from(&address(visitor).unwrap().to_string()) };
        let first = app.send(visit()).await;
        let again = other_instance.send(visit()).await;
        assert_eq!(first.header("location"), again.header("location"));
        *served
            .entry((
                again.header("x-linnet-variant").to_owned(),
                first.header("location").to_owned(),
            ))
            .or_default() += 1;
    }
    let [a, b] = [("a", "a"), ("new page", "b")]
        .map(|(name, page)| served[&(name.to_owned(), format!("https://example.com/{page}"))]);
    // The margin is over four standard deviations.
    let visitors = u64::from(visitors);
    assert!(
        a + b == visitors && a.abs_diff(visitors * 7 / 10) <= 2 * visitors.isqrt(),
        "{served:?}"
    );
    let entry = |name, clicks| json!({"name": name, "clicks": clicks, "conversions": 0});
    let expected = json!([entry("a", a), entry("new page", b), entry("other", 1)]);
    assert_eq!(app.read("/v1/links/split/stats").await["variants"], expected);
}

#[tokio::test]
async fn only_a_plain_link_may_be_cached() {
    let app = App::start(Platform::Machine).await;
    let edge = app.redirect_instance(ClickSource::Edge);
    for (option, value, is_cached) in [
        ("permanent", json!(true), true),
        ("forward_query", json!(true), false),
        ("variants", variants([1, 1]), false),
        ("rules", json!([{"countries": ["JP"], "url": "example.com/jp"}]), false),
    ] {
        app.create(json!({"url": "example.com", "alias": option, option: value})).await;
        let cache_control =
            edge.send(get(&format!("/{option}"))).await.header("cache-control").to_owned();
        assert_eq!(
            (cache_control.contains("s-maxage"), cache_control.contains("no-store")),
            (is_cached, !is_cached),
            "{option}"
        );
    }
}

#[apply(on_both_platforms)]
async fn a_bad_rule_or_variant_is_named(platform: Platform) {
    let app = App::start(platform).await;
    let one = |name: &str, url: &str| json!({"name": name, "url": url, "weight": 1});
    let long = format!("example.com/{}", "a".repeat(7_900));
    for (field, value, code, cause) in [
        ("rules", json!([{"url": "example.com"}]), "invalid_rule", "rules[0] needs countries"),
        (
            "rules",
            json!([{"countries": ["DE", "UK"], "url": "example.com"}]),
            "invalid_rule",
            "rules[0].countries[1]",
        ),
        (
            "rules",
            json!([{"devices": ["phone"], "url": "example.com"}]),
            "invalid_rule",
            "rules[0].devices[0]",
        ),
        (
            "rules",
            json!([{"languages": ["German"], "url": "example.com"}]),
            "invalid_rule",
            "rules[0].languages[0]",
        ),
        (
            "rules",
            json!([{"country": ["DE"], "url": "example.com"}]),
            "invalid_field",
            "rules[0].country",
        ),
        (
            "rules",
            json!([{"devices": ["ios"], "url": "short.example/a"}]),
            "invalid_url",
            "rules[0].url points at",
        ),
        (
            "rules",
            json!(vec![json!({"devices": ["ios"], "url": long}); 9]),
            "invalid_url",
            "64000 bytes together",
        ),
        (
            "variants",
            json!([one("a", "example.com")]),
            "invalid_rule",
            "variants must have 2 to 10",
        ),
        (
            "variants",
            json!([one("a", "example.com"), one("a", "example.org")]),
            "invalid_rule",
            "variants[1].name is used",
        ),
        (
            "variants",
            json!([one("a\tb", "example.com"), one("c", "example.org")]),
            "invalid_rule",
            "variants[0].name",
        ),
        (
            "variants",
            json!([one("a", "example.com"), one("b", "ftp://example.org")]),
            "invalid_url",
            "variants[1].url",
        ),
        ("variants", variants([1, 10_001]), "invalid_rule", "variants[1].weight"),
    ] {
        let link = json!({"url": "example.com", field: value});
        app.send(post("/v1/links", link.clone()).by_root()).await.assert_problem(400, code, cause);
        // The body's shape is checked before the caller, and its values after.
        let without_key = if code == "invalid_field" { 400 } else { 401 };
        assert_eq!(app.send(post("/v1/links", link)).await.status, without_key, "{cause}");
    }
    assert_eq!(app.link_rows().await, []);
}

#[tokio::test]
async fn a_country_that_does_not_exist_is_refused_unless_the_link_had_it_already() {
    let app = App::start(Platform::Machine).await;
    let rules = |countries| json!([{"countries": countries, "url": "example.com/x"}]);
    for country in ["XX", "uk", "EU"] {
        let link = json!({"url": "example.com", "rules": rules(json!(["XK", country]))});
        let reply = app.send(post("/v1/links", link).by_root()).await;
        reply.assert_problem(400, "invalid_rule", "rules[0].countries[1]");
    }
    let old = json!({"url": "example.com", "alias": "old", "editable": true, "rules": rules(json!(["XX"])), "imported": {}});
    app.create(old).await;
    let edit = |countries| patch("/v1/links/old", json!({"rules": rules(countries)})).by_root();
    assert_eq!(app.send(edit(json!(["XX", "DE"]))).await.status, 200);
    assert_eq!(app.send(edit(json!(["XX", "ZZ"]))).await.status, 400);
}
