use linnet_service::Anonymous;
use serde_json::json;

use crate::support::{App, Platform, ROOT_KEY, apply, get, on_both_platforms, post, request};

async fn anonymous_link(app: &App, alias: &str) -> String {
    let link =
        app.send(post("/v1/links", json!({"url": "example.com", "alias": alias}))).await.json(201);
    link["manage_token"].as_str().unwrap().to_owned()
}

#[apply(on_both_platforms)]
async fn a_link_is_managed_by_its_own_token_or_the_root_key(platform: Platform) {
    let app = App::start(platform).await;
    let own = anonymous_link(&app, "mine").await;
    let other = anonymous_link(&app, "theirs").await;
    for (method, path, success) in [
        ("GET", "/v1/links/mine/info", 200),
        ("GET", "/v1/links/mine/stats", 200),
        ("DELETE", "/v1/links/mine", 204),
    ] {
        let nobody = app.send(request(method, path)).await;
        nobody.assert_problem(401, "credential_needed", "Authorization");
        assert_eq!(nobody.header("www-authenticate"), "Bearer");
        app.send(request(method, path).bearer("wrong")).await.assert_problem(
            401,
            "invalid_credential",
            "key",
        );
        app.send(request(method, path).bearer(&other)).await.assert_problem(
            404,
            "link_not_found",
            "not yours",
        );
        assert_eq!(app.send(get("/mine")).await.status, 302);

        assert_eq!(app.send(request(method, path).bearer(&own)).await.status, success);
        assert_eq!(app.send(request(method, path).bearer(ROOT_KEY)).await.status, success);
    }
}

#[apply(on_both_platforms)]
async fn a_manage_token_is_shown_once_and_stored_hashed(platform: Platform) {
    let app = App::start(platform).await;
    let token = anonymous_link(&app, "mine").await;
    let info = app.send(get("/v1/links/mine/info").bearer(&token)).await;
    assert_eq!(
        (info.json(200).get("manage_token"), info.header("cache-control")),
        (None, "no-store")
    );
    assert!(!format!("{:?}", app.link_rows().await).contains(&token));
    assert_eq!(app.alias("keyed").await.get("manage_token"), None);
}

#[apply(on_both_platforms)]
async fn a_wrong_credential_never_becomes_an_anonymous_create(platform: Platform) {
    let app = App::start(platform).await;
    let token = anonymous_link(&app, "mine").await;
    for header in ["Bearer wrong", "Bearer", "Basic cm9vdA==", ROOT_KEY, &format!("Bearer {token}")]
    {
        let create =
            post("/v1/links", json!({"url": "example.com"})).header("authorization", header);
        assert_eq!(app.send(create).await.status, 401, "{header}");
    }
    assert_eq!(app.link_rows().await.len(), 1);
}

#[tokio::test]
async fn with_anonymous_creation_off_a_key_is_needed() {
    let app = App::start_with(Platform::Machine, |policy| policy.anonymous = Anonymous::Off).await;
    for path in ["/v1/links", "/api/shorten"] {
        let link = json!({"url": "example.com"});
        app.send(post(path, link.clone())).await.assert_problem(
            401,
            "credential_needed",
            "needs a key",
        );
        assert_eq!(app.send(post(path, link).by_root()).await.status, 201);
    }
}

#[tokio::test]
async fn only_root_names_a_workspace() {
    let app = App::start(Platform::Machine).await;
    let create = || post("/v1/links?workspace=shop", json!({"url": "example.com"}));
    assert_eq!(app.send(create().by_root()).await.json(201)["workspace"], "shop");
    app.send(create()).await.assert_problem(401, "credential_needed", "workspace");
}

#[tokio::test]
async fn classic_info_is_open_only_for_live_anonymous_links() {
    let app = App::start(Platform::Machine).await;
    let token = anonymous_link(&app, "open").await;
    app.alias("keyed").await;
    assert_eq!(app.send(get("/api/info/open")).await.status, 200);
    assert_eq!(app.send(get("/api/info/keyed")).await.status, 401);
    assert_eq!(app.send(get("/api/info/keyed").bearer(&token)).await.status, 404);
    assert_eq!(app.send(get("/api/info/missing")).await.status, 404);

    app.send(request("DELETE", "/v1/links/open").bearer(&token)).await;
    assert_eq!(app.send(get("/api/info/open")).await.status, 401);
    assert_eq!(app.send(get("/api/info/open").bearer(&token)).await.status, 200);
}

#[apply(on_both_platforms)]
async fn workspace_reports_single_clicks_and_erasures_need_a_key(platform: Platform) {
    let app = App::start(platform).await;
    let token = anonymous_link(&app, "mine").await;
    let calls = || {
        [
            get("/v1/stats"),
            get("/v1/clicks?code=mine"),
            post("/v1/erasures", json!({"ip": "192.0.2.1"})),
        ]
    };
    for call in calls().into_iter().chain(calls().map(|call| call.bearer(&token))) {
        app.send(call).await.assert_problem(401, "credential_needed", "needs a key");
    }
}
