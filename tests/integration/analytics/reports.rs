use linnet_domain::LogLine;
use serde_json::{Value, json};

use crate::support::{App, Platform, Shard, address, apply, click_line, get, on_both_platforms};

const NOON: &str = "2030-01-01T12:00:00Z";

fn column(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|entry| entry[field].clone()).collect()
}

#[apply(on_both_platforms)]
async fn days_are_cut_at_the_zones_own_midnight(platform: Platform) {
    // The last moment before the day, its first, its last, and the first after it.
    for (zone, date, moments) in [
        (
            "Asia/Kolkata",
            "2030-01-10",
            ["01-09T18:29:59.999", "01-09T18:30:00", "01-10T18:29:59.999", "01-10T18:30:00"],
        ),
        (
            "Asia/Kathmandu",
            "2030-01-10",
            ["01-09T18:14:59.999", "01-09T18:15:00", "01-10T18:14:59.999", "01-10T18:15:00"],
        ),
        // Days of 23 and 25 hours, and one whose midnight is skipped.
        (
            "America/New_York",
            "2030-03-10",
            ["03-10T04:59:59", "03-10T05:00:00", "03-11T03:59:59", "03-11T04:00:00"],
        ),
        (
            "Europe/Berlin",
            "2030-10-27",
            ["10-26T21:59:59", "10-26T22:00:00", "10-27T22:59:59", "10-27T23:00:00"],
        ),
        (
            "America/Havana",
            "2030-03-10",
            ["03-10T04:59:59", "03-10T05:00:00", "03-11T03:59:59", "03-11T04:00:00"],
        ),
    ] {
        let app = App::start(platform).await;
        app.alias("menu").await;
        let people = moments.map(|moment| click_line("/menu", &format!("2030-{moment}Z")));
        let bots = people.clone().map(|line| LogLine { user_agent: "".into(), ..line });
        app.count(&mut Shard::new("clicks", 0), people.into_iter().chain(bots)).await;

        let day: jiff::civil::Date = date.parse().unwrap();
        let around =
            format!("from={}&to={}&tz={zone}", day.yesterday().unwrap(), day.tomorrow().unwrap());
        let days = &app.read(&format!("/v1/links/menu/stats?{around}")).await["days"];
        assert_eq!(
            [column(days, "clicks"), column(days, "bots")],
            [json!([1, 2, 1]), json!([1, 2, 1])],
            "{zone}"
        );

        let only = format!("from={date}&to={date}&tz={zone}");
        let report = app.read(&format!("/v1/stats?{only}")).await;
        assert_eq!([&report["clicks"], &report["top_links"][0]["clicks"]], [2, 2], "{zone}");
        assert_eq!(app.archived(&only).await.len(), 4, "{zone}");
        assert_eq!(
            [&report["utc_days"]["clicks"], &report["devices"][0]["clicks"]],
            [2, 2],
            "{zone}"
        );
        assert_eq!(json!([report["note"], report["approximate"]]), json!([null, []]), "{zone}");

        // Once its single clicks are gone, a day cannot be divided.
        app.set_time("2031-06-01T00:00:00Z");
        let report = app.read(&format!("/v1/stats?{only}")).await;
        assert_eq!([&report["clicks"], &report["utc_days"]["clicks"]], [2, 4], "{zone}");
        assert!(report["note"].is_string() && report["approximate"][0] == "uniques", "{zone}");
    }
}

#[apply(on_both_platforms)]
async fn uniques_are_exact_for_a_handful_over_days_and_shards(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("menu").await;
    for (shard, time, visitors) in
        [(0, NOON, 0..12), (1, NOON, 8..20), (0, "2030-01-02T12:00:00Z", 15..25)]
    {
        let lines = visitors
            .map(|visitor| LogLine { address: address(visitor), ..click_line("/menu", time) });
        app.count(&mut Shard::new(time, shard), lines).await;
    }
    let report = app.read("/v1/links/menu/stats?from=2030-01-01&to=2030-01-02").await;
    assert_eq!(
        (&report["uniques"], column(&report["days"], "uniques")),
        (&json!(25), json!([20, 10]))
    );
    assert_eq!(report.get("note"), None);
}

