//! `/rest/`, in what Shlink's own client library does not reach.

use jiff::SignedDuration;
use serde_json::{Value, json};

use super::start;
use crate::support::{App, Call, Platform, ROOT_KEY, apply, get, on_both_platforms, request};

fn call(method: &str, path: &str, body: Value) -> Call {
    request(method, &format!("/rest/v3/{path}"))
        .header("x-api-key", ROOT_KEY)
        .body(body.to_string())
}

async fn read(app: &App, path: &str) -> Value {
    app.send(call("GET", path, json!({}))).await.json(200)
}

async fn make(app: &App, link: Value) -> Value {
    app.wait(SignedDuration::from_secs(1));
    app.send(call("POST", "short-urls", link)).await.json(200)
}

async fn codes(app: &App, query: &str) -> String {
    let list = read(app, &format!("short-urls?{query}")).await;
    list["shortUrls"]["data"]
        .as_array()
        .unwrap()
        .iter()
        .map(|link| link["shortCode"].as_str().unwrap())
        .collect::<Vec<_>>()
        .join(" ")
}

#[tokio::test]
async fn a_link_has_shlinks_defaults_and_shape_in_each_version() {
    let app = start(Platform::Machine).await;
    let asked = json!({"longUrl": "https://example.com/?a=1", "customSlug": "my menu", "tags": ["Summer Sale"], "maxVisits": "5", "validUntil": "2031-01-01T01:00:00+01:00"});
    let expected = json!({
        "shortCode": "my-menu", "shortUrl": "https://short.example/my-menu", "longUrl": "https://example.com/?a=1",
        "dateCreated": "2030-01-01T00:00:01+00:00", "visitsSummary": {"total": 0, "nonBots": 0, "bots": 0}, "visitsCount": 0,
        "tags": ["summer-sale"], "meta": {"validSince": null, "validUntil": "2031-01-01T00:00:00+00:00", "maxVisits": 5},
        "domain": null, "title": null, "crawlable": true, "forwardQuery": true, "hasRedirectRules": false,
    });
    assert_eq!(make(&app, asked).await, expected);
    for version in 1..=3 {
        let reply = app
            .send(
                get(&format!("/rest/v{version}/short-urls/my-menu")).header("x-api-key", ROOT_KEY),
            )
            .await;
        assert_eq!(reply.json(200), expected);
    }
    assert_eq!(app.outcome(get("/my-menu?a=2")).await, "https://example.com/?a=2");

    let drawn =
        make(&app, json!({"longUrl": "example.com", "pathPrefix": "shop/", "shortCodeLength": 12}))
            .await;
    assert_eq!(drawn["shortCode"].as_str().unwrap().strip_prefix("shop/").unwrap().len(), 12);
    let form = request("POST", "/rest/v2/short-urls")
        .header("x-api-key", ROOT_KEY)
        .header("content-type", "application/x-www-form-urlencoded");
    assert_eq!(
        app.send(form.body("longUrl=example.com&tags[]=a&tags[]=b")).await.json(200)["tags"],
        json!(["a", "b"])
    );
    let text = app
        .send(get(&format!(
            "/rest/v3/short-urls/shorten?apiKey={ROOT_KEY}&longUrl=example.com&format=txt"
        )))
        .await
        .text;
    assert_eq!(
        app.outcome(get(text.strip_prefix("https://short.example").unwrap())).await,
        "https://example.com/"
    );
}

#[tokio::test]
async fn the_domain_that_was_called_is_the_default_one() {
    let app = start(Platform::Machine).await;
    app.domain("default", "go.example").await;
    app.alias("other").await;
    let on_brand = async |method, path, body| {
        app.send(call(method, path, body).on("go.example")).await.json(200)
    };
    let made =
        on_brand("POST", "short-urls", json!({"longUrl": "example.com", "customSlug": "menu"}))
            .await;
    assert_eq!(
        [&made["shortUrl"], &made["domain"]],
        [&json!("https://go.example/menu"), &Value::Null]
    );
    assert_eq!(
        on_brand("GET", "short-urls/other?domain=short.example", json!({})).await["domain"],
        "short.example"
    );
    assert_eq!(
        on_brand("GET", "domains", json!({})).await["domains"]["data"][0]["domain"],
        "go.example"
    );
    assert_eq!(read(&app, "short-urls/menu?domain=go.example").await["domain"], "go.example");
    assert_eq!(
        [codes(&app, "domain=DEFAULT").await, codes(&app, "domain=go.example").await],
        ["other", "menu"]
    );
}

