//! Chat previews, prefetches, and people whose browsers are easily mistaken.

use linnet_redirector::ClickSource;
use scraper::{Html, Selector};
use serde_json::json;

use crate::support::{App, Platform, Shard, apply, click_line, get, on_both_platforms};

#[tokio::test]
async fn a_chat_gets_the_card_as_text_and_people_and_search_engines_the_redirect() {
    let app = App::start(Platform::Machine).await;
    let title = r#""><script>Menu & more"#;
    let card = json!({"title": title, "description": "Lunch", "image_url": "example.com/menu.jpg"});
    app.create(json!({"url": "example.com/menu", "alias": "menu", "card": card})).await;
    let edge = app.redirect_instance(ClickSource::Edge);
    for agent in [
        "facebookexternalhit/1.1",
        "WhatsApp/2.24.20.89 A",
        "Mozilla/5.0 (compatible; Discordbot/2.0)",
    ] {
        let page =
            Html::parse_document(&edge.send(get("/menu").header("user-agent", agent)).await.text);
        let tags = Selector::parse("meta[property]").unwrap();
        let tags: Vec<_> = page.select(&tags).map(|tag| tag.attr("content").unwrap()).collect();
        assert_eq!(
            tags,
            [
                "website",
                "https://short.example/menu",
                title,
                "Lunch",
                "https://example.com/menu.jpg"
            ]
        );
    }
    for call in [get("/menu"), get("/menu").header("user-agent", "Googlebot/2.1")] {
        let reply = edge.send(call).await;
        reply.assert_redirects_to("https://example.com/menu");
        assert!(reply.header("cache-control").contains("no-store"));
    }
}

#[apply(on_both_platforms)]
async fn a_prefetch_or_a_preview_is_redirected_and_counts_as_a_bot(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("menu").await;
    let whatsapp = "WhatsApp/790000001 CFNetwork/3826.500.1 Darwin/24.5.0";
    let messages = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Mobile Safari/537.36 GoogleMessages/20.3";
    for (name, value) in [
        ("sec-purpose", "prefetch"),
        ("sec-purpose", "prefetch;prerender"),
        ("purpose", "prefetch"),
        ("x-purpose", "preview"),
        ("x-moz", "prefetch"),
        ("user-agent", whatsapp),
        ("user-agent", &whatsapp.to_lowercase()),
        ("user-agent", messages),
    ] {
        assert_eq!(app.outcome(get("/menu").header(name, value)).await, "https://example.com/menu");
    }
    let stats = app.read("/v1/links/menu/stats").await;
    assert_eq!([&stats["clicks"], &stats["bots"]], [0, 8]);
}

#[tokio::test]
async fn a_prefetch_that_the_edge_has_noted_counts_as_a_bot() {
    let app = App::on_aws().await;
    app.alias("menu").await;
    let mut shard = Shard::new("edge", 0);
    let line = click_line("/menu", "2030-01-01T00:00:00Z");
    shard.put(line.to_string().replace("\t-\n", "\tb%21prefetch\n"));
    app.line_counter().count_records(&shard.batch(0..1)).await.unwrap();
    let row = &app.archived("").await[0];
    assert_eq!(json!([row["bot"], row["variant"]]), json!([true, "b"]));
}

#[apply(on_both_platforms)]
async fn rules_know_ipads_facebooks_own_agent_and_languages_with_a_script(platform: Platform) {
    let app = App::start(platform).await;
    let rules = json!([
        {"devices": ["ios"], "url": "example.com/ios"},
        {"devices": ["android"], "url": "example.com/android"},
        {"languages": ["zh-HK"], "url": "example.com/hk"},
    ]);
    app.create(json!({"url": "example.com/own", "alias": "get", "rules": rules})).await;
    let ipad = |browser| {
        format!(
            "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/605.1.15 (KHTML, like Gecko) {browser} Version/11.1.1 Safari/605.1.15"
        )
    };
    for (name, value, page) in [
        ("user-agent", &*ipad("CriOS/131"), "ios"),
        ("user-agent", &ipad("EdgiOS/131"), "ios"),
        ("user-agent", &ipad(""), "own"),
        (
            "user-agent",
            "[FBAN/FB4A;FBAV/490.0.0.11.22;FBLC/en_GB;FBPN/com.facebook.katana;FBSV/14;]",
            "android",
        ),
        ("accept-language", "zh-Hant-HK,zh-Hant;q=0.8", "hk"),
        ("accept-language", "zh-Hans-CN", "own"),
    ] {
        assert_eq!(
            app.outcome(get("/get").header(name, value)).await,
            format!("https://example.com/{page}"),
            "{value}"
        );
    }
    assert_eq!(app.clicks("get").await, 6);
}
