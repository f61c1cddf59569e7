//! The language of the pages that visitors see.

use std::collections::HashSet;

use jiff::SignedDuration;
use serde_json::json;

use crate::support::{App, Call, Platform, apply, get, on_both_platforms, request};

const TRANSLATIONS: [&str; 10] = ["ar", "de", "es", "fr", "hi", "id", "ja", "pt", "ru", "zh-Hans"];

fn texts(html: &str) -> HashSet<String> {
    let page = scraper::Html::parse_document(html);
    let shown = scraper::Selector::parse("h1, p:not(.target), label, button, summary").unwrap();
    page.select(&shown).map(|each| each.text().collect()).collect()
}

#[apply(on_both_platforms)]
async fn the_best_liked_language_that_is_there_is_chosen(platform: Platform) {
    let app = App::start(platform).await;
    for (header, language) in [
        ("de-AT", "de"),
        ("PT-br,en;q=0.8", "pt"),
        ("nl,fr;q=0.7,de;q=0.9,en;q=0.8", "de"),
        ("en-GB,de;q=0.9", "en"),
        ("zh-CN", "zh-Hans"),
        ("de;q=0,nl", "en"),
        ("*", "en"),
        ("\"><script>;q=x,;;", "en"),
    ] {
        let page = app.send(get("/nothing").header("accept-language", header)).await;
        assert_eq!((page.status, page.header("content-language")), (404, language), "{header}");
        assert!(page.text.contains(&format!("<html lang=\"{language}\"")), "{header}");
    }
}

#[tokio::test]
async fn no_page_keeps_an_english_sentence_and_each_ending_has_its_own() {
    let app = App::start(Platform::Machine).await;
    let later = app.clock.now() + SignedDuration::from_hours(100);
    for (alias, mut link) in [
        ("plain", json!({})),
        ("expired", json!({"ttl_days": 1})),
        ("disabled", json!({"disabled": true})),
        ("soon", json!({"starts_at": later})),
        ("locked", json!({"password": "secret"})),
        ("used", json!({"max_clicks": 1})),
    ] {
        link["alias"] = json!(alias);
        link["url"] = json!("example.com");
        app.create(link).await;
    }
    app.send(get("/used").header("user-agent", "curl/8")).await;
    app.wait(SignedDuration::from_hours(25));

    let pages = async |language: &str| {
        let speaking = |call: Call| call.header("accept-language", language);
        let mut pages = Vec::new();
        for path in ["/expired", "/disabled", "/used", "/soon", "/none", "/plain+", "/locked+"] {
            pages.push(app.send(speaking(get(path))).await);
        }
        let gate = app.send(speaking(get("/locked"))).await;
        pages.push(app.unlock(&gate, "guess", speaking).await);
        app.wait(SignedDuration::from_mins(61));
        let report = "short_url=short.example/plain&reason=Spam&from_preview=";
        pages.push(app.send(speaking(request("POST", "/app/report").body(report))).await);
        let statuses: Vec<_> = pages.iter().map(|page| page.status).collect();
        assert_eq!(statuses, [410, 410, 410, 404, 404, 200, 200, 403, 202]);
        pages.iter().map(|page| texts(&page.text)).collect::<Vec<_>>()
    };
    let english = pages("en").await;
    assert!(english[0].contains("This link has expired"));
    assert!(english[1].contains("Its owner has switched it off."));
    for language in TRANSLATIONS {
        let translated = pages(language).await;
        for (page, original) in translated.iter().zip(&english) {
            assert!(page.len() == original.len() && page.is_disjoint(original), "{page:?}");
            assert!(page.iter().all(|text| !text.contains("{}")), "{page:?}");
        }
        assert!(translated[0].is_disjoint(&translated[1]), "{language}");
        assert!(translated[5].iter().any(|text| text.contains("https://short.example/plain")));
    }
}
