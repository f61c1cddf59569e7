//! An address that was handed out keeps leading to its link, whatever becomes of its host.

use std::convert::identity;

use axum::Router;
use jiff::SignedDuration;
use linnet_domain::{CompatibleApis, LogLine};
use linnet_redirector::ClickSource;
use serde_json::{Value, json};

use crate::support::{
    App, Instance, Platform, ROOT_KEY, Reply, Shard, apply, click_line, get, on_both_platforms,
    patch, post, request,
};

const MENU: &str = "https://example.com/menu";

async fn make(app: &App, workspace: &str, link: Value) -> Reply {
    app.wait(SignedDuration::from_secs(1));
    app.send(post(&format!("/v1/links?workspace={workspace}"), link).by_root()).await
}

fn imported(alias: &str, host: &str) -> Value {
    json!({"url": MENU, "alias": alias, "editable": true, "imported": {"hosts": [host]}})
}

#[apply(on_both_platforms)]
async fn an_imported_link_still_answers_once_its_old_host_is_added_as_a_domain(platform: Platform) {
    let app = App::start(platform).await;
    app.create(imported("menu", "go.example")).await;
    app.create(imported("other", "elsewhere.example")).await;
    app.alias("own").await;
    app.wait(SignedDuration::from_secs(1));
    app.domain("default", "go.example").await;

    for (host, path, outcome) in [
        ("go.example", "/menu", MENU),
        ("www.go.example", "/MENU).", MENU),
        ("short.example", "/menu", MENU),
        ("go.example", "/other", "404"),
        ("go.example", "/own", "404"),
    ] {
        assert_eq!(app.outcome(get(path).on(host)).await, outcome, "{host}{path}");
    }
    assert_eq!(app.clicks("menu").await, 3);
    assert_eq!(app.read("/v1/links/menu/info?domain=go.example").await["url"], MENU);

    // The same row again, now that the domain is there.
    let again = json!({"url": MENU, "alias": "menu", "domain": "go.example", "imported": {}});
    assert_eq!(make(&app, "default", again).await.status, 200);
    app.send(request("DELETE", "/v1/links/menu").by_root()).await;
    assert_eq!(app.outcome(get("/menu").on("go.example")).await, "410");
}

#[apply(on_both_platforms)]
async fn only_its_own_workspace_and_root_can_name_a_host_that_is_already_a_domain(
    platform: Platform,
) {
    let app = App::start(platform).await;
    let stranger = app.key("stranger", "write").await;
    let owner = app.key("shop", "write").await;
    app.send(post("/v1/links", imported("early", "first.example")).bearer(&stranger))
        .await
        .json(201);
    app.domain("shop", "go.example").await;
    app.wait(SignedDuration::from_secs(1));
    for (key, alias, outcome) in [
        (&*stranger, "early", "404"),
        (&stranger, "late", "404"),
        (&owner, "own", MENU),
        (ROOT_KEY, "roots", MENU),
    ] {
        assert!(
            app.send(post("/v1/links", imported(alias, "go.example")).bearer(key)).await.status
                < 300
        );
        assert_eq!(
            app.outcome(get(&format!("/{alias}")).on("go.example")).await,
            outcome,
            "{alias}"
        );
        // Or else root's import of an export would vouch for it.
        let hosts = app.read(&format!("/v1/links/{alias}/info")).await["old_hosts"].to_string();
        assert_eq!(hosts.contains("go.example"), outcome == MENU, "{alias}");
    }
}

#[apply(on_both_platforms)]
async fn www_before_a_name_in_use_does_not_become_another_site(platform: Platform) {
    let mut app = App::start(platform).await;
    app.alias("menu").await;
    app.domain("shop", "www.short.example").await;
    assert_eq!(app.outcome(get("/menu").on("www.short.example")).await, MENU);

    app.domain("shop", "go.example").await;
    app.create(json!({"url": MENU, "alias": "wine", "domain": "go.example"})).await;
    let claim = json!({"host": "www.go.example", "workspace": "other", "skip_verification": true});
    app.send(post("/v1/domains", claim).by_root()).await.assert_problem(
        409,
        "domain_taken",
        "www.go.example/wine",
    );
    app.redeploy(|policy| policy.base_url = "https://www.go.example".parse().unwrap());
    let start = app.functions.service.links().adopt_names().await;
    assert!(start.unwrap_err().to_string().contains("www.go.example/wine"));
}

