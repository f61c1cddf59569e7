use jiff::SignedDuration;
use serde_json::json;

use crate::support::{App, Platform, apply, get, on_both_platforms, patch, post, request};

#[apply(on_both_platforms)]
async fn the_preview_shows_the_target_as_text_and_is_not_a_click(platform: Platform) {
    let app = App::start(platform).await;
    app.create(json!({"url": "https://example.com/?a=1&lt;b#'onclick=x{}", "alias": "sale", "title": "Private"})).await;
    for path in ["/sale+", "/SALE%2B", "/sale+.", "/sale+)."] {
        let page = app.send(get(path)).await;
        assert_eq!(page.status, 200);
        assert!(
            page.text.contains(r#"href="https://example.com/?a=1&amp;lt;b#&#x27;onclick=x{}""#),
            "{}",
            page.text
        );
        assert!(page.text.contains("cannot be edited") && !page.text.contains("Private"));
        assert!(page.text.contains(r#"action="https://short.example/app/report""#));
        assert!(page.header("content-security-policy").starts_with("default-src 'none'"));
    }
    assert_eq!(app.send(get("/missing+")).await.status, 404);
    assert_eq!(app.clicks("sale").await, 0);
}

#[apply(on_both_platforms)]
async fn a_reported_link_is_reviewed_blocked_and_closed(platform: Platform) {
    let app = App::start(platform).await;
    let owner = app.key("shop", "admin").await;
    app.send(
        post("/v1/links", json!({"url": "https://bad.example/", "alias": "sale"})).bearer(&owner),
    )
    .await;
    let by_api =
        json!({"short_url": " short.example/SALE+ ", "reason": "<b>Phishing</b>\r\n\u{1b}[2J"});
    assert_eq!(app.send(post("/v1/abuse-reports", by_api)).await.status, 202);
    app.wait(SignedDuration::from_secs(1));
    let form = request("POST", "/app/report")
        .body("short_url=https%3A%2F%2Fshort.example%2Fsale&reason=Fake+shop");
    assert!(app.send(form).await.text.contains("Thank you"));

    let blocked =
        app.send(patch("/v1/links/sale", json!({"blocked": true})).by_root()).await.json(200);
    assert_eq!(blocked["status"], "blocked");
    app.send(patch("/v1/links/sale", json!({"blocked": false})).bearer(&owner))
        .await
        .assert_problem(403, "forbidden", "blocked");
    app.send(patch("/v1/links/sale", json!({"disabled": false})).bearer(&owner)).await;
    assert_eq!(app.send(get("/sale")).await.status, 410);

    let reports = app.read("/v1/abuse-reports").await["reports"].take();
    let [report] = &reports.as_array().unwrap()[..] else { panic!("{reports}") };
    assert_eq!(
        [&report["reasons"][0]["reason"], &report["reasons"][1]["reason"]],
        ["<b>Phishing</b>\n [2J", "Fake shop"]
    );
    assert_eq!(
        json!([
            report["short_url"],
            report["targets"][0]["url"],
            report["status"],
            report["count"]
        ]),
        json!(["https://short.example/sale", "https://bad.example/", "blocked", 2])
    );
    let close = request("DELETE", &format!("/v1/abuse-reports/{}", report["id"].as_str().unwrap()));
    app.send(close.by_root()).await;
    assert_eq!(app.read("/v1/abuse-reports").await["reports"], json!([]));

    app.send(patch("/v1/links/sale", json!({"blocked": false})).by_root()).await;
    assert_eq!(app.send(get("/sale")).await.status, 302);
}

#[apply(on_both_platforms)]
async fn only_root_erases_a_blocked_link_and_visitors_are_warned(platform: Platform) {
    let app = App::start(platform).await;
    let owner = app.key("shop", "admin").await;
    app.send(post("/v1/links", json!({"url": "a.example", "alias": "keyed"})).bearer(&owner)).await;
    let public = app.send(post("/v1/links", json!({"url": "b.example", "alias": "public"}))).await;
    app.send(patch("/v1/links/keyed", json!({"blocked": true})).by_root()).await;
    app.send(request("PUT", "/v1/denylist/b.example").by_root()).await;

    for (alias, key) in
        [("keyed", &*owner), ("public", public.json(201)["manage_token"].as_str().unwrap())]
    {
        let erase = || request("POST", &format!("/v1/links/{alias}/erase"));
        app.send(request("DELETE", &format!("/v1/links/{alias}")).bearer(key)).await;
        let page = app.send(get(&format!("/{alias}"))).await;
        assert!(page.status == 410 && page.text.contains("blocked for your safety"), "{alias}");
        app.send(erase().bearer(key)).await.assert_problem(
            403,
            "forbidden",
            "erasing a blocked link",
        );
        assert_eq!(app.send(erase().by_root()).await.status, 204);
    }
}

#[apply(on_both_platforms)]
async fn root_lists_the_blocked_links_of_every_workspace(platform: Platform) {
    let app = App::start(platform).await;
    app.key("empty", "read").await;
    app.send(post("/v1/links", json!({"url": "bad.example", "alias": "nobodys"}))).await;
    for workspace in ["default", "shop", "zoo"] {
        for (name, url) in [("bad", "bad.example"), ("fine", "example.com")] {
            let link = json!({"url": url, "alias": format!("{workspace}-{name}")});
            app.send(post(&format!("/v1/links?workspace={workspace}"), link).by_root())
                .await
                .json(201);
        }
    }
    app.send(request("PUT", "/v1/denylist/bad.example").by_root()).await;
    for limit in [1, 50] {
        let mut codes = Vec::new();
        let mut cursor = Some(String::new());
        while let Some(after) = cursor {
            let query = format!("all_workspaces=true&status=blocked&limit={limit}&cursor={after}");
            let page = app.read(&format!("/v1/links?{query}")).await;
            codes.extend(page["links"].as_array().unwrap().iter().map(|link| link["code"].clone()));
            cursor = page["next_cursor"].as_str().map(str::to_owned);
        }
        assert_eq!(codes, ["nobodys", "default-bad", "shop-bad", "zoo-bad"]);
    }
    let narrowed = app.send(get("/v1/links?all_workspaces=true&workspace=shop").by_root()).await;
    narrowed.assert_problem(400, "invalid_query", "all_workspaces");
}
