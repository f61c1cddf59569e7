mod release;
mod settings;

use jiff::SignedDuration;
use linnet_redirector::ClickSource;
use serde_json::{Value, json};

use crate::support::{
    App, Call, Platform, Reply, apply, get, on_both_platforms, patch, post, request,
};

async fn claim(app: &App, admin: &str, host: &str) -> Reply {
    app.send(post("/v1/domains", json!({"host": host})).bearer(admin)).await
}

fn publish(app: &App, claim: &Value) {
    let record = &claim["verification"];
    app.dns.publish(record["name"].as_str().unwrap(), record["value"].as_str().unwrap());
}

async fn verify(app: &App, admin: &str, host: &str) -> Reply {
    app.send(request("POST", &format!("/v1/domains/{host}/verify")).bearer(admin)).await
}

fn create_on(host: &str, alias: &str) -> Call {
    post(
        "/v1/links",
        json!({"url": format!("https://example.com/{host}"), "alias": alias, "domain": host}),
    )
}

#[apply(on_both_platforms)]
async fn a_domain_is_usable_once_its_txt_record_is_found(platform: Platform) {
    let app = App::start(platform).await;
    let admin = app.key("shop", "admin").await;
    let pending = claim(&app, &admin, "Go.Example.").await.json(201);
    assert_eq!(
        [&pending["host"], &pending["status"], &pending["verification"]["name"]],
        ["go.example", "pending", "_linnet.go.example"]
    );
    app.send(create_on("go.example", "sale").bearer(&admin)).await.assert_problem(
        409,
        "domain_inactive",
        "pending",
    );

    verify(&app, &admin, "go.example").await.assert_problem(
        409,
        "domain_unverified",
        "has 0 TXT records",
    );
    app.dns.publish("_linnet.go.example", "linnet-verification=someone-elses");
    verify(&app, &admin, "go.example").await.assert_problem(
        409,
        "domain_unverified",
        "has 1 TXT records",
    );
    assert_eq!(
        claim(&app, &admin, "go.example").await.json(201)["verification"],
        pending["verification"]
    );

    publish(&app, &pending);
    let active = verify(&app, &admin, "go.example").await.json(200);
    assert_eq!(active["status"], "active");
    assert!(
        ["certificate", "DNS"].iter().all(|step| active["next_steps"].to_string().contains(step))
    );
    let link = app.send(create_on("GO.example", "sale").bearer(&admin)).await.json(201);
    assert_eq!([&link["short_url"], &link["domain"]], ["https://go.example/sale", "go.example"]);
}

#[apply(on_both_platforms)]
async fn a_dns_failure_is_not_a_missing_record(platform: Platform) {
    let app = App::start(platform).await;
    let admin = app.key("shop", "admin").await;
    claim(&app, &admin, "broken.example").await;
    verify(&app, &admin, "broken.example").await.assert_problem(503, "unavailable", "DNS");
}

#[apply(on_both_platforms)]
async fn the_same_code_on_two_domains_gives_two_targets_and_two_sets_of_counts(platform: Platform) {
    let app = App::start(platform).await;
    app.domain("shop", "go.example").await;
    app.alias("sale").await;
    assert_eq!(
        app.send(create_on("go.example", "sale").by_root()).await.json(201)["workspace"],
        "shop"
    );

    for host in ["go.example", "GO.example.:8080"] {
        app.send(get("/sale").on(host)).await.assert_redirects_to("https://example.com/go.example");
    }
    for host in ["short.example", "unregistered.example", "127.0.0.1:8080"] {
        app.send(get("/sale").on(host)).await.assert_redirects_to("https://example.com/sale");
    }
    app.send(get("/v1/links/sale?domain=go.example"))
        .await
        .assert_redirects_to("https://example.com/go.example");
    assert_eq!(app.send(get("/v1/links/sale?domain=unregistered.example")).await.status, 404);

    assert_eq!(app.clicks("sale").await, 3);
    assert_eq!(app.read("/v1/links/sale/stats?domain=go.example").await["clicks"], 2);
    assert_eq!(
        app.read("/v1/stats?workspace=shop").await["top_links"],
        json!([{"code": "sale", "domain": "go.example", "clicks": 2}])
    );
}

#[apply(on_both_platforms)]
async fn a_click_from_before_a_host_was_verified_stays_with_the_default_domain(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("sale").await;
    app.send(get("/sale").on("go.example")).await;
    app.wait(SignedDuration::from_secs(1));
    app.domain("shop", "go.example").await;
    assert_eq!(app.clicks("sale").await, 1);
}

#[apply(on_both_platforms)]
async fn a_new_domains_link_works_at_once_on_an_instance_that_just_missed_the_host(
    platform: Platform,
) {
    let app = App::start(platform).await;
    let redirect = app.redirect_instance(ClickSource::Edge);
    assert_eq!(redirect.send(get("/sale").on("go.example")).await.status, 404);
    app.domain("shop", "go.example").await;
    app.send(create_on("go.example", "sale").by_root()).await;
    assert_eq!(redirect.send(get("/sale").on("go.example")).await.status, 302);
}

