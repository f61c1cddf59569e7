//! What a domain does besides redirecting its links.

use linnet_redirector::ClickSource;
use serde_json::{Value, json};

use crate::support::{
    App, Browser, Platform, ROOT_KEY, Reply, apply, get, on_both_platforms, patch, request,
};

/// Each as the API names it, and as visitors do.
const DOMAINS: [(&str, &str); 2] = [("default", "short.example"), ("go.example", "go.example")];
const APPLE: &str = "/.well-known/apple-app-site-association";
const ANDROID: &str = "/.well-known/assetlinks.json";

async fn start(platform: Platform) -> App {
    let app = App::start(platform).await;
    app.domain("default", "go.example").await;
    app
}

async fn change(app: &App, name: &str, settings: Value) -> Reply {
    app.send(patch(&format!("/v1/domains/{name}"), settings).by_root()).await
}

#[tokio::test]
async fn each_domain_has_its_own_root_not_found_address_and_app_files() {
    let app = start(Platform::Machine).await;
    for (name, host) in DOMAINS {
        let addresses = json!({"root_url": format!("example.com/{name}"), "not_found_url": "example.com/?q={code}"});
        change(&app, name, addresses).await.json(200);
        assert_eq!(app.outcome(get("/").on(host)).await, format!("https://example.com/{name}"));
        assert_eq!(app.outcome(get("/no/such").on(host)).await, "https://example.com/?q=no%2Fsuch");
        assert_eq!(app.outcome(get(APPLE).on(host)).await, "404");

        let files =
            [json!({"applinks": {"details": [{"appID": name}]}}), json!([{"relation": [name]}])];
        change(&app, name, json!({"apple_app_site_association": files[0], "assetlinks": files[1]}))
            .await
            .json(200);
        for (path, file) in [APPLE, ANDROID].into_iter().zip(&files) {
            let reply = app.send(get(path).on(host)).await;
            assert_eq!(
                (&reply.json(200), reply.header("content-type")),
                (file, "application/json")
            );
        }
        change(&app, name, json!({"assetlinks": null})).await;
        assert_eq!(app.outcome(get(ANDROID).on(host)).await, "404");
        assert_eq!(
            app.read(&format!("/v1/domains/{name}")).await["apple_app_site_association"],
            files[0]
        );
    }
    assert_eq!(app.outcome(get("/app")).await, "/app/");
}

#[tokio::test]
async fn every_visitor_page_is_small_and_has_its_domains_brand_as_text() {
    let app = start(Platform::Machine).await;
    for (name, host) in DOMAINS {
        let brand =
            json!({"name": format!("<b>{name}"), "color": "#1D4ED8", "help_url": "help.example"});
        change(&app, name, json!({"brand": brand})).await.json(200);
        app.create(
            json!({"url": "example.com", "alias": "locked", "domain": host, "password": "x"}),
        )
        .await;
        app.create(json!({"url": "example.com", "alias": "off", "domain": host, "disabled": true}))
            .await;
        let mut pages = Vec::new();
        for path in ["/locked", "/locked+", "/off", "/unknown"] {
            pages.push(app.send(get(path).on(host)).await);
        }
        pages.push(app.unlock(&pages[0], "wrong", |call| call.on(host)).await);
        for Reply { text, .. } in pages {
            let marks = [
                &format!(">&lt;b&gt;{name}</header>"),
                "--brand: #1d4ed8; --ink: #fff",
                "help.example",
            ];
            assert!(text.len() < 4_000 && marks.iter().all(|mark| text.contains(mark)), "{text}");
        }
    }
    app.send(request("PUT", "/v1/denylist/help.example").by_root()).await;
    assert!(!app.send(get("/unknown")).await.text.contains("help.example"));
}

#[tokio::test]
async fn the_default_domains_settings_cost_a_plain_link_nothing() {
    let app = App::on_aws().await;
    change(&app, "default", json!({"brand": {"name": "Shop"}, "not_found_url": "example.com"}))
        .await;
    app.alias("menu").await;
    let cold = app.redirect_instance(ClickSource::Edge);
    app.network().take_calls();
    assert!(cold.send(get("/menu")).await.header("cache-control").contains("s-maxage=15"));
    // Whether the base URL is a branded domain, the link, and the denylist's revision.
    assert_eq!(app.network().take_operations(), ["GetItem"; 3]);
}

#[apply(on_both_platforms)]
async fn a_bad_setting_names_its_field_and_changes_nothing(platform: Platform) {
    let app = start(platform).await;
    app.send(request("PUT", "/v1/denylist/bad.example").by_root()).await;
    let before = app.link_rows().await;
    for (name, host) in DOMAINS {
        for (settings, code, cause) in [
            (json!({"brand": {"color": "red; x"}}), "invalid_field", "brand.color"),
            (json!({"brand": {"logo": "x"}}), "invalid_field", "logo"),
            (json!({"brand": {"name": "a\nb"}}), "invalid_text", "brand.name"),
            (
                json!({"brand": {"help_url": "javascript:alert(1)"}}),
                "invalid_url",
                "brand.help_url",
            ),
            (json!({"brand": {"help_url": "bad.example"}}), "host_denied", "brand.help_url"),
            (json!({"root_url": format!("www.{host}")}), "invalid_url", "root_url"),
            (json!({"assetlinks": {}}), "invalid_field", "assetlinks must be a JSON array"),
            (
                json!({"apple_app_site_association": {"a": "b".repeat(25_000)}}),
                "invalid_field",
                "at most 25000 bytes",
            ),
        ] {
            change(&app, name, settings).await.assert_problem(400, code, cause);
        }
    }
    assert_eq!(app.link_rows().await, before);
}

#[tokio::test]
async fn the_dashboard_sets_and_clears_them() {
    let app = start(Platform::Machine).await;
    let mut root = Browser::signed_in(&app, ROOT_KEY).await;
    for (name, _) in DOMAINS {
        let page = format!("/app/domains/{name}");
        let api = format!("/v1/domains/{name}");
        let refused = root.fill_in(&page, &[("brand.name", "Shop"), ("assetlinks", "[{]")]).await;
        assert!(refused.error().starts_with("assetlinks=[{]: This is not JSON"));
        root.submit(&refused, "main form", &[("assetlinks", "[ {\"a\": 1} ]")]).await;
        root.fill_in(&page, &[("brand.color", "0a5")]).await;
        let domain = app.read(&api).await;
        assert_eq!(
            json!([domain["brand"], domain["assetlinks"]]),
            json!([{"name": "Shop", "color": "0a5"}, [{"a": 1}]])
        );

        root.fill_in(&page, &["brand.name", "brand.color", "assetlinks"].map(|name| (name, "")))
            .await;
        let domain = app.read(&api).await;
        assert!(domain["brand"].is_null() && domain["assetlinks"].is_null());
    }
}
