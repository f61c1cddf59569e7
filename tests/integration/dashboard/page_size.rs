//! However much people write, a page stays small.

use linnet_domain::LogLine;
use serde_json::json;

use crate::support::{App, Browser, Platform, ROOT_KEY, Shard, click_line, get, patch, post};

#[tokio::test]
async fn full_pages_are_under_150_kb_with_their_assets() {
    let app = App::start(Platform::Machine).await;
    let url = format!("https://example.com/?{}", "a=b&".repeat(250));
    let tags: Vec<_> =
        (0..10).map(|number| format!("a campaign with a long name {number}")).collect();
    let rules = vec![json!({"countries": ["DE"], "url": "example.com/de"}); 50];
    let variants: Vec<_> =
        (0..10).map(|name| json!({"name": name.to_string(), "url": url, "weight": 1})).collect();
    for number in 0..101 {
        let link = json!({"url": url, "alias": format!("l{number}"), "title": "long ".repeat(100), "tags": tags, "ttl_days": 3, "editable": true});
        app.create(link).await;
        app.send(patch("/v1/links/l0", json!({"url": format!("{url}{number}")})).by_root())
            .await
            .json(200);
        app.key(&format!("workspace-{number}"), "read").await;
        let report =
            json!({"short_url": format!("short.example/l{number}"), "reason": "spam ".repeat(400)});
        app.send(post("/v1/abuse-reports", report)).await;
    }
    app.send(patch("/v1/links/l1", json!({"rules": rules, "variants": variants})).by_root())
        .await
        .json(200);
    let hosts: Vec<_> =
        (0..2000).map(|number| format!("a-phishing-site-{number}.example")).collect();
    app.send(post("/v1/denylist", json!({"hosts": hosts})).by_root()).await.json(200);
    let lines = (0..600_u32).map(|number| LogLine {
        referrer: format!("https://a-referring-site-{}.example/", number % 300).into(),
        country: [number % 26, number / 26]
            .map(|letter| char::from(b'A' + letter as u8))
            .iter()
            .collect::<String>()
            .into(),
        ..click_line("/l1", &format!("2030-01-{:02}T12:00:00Z", 1 + number % 28))
    });
    app.count(&mut Shard::new("stream", 0), lines).await;

    let mut root = Browser::signed_in(&app, ROOT_KEY).await;
    let year = "from=2030-01-01&to=2030-12-31";
    for address in [
        "links",
        "links/l0/history",
        "links/l1/edit",
        &format!("links/l1?{year}"),
        &format!("overview?{year}"),
        "keys",
        "workspaces",
        "abuse",
        "denylist",
    ] {
        let page = root.open(&format!("/app/{address}")).await;
        let mut bytes = page.reply.text.len();
        for asset in page.all("link, script, main img") {
            bytes +=
                root.send(get(asset.attr("href").or(asset.attr("src")).unwrap())).await.text.len();
        }
        println!("{address}: {bytes}");
        assert!(page.reply.status == 200 && bytes < 150_000, "{address} has {bytes} bytes");
    }
}
