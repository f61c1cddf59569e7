use linnet_redirector::ClickSource;
use serde_json::json;

use crate::support::{App, Browser, Home, apply, get, in_both_homes, post};

#[apply(in_both_homes)]
async fn the_root_leads_to_the_public_page_or_else_to_signing_in(home: Home) {
    for (anonymous, heading) in [(true, "Short links that last"), (false, "Sign in to Linnet")] {
        let app = App::start_with(home, |policy| policy.anonymous = anonymous).await;
        // A gateway may hand `/app/` to the redirect.
        let handed = app.redirect_instance(ClickSource::Edge).send(get("/app/")).await;
        for address in ["/", "/app", "/app/", handed.header("location")] {
            assert_eq!(Browser::new(&app).open(address).await.text("h1"), heading, "{address}");
        }
    }
}

#[apply(in_both_homes)]
async fn the_private_link_opens_its_own_link_and_no_other(home: Home) {
    let app = App::start(home).await;
    app.send(post("/v1/links", json!({"url": "example.com", "alias": "other"}))).await;
    let typed = [("url", " example.com/é?a=1 "), ("alias", "地図"), ("ttl_days", "7")];
    let ready = Browser::new(&app).fill_in("/", &typed).await;
    assert_eq!(ready.attribute("#short", "value"), "https://short.example/%E5%9C%B0%E5%9B%B3");
    assert!(ready.text(".hero").ends_with("until Jan 8, 2030, 00:00"));
    app.send(get("/%E5%9C%B0%E5%9B%B3"))
        .await
        .assert_redirects_to("https://example.com/%C3%A9?a=1");
    app.settle().await.unwrap();

    let private =
        ready.attribute("#private", "value").strip_prefix("https://short.example").unwrap();
    let mut browser = Browser::new(&app);
    let page = browser.open(private).await;
    assert_eq!(page.text(".totals .clicks dd"), "1");
    for link in page.all("main a[href^='/app/']:not([href*='qr.png'])") {
        let address = link.attr("href").unwrap();
        assert_eq!(app.send(get(address)).await.status, 200, "{address}");
    }
    assert_eq!(
        browser.open(&private.replace("%E5%9C%B0%E5%9B%B3", "other")).await.reply.status,
        404
    );

    let done = browser.fill_in(page.attribute("[href*=disable]", "href"), &[]).await;
    assert_eq!(done.text(".notice"), "The link is disabled.");
    assert_eq!(app.send(get("/%E5%9C%B0%E5%9B%B3")).await.status, 410);
}

#[apply(in_both_homes)]
async fn the_public_form_keeps_to_the_operators_limits(home: Home) {
    let app = App::start_with(home, |policy| {
        (policy.rate_limit, policy.anonymous_life) = (1, "30".parse().ok());
    })
    .await;
    let mut browser = Browser::new(&app);
    assert_eq!(
        browser.open("/").await.texts("option"),
        ["After 30 days", "After a day", "After a week"]
    );
    browser.fill_in("/", &[("url", "example.com/1")]).await;
    let refused = browser.fill_in("/", &[("url", "example.com/2")]).await;
    assert_eq!((refused.reply.status, refused.reply.header("retry-after")), (429, "60"));
    assert!(refused.text("[role=alert]").contains("try again in 60 s"));
    assert_eq!(refused.attribute("#url", "value"), "example.com/2");
}

#[apply(in_both_homes)]
async fn a_report_of_no_link_keeps_its_reason(home: Home) {
    let app = App::start(home).await;
    let typed = [("short_url", "short.example/typo"), ("reason", "Spam")];
    let page = Browser::new(&app).fill_in("/app/report", &typed).await;
    assert_eq!(page.error(), "short_url=short.example/typo: There is no such link.");
    assert_eq!(page.text("#reason"), "Spam");
}
