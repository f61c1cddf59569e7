use linnet_domain::LogLine;
use serde_json::json;

use crate::support::{
    App, Browser, Platform, ROOT_KEY, Shard, address, apply, click_line, get, on_both_platforms,
};

/// Three people and a bot on `menu`, late on 2 January in UTC, and one person on `other`.
async fn app_with_clicks(platform: Platform) -> App {
    let app = App::start(platform).await;
    let variant = |name, weight| json!({"name": name, "url": "example.com", "weight": weight});
    let variants = [variant("a", 3), variant("-b", 1), variant("unseen", 4)];
    app.create(json!({"url": "example.com", "alias": "menu", "tags": ["print"], "variants": variants, "ttl_days": 12})).await;
    app.create(json!({"url": "example.com", "alias": "other", "title": "Other", "ttl_days": 6}))
        .await;
    let line = click_line("/menu", "2030-01-02T23:30:00Z");
    let lines = [
        LogLine { variant: "a".into(), referrer: "https://news.example/a".into(), ..line.clone() },
        LogLine { variant: "a".into(), ..line.clone() },
        LogLine { variant: "-b".into(), country: "FR".into(), address: address(1), ..line.clone() },
        LogLine { user_agent: "curl/8".into(), ..line.clone() },
        LogLine { path: "/other", ..line },
    ];
    app.count(&mut Shard::new("stream", 0), lines).await;
    app.set_time("2030-01-03T12:00:00Z");
    app
}

#[apply(on_both_platforms)]
async fn a_links_page_is_the_same_in_every_browsers_zone(platform: Platform) {
    let app = app_with_clicks(platform).await;
    for zone in ["Europe/Berlin", "America/Lima", "Mars/Base"] {
        let mut browser = Browser::signed_in(&app, ROOT_KEY).await.in_zone(zone);
        let page = browser.open("/app/links/menu?from=2030-01-02&to=2030-01-03").await;
        assert_eq!(page.texts("#days td:nth-child(2)"), ["3", "0"], "{zone}");
        assert_eq!(page.texts(".totals dd"), ["3", "2", "0"]);
        assert!(
            page.text(".footnote p")
                .starts_with("Left out: 1 by bots. Days begin at midnight in UTC.")
        );
    }
}

#[apply(on_both_platforms)]
async fn countries_have_names_flags_and_shades_on_the_map(platform: Platform) {
    let app = app_with_clicks(platform).await;
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    let page = browser.open("/app/overview").await;
    assert_eq!(page.texts(".countries .bars a"), ["🇩🇪Germany", "🇫🇷France"]);
    assert_eq!(page.text(".map .shade-5"), "Germany: 3");
    assert_eq!(page.text(".map .shade-3"), "France: 1");
    assert!(
        browser.open("/app/overview?from=2029-01-01&to=2029-01-02").await.all(".map").is_empty()
    );
}

#[apply(on_both_platforms)]
async fn a_links_page_has_its_chart_breakdowns_and_variants(platform: Platform) {
    let app = app_with_clicks(platform).await;
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    let page = browser.open("/app/links/menu?days=7").await;
    assert_eq!(page.text(".segments [aria-current]"), "7 days");
    assert_eq!(
        page.attribute("polyline.clicks", "points"),
        "0,1000 167,1000 333,1000 500,1000 667,1000 833,250 1000,1000"
    );
    assert_eq!(
        page.texts(".bars a")[..4],
        ["🇩🇪Germany", "🇫🇷France", "Direct, QR code or app", "news.example"]
    );
    assert_eq!(page.texts(".bars small")[..2], ["67%", "33%"]);
    assert_eq!(
        page.texts(".variants h3 + p"),
        ["2 clicks · 67%", "1 click · 33%", "0 clicks · 0%"]
    );
    assert_eq!(page.texts(".variants small")[2], "Gets 50% of visitors");

    let one_day = browser.open("/app/links/menu?from=2030-01-02&to=2030-01-02&by=day").await;
    assert_eq!(one_day.attribute("polyline.clicks", "points"), "0,250 1000,250");
    let backwards = browser.open("/app/links/menu?from=2030-01-03&to=2030-01-02").await;
    assert_eq!(backwards.error(), "from=2030-01-03: The first day is after the last.");
}

#[apply(on_both_platforms)]
async fn the_overview_covers_the_workspace_or_a_tag(platform: Platform) {
    let app = app_with_clicks(platform).await;
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    let page = browser.open("/app/overview").await;
    assert_eq!(page.text(".totals .clicks dd"), "4");
    assert_eq!(
        page.texts(".panel:first-child li"),
        ["short.example/menu example.com 3", "short.example/other Other example.com 1"]
    );
    assert_eq!(
        page.texts(".ruled li"),
        ["short.example/other Other in 4 days", "short.example/menu in 10 days"]
    );

    let tagged = browser.open("/app/overview?tag=print").await;
    let week = browser.open(tagged.attribute(".segments a:nth-child(2)", "href")).await;
    assert_eq!((week.text(".totals .clicks dd").as_str(), week.all(".ruled li").len()), ("3", 1));
}

#[apply(on_both_platforms)]
async fn downloads_cover_the_days_shown_and_hold_no_formula(platform: Platform) {
    let app = app_with_clicks(platform).await;
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    let page = browser.open("/app/links/menu?from=2030-01-02").await;
    let mut download = async |file: &str| {
        let reply = browser.send(get(page.attribute(&format!("a[href*='{file}']"), "href"))).await;
        assert_eq!(
            reply.header("content-disposition"),
            format!("attachment; filename*=UTF-8''menu-{file}")
        );
        reply.text
    };
    assert_eq!(
        download("days.csv").await,
        "date,clicks,bots,uniques_utc_day\n2030-01-02,3,1,2\n2030-01-03,0,0,0\n"
    );
    let breakdowns = download("breakdowns.csv").await;
    assert!(breakdowns.contains("\ncountry,DE,2\n") && breakdowns.ends_with("\nvariant,'-b,1\n"));
    let clicks = download("clicks.csv").await;
    assert_eq!(clicks.lines().count(), 5);
    assert!(clicks.contains("\n2030-01-02T23:30:00Z,false,FR,direct,desktop,Firefox,Linux,'-b,"));
    assert_eq!(download("qr.svg").await, app.send(get("/v1/links/menu/qr").by_root()).await.text);
}