#[apply(on_both_platforms)]
async fn lists_are_filtered_ordered_and_paged(platform: Platform) {
    let app = start(platform).await;
    make(&app, json!({"longUrl": "c.example", "customSlug": "one", "tags": ["a"], "title": "Zebra", "maxVisits": 1})).await;
    make(&app, json!({"longUrl": "a.example", "customSlug": "two", "tags": ["a", "b"], "validUntil": "2030-01-01T00:01:00Z"})).await;
    make(&app, json!({"longUrl": "b.example", "customSlug": "three", "title": "apple"})).await;
    make(&app, json!({"longUrl": "d.example", "customSlug": "deleted", "tags": ["c"]})).await;
    app.send(call("DELETE", "short-urls/deleted", json!({}))).await;
    for path in ["/one", "/two", "/two"] {
        app.send(get(path)).await;
    }
    assert_eq!(app.clicks("two").await, 2);
    app.wait(SignedDuration::from_mins(1));

    for (query, expected) in [
        ("", "three two one"),
        ("orderBy=dateCreated-ASC", "one two three"),
        ("orderBy=shortCode-DESC", "two three one"),
        ("orderBy=longUrl-ASC", "two three one"),
        ("orderBy=title-DESC", "one three two"),
        ("orderBy=nonBotVisits-DESC", "two one three"),
        ("searchTerm=ZEB", "one"),
        ("tags[]=a&tags[]=b", "two one"),
        ("tags[]=B", "two"),
        ("tags[]=a&tags[]=b&tagsMode=all", "two"),
        ("excludeTags[]=a&excludeTags[]=b", "three"),
        ("excludeTags[]=a&excludeTags[]=b&excludeTagsMode=all", "three one"),
        ("startDate=2030-01-01T01:00:02+01:00&endDate=2030-01-01T00:00:02Z", "two"),
        ("excludeMaxVisitsReached=true", "three two"),
        ("excludePastValidUntil", "three one"),
        ("itemsPerPage=2&page=2", "one"),
        ("itemsPerPage=-1", "three two one"),
        ("page=9", ""),
    ] {
        assert_eq!(codes(&app, query).await, expected, "{query}");
    }
    assert_eq!(
        read(&app, "short-urls?itemsPerPage=2&page=2").await["shortUrls"]["pagination"],
        json!({"currentPage": 2, "pagesCount": 2, "itemsPerPage": 2, "itemsInCurrentPage": 1, "totalItems": 3})
    );
    let stats = read(&app, "tags/stats?orderBy=visits-ASC").await["tags"]["data"].take();
    let summary = |count| json!({"total": count, "nonBots": count, "bots": 0});
    assert_eq!(
        stats,
        json!([{"tag": "b", "shortUrlsCount": 1, "visitsSummary": summary(2)}, {"tag": "a", "shortUrlsCount": 2, "visitsSummary": summary(3)}])
    );
}

#[apply(on_both_platforms)]
async fn visits_come_newest_first_from_any_span_of_time(platform: Platform) {
    let app = start(platform).await;
    app.alias("menu").await;
    app.send(get("/menu").in_country("DE").header("referer", "https://news.example/private")).await;
    app.set_time("2030-01-02T12:00:00Z");
    app.send(get("/menu").header("user-agent", "Googlebot/2.1")).await;
    assert_eq!(app.clicks("menu").await, 1);

    let visits = read(&app, "short-urls/menu/visits").await["visits"]["data"].take();
    assert_eq!(
        [&visits[0]["potentialBot"], &visits[0]["date"], &visits[0]["visitLocation"]],
        [&json!(true), &json!("2030-01-02T12:00:00+00:00"), &Value::Null]
    );
    assert_eq!(
        [&visits[1]["referer"], &visits[1]["visitLocation"]["countryName"]],
        ["https://news.example/", "Germany"]
    );
    for (query, count) in [
        ("excludeBots=true", 1),
        ("startDate=2030-01-02", 1),
        ("endDate=2030-01-02T12:00:00Z", 2),
        ("startDate=1900-01-01&endDate=9000-01-01", 2),
        ("startDate=2031-01-01", 0),
    ] {
        assert_eq!(
            read(&app, &format!("visits/non-orphan?{query}")).await["visits"]["pagination"]["totalItems"],
            count,
            "{query}"
        );
    }
    assert_eq!(
        read(&app, "visits").await["visits"]["nonOrphanVisits"],
        json!({"total": 2, "nonBots": 1, "bots": 1})
    );
}

#[tokio::test]
async fn a_form_that_is_sent_back_changes_only_what_differs_even_on_a_fixed_link() {
    let app = start(Platform::Machine).await;
    app.create(json!({"url": "example.com", "alias": "fixed", "tags": ["Mixed Case"], "expires_at": "2031-01-01T00:00:00.5Z"})).await;
    let shown = read(&app, "short-urls/fixed").await;
    let mut form = json!({"title": "New", "validUntil": shown["meta"]["validUntil"], "validSince": null, "maxVisits": null});
    for field in ["longUrl", "tags", "crawlable", "forwardQuery", "domain"] {
        form[field] = shown[field].clone();
    }
    app.send(call("PATCH", "short-urls/fixed", form)).await.json(200);
    assert_eq!(
        app.read("/v1/links/fixed/history").await["changes"][0]["to"],
        json!({"title": "New"})
    );
    let refusal = app
        .send(call("PATCH", "short-urls/fixed", json!({"longUrl": "example.net"})))
        .await
        .json(400);
    assert!(refusal["detail"].as_str().unwrap().contains("not made editable"));
}