#[apply(on_both_platforms)]
async fn a_pending_claim_blocks_nobody_and_a_retired_host_stays_with_its_workspace(
    platform: Platform,
) {
    let app = App::start(platform).await;
    let owner = app.key("owner", "admin").await;
    let rival = app.key("rival", "admin").await;
    for admin in [&rival, &owner] {
        publish(&app, &claim(&app, admin, "go.example").await.json(201));
    }
    verify(&app, crate::support::ROOT_KEY, "go.example").await.assert_problem(
        400,
        "invalid_workspace",
        "several",
    );
    verify(&app, &owner, "go.example").await.json(200);
    app.send(create_on("go.example", "sale").bearer(&owner)).await;

    assert_eq!(
        app.send(request("DELETE", "/v1/domains/go.example").bearer(&owner)).await.status,
        204
    );
    assert_eq!(app.send(get("/sale").on("go.example")).await.status, 410);
    assert_eq!(app.read("/v1/links/sale/info?domain=go.example").await["status"], "retired");
    app.send(create_on("go.example", "new").bearer(&owner)).await.assert_problem(
        409,
        "domain_inactive",
        "retired",
    );

    verify(&app, &rival, "go.example").await.assert_problem(409, "domain_taken", "go.example");
    claim(&app, &rival, "go.example").await.assert_problem(409, "domain_taken", "go.example");
    let forced = json!({"host": "go.example", "workspace": "rival", "skip_verification": true});
    app.send(post("/v1/domains", forced).by_root()).await.assert_problem(
        409,
        "domain_taken",
        "go.example",
    );
    assert_eq!(
        app.send(request("DELETE", "/v1/domains/go.example").bearer(&rival)).await.status,
        204
    );

    verify(&app, &owner, "go.example").await.json(200);
    assert_eq!(app.send(get("/sale").on("go.example")).await.status, 302);
}

#[apply(on_both_platforms)]
async fn the_root_and_unknown_codes_lead_where_the_domain_says_and_are_not_clicks(
    platform: Platform,
) {
    let app = App::start(platform).await;
    app.domain("shop", "go.example").await;
    let change =
        async |body| app.send(patch("/v1/domains/go.example", body).by_root()).await.json(200);
    change(json!({"root_url": "example.com/home", "not_found_url": "https://example.com/old/{code}?q={code}"})).await;

    app.send(get("/").on("go.example")).await.assert_redirects_to("https://example.com/home");
    app.send(get("/late").on("go.example"))
        .await
        .assert_redirects_to("https://example.com/old/late?q=late");
    let awkward = app.send(get("/a/b%26c%0D%0A").on("go.example")).await;
    awkward.assert_redirects_to("https://example.com/old/a%2Fb%26c%0D%0A?q=a%2Fb%26c%0D%0A");

    // The edge logs such redirects too.
    app.wait(SignedDuration::from_secs(1));
    app.send(create_on("go.example", "late").by_root()).await;
    let lines = ["/", "/late"].map(|path| linnet_domain::LogLine {
        host: "go.example".into(),
        ..crate::support::click_line(path, "2030-01-01T00:00:00Z")
    });
    app.count(&mut crate::support::Shard::new("clicks", 0), lines).await;
    assert_eq!(app.read("/v1/stats?workspace=shop").await["clicks"], 0);

    assert_eq!(
        change(json!({"not_found_url": null})).await["root_url"],
        "https://example.com/home"
    );
    assert_eq!(app.send(get("/missing").on("go.example")).await.status, 404);
}

#[apply(on_both_platforms)]
async fn the_api_is_not_served_on_a_branded_domain_nor_may_a_link_point_at_one(platform: Platform) {
    let app = App::start(platform).await;
    app.domain("shop", "go.example").await;
    app.alias("sale").await;
    for call in [
        get("/v1/health"),
        get("/v1/links/sale"),
        post("/v1/links", json!({"url": "example.com"})),
        request("DELETE", "/v1/links/sale"),
    ] {
        app.send(call.by_root().on("go.example")).await.assert_problem(
            404,
            "route_not_found",
            "default domain",
        );
    }
    app.send(post("/v1/links", json!({"url": "GO.example./x"}))).await.assert_problem(
        400,
        "invalid_url",
        "own domain",
    );
}

#[apply(on_both_platforms)]
async fn a_bad_claim_names_its_cause_and_stores_nothing(platform: Platform) {
    let app = App::start(platform).await;
    for (body, status, code, cause) in [
        (json!({"host": "SHORT.example"}), 409, "domain_taken", "default domain"),
        (json!({"host": "https://go.example/"}), 400, "invalid_host", "no scheme"),
        (json!({"host": "192.0.2.1"}), 400, "invalid_host", "host must be"),
        (json!({"host": "*.go.example"}), 400, "invalid_host", "host must be"),
        (
            json!({"host": "go.example", "root_url": "go.example/a"}),
            400,
            "invalid_url",
            "root_url points at",
        ),
        (
            json!({"host": "go.example", "not_found_url": "https://{code}.example/"}),
            400,
            "invalid_url",
            "not_found_url may not",
        ),
    ] {
        app.send(post("/v1/domains", body).by_root()).await.assert_problem(status, code, cause);
    }
    assert_eq!(app.link_rows().await, []);
}
