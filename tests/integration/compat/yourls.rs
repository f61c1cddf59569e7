//! `/yourls-api.php`.

use jiff::SignedDuration;
use serde_json::{Value, json};

use super::start;
use crate::support::{
    App, Call, Platform, ROOT_KEY, Reply, apply, get, on_both_platforms, post, repository_file,
    request,
};

fn call(query: &str) -> Call {
    get(&format!("/yourls-api.php?format=json&signature={ROOT_KEY}&{query}"))
}

async fn short_url(app: &App, call: Call, status: u16) -> String {
    app.send(call).await.json(status)["shorturl"].as_str().unwrap().to_owned()
}

/// PHP escapes more of its JSON than it needs to, so that is compared as a value.
fn comparable(body: &str) -> (&str, Value) {
    let start = body.find('{').unwrap_or(body.len());
    (&body[..start], body[start..].trim_end_matches(')').parse().unwrap_or_default())
}

/// The file has the replies of a real YOURLS 1.10.5 to the same calls, with its dates and addresses blanked.
#[tokio::test]
async fn replies_are_those_of_a_real_yourls_by_get_and_by_both_kinds_of_form() {
    let recorded =
        std::fs::read_to_string(repository_file("tests/cases/yourls/replies.jsonl")).unwrap();
    let ways: [fn(String) -> Call; 3] = [
        |query| get(&format!("/yourls-api.php?{query}")),
        |query| request("POST", "/yourls-api.php").body(query),
        |query| {
            let parts = url::form_urlencoded::parse(query.as_bytes()).map(|(name, value)| {
                format!(
                    "--cut\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n{value}\r\n"
                )
            });
            let body = parts.into_iter().collect::<String>() + "--cut--\r\n";
            request("POST", "/yourls-api.php")
                .header("content-type", "multipart/form-data; boundary=cut")
                .body(body)
        },
    ];
    for way in ways {
        let app = start(Platform::Machine).await;
        for case in recorded.lines().map(|line| line.parse::<Value>().unwrap()) {
            let [query, kind, body] =
                ["query", "type", "body"].map(|field| case[field].as_str().unwrap());
            app.wait(SignedDuration::from_secs(1));
            let reply = app.send(way(format!("signature={ROOT_KEY}&{query}"))).await;
            let undated = (0..60).fold(reply.text.clone(), |text, second| {
                text.replace(&format!("2030-01-01 00:00:{second:02}"), "DATE")
            });
            assert_eq!(comparable(&undated), comparable(body), "{query}");
            assert_eq!(case["status"], reply.status, "{query}");
            assert_eq!(reply.header("content-type"), format!("{kind}; charset=utf-8"), "{query}");
        }
    }
}

#[tokio::test]
async fn a_link_is_editable_and_on_the_domain_that_was_called() {
    let app = start(Platform::Machine).await;
    app.domain("default", "go.example").await;
    for (host, target) in [("go.example", "example.com/a"), ("short.example", "example.com/b")] {
        let made = call(&format!("action=shorturl&keyword=menu&url={target}")).on(host);
        assert_eq!(short_url(&app, made, 200).await, format!("https://{host}/menu"));
        assert_eq!(app.outcome(get("/menu").on(host)).await, format!("https://{target}"));
    }
    for (name, target) in [("menu", "a"), ("https://short.example/menu", "b")] {
        let reply =
            app.send(call(&format!("action=expand&shorturl={name}")).on("go.example")).await;
        assert_eq!(reply.json(200)["longurl"], format!("https://example.com/{target}"));
    }
    assert_eq!(app.read("/v1/links/menu/info").await["editable"], true);
}

#[tokio::test]
async fn an_existing_link_is_handed_out_only_if_it_does_what_a_new_one_would() {
    let app = start(Platform::Machine).await;
    for options in [
        json!({"disabled": true}),
        json!({"ttl_days": 1}),
        json!({"max_clicks": 5}),
        json!({"rules": [{"devices": ["ios"], "url": "a.example"}]}),
    ] {
        let mut link = json!({"url": "example.com/menu"});
        link.as_object_mut().unwrap().extend(options.as_object().unwrap().clone());
        app.create(link).await;
    }
    let shorten = || call("action=shorturl&url=example.com/menu");
    let made = short_url(&app, shorten(), 200).await;
    assert_eq!(short_url(&app, shorten(), 400).await, made);
    assert_eq!(
        short_url(&app, call("action=shorturl&url=example.com/menu&keyword=card"), 200).await,
        "https://short.example/card"
    );
}

#[apply(on_both_platforms)]
async fn statistics_count_imported_clicks_once_and_leave_out_disabled_links(platform: Platform) {
    let app = start(platform).await;
    app.create(json!({"url": "example.com", "alias": "old", "imported": {"clicks": 40}})).await;
    let visits = json!({"visits": [{"number": 1, "at": "2029-12-01T00:00:00Z"}]});
    app.send(post("/v1/links/old/past-visits", visits).by_root()).await.json(200);
    for alias in ["new", "quiet", "off"] {
        app.alias(alias).await;
    }
    for path in ["/new", "/new", "/old"] {
        app.send(get(path)).await;
    }
    assert_eq!(app.clicks("new").await, 2);
    app.send(request("DELETE", "/v1/links/off").by_root()).await;

    let clicks = |reply: Reply| {
        reply.json(200)["links"]
            .as_object()
            .unwrap()
            .values()
            .map(|link| link["clicks"].as_u64().unwrap())
            .collect::<Vec<_>>()
    };
    assert_eq!(clicks(app.send(call("action=stats&limit=9")).await), [41, 2, 0]);
    assert_eq!(clicks(app.send(call("action=stats&limit=9&start=1&filter=bottom")).await), [2, 41]);
    assert_eq!(clicks(app.send(call("action=stats&limit=2&filter=rand")).await).len(), 2);
    assert_eq!(
        app.send(call("action=db-stats")).await.json(200)["db-stats"],
        json!({"total_links": 3, "total_clicks": 43})
    );
    assert_eq!(app.send(call("action=expand&shorturl=off")).await.status, 404);
}

#[apply(on_both_platforms)]
async fn what_cannot_be_honoured_is_refused_and_text_stays_text(platform: Platform) {
    let app = start(platform).await;
    let before = app.link_rows().await;
    for (query, status, cause) in [
        ("action=shorturl&url=example.com&expiry=clock", 400, "parameter \"expiry\""),
        ("action=shorturl&url=example.com&timestamp=1893456000", 403, "time-limited"),
        ("action=shorturl&url=example.com&keyword=two+words", 400, "contains ' '"),
        ("action=shorturl&url=javascript:alert(1)", 400, "scheme"),
        ("action=stats&limit=501", 400, "500"),
    ] {
        let reply = app.send(call(query)).await.json(status);
        assert!(reply["message"].as_str().unwrap().contains(cause), "{reply}");
    }
    assert_eq!(app.link_rows().await, before);

    let as_password = format!(
        "/yourls-api.php?username=any&password={ROOT_KEY}&source=plugin&action=expand&shorturl=%3Cb%3E%00"
    );
    assert!(app.send(get(&as_password)).await.text.contains("<keyword>&lt;b&gt;</keyword>"));
}
