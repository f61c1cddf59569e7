use std::collections::BTreeSet;

use linnet_domain::staleness::{DENYLIST_CACHE, FUNCTION_CACHE};
use linnet_redirector::ClickSource;
use serde_json::json;

use crate::support::{App, Fault, Platform, apply, get, on_both_platforms, patch, post, request};

async fn deny(app: &App, host: &str) {
    assert_eq!(
        app.send(request("PUT", &format!("/v1/denylist/{host}")).by_root()).await.status,
        204,
        "{host}"
    );
}

#[apply(on_both_platforms)]
async fn a_host_and_its_subdomains_are_refused_in_any_spelling(platform: Platform) {
    let app = App::start(platform).await;
    for host in
        ["Bad.Example.", "b%C3%BCcher.example", "0xC0.0.2.1", "2001:DB8:0::1", "*.wild.example"]
    {
        deny(&app, host).await;
    }
    let deep = format!("{}bad.example", "a.".repeat(120));
    for host in [
        "bad.example",
        "BAD.example.:8443",
        "www.bad.example",
        "bad%2Eexample",
        "ｂａｄ。example",
        &deep,
        "xn--bcher-kva.example",
        "BÜCHER.example",
        "192.0.2.1",
        "3221225985",
        "0300.0.513",
        "[::ffff:192.0.2.1]",
        "[2001:db8::1]",
        "wild.example",
    ] {
        let reply = app.send(post("/v1/links", json!({"url": format!("http://{host}/a")}))).await;
        reply.assert_problem(400, "host_denied", "url is on the denylist");
    }
    for host in ["notbad.example", "bad.example.org", "example", "10.192.0.2"] {
        assert_eq!(
            app.send(post("/v1/links", json!({"url": format!("http://{host}/bad.example")})))
                .await
                .status,
            201
        );
    }
}

#[apply(on_both_platforms)]
async fn existing_links_stop_within_the_budget_and_come_back_when_the_host_is_removed(
    platform: Platform,
) {
    let app = App::start(platform).await;
    deny(&app, "unrelated.example").await;
    app.create(json!({"url": "https://www.bad.example/", "alias": "sale"})).await;
    app.domain("shop", "go.example").await;
    app.send(
        patch(
            "/v1/domains/go.example",
            json!({"root_url": "bad.example", "not_found_url": "bad.example/{code}"}),
        )
        .by_root(),
    )
    .await;
    let lambda = app.redirect_instance(ClickSource::Edge);
    let statuses = async || {
        let mut statuses = Vec::new();
        for call in
            [get("/sale"), get("/sale+"), get("/").on("go.example"), get("/x").on("go.example")]
        {
            statuses.push(lambda.send(call).await.status);
        }
        statuses
    };
    assert_eq!(statuses().await, [302, 200, 302, 302]);

    deny(&app, "bad.example").await;
    assert_eq!(app.send(get("/sale")).await.status, 410);
    assert_eq!(app.read("/v1/links/sale/info").await["status"], "blocked");
    app.wait(FUNCTION_CACHE + DENYLIST_CACHE);
    assert_eq!(statuses().await, [410, 410, 200, 404]);

    app.send(request("DELETE", "/v1/denylist/BAD.example").by_root()).await;
    app.wait(FUNCTION_CACHE + DENYLIST_CACHE);
    assert_eq!(statuses().await, [302, 200, 302, 302]);
}

#[tokio::test]
async fn a_redirects_reads_do_not_depend_on_the_length_of_the_list() {
    let app = App::on_aws().await;
    app.alias("first").await;
    app.alias("second").await;
    let mut reads = Vec::new();
    for hosts in [0..1, 1..2_500] {
        let hosts: Vec<_> = hosts.map(|number| format!("bad{number}.example")).collect();
        assert_eq!(
            app.send(post("/v1/denylist", json!({"hosts": hosts})).by_root()).await.json(200)["denied"],
            hosts.len()
        );
        let cold = app.redirect_instance(ClickSource::Edge);
        app.network().take_calls();
        cold.send(get("/first")).await;
        let cold_start = app.network().take_operations();
        cold.send(get("/second")).await;
        reads.push((cold_start, app.network().take_operations()));
    }
    assert_eq!(reads[0], reads[1]);
    assert_eq!(reads[1].0, ["GetItem", "GetItem", "GetItem", "BatchGetItem"]);
    assert_eq!(reads[1].1, ["GetItem"]);

    let mut listed = Vec::new();
    let mut cursor = Some(String::new());
    while let Some(after) = cursor {
        let page = app.read(&format!("/v1/denylist?cursor={after}")).await;
        listed.extend(page["hosts"].as_array().unwrap().iter().map(ToString::to_string));
        cursor = page["next_cursor"].as_str().map(str::to_owned);
    }
    assert_eq!((listed.len(), listed.iter().collect::<BTreeSet<_>>().len()), (2_500, 2_500));
}

