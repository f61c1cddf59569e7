//! Links that ask for a password.

use std::convert::identity;

use jiff::SignedDuration;
use serde_json::json;

use crate::support::{App, Call, Platform, apply, get, on_both_platforms, patch, post, request};

const PASSWORD: &str = "rye & caraway é";

async fn with_protected_link(platform: Platform) -> App {
    let app = App::start(platform).await;
    app.create(json!({"url": "secret.example/plan", "alias": "plan", "password": PASSWORD, "forward_query": true})).await;
    app
}

#[tokio::test]
async fn the_right_password_ends_at_the_target_on_the_links_own_host_and_is_one_click() {
    let app = App::start(Platform::Machine).await;
    app.domain("default", "go.example").await;
    app.create(json!({
        "url": "secret.example/plan", "alias": "Team/Plan", "domain": "go.example", "password": PASSWORD,
        "forward_query": true, "forward_path": true,
    }))
    .await;
    let on_host = |call: Call| call.on("go.example");
    let page = app.send(on_host(get("/team/plan/q3?a=%26&b"))).await;
    assert_eq!((page.status, page.text.matches(r#"type="password""#).count()), (200, 1));

    let wrong = app.unlock(&page, "guess", on_host).await;
    assert!(wrong.status == 403 && wrong.text.contains("not the password"));
    let right = app.unlock(&wrong, PASSWORD, on_host).await;
    let visit = app.send(on_host(get(right.header("location")))).await;
    visit.assert_redirects_to("https://secret.example/plan/q3?a=%26&b");
    assert!(visit.header("cache-control").contains("no-store"));
    assert_eq!(app.read("/v1/links/-/info?code=Team/Plan&domain=go.example").await["clicks"], 1);
}

#[apply(on_both_platforms)]
async fn the_target_and_the_password_leave_by_no_other_door(platform: Platform) {
    let app = with_protected_link(platform).await;
    let anonymous = json!({"url": "secret.example", "alias": "open", "password": PASSWORD, "imported": {"anonymous": true}});
    app.create(anonymous).await;
    app.send(
        patch("/v1/links/plan", json!({"card": {"title": "Plan"}, "password": "second one"}))
            .by_root(),
    )
    .await
    .json(200);
    for (call, status) in [
        (get("/plan"), 200),
        (request("HEAD", "/plan"), 200),
        (get("/plan").header("user-agent", "Slackbot-LinkExpanding 1.0"), 200),
        (get("/plan?linnet_pass=9999999999.00"), 200),
        (get("/plan+"), 200),
        (get("/v1/links/plan"), 403),
        (get("/api/info/open"), 401),
        (post("/v1/links", json!({"url": "example.com", "alias": "plan"})), 409),
    ] {
        let reply = app.send(call).await;
        assert!(
            reply.status == status && !format!("{reply:?}").contains("secret.example"),
            "{reply:?}"
        );
    }
    for path in ["/v1/links", "/v1/links/plan/info", "/v1/links/plan/history"] {
        let reply = app.read(path).await.to_string();
        assert!(
            reply.contains(r#""has_password":true"#)
                && !reply.contains("argon2")
                && !reply.contains("second one")
        );
    }
    let stored = format!("{:?}", app.link_rows().await);
    assert!(
        stored.contains("$argon2id$")
            && !stored.contains("caraway")
            && !stored.contains("second one")
    );
}

#[tokio::test]
async fn a_pass_lasts_a_minute_for_one_link_and_one_password() {
    let app = with_protected_link(Platform::Machine).await;
    app.create(json!({"url": "secret.example", "alias": "other", "password": PASSWORD})).await;
    let page = app.send(get("/plan")).await;
    let pass = async || app.unlock(&page, PASSWORD, identity).await.header("location").to_owned();

    let first = pass().await;
    assert_eq!(app.outcome(get(&first)).await, "https://secret.example/plan");
    assert_eq!(app.outcome(get(&first.replace("plan", "other"))).await, "200");
    app.wait(SignedDuration::from_secs(60));
    assert_eq!(app.outcome(get(&first)).await, "200");

    let second = pass().await;
    app.send(patch("/v1/links/plan", json!({"password": "new"})).by_root()).await;
    assert_eq!(app.outcome(get(&second)).await, "200");
    app.send(patch("/v1/links/plan", json!({"password": null})).by_root()).await;
    assert_eq!(app.outcome(get("/plan")).await, "https://secret.example/plan");
}

#[tokio::test]
async fn wrong_guesses_are_limited_for_each_link_and_address() {
    let app = with_protected_link(Platform::Machine).await;
    let page = app.send(get("/plan")).await;
    for (password, times, status) in [(PASSWORD, 11, 303), ("guess", 10, 403), (PASSWORD, 1, 429)] {
        for _ in 0..times {
            assert_eq!(app.unlock(&page, password, identity).await.status, status);
        }
    }
    assert_eq!(app.unlock(&page, PASSWORD, identity).await.header("retry-after"), "60");
    assert_eq!(app.unlock(&page, PASSWORD, |call| call.from("198.51.100.1")).await.status, 303);
    app.wait(SignedDuration::from_secs(60));
    assert_eq!(app.unlock(&page, PASSWORD, identity).await.status, 303);
}

#[apply(on_both_platforms)]
async fn the_form_leads_to_no_other_host(platform: Platform) {
    let app = App::start(platform).await;
    for visit in [
        "//evil.example",
        "https://evil.example",
        "/%5Cevil.example",
        "/%09/evil.example",
        "%0D%0Aa:b",
    ] {
        let reply = app.send(request("POST", "/app/unlock").body(format!("visit={visit}"))).await;
        let base: url::Url = "https://short.example/app/unlock".parse().unwrap();
        assert_eq!(
            (reply.status, base.join(reply.header("location")).unwrap().host_str()),
            (303, Some("short.example"))
        );
    }
}

#[tokio::test]
async fn an_imported_hash_opens_with_its_password_unless_it_costs_too_much() {
    let app = with_protected_link(Platform::Machine).await;
    let own = app.read("/v1/links/plan/password-hash").await["password_hash"]
        .as_str()
        .unwrap()
        .to_owned();
    let bcrypt = bcrypt::hash(PASSWORD, 4).unwrap();
    let import = |hash: &str| json!({"url": "example.com", "imported": {"password_hash": hash}});
    for hash in [&own, &bcrypt] {
        let code = app.create(import(hash)).await["code"].take();
        let page = app.send(get(&format!("/{}", code.as_str().unwrap()))).await;
        assert_eq!(app.unlock(&page, "guess", identity).await.status, 403);
        assert_eq!(app.unlock(&page, PASSWORD, identity).await.status, 303);
    }
    let costly = [
        own.replace("m=19456", "m=4194304"),
        own.replace("t=2", "t=999"),
        bcrypt.replace("$04$", "$31$"),
    ];
    for hash in costly.into_iter().chain([own.replace("argon2id", "argon2i"), PASSWORD.into()]) {
        let reply = app.send(post("/v1/links", import(&hash)).by_root()).await;
        reply.assert_problem(400, "invalid_field", "imported.password_hash");
    }
}

#[tokio::test]
async fn outer_spaces_and_the_form_of_accents_make_no_difference() {
    let app = App::start(Platform::Machine).await;
    let old_hash = bcrypt::hash(" café ", 4).unwrap();
    for (options, right, wrong) in [
        (json!({"password": "café"}), " cafe\u{301}\t", "cafe"),
        (json!({"password": " cafe\u{301} "}), "café", "ca fé"),
        (json!({"password": " "}), " ", ""),
        (json!({"imported": {"password_hash": old_hash}}), " café ", "other"),
    ] {
        let mut link = options;
        link["url"] = json!("example.com");
        let code = app.create(link).await["code"].take();
        let page = app.send(get(&format!("/{}", code.as_str().unwrap()))).await;
        assert_eq!(app.unlock(&page, wrong, identity).await.status, 403, "{wrong}");
        assert_eq!(app.unlock(&page, right, identity).await.status, 303, "{right}");
    }
}

#[apply(on_both_platforms)]
async fn the_address_of_a_refusal_leads_back_to_the_link(platform: Platform) {
    let app = with_protected_link(platform).await;
    let (action, _) = crate::support::password_form(&app.send(get("/plan?a=%26&b")).await.text, "");
    assert_eq!(app.send(get(&action)).await.header("location"), "/plan?a=%26&b");
    let elsewhere = app.send(get("/app/unlock?visit=//evil.example")).await;
    assert_eq!(elsewhere.header("location"), "/evil.example");
    assert_eq!(
        app.send(get("/app/unlock")).await.header("content-type"),
        "text/html; charset=utf-8"
    );
}

#[tokio::test]
async fn a_retry_must_bring_the_same_password() {
    let app = App::start(Platform::Machine).await;
    for (password, status) in [("one", 201), ("one", 200), ("two", 409)] {
        let call = post("/v1/links", json!({"url": "example.com", "password": password}));
        assert_eq!(app.send(call.header("idempotency-key", "k").by_root()).await.status, status);
    }
}
