use linnet_domain::LogLine;
use linnet_runtime::Metric;
use serde_json::json;

use crate::support::{
    App, BROWSER, Fault, Platform, Shard, apply, click_line, get, on_both_platforms, request,
};

#[apply(on_both_platforms)]
async fn stats_list_the_last_30_days_without_gaps(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("menu").await;
    for time in ["2030-01-01T23:59:59Z", "2030-01-03T00:00:00Z", "2030-01-03T12:00:00Z"] {
        app.set_time(time);
        app.send(get("/menu")).await;
    }
    let stats = app.read("/v1/links/menu/stats").await;
    let days: Vec<_> = stats["days"]
        .as_array()
        .unwrap()
        .iter()
        .map(|day| json!([day["date"], day["clicks"]]))
        .collect();
    assert_eq!((days.len(), &stats["clicks"]), (30, &json!(3)));
    assert_eq!(
        days[27..],
        [json!(["2030-01-01", 1]), json!(["2030-01-02", 0]), json!(["2030-01-03", 2])]
    );
    assert_eq!(app.read("/v1/links/menu/stats?from=2030-01-02&to=2030-01-02").await["clicks"], 0);
}

#[apply(on_both_platforms)]
async fn a_click_falls_on_the_reports_own_day(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("menu").await;
    app.set_time("2030-01-02T03:00:00Z");
    app.send(get("/menu")).await;
    let stats =
        app.read("/v1/links/menu/stats?from=2030-01-01&to=2030-01-02&tz=America/New_York").await;
    assert_eq!((&stats["days"][0]["clicks"], &stats["days"][1]["clicks"]), (&json!(1), &json!(0)));
}

#[apply(on_both_platforms)]
async fn a_bad_range_is_a_400_that_names_it(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("menu").await;
    for (query, cause) in [
        ("from=01/02/2030", "from must be a date"),
        ("to=2030-02-30", "to must be a date"),
        ("to=2030-01-01T10:00:00Z", "to must be a date"),
        ("to=9999-12-31", "to must be a date"),
        ("from=2030-01-02&to=2030-01-01", "is after to"),
        ("from=2028-01-01&to=2029-01-01", "367 days"),
        ("tz=Mars/Olympus", "tz must be an IANA time zone"),
        ("tz=Etc/Unknown", "tz must be an IANA time zone"),
    ] {
        let reply = app.send(get(&format!("/v1/links/menu/stats?{query}")).by_root()).await;
        reply.assert_problem(400, "invalid_range", cause);
    }
}

#[apply(on_both_platforms)]
async fn heads_and_expansions_are_not_clicks(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("menu").await;
    for call in [
        request("HEAD", "/menu"),
        request("HEAD", "/menu"),
        request("HEAD", "/menu"),
        get("/v1/links/menu"),
    ] {
        app.send(call).await.assert_redirects_to("https://example.com/menu");
    }
    assert_eq!(app.clicks("menu").await, 0);
}

#[apply(on_both_platforms)]
async fn awkward_headers_are_redirected_and_counted(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("menu").await;
    for call in [
        get("/menu").header("referer", format!("https://news.example/{}", "a".repeat(3_000))),
        get("/menu").header("user-agent", format!("{BROWSER}\tTabbed")),
        get("/menu").header("user-agent", [BROWSER.as_bytes(), b" caf\xE9"].concat()),
    ] {
        assert_eq!(app.send(call).await.status, 302);
    }
    assert_eq!((app.clicks("menu").await, app.metric(Metric::LinesUnparsed)), (3, 0));
}

#[apply(on_both_platforms)]
async fn a_click_is_not_given_to_a_link_made_after_it(platform: Platform) {
    let app = App::start(platform).await;
    app.set_time("2030-01-01T12:00:00Z");
    app.alias("late").await;
    let mut shard = Shard::new("clicks", 0);
    shard.put(click_line("/late", "2030-01-01T11:59:59.999Z").to_string());
    shard.put(click_line("/late", "2030-01-01T12:00:00Z").to_string());
    app.line_counter().count_records(&shard.batch(..)).await.unwrap();
    assert_eq!((app.clicks("late").await, app.metric(Metric::ClicksUnmatched)), (1, 1));
}

#[tokio::test]
async fn a_click_with_no_link_is_reported_once_though_its_batch_comes_twice() {
    let app = App::on_aws().await;
    app.alias("menu").await;
    let [mut event, other] = [(0, "/unknown"), (1, "/menu")].map(|(number, path)| {
        let mut shard = Shard::new("clicks", number);
        shard.put(click_line(path, "2030-01-01T12:00:00Z").to_string());
        shard.batch(..)
    });
    event.records.extend(other.records);
    app.network().fail("PutItem", usize::MAX, Fault::Unreachable);
    app.line_counter().count_records(&event).await.unwrap_err();
    app.network().heal();
    app.line_counter().count_records(&event).await.unwrap();
    assert_eq!((app.clicks("menu").await, app.metric(Metric::ClicksUnmatched)), (1, 1));
}

#[apply(on_both_platforms)]
async fn a_broken_huge_or_foreign_line_is_skipped_and_reported(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("menu").await;
    let good = click_line("/menu", "2030-01-01T10:00:00Z").to_string();
    let mut shard = Shard::new("clicks", 0);
    shard.put(format!("{{\"foreign\": true}}\n{good}{}", &good[..40]));
    shard.put(b"\xFF\xFE\x00");
    shard.put(good.replace("Firefox", &"x".repeat(500_000)));
    shard.put(good.replacen("1893", "soon", 1));
    shard.put(good);
    app.line_counter().count_records(&shard.batch(..)).await.unwrap();
    assert_eq!((app.clicks("menu").await, app.metric(Metric::LinesUnparsed)), (2, 5));
}

#[tokio::test]
async fn counted_records_are_dropped_from_the_embedded_stream() {
    let app = App::on_aws().await;
    app.alias("menu").await;
    app.send(get("/menu")).await;
    assert!(app.count_batch().await.unwrap());
    assert!(!app.count_batch().await.unwrap());
}

/// Two calls of the embedded stream at once can deadlock their thread, and then this never ends.
#[tokio::test]
async fn the_stream_takes_puts_while_it_is_being_read() {
    let app = App::on_aws().await;
    app.alias("menu").await;
    let visits = async {
        for _ in 0..600 {
            app.send(get("/menu")).await;
        }
    };
    let polls = async {
        for _ in 0..100 {
            app.count_batch().await.unwrap();
        }
    };
    tokio::join!(visits, polls);
    assert_eq!(app.clicks("menu").await, 600);
}

#[tokio::test]
async fn a_batch_with_more_paths_than_are_held_at_once_is_counted_whole_and_once() {
    let app = App::start(Platform::Machine).await;
    app.alias("menu").await;
    let mut shard = Shard::new("clicks", 0);
    let at = "2030-01-01T10:00:00Z";
    let padding = "a".repeat(200);
    for record in 0..26 {
        let paths =
            (0..900).map(|number| format!("/gone-{record}-{number}")).chain(["/menu".to_owned()]);
        let line = |path: String| {
            LogLine { referrer: (&padding).into(), ..click_line(&path, at) }.to_string()
        };
        shard.put(paths.map(line).collect::<String>());
    }
    for range in [0..7, 0..26, 3..26] {
        app.line_counter().count_records(&shard.batch(range)).await.unwrap();
    }
    assert_eq!((app.clicks("menu").await, app.archived("").await.len()), (26, 26));
}
