use serde_json::json;

use crate::support::{App, Fault, Platform, apply, get, on_both_platforms, post, request};

#[apply(on_both_platforms)]
async fn a_redirect_names_no_owner_and_sets_no_cookie(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("menu").await;
    for method in ["GET", "HEAD"] {
        let reply = app.send(request(method, "/menu?fbclid=1")).await;
        reply.assert_redirects_to("https://example.com/menu");
        let mut names: Vec<_> = reply.headers.keys().map(|name| name.as_str()).collect();
        names.retain(|name| *name != "content-length");
        names.sort_unstable();
        assert_eq!(names, ["cache-control", "location"]);
    }
}

#[apply(on_both_platforms)]
async fn case_a_slash_and_punctuation_are_forgiven_and_counted(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("menu").await;
    let paths = ["/MENU", "/menu/", "/menu).", "/Menu,%20", "/menu%E3%80%82"];
    for path in paths {
        app.send(get(path)).await.assert_redirects_to("https://example.com/menu");
    }
    assert_eq!(app.clicks("menu").await, paths.len() as u64);
}

#[apply(on_both_platforms)]
async fn case_is_not_forgiven_for_a_random_code(platform: Platform) {
    let app =
        App::start_with(platform, |policy| policy.settings.code_length = "4".parse().unwrap())
            .await;
    let code = loop {
        let code =
            app.create(json!({"url": "example.com"})).await["code"].as_str().unwrap().to_owned();
        if code == code.to_lowercase() && code != code.to_uppercase() {
            break code;
        }
    };
    assert_eq!(app.send(get(&format!("/{code}."))).await.status, 302);
    assert_eq!(app.send(get(&format!("/{}", code.to_uppercase()))).await.status, 404);
}

#[apply(on_both_platforms)]
async fn a_disabled_exact_code_does_not_fall_through_to_another_link(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("SALE").await;
    app.alias("sale").await;
    app.send(request("DELETE", "/v1/links/SALE").by_root()).await;
    assert_eq!(app.send(get("/SALE")).await.status, 410);
}

#[apply(on_both_platforms)]
async fn aliases_of_any_script_are_kept_as_typed_and_counted(platform: Platform) {
    let app = App::start(platform).await;
    for (alias, path) in
        [("Sale5EU", "Sale5EU"), ("地図", "%E5%9C%B0%E5%9B%B3"), ("v1.2_é-x", "v1.2_%C3%A9-x")]
    {
        let link = app.create(json!({"url": "https://example.com/", "alias": alias})).await;
        assert_eq!(link["code"], alias);
        assert_eq!(link["short_url"], format!("https://short.example/{path}"));
        app.send(get(&format!("/{path}"))).await.assert_redirects_to("https://example.com/");
        assert_eq!(app.clicks(path).await, 1);
    }
}

#[apply(on_both_platforms)]
async fn expired_link_answers_410_while_its_row_remains(platform: Platform) {
    let app = App::start(platform).await;
    let link = app.create(json!({"url": "example.com", "alias": "soon", "expires_at": "2030-01-01T12:00:00+03:00"})).await;
    assert_eq!(link["expires_at"], "2030-01-01T09:00:00Z");

    app.set_time("2030-01-01T08:59:59.999Z");
    assert_eq!(app.send(get("/soon")).await.status, 302);
    app.set_time("2030-01-01T09:00:00Z");
    assert_eq!(app.send(get("/soon")).await.status, 410);
    assert_eq!(app.read("/v1/links/soon/info").await["status"], "expired");
    assert_eq!(
        app.send(post("/v1/links", json!({"url": "example.org", "alias": "soon"}))).await.status,
        409
    );
}

#[apply(on_both_platforms)]
async fn a_disabled_link_answers_410_at_once_and_keeps_its_clicks(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("menu").await;
    app.send(get("/menu")).await;
    for _ in 0..2 {
        assert_eq!(app.send(request("DELETE", "/v1/links/menu").by_root()).await.status, 204);
        assert_eq!(app.send(get("/menu")).await.status, 410);
    }
    let info = app.read("/v1/links/menu/info").await;
    assert_eq!((&info["status"], &info["clicks"]), (&json!("disabled"), &json!(1)));
}

#[apply(on_both_platforms)]
async fn people_get_pages_and_programs_get_problems(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("gone").await;
    app.send(request("DELETE", "/v1/links/gone").by_root()).await;
    for (code, status, words, problem) in [
        ("gone", 410, "no longer active", "link_gone"),
        ("%3Cscript%3E", 404, "does not exist", "link_not_found"),
    ] {
        let page = app.send(get(&format!("/{code}"))).await;
        assert_eq!(
            (page.status, page.header("content-type")),
            (status, "text/html; charset=utf-8")
        );
        assert!(
            page.text.contains(words)
                && !page.text.contains("script")
                && !page.text.contains("example.com")
        );
        assert!(page.header("cache-control").contains("no-store"));
        app.send(get(&format!("/v1/links/{code}"))).await.assert_problem(status, problem, "link");
    }
}

#[tokio::test]
async fn a_link_works_at_once_though_reads_lag_and_its_code_was_just_missed() {
    let app = App::on_aws().await;
    app.network().inject(|call| {
        (call.operation == "GetItem" && call.body["ConsistentRead"] != true)
            .then(|| Fault::Answer(json!({})))
    });
    assert_eq!(app.send(get("/fresh")).await.status, 404);
    app.alias("fresh").await;
    app.send(get("/fresh")).await.assert_redirects_to("https://example.com/fresh");
    assert_eq!(app.clicks("fresh").await, 1);
}

#[tokio::test]
async fn a_lagging_read_never_sends_an_exact_code_to_its_lower_case_neighbour() {
    let app = App::on_aws().await;
    app.alias("SALE").await;
    app.alias("sale").await;
    app.network().inject(|call| {
        (call.body["Key"]["pk"]["S"] == "link#@#SALE" && call.body["ConsistentRead"] != true)
            .then(|| Fault::Answer(json!({})))
    });
    app.send(get("/SALE")).await.assert_redirects_to("https://example.com/SALE");
}

#[apply(on_both_platforms)]
async fn a_link_that_has_not_started_says_that_it_is_not_open_yet(platform: Platform) {
    let app = App::start(platform).await;
    app.create(
        json!({"url": "secret.example", "alias": "soon", "starts_at": "2030-02-01T00:00:00Z"}),
    )
    .await;
    for path in ["/soon", "/soon+"] {
        let page = app.send(get(path)).await;
        assert!(page.status == 404 && page.text.contains("not open yet"), "{path}");
        assert!(!page.text.contains("secret.example") && !page.text.contains("spelt"));
    }
}
