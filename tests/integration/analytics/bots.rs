//! Who counts as a person, and what they are said to use. The examples are model-labelled.

use serde_json::json;

use crate::support::{App, BROWSER, Platform, apply, get, on_both_platforms};

const IPHONE: &str = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_1 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko)";
const WEB_VIEW: &str = "Mozilla/5.0 (Linux; Android 14; Pixel 8 Build/AP2A; wv) AppleWebKit/537.36 (KHTML, like Gecko) \
    Version/4.0 Chrome/130.0.0.0 Mobile Safari/537.36";

fn chrome(platform: &str, rest: &str) -> String {
    format!(
        "Mozilla/5.0 ({platform}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/130.0.0.0 {rest}"
    )
}

#[apply(on_both_platforms)]
async fn a_preview_and_a_person_are_both_redirected_and_counted_apart(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("menu").await;
    for agent in ["facebookexternalhit/1.1", BROWSER] {
        app.send(get("/menu").header("user-agent", agent))
            .await
            .assert_redirects_to("https://example.com/menu");
    }
    let stats = app.read("/v1/links/menu/stats").await;
    assert_eq!(
        [&stats["clicks"], &stats["bots"], &stats["uniques"], &stats["days"][29]["bots"]],
        [1; 4]
    );
    assert_eq!(stats["browsers"], json!([{"name": "Firefox", "clicks": 1}]));
    assert_eq!(app.clicks("menu").await, 1);
}

#[test]
fn previews_crawlers_monitors_and_scripts_are_bots() {
    for agent in [
        "",
        " ",
        "Mozilla/5.0",
        "Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)",
        "WhatsApp/2.24.20.89 A",
        "TelegramBot (like TwitterBot)",
        "Mozilla/5.0 (Macintosh) AppleWebKit/601.2.4 (KHTML, like Gecko) Safari/601.2.4 facebookexternalhit/1.1 Facebot Twitterbot/1.0",
        "Mozilla/5.0 (Windows NT 6.1; WOW64) SkypeUriPreview Preview/0.5",
        "Microsoft Office Existence Discovery",
        "NetworkingExtension/8620.2.4.10.8 Network/4277.82.1 iOS/18.3.1",
        "curl/8.5.0",
        "python-requests/2.32.3",
        "Go-http-client/2.0",
        "Mozilla/5.0 (Windows NT 10.0; Microsoft Windows 10.0.19045; en-US) PowerShell/7.4.1",
        "Mozilla/5.0 (compatible; NobodyHasListedThis/1.0)",
        &chrome("X11; Linux x86_64", "Safari/537.36 BrandNewCrawler/0.1"),
        &chrome("X11; Linux x86_64", "Safari/537.36").replace("Chrome", "HeadlessChrome"),
        &chrome("X11; Linux x86_64", "Safari/537.36 GTmetrix"),
    ] {
        assert!(linnet_clicks::is_bot(agent), "{agent:?}");
    }
}

#[test]
fn embedded_browsers_odd_model_names_and_old_internet_explorer_are_people() {
    for agent in [
        &format!("{WEB_VIEW} ShopMonitor/4.2"),
        &format!("{IPHONE} Mobile/15E148 BarcodeScanner/3.1"),
        &chrome("Linux; Android 11; CUBOT_X30", "Mobile Safari/537.36"),
        &chrome("Linux; Android 9; Discovery Scan 5 Build/PPR1", "Mobile Safari/537.36"),
        "Mozilla/4.0 (compatible; MSIE 8.0; Windows NT 6.1; Trident/4.0; SLCC2; .NET CLR 2.0.50727; InfoPath.3)",
        "Mozilla/5.0 (compatible; MSIE 10.0; Windows NT 6.2; Trident/6.0)",
    ] {
        assert!(!linnet_clicks::is_bot(agent), "{agent:?}");
    }
}

#[apply(on_both_platforms)]
async fn browsers_and_in_app_browsers_are_people_with_their_software_named(platform: Platform) {
    let cases = [
        (chrome("Windows NT 10.0; Win64; x64", "Safari/537.36"), ["desktop", "Chrome", "Windows"]),
        (
            chrome("Macintosh; Intel Mac OS X 10_15_7", "Safari/537.36 Edg/130.0"),
            ["desktop", "Edge", "macOS"],
        ),
        (chrome("X11; CrOS x86_64 14541.0.0", "Safari/537.36"), ["desktop", "Chrome", "ChromeOS"]),
        (
            chrome("Linux; Android 13; CUBOT KING KONG", "Mobile Safari/537.36"),
            ["mobile", "Chrome", "Android"],
        ),
        (
            chrome("Linux; Android 14; SM-X710", "SamsungBrowser/26.0 Safari/537.36"),
            ["tablet", "Samsung Internet", "Android"],
        ),
        (chrome("SMART-TV; Linux; Tizen 7.0", "TV Safari/537.36"), ["other", "Chrome", "Linux"]),
        (
            chrome("Windows NT 10.0", "Electron/33.2.0 Safari/537.36 Sonic Slack_SSB/4.41"),
            ["desktop", "Web view", "Windows"],
        ),
        (format!("{IPHONE} Version/18.1 Mobile/15E148 Safari/604.1"), ["mobile", "Safari", "iOS"]),
        (
            format!("{IPHONE} CriOS/130.0 Mobile/15E148 Safari/604.1").replace("iPhone", "iPad"),
            ["tablet", "Chrome", "iOS"],
        ),
        (format!("{IPHONE} Mobile/15E148"), ["mobile", "Web view", "iOS"]),
        (
            format!("{IPHONE} Mobile/22B83 Instagram 355.0.0.20.97 (iPhone15,2; iOS 18_1)"),
            ["mobile", "Instagram", "iOS"],
        ),
        (format!("{IPHONE} Mobile/22B83 [FBAN/FBIOS;FBAV/489.0]"), ["mobile", "Facebook", "iOS"]),
        (format!("{IPHONE} Mobile/15E148 [LinkedInApp]/9.30"), ["mobile", "LinkedIn", "iOS"]),
        (format!("{IPHONE} Mobile/22B83 Twitter for iPhone/10.65"), ["mobile", "X", "iOS"]),
        (format!("{IPHONE} Mobile/15E148 [Pinterest/iOS]"), ["mobile", "Pinterest", "iOS"]),
        (
            format!(
                "{IPHONE} Version/18.1 Mobile/15E148 Snapchat/13.15 (like Safari/8619.2, panda)"
            ),
            ["mobile", "Snapchat", "iOS"],
        ),
        (
            format!("{WEB_VIEW} musical_ly_2023701040 BytedanceWebview/d8a21c6"),
            ["mobile", "TikTok", "Android"],
        ),
        (format!("{WEB_VIEW} MicroMessenger/8.0.53 NetType/WIFI"), ["mobile", "WeChat", "Android"]),
        (format!("{WEB_VIEW} Viber/23.9"), ["mobile", "Web view", "Android"]),
    ];
    let app = App::start(platform).await;
    app.alias("menu").await;
    for (agent, _) in &cases {
        app.send(get("/menu").header("user-agent", agent)).await;
    }
    let rows = app.archived("").await;
    assert_eq!(rows.len(), cases.len());
    for (row, (agent, expected)) in rows.iter().zip(cases) {
        assert_eq!(row["bot"], false, "{agent}");
        assert_eq!([&row["device"], &row["browser"], &row["system"]], expected, "{agent}");
    }
}