#[tokio::test]
async fn a_rule_with_several_values_is_shown_as_one_rule_for_each() {
    let app = start(Platform::Machine).await;
    let rule =
        json!({"countries": ["DE", "AT"], "devices": ["ios", "android"], "url": "example.de"});
    app.create(
        json!({"url": "example.com", "alias": "app-store", "editable": true, "rules": [rule]}),
    )
    .await;
    let shown = read(&app, "short-urls/app-store/redirect-rules").await["redirectRules"].take();
    app.send(call("POST", "short-urls/app-store/redirect-rules", json!({"redirectRules": shown})))
        .await
        .json(200);
    let stored = |country| json!({"countries": [country], "devices": ["ios", "android"], "url": "https://example.de/"});
    assert_eq!(
        app.read("/v1/links/app-store/info").await["rules"],
        json!([stored("DE"), stored("AT")])
    );
}

#[apply(on_both_platforms)]
async fn a_field_that_cannot_be_honoured_is_refused_by_its_name_and_nothing_is_written(
    platform: Platform,
) {
    let app = start(platform).await;
    app.create(json!({"url": "example.com", "alias": "menu", "editable": true})).await;
    let before = app.link_rows().await;
    let link = |field: &str, value: Value| {
        ("POST", "short-urls", json!({"longUrl": "example.com", field: value}))
    };
    let rule = |conditions: Value| {
        (
            "POST",
            "short-urls/menu/redirect-rules",
            json!({"redirectRules": [{"longUrl": "a.example", "conditions": conditions}]}),
        )
    };
    let redirects = |fields: Value| ("PATCH", "domains/redirects", fields);
    for ((method, path, body), field) in [
        (link("crawlable", json!(false)), "crawlable"),
        (link("validateUrl", json!(true)), "validateUrl"),
        (link("deviceLongUrls", json!({"ios": "a.example"})), "deviceLongUrls"),
        (link("longUrl", json!("javascript:alert(1)")), "longUrl"),
        (link("customSlug", json!("a?b")), "customSlug"),
        (link("validUntil", json!("2020-01-01")), "validUntil"),
        (link("validSince", json!("soon")), "validSince"),
        (link("maxVisits", json!(0)), "maxVisits"),
        (link("shortCodeLength", json!(2)), "shortCodeLength"),
        (link("tags", json!("a")), "tags"),
        (("PATCH", "short-urls/menu", json!({"title": "a", "customSlug": "b"})), "customSlug"),
        (("GET", "short-urls?apiKeyName=a", json!({})), "apiKeyName"),
        (("GET", "short-urls?orderBy=colour-ASC", json!({})), "orderBy"),
        (("GET", "short-urls?page=0", json!({})), "page"),
        (("DELETE", "short-urls/menu?domian=go.example", json!({})), "domian"),
        (rule(json!([{"type": "ip-address", "matchValue": "192.0.2.1"}])), "redirectRules"),
        (rule(json!([{"type": "device", "matchValue": "linux"}])), "redirectRules"),
        (
            rule(
                json!([{"type": "language", "matchValue": "de"}, {"type": "language", "matchValue": "fr"}]),
            ),
            "redirectRules",
        ),
        (rule(json!([])), "redirectRules"),
        (
            redirects(
                json!({"domain": "short.example", "regular404Redirect": "a.example", "invalidShortUrlRedirect": null}),
            ),
            "regular404Redirect",
        ),
        (
            redirects(json!({"domain": "short.example", "baseUrlRedirect": "a.example/{DOMAIN}"})),
            "baseUrlRedirect",
        ),
    ] {
        let reply = app.send(call(method, path, body.clone())).await;
        let problem: Value = reply.text.parse().unwrap();
        assert_eq!(
            (reply.status, reply.header("content-type")),
            (400, "application/problem+json"),
            "{path} {body}"
        );
        assert_eq!(problem["type"], "https://shlink.io/api/error/invalid-data");
        assert_eq!(problem["invalidElements"], json!([field]), "{problem}");
    }
    assert_eq!(app.link_rows().await, before);
}

#[tokio::test]
async fn a_keys_rate_limit_holds_here_too() {
    let app = App::start_with(Platform::Machine, |policy| {
        (policy.settings.compatible_apis.shlink, policy.settings.key_rate_limit) = (true, 1)
    })
    .await;
    make(&app, json!({"longUrl": "example.com"})).await;
    let reply = app.send(call("POST", "short-urls", json!({"longUrl": "example.com"}))).await;
    assert_eq!((reply.status, reply.header("retry-after")), (429, "60"));
}