#[apply(on_both_platforms)]
async fn one_denied_target_in_a_rule_or_a_variant_stops_the_link(platform: Platform) {
    let app = App::start(platform).await;
    let variants = json!([{"name": "a", "url": "example.com", "weight": 9}, {"name": "b", "url": "bad.example", "weight": 1}]);
    app.create(json!({"url": "example.com", "alias": "split", "variants": variants})).await;
    app.create(json!({"url": "example.com", "alias": "ruled", "rules": [{"countries": ["JP"], "url": "bad.example"}]})).await;
    deny(&app, "bad.example").await;
    assert_eq!(
        [app.send(get("/split")).await.status, app.send(get("/ruled")).await.status],
        [410; 2]
    );
}

#[tokio::test]
async fn a_key_that_was_not_processed_is_asked_for_again() {
    let app = App::on_aws().await;
    deny(&app, "bad.example").await;
    let mut is_first = true;
    app.network().inject(move |call| {
        (call.operation == "BatchGetItem" && std::mem::take(&mut is_first)).then(|| {
            Fault::Answer(json!({"Responses": {}, "UnprocessedKeys": call.body["RequestItems"]}))
        })
    });
    app.send(post("/v1/links", json!({"url": "bad.example"}))).await.assert_problem(
        400,
        "host_denied",
        "bad.example",
    );
}

#[apply(on_both_platforms)]
async fn one_bad_host_in_a_bulk_load_is_named_and_none_is_added(platform: Platform) {
    let app = App::start(platform).await;
    for bad in ["https://bad.example/page", "com", "ba*d.example", ""] {
        let reply =
            app.send(post("/v1/denylist", json!({"hosts": ["fine.example", bad]})).by_root()).await;
        reply.assert_problem(400, "invalid_host", &format!("host {bad:?}"));
    }
    let too_many =
        app.send(post("/v1/denylist", json!({"hosts": vec!["a.example"; 5_001]})).by_root()).await;
    too_many.assert_problem(400, "too_many_entries", "5000");
    assert_eq!(app.link_rows().await, []);
}

#[apply(on_both_platforms)]
async fn a_registrys_ending_is_refused_and_a_hosting_services_needs_confirming(platform: Platform) {
    let app = App::start(platform).await;
    let add = async |host: &str, confirm: bool| {
        let hosts = json!({"hosts": ["fine.example", host], "confirm": confirm});
        app.send(post("/v1/denylist", hosts).by_root()).await
    };
    for ending in ["co.uk", "*.COM.AU.", "sch.uk", "公司.cn", "xn--55qx5d.cn"] {
        add(ending, true).await.assert_problem(400, "invalid_host", "a public ending");
    }
    add("github.io", false).await.assert_problem(400, "confirmation_needed", "github.io");
    assert_eq!(app.link_rows().await, []);

    add("github.io", true).await.json(200);
    for site in ["bad.co.uk", "bad.github.io", "vercel.app?confirm=true"] {
        deny(&app, site).await;
    }
}

#[apply(on_both_platforms)]
async fn removing_a_host_that_a_parent_covers_says_so(platform: Platform) {
    let app = App::start(platform).await;
    deny(&app, "bad.example").await;
    deny(&app, "www.bad.example").await;
    let remove =
        async |host| app.send(request("DELETE", &format!("/v1/denylist/{host}")).by_root()).await;
    for host in ["www.bad.example", "unlisted.bad.example"] {
        assert_eq!(remove(host).await.json(200), json!({"still_denied_by": "bad.example"}));
    }
    assert_eq!(remove("bad.example").await.status, 204);
}

#[apply(on_both_platforms)]
async fn a_search_finds_entries_by_their_text_and_by_what_they_cover(platform: Platform) {
    let app = App::start(platform).await;
    let hosts: Vec<_> = (0..600).map(|number| format!("site{number}.example")).collect();
    app.send(post("/v1/denylist", json!({"hosts": hosts})).by_root()).await.json(200);
    for (search, count) in [
        ("SITE59", 11),
        ("site", 600),
        ("123", 1),
        ("https://www.site7.example/a", 1),
        ("nothing", 0),
    ] {
        let mut found = Vec::new();
        let mut cursor = Some(String::new());
        while let Some(after) = cursor {
            let page = app.read(&format!("/v1/denylist?q={search}&cursor={after}")).await;
            found.extend(page["hosts"].as_array().unwrap().iter().map(ToString::to_string));
            cursor = page["next_cursor"].as_str().map(str::to_owned);
        }
        assert_eq!(
            (found.len(), found.iter().collect::<BTreeSet<_>>().len()),
            (count, count),
            "{search}"
        );
    }
}