#[apply(on_both_platforms)]
async fn a_former_base_url_keeps_its_links_when_another_workspace_takes_its_host(
    platform: Platform,
) {
    let mut app = App::start(platform).await;
    app.alias("menu").await;
    app.create(json!({"url": "example.com/manual", "alias": "docs", "forward_path": true})).await;
    app.create(json!({"url": "example.com/secret", "alias": "locked", "password": "right"})).await;
    app.redeploy(|policy| policy.base_url = "https://new.example".parse().unwrap());
    assert_eq!(
        app.send(get("/v1/tls-check?domain=short.example").on("new.example")).await.status,
        200
    );
    let call =
        async |path: &str, body| app.send(post(path, body).by_root().on("new.example")).await;
    let claim = json!({"host": "short.example", "workspace": "shop", "skip_verification": true});
    call("/v1/domains", claim).await.json(201);
    app.wait(SignedDuration::from_secs(1));

    let theirs =
        |alias| json!({"url": "theirs.example", "alias": alias, "domain": "short.example"});
    for alias in ["menu", "MENU", "docs/setup"] {
        call("/v1/links", theirs(alias)).await.assert_problem(
            409,
            "alias_shadows",
            "short.example/",
        );
    }
    call("/v1/links", json!({"url": "example.com/later", "alias": "later"})).await.json(201);
    call("/v1/links", theirs("later")).await.json(201);
    assert_eq!(app.outcome(get("/later")).await, "https://theirs.example/");

    let page = app.send(get("/locked")).await;
    let onward = app.unlock(&page, "right", identity).await;
    assert_eq!(app.outcome(get(onward.header("location"))).await, "https://example.com/secret");
    let retire = request("DELETE", "/v1/domains/short.example").by_root().on("new.example");
    assert!(app.send(retire).await.status < 300);
    for (path, outcome) in
        [("/menu", MENU), ("/docs/setup", "https://example.com/manual/setup"), ("/later", "410")]
    {
        assert_eq!(app.outcome(get(path)).await, outcome, "{path}");
    }
}

#[apply(on_both_platforms)]
async fn one_of_the_other_hosts_keeps_its_links_too(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("menu").await;
    app.domain("shop", "alias.example").await;
    assert_eq!(app.outcome(get("/menu").on("alias.example")).await, MENU);
}

/// On one machine the start is refused, which `machine/exposure.rs` tests. Nothing can refuse a deploy.
#[tokio::test]
async fn a_deploy_that_makes_a_branded_domain_the_base_url_hides_no_link() {
    let mut app = App::on_aws().await;
    app.domain("shop", "go.example").await;
    app.create(json!({"url": "shop.example/menu", "alias": "menu", "domain": "go.example"})).await;
    for alias in ["menu", "wine"] {
        app.alias(alias).await;
    }
    app.redeploy(|policy| policy.base_url = "https://go.example".parse().unwrap());

    let redirect = app.redirect_instance(ClickSource::Edge);
    for (host, path, target) in [
        ("go.example", "/menu", "https://shop.example/menu"),
        ("go.example", "/wine", "https://example.com/wine"),
        ("short.example", "/menu", MENU),
    ] {
        redirect.send(get(path).on(host)).await.assert_redirects_to(target);
    }
    let line =
        |path| LogLine { host: "go.example".into(), ..click_line(path, "2030-01-01T01:00:00Z") };
    app.count(&mut Shard::new("edge", 0), ["/menu", "/wine"].map(line)).await;
    let links =
        app.send(get("/v1/links?all_workspaces=true&sort=clicks").by_root().on("go.example"));
    let links = links.await.json(200);
    let clicks =
        |link: &Value| format!("{} {} {}", link["workspace"], link["code"], link["clicks"]);
    let mut clicks: Vec<_> = links["links"].as_array().unwrap().iter().map(clicks).collect();
    clicks.sort();
    assert_eq!(clicks, [r#""default" "menu" 0"#, r#""default" "wine" 1"#, r#""shop" "menu" 1"#]);

    let new = post("/v1/links", json!({"url": "example.com"})).by_root().on("go.example");
    app.send(new).await.assert_problem(409, "domain_taken", "go.example/menu");
}

#[apply(on_both_platforms)]
async fn turning_on_another_shorteners_api_hides_no_link(platform: Platform) {
    let mut app = App::start(platform).await;
    app.domain("default", "go.example").await;
    for (alias, domain) in
        [("rest/v2/menu", None), ("rest/v3/tags", None), ("yourls-api.php", Some("go.example"))]
    {
        app.create(json!({"url": MENU, "alias": alias, "domain": domain, "editable": true})).await;
    }
    app.redeploy(|policy| policy.settings.compatible_apis = CompatibleApis::ALL);

    for visit in
        [get("/rest/v2/menu"), get("/rest/v3/tags"), get("/yourls-api.php").on("go.example")]
    {
        app.send(visit).await.assert_redirects_to(MENU);
    }
    assert_eq!(app.read("/v1/stats").await["clicks"], 3);
    let client = get("/rest/v3/tags").header("x-api-key", app.key("default", "read").await);
    assert!(app.send(client).await.json(200)["tags"].is_object());
    assert_eq!(app.send(get("/rest/v3/short-urls")).await.status, 401);
    let edit = patch("/v1/links/-?code=rest/v2/menu", json!({"url": "example.org"}));
    app.send(edit.by_root()).await.json(200);
}

#[tokio::test]
async fn on_aws_such_a_visit_takes_a_detour_that_the_redirect_answers_and_counts() {
    let mut app = App::on_aws().await;
    app.create(
        json!({"url": MENU, "alias": "rest/v2", "forward_path": true, "forward_query": true}),
    )
    .await;
    app.redeploy(|policy| policy.settings.compatible_apis = CompatibleApis::ALL);
    let detour: Router = linnet_api::covered_links::detour();
    let first = Instance(detour).send(get("/rest/v2/wine?a=b")).await;
    assert_eq!(first.status, 307);
    app.send(get(first.header("location"))).await.assert_redirects_to(&format!("{MENU}/wine?a=b"));
    assert_eq!(app.read("/v1/stats").await["clicks"], 1);
}
