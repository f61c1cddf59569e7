use serde_json::json;

use crate::support::{App, Platform, apply, get, on_both_platforms, post, request};

#[apply(on_both_platforms)]
async fn a_bad_body_is_refused_with_its_cause_and_stores_nothing(platform: Platform) {
    let app = App::start(platform).await;
    let with = |field: &str| format!(r#"{{"url": "https://example.com/", {field}}}"#);
    let cases = [
        (String::new(), "invalid_json", "must be an object"),
        (
            r#"["https://example.com/", null, null, null]"#.into(),
            "invalid_json",
            "must be an object",
        ),
        ("url=https://example.com/".into(), "invalid_json", "must be an object"),
        (r#"{"url": "https://example.com/""#.into(), "invalid_json", "EOF"),
        (r#"{"url": "https://example.com/"} x"#.into(), "invalid_json", "trailing characters"),
        ("{}".into(), "invalid_field", "missing field `url`"),
        (r#"{"url": 7}"#.into(), "invalid_field", "url: invalid type"),
        (format!(r#"{{"url": {}"#, "[".repeat(100_000)), "invalid_field", "url: invalid type"),
        (r#"{"url": " "}"#.into(), "invalid_url", "url is empty"),
        (r#"{"url": "https://exa mple/"}"#.into(), "invalid_url", "url is not a valid URL"),
        (r#"{"url": "https://alias.example/x"}"#.into(), "invalid_url", "own domain"),
        (with(r#""url": "https://example.org/""#), "invalid_field", "duplicate field `url`"),
        (
            with(r#""expiresAt": "2031-01-01T00:00:00Z""#),
            "invalid_field",
            "unknown field `expiresAt`",
        ),
        (with(r#""alias": "promo?x=1""#), "invalid_alias", "alias contains '?'"),
        (with(r#""alias": "a b""#), "invalid_alias", "alias contains ' '"),
        (with(r#""alias": "a\u202eb""#), "invalid_alias", r"alias contains '\u{202e}'"),
        (with(r#""alias": "api""#), "invalid_alias", "reserved"),
        (with(r#""alias": "end.""#), "invalid_alias", "dot"),
        (with(r#""alias": """#), "invalid_alias", "alias is empty"),
        (
            with(r#""expires_at": "2029-12-31T23:59:59Z""#),
            "invalid_time",
            "expires_at is in the past",
        ),
        (with(r#""expires_at": "2031-01-01T00:00:00""#), "invalid_time", "with an offset"),
        (
            with(r#""expires_at": "2031-01-01T00:00:00Z", "ttl_days": 1"#),
            "invalid_time",
            "not both",
        ),
        (with(r#""title": "two\nlines""#), "invalid_text", "control character"),
        (with(&format!(r#""title": "{}""#, "é".repeat(501))), "invalid_text", "at most 500"),
        (with(r#""tags": "spring""#), "invalid_field", "tags: invalid type"),
        (with(r#""tags": ["spring", " "]"#), "invalid_text", "tags may not be blank"),
        (
            with(&format!(
                r#""tags": {}"#,
                json!((0..11).map(|tag| tag.to_string()).collect::<Vec<_>>())
            )),
            "invalid_text",
            "at most 10 entries",
        ),
        (with(r#""ttl_days": 0"#), "invalid_time", "ttl_days must be from 1"),
        (with(r#""ttl_days": 9223372036854775807"#), "invalid_time", "ttl_days must be from 1"),
        (with(r#""ttl_days": "7""#), "invalid_field", "ttl_days: invalid type"),
    ];
    for (body, code, cause) in cases {
        app.send(request("POST", "/v1/links").by_root().body(body))
            .await
            .assert_problem(400, code, cause);
    }
    assert_eq!(app.link_rows().await, []);
}

#[apply(on_both_platforms)]
async fn a_body_may_be_1_mb_and_no_more(platform: Platform) {
    let app = App::start(platform).await;
    let padded = |bytes: usize| r#"{"url": "example.com"}"#.to_owned() + &" ".repeat(bytes - 22);
    let too_large = app.send(request("POST", "/v1/links").body(padded((1 << 20) + 1))).await;
    too_large.assert_problem(413, "body_too_large", "1 MB");
    assert_eq!(app.link_rows().await, []);
    assert_eq!(app.send(request("POST", "/v1/links").body(padded(1 << 20))).await.status, 201);
}

#[apply(on_both_platforms)]
async fn a_body_works_as_curl_and_windows_editors_send_it(platform: Platform) {
    let app = App::start(platform).await;
    let form =
        request("POST", "/v1/links").header("content-type", "application/x-www-form-urlencoded");
    assert_eq!(app.send(form.body(r#"{"url":"example.com"}"#)).await.status, 201);
    let saved = "\u{feff}{\r\n\"url\": \"example.com\", \"alias\": null\r\n}\r\n";
    assert_eq!(app.send(request("POST", "/v1/links").body(saved)).await.status, 201);
}

#[apply(on_both_platforms)]
async fn a_problem_does_not_echo_a_huge_input(platform: Platform) {
    let app = App::start(platform).await;
    let reply = app
        .send(post("/v1/links", json!({"url": "example.com", "ttl_days": "é".repeat(100_000)})))
        .await;
    reply.assert_problem(400, "invalid_field", "ttl_days");
    assert!(reply.text.len() < 1_000);
}

#[apply(on_both_platforms)]
async fn a_mistyped_or_foreign_domain_never_reaches_the_default_domains_link(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("menu").await;
    let delete = async |query: &str| {
        app.send(request("DELETE", &format!("/v1/links/menu?{query}")).by_root()).await
    };
    delete("domian=go.example").await.assert_problem(400, "invalid_query", "domian");
    delete("domain=a/b").await.assert_problem(400, "invalid_host", "domain must be");
    delete("domain=go.example").await.assert_problem(404, "link_not_found", "no link");
    assert_eq!(app.read("/v1/links/menu/info?domain=Short.Example").await["status"], "active");
}

#[apply(on_both_platforms)]
async fn wrong_routes_methods_and_paths_get_problem_replies(platform: Platform) {
    let app = App::start(platform).await;
    app.send(get("/v1/nothing")).await.assert_problem(404, "route_not_found", "no route");
    app.send(get("/v1/health/")).await.assert_problem(404, "route_not_found", "no route");
    app.send(request("PUT", "/v1/health")).await.assert_problem(
        405,
        "method_not_allowed",
        "method",
    );
    app.send(request("POST", "/menu")).await.assert_problem(405, "method_not_allowed", "method");
    app.send(get("/v1/links/%FF/info").by_root()).await.assert_problem(400, "invalid_uri", "UTF-8");
}
