//! A host that was verified by mistake can be given back, unless it has had a link.

use serde_json::json;

use crate::storage::fixtures::Fixture;
use crate::support::{App, Call, Platform, apply, get, on_both_platforms, post, request};

fn release(host: &str) -> Call {
    request("POST", &format!("/v1/domains/{host}/release")).by_root()
}

fn link_on(host: &str) -> Call {
    post("/v1/links", json!({"url": "example.com", "alias": "menu", "domain": host})).by_root()
}

#[apply(on_both_platforms)]
async fn a_claim_warns_and_a_released_host_is_a_target_again(platform: Platform) {
    let app = App::start(platform).await;
    let claim =
        app.send(post("/v1/domains", json!({"host": "www.example"})).by_root()).await.json(201);
    assert!(claim["warning"].as_str().unwrap().contains("not your website"));
    app.domain("default", "www.example").await;
    app.send(request("DELETE", "/v1/domains/www.example").by_root()).await;
    let link_to_it = || post("/v1/links", json!({"url": "www.example/shop"}));
    assert_eq!(app.send(link_to_it()).await.status, 400);

    assert_eq!(app.send(release("www.example")).await.status, 204);
    assert_eq!(app.send(link_to_it()).await.status, 201);
    assert_eq!(app.read("/v1/domains").await["domains"], json!([]));
    app.domain("shop", "www.example").await;
    assert_eq!(app.send(link_on("www.example")).await.json(201)["workspace"], "shop");
}

#[apply(on_both_platforms)]
async fn a_host_that_has_had_a_link_is_never_released(platform: Platform) {
    let app = App::start(platform).await;
    app.domain("default", "go.example").await;
    app.send(link_on("go.example")).await.json(201);
    app.send(request("POST", "/v1/links/menu/erase?domain=go.example").by_root()).await;
    app.send(release("go.example")).await.assert_problem(409, "domain_used", "has had links");

    let first_release = App::on_data_folder(platform, Fixture::first().data()).await;
    first_release.send(release("go.example")).await.assert_problem(
        409,
        "domain_used",
        "has had links",
    );
}

#[apply(on_both_platforms)]
async fn of_a_first_link_and_a_release_at_once_only_one_succeeds(platform: Platform) {
    let app = App::start(platform).await;
    for number in 0..20 {
        let host = format!("go{number}.example");
        app.domain("default", &host).await;
        let create = async {
            for _ in 0..number {
                app.send(get("/v1/domains").by_root()).await;
            }
            app.send(link_on(&host)).await
        };
        let (made, released) = tokio::join!(create, app.send(release(&host)));
        assert_ne!(made.status == 201, released.status == 204, "{made:?} {released:?}");
    }
}

#[apply(on_both_platforms)]
async fn the_steps_after_verifying_fit_the_deployment(platform: Platform) {
    let app = App::start(platform).await;
    app.domain("default", "go.example").await;
    let steps = app.read("/v1/domains").await["domains"][0]["next_steps"].to_string();
    let is_aws = matches!(platform, Platform::Aws);
    assert_eq!([steps.contains("stack"), steps.contains("web server")], [is_aws, !is_aws]);
}
