use jiff::SignedDuration;
use serde_json::{Value, json};

use crate::support::{App, Home, apply, get, in_both_homes, patch, post, request};

#[apply(in_both_homes)]
async fn the_preview_shows_the_target_as_text_and_is_not_a_click(home: Home) {
    let app = App::start(home).await;
    app.create(json!({"url": "https://example.com/?a=1&lt;b#'onclick=x{}", "alias": "sale", "title": "Private"})).await;
    for path in ["/sale+", "/SALE%2B"] {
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

#[apply(in_both_homes)]
async fn a_reported_link_is_reviewed_blocked_and_closed(home: Home) {
    let app = App::start(home).await;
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

    let reports = &app.read("/v1/abuse-reports").await["reports"];
    assert_eq!(
        [&reports[0]["reason"], &reports[1]["reason"]],
        ["Fake shop", "<b>Phishing</b>\n [2J"]
    );
    assert_eq!(
        [&reports[1]["short_url"], &reports[1]["url"], &reports[1]["status"]],
        ["https://short.example/sale", "https://bad.example/", "blocked"]
    );
    app.send(
        request("DELETE", &format!("/v1/abuse-reports/{}", reports[0]["id"].as_str().unwrap()))
            .by_root(),
    )
    .await;
    assert_eq!(app.read("/v1/abuse-reports").await["reports"], json!([reports[1]]));

    app.send(patch("/v1/links/sale", json!({"blocked": false})).by_root()).await;
    assert_eq!(app.send(get("/sale")).await.status, 302);
}

#[apply(in_both_homes)]
async fn the_review_list_comes_in_pages(home: Home) {
    let app = App::start(home).await;
    app.alias("sale").await;
    for number in 0..35 {
        app.wait(SignedDuration::from_millis(1));
        app.send(post(
            "/v1/abuse-reports",
            json!({"short_url": "short.example/sale", "reason": number.to_string()}),
        ))
        .await;
    }
    let first = app.read("/v1/abuse-reports").await;
    let second = app
        .read(&format!("/v1/abuse-reports?cursor={}", first["next_cursor"].as_str().unwrap()))
        .await;
    assert_eq!([&first["reports"][24]["reason"], &second["reports"][0]["reason"]], ["10", "9"]);
    assert_eq!(second["next_cursor"], Value::Null);
}

#[apply(in_both_homes)]
async fn a_bad_report_names_its_cause_and_markup_in_it_stays_text(home: Home) {
    let app = App::start(home).await;
    app.alias("sale").await;
    for (short_url, reason, status, code, cause) in [
        ("nonsense", "spam", 400, "invalid_url", "short_url must be"),
        ("short.example/sale", " ", 400, "invalid_text", "reason must have"),
        ("short.example/sale", &"x".repeat(2_001), 400, "invalid_text", "1 to 2000 characters"),
        ("short.example/missing", "spam", 404, "link_not_found", "no link has this code"),
    ] {
        app.send(post("/v1/abuse-reports", json!({"short_url": short_url, "reason": reason})))
            .await
            .assert_problem(status, code, cause);
    }
    let page =
        app.send(request("POST", "/app/report").body("short_url=<script>&reason=<script>")).await;
    assert!(page.status == 400 && !page.text.contains("<script>"));
    assert_eq!(app.read("/v1/abuse-reports").await["reports"], json!([]));
}
