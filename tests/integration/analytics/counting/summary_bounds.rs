//! What counting and reporting cost, whatever visitors send.

use linnet_domain::LogLine;
use linnet_store::backend::{Table, Value as Stored};
use serde_json::{Value, json};

use crate::support::{
    App, Platform, Shard, address, apply, click_line, files_in, on_both_platforms,
};

const NOON: &str = "2030-01-01T12:00:00Z";

/// By DynamoDB's rules, with each number as long as a count of ten billion.
fn size(value: &Stored) -> usize {
    match value {
        Stored::String(text) => text.as_bytes().len(),
        Stored::Integer(_) => 6,
        Stored::Binary(bytes) => bytes.len(),
        Stored::Array(list) => 3 + list.iter().map(|value| 1 + size(value)).sum::<usize>(),
        Stored::Map(map) => {
            3 + map.iter().map(|(name, value)| 1 + size(name) + size(value)).sum::<usize>()
        }
        _ => 1,
    }
}

async fn largest_summary(app: &App) -> usize {
    let items = app.items(Table::Summaries).await.into_iter();
    let sizes = items
        .map(|item| item.key.partition.len() + item.key.sort.len() + size(&item.unpack().unwrap()));
    sizes.max().unwrap()
}

fn total(shares: &Value) -> u64 {
    shares.as_array().unwrap().iter().map(|share| share["clicks"].as_u64().unwrap()).sum()
}

#[tokio::test]
async fn a_batch_of_10_000_clicks_on_one_link_costs_six_writes() {
    let app = App::on_aws().await;
    app.alias("viral").await;
    let mut shard = Shard::new("clicks", 0);
    let lines = |count| {
        (0..count)
            .map(|visitor| LogLine { address: address(visitor), ..click_line("/viral", NOON) })
    };
    app.count(&mut shard, lines(300)).await;
    app.network().take_calls();
    app.count(&mut shard, lines(10_000)).await;

    let mut operations = app.network().take_operations();
    operations.sort();
    assert_eq!(
        operations,
        [["BatchGetItem"; 6].as_slice(), &["GetItem"; 2], &["PutItem"; 5], &["Query"; 2]].concat()
    );
    assert_eq!(files_in(&app.folder.path().join("clicks")).len(), 2);
    assert_eq!(app.clicks("viral").await, 10_300);
}

#[apply(on_both_platforms)]
async fn a_quiet_links_summary_is_under_1_kb(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("menu").await;
    let lines = (0..8).map(|visitor| LogLine {
        address: address(visitor),
        country: ["DE", "FR", "US"][visitor as usize % 3].into(),
        referrer: ["", "https://news.example/"][visitor as usize % 2].into(),
        ..click_line("/menu", &format!("2030-01-01T1{visitor}:00:00Z"))
    });
    app.count(&mut Shard::new("clicks", 0), lines).await;
    assert!(largest_summary(&app).await < 1_000);
}

#[tokio::test]
async fn with_100_000_referrers_and_every_other_part_full_a_summary_is_under_16_kb() {
    let app = App::start(Platform::Machine).await;
    let paths: Vec<_> = (0..40).map(|number| format!("/link{number}")).collect();
    for path in &paths {
        app.create(json!({"url": "example.com", "alias": path[1..], "tags": ["𝒜".repeat(64)]}))
            .await;
    }
    let browsers = "Instagram FBAN/ TikTok LinkedInApp Twitter Snapchat Pinterest MicroMessenger _Line/ _GSA/ Edg/ OPR/ \
        SamsungBrowser YaBrowser UCBrowser Ddg/ Firefox/ MSIE Electron/ Chrome/ Safari/ none";
    let platforms = ["Windows NT", "iPhone", "iPad", "Android", "CrOS", "Macintosh", "X11", "TV"];
    let agents: Vec<_> = (browsers.split(' ').zip(platforms.iter().cycle()))
        .map(|(browser, platform)| {
            format!("({platform}) (KHTML) {} fb_iab", browser.replace('_', " "))
        })
        .chain(["bot".to_owned()])
        .collect();
    let midnight: jiff::Timestamp = "2030-01-01T00:00:00Z".parse().unwrap();
    let line = |number: u32| LogLine {
        at: midnight + jiff::SignedDuration::from_mins(15 * i64::from(number % 96)),
        address: address(number),
        user_agent: agents[number as usize % agents.len()].as_str().into(),
        referrer: format!("https://{number:056}.example").into(),
        country: [number % 11, number % 26]
            .map(|letter| char::from(b'A' + letter as u8))
            .iter()
            .collect::<String>()
            .into(),
        ..click_line(
            &paths[if number.is_multiple_of(7) { number as usize % paths.len() } else { 0 }],
            NOON,
        )
    };
    app.count(&mut Shard::new("old", 0), (0..5_000).map(line)).await;
    app.count(&mut Shard::new("new", 0), (5_000..105_000).map(line)).await;

    let largest = largest_summary(&app).await;
    assert!(largest < 16_000, "{largest}");
    for path in ["/v1/stats", "/v1/links/link0/stats"] {
        let report = app.read(path).await;
        for breakdown in ["countries", "referrers", "devices", "browsers", "systems"] {
            assert_eq!(report["clicks"], total(&report[breakdown]), "{path} {breakdown}");
        }
        assert_eq!(report["referrers"][250]["name"], "other");
    }
    assert!(app.read("/v1/stats").await["clicks"].as_u64() >= Some(100_000));
}

#[apply(on_both_platforms)]
async fn a_referrer_that_turns_busy_late_gets_a_place_one_click_at_a_time(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("menu").await;
    let from = |host: String| LogLine {
        referrer: format!("https://{host}.example").into(),
        ..click_line("/menu", NOON)
    };
    let mut shard = Shard::new("clicks", 0);
    app.count(&mut shard, (0..300).map(|number| from(format!("noise{}", number % 100)))).await;
    for _ in 0..6 {
        app.count(&mut shard, [from("news".into())]).await;
    }
    let referrers = &app.read("/v1/links/menu/stats").await["referrers"];
    assert_eq!(
        (&referrers[0], total(referrers)),
        (&json!({"name": "news.example", "clicks": 6}), 306)
    );
}

#[tokio::test]
async fn a_reports_reads_grow_with_neither_clicks_nor_links() {
    let mut costs = Vec::new();
    for (links, clicks_each) in [(25, 1), (100, 40)] {
        let app = App::on_aws().await;
        let paths: Vec<_> = (0..links).map(|number| format!("/link{number}")).collect();
        for path in &paths {
            app.alias(&path[1..]).await;
        }
        let lines =
            paths.iter().cycle().take(links * clicks_each).map(|path| click_line(path, NOON));
        app.count(&mut Shard::new("clicks", 0), lines).await;
        // With the archive gone, a report that read it would come up short.
        std::fs::remove_dir_all(app.folder.path().join("clicks")).unwrap();

        app.network().take_calls();
        assert_eq!(app.read("/v1/stats").await["clicks"], links * clicks_each);
        assert_eq!(app.read("/v1/links/link0/stats").await["clicks"], clicks_each);
        costs.push((
            app.network().take_operations(),
            app.rows(Table::Summaries).await.len() - links,
        ));
    }
    assert_eq!(costs[0], costs[1]);
}
