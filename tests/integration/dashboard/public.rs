use jiff::SignedDuration;
use linnet_redirector::ClickSource;
use serde_json::json;

use crate::support::{App, Browser, Platform, get, post};

#[tokio::test]
async fn the_root_leads_to_the_public_page_or_else_to_signing_in() {
    for (anonymous, heading) in [(true, "Short links that last"), (false, "Sign in to Linnet")] {
        let app =
            App::start_with(Platform::Machine, |policy| policy.anonymous = anonymous.into()).await;
        // A gateway may hand `/app/` to the redirect.
        let handed = app.redirect_instance(ClickSource::Edge).send(get("/app/")).await;
        for address in ["/", "/app", "/app/", handed.header("location")] {
            assert_eq!(Browser::new(&app).open(address).await.text("h1"), heading, "{address}");
        }
    }
}

#[tokio::test]
async fn the_private_link_opens_its_own_link_and_no_other() {
    let app = App::start(Platform::Machine).await;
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

#[tokio::test]
async fn the_public_form_keeps_to_the_operators_limits() {
    let app = App::start_with(Platform::Machine, |policy| {
        (policy.settings.rate_limit, policy.settings.anonymous_life) = (1, "30".parse().ok());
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
    assert!(refused.text("[role=alert]").contains("wait 60 seconds"));
    assert_eq!(refused.attribute("#url", "value"), "example.com/2");
}

#[tokio::test]
async fn a_report_of_no_link_keeps_its_reason() {
    let app = App::start(Platform::Machine).await;
    let typed = [("short_url", "short.example/typo"), ("reason", "Spam")];
    let page = Browser::new(&app).fill_in("/app/report", &typed).await;
    assert_eq!(page.error(), "short_url=short.example/typo: There is no such link.");
    assert_eq!(page.text("#reason"), "Spam");
}

#[tokio::test]
async fn a_form_whose_answer_was_lost_gives_the_same_link_and_private_link() {
    let app = App::start(Platform::Machine).await;
    for typed in [&[("url", "example.com")][..], &[("url", "example.com"), ("alias", "menu")]] {
        let mut browser = Browser::new(&app);
        let form = browser.open("/").await;
        let lost = Browser::new(&app).submit(&form, "main form", typed).await;
        assert_eq!(
            Browser::new(&app).submit(&form, "main form", typed).await.address,
            lost.address
        );
        // Typed again, into a reloaded form.
        assert_eq!(browser.fill_in("/", typed).await.address, lost.address);
        assert_ne!(browser.fill_in("/", typed).await.address, lost.address);
    }
    let stranger =
        Browser::new(&app).fill_in("/", &[("url", "example.com"), ("alias", "menu")]).await;
    assert_eq!(stranger.error(), "alias=menu: The name “menu” is taken; try another.");
}

#[tokio::test]
async fn the_ready_page_does_not_say_that_a_stopped_link_works() {
    let app = App::start(Platform::Machine).await;
    let mut browser = Browser::new(&app);
    let ready = browser.fill_in("/", &[("url", "example.com"), ("ttl_days", "1")]).await;
    app.wait(SignedDuration::from_hours(24));
    assert_eq!(browser.open(&ready.address).await.text("h1"), "Your link has expired");
    browser.fill_in(&ready.address.replace("/ready", "/disable"), &[]).await;
    let page = browser.open(&ready.address).await;
    assert_eq!(page.text("h1"), "Your link is disabled");
    assert!(!page.text("main").contains("Try it") && !page.text("main").contains("leads to"));
}

#[tokio::test]
async fn a_damaged_private_link_says_what_may_have_happened() {
    let app = App::start(Platform::Machine).await;
    let whole = Browser::new(&app).fill_in("/", &[("url", "example.com")]).await.address;
    let (page, _) = whole.split_once('?').unwrap();
    for damaged in
        [&whole[..whole.len() - 3], &format!("{whole}x"), &format!("{page}?token=linnet")]
    {
        let failure = Browser::new(&app).open(damaged).await;
        assert_eq!(
            (failure.reply.status, &*failure.text("h1")),
            (404, "This private link does not work")
        );
    }
    for cut in [page, &format!("{page}?token=")] {
        assert!(Browser::new(&app).open(cut).await.text("main").contains("its end is missing"));
    }
}

#[tokio::test]
async fn the_one_address_in_a_pasted_sentence_is_offered() {
    let app = App::start(Platform::Machine).await;
    let mut browser = Browser::new(&app);
    for sentence in [
        "Look: https://example.com/menu.",
        "Our menu (example.com/menu) is new",
        "https://example.com/menu is our new menu.",
        "看看https://example.com/menu。",
    ] {
        let offer = browser.fill_in("/", &[("url", sentence)]).await;
        assert!(
            offer.error().starts_with("url=https://example.com/menu: There was other text"),
            "{}",
            offer.error()
        );
        assert_eq!(browser.submit(&offer, "main form", &[]).await.text("h1"), "Your link is ready");
    }
    let file = browser.fill_in("/", &[("url", "example.com/our new menu.pdf")]).await;
    assert!(file.text(".hero").contains("example.com/our%20new%20menu.pdf"));
    let two = browser.fill_in("/", &[("url", "Either a.example or b.example")]).await;
    assert!(two.error().starts_with("url=Either a.example or b.example: This does not look like"));
}