#[apply(on_both_platforms)]
async fn uniques_are_within_3_percent_at_100_000_visitors_over_days_and_shards(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("menu").await;
    let next_day = "2030-01-02T12:00:00Z";
    for (shard, time, visitors) in
        [(0, NOON, 0..40_000), (1, NOON, 30_000..70_000), (2, next_day, 60_000..100_000)]
    {
        let line = LogLine { user_agent: "Firefox/140.0".into(), ..click_line("/menu", time) };
        app.count(
            &mut Shard::new("clicks", shard),
            visitors.map(|visitor| LogLine { address: address(visitor), ..line.clone() }),
        )
        .await;
    }
    let report = app.read("/v1/links/menu/stats?from=2030-01-01&to=2030-01-02").await;
    assert_eq!(report["clicks"], 120_000);
    for (estimate, truth, tolerance) in [
        (&report["uniques"], 100_000.0, 0.03),
        (&report["days"][0]["uniques"], 70_000.0, 0.03),
        (&report["countries"][0]["uniques"], 100_000.0, 0.15),
    ] {
        assert!(
            (estimate.as_f64().unwrap() / truth - 1.0).abs() <= tolerance,
            "{estimate} for {truth}"
        );
    }
}

#[apply(on_both_platforms)]
async fn only_the_referrers_host_and_a_real_country_code_become_names(platform: Platform) {
    let cases = [
        ("https://News.Example:8443/private?id=7", "news.example", "de", "DE"),
        ("android-app://com.google.android.gm/", "com.google.android.gm", "JP", "JP"),
        ("https://bücher.example./", "xn--bcher-kva.example", "", "unknown"),
        ("", "direct", "DEU", "unknown"),
        ("https://direct/", "unknown", "é", "unknown"),
        ("http://203.0.113.7/", "unknown", "D\t", "unknown"),
        ("=1+1", "unknown", "=1", "unknown"),
        ("https://a.example\t302\n1893553200.000\t", "unknown", "DE", "DE"),
        (&format!("https://{}.example/", "long.".repeat(20) + "a"), "other", "DE", "DE"),
    ];
    let app = App::start(platform).await;
    app.alias("menu").await;
    let lines = cases.map(|(referrer, _, country, _)| LogLine {
        referrer: referrer.into(),
        country: country.into(),
        ..click_line("/menu", NOON)
    });
    app.count(&mut Shard::new("clicks", 0), lines).await;

    let rows = json!(app.archived("").await);
    assert_eq!(column(&rows, "referrer"), json!(cases.map(|case| case.1)));
    assert_eq!(column(&rows, "country"), json!(cases.map(|case| case.3)));
}

#[apply(on_both_platforms)]
async fn a_workspace_report_leaves_out_other_workspaces_and_anonymous_links(platform: Platform) {
    let app = App::start(platform).await;
    let link = |alias: &str| json!({"url": "example.com", "alias": alias, "tags": ["spring sale"]});
    app.create(link("ours")).await;
    app.send(crate::support::post("/v1/links?workspace=shop", link("theirs")).by_root()).await;
    app.send(crate::support::post("/v1/links", json!({"url": "example.com", "alias": "nobodys"})))
        .await;
    for path in ["/ours", "/theirs", "/theirs", "/nobodys"] {
        app.send(get(path)).await;
    }
    for (query, code, clicks) in [
        ("", "ours", 1),
        ("tag=spring%20sale", "ours", 1),
        ("workspace=shop&tag=spring+sale", "theirs", 2),
    ] {
        let report = app.read(&format!("/v1/stats?{query}")).await;
        assert_eq!(report["clicks"], clicks);
        assert_eq!(report["top_links"], json!([{"code": code, "domain": null, "clicks": clicks}]));
    }
    assert_eq!(app.read("/v1/stats?tag=unused").await["top_links"], json!([]));
    assert_eq!(
        column(&json!(app.archived("workspace=shop").await), "code"),
        json!(["theirs", "theirs"])
    );
}

#[apply(on_both_platforms)]
async fn top_links_have_exact_counts_though_the_workspaces_summary_lost_some(platform: Platform) {
    let app = App::start(platform).await;
    let paths: Vec<_> = (0..60).map(|number| format!("/link{number}")).collect();
    for path in &paths {
        app.alias(&path[1..]).await;
    }
    let mut shard = Shard::new("clicks", 0);
    // The last link's first click is pushed out by 59 busier ones.
    app.count(&mut shard, paths.iter().chain(&paths[..59]).map(|path| click_line(path, NOON)))
        .await;
    app.count(&mut shard, (0..9).map(|_| click_line("/link59", NOON))).await;

    let top = &app.read("/v1/stats").await["top_links"];
    assert_eq!(column(top, "clicks"), json!([10, 2, 2, 2, 2, 2, 2, 2, 2, 2]));
    assert_eq!(top[0]["code"], "link59");
}
