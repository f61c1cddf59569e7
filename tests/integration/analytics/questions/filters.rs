use linnet_domain::LogLine;
use serde_json::json;

use super::{NOON, PHONE, counts};
use crate::support::{
    App, Browser, Platform, ROOT_KEY, Shard, address, apply, click_line, get, on_both_platforms,
    patch, post,
};

/// Two clicks from Germany, of which one is on a phone, and one on a phone from Austria.
async fn three_clicks(platform: Platform) -> App {
    let app = App::start(platform).await;
    app.create(
        json!({"url": "example.com/menu", "alias": "menu", "title": "Lunch", "tags": ["print"]}),
    )
    .await;
    let line = click_line("/menu", NOON);
    let phone = LogLine { user_agent: PHONE.into(), address: address(1), ..line.clone() };
    app.count(
        &mut Shard::new("clicks", 0),
        [line, phone.clone(), LogLine { country: "AT".into(), ..phone }],
    )
    .await;
    app
}

#[apply(on_both_platforms)]
async fn filters_must_all_match_repeats_are_alternatives_and_a_slip_is_named(platform: Platform) {
    let app = three_clicks(platform).await;
    for (query, clicks) in [
        ("country=de&device=Mobile", 1),
        ("country=DE&country=AT", 3),
        ("domain=short.example&via=link", 3),
        ("tag=print&tag=web&utm_source=none", 3),
        ("via=qr", 0),
    ] {
        assert_eq!(app.read(&format!("/v1/stats?{query}")).await["clicks"], clicks, "{query}");
        assert_eq!(app.archived(query).await.len(), clicks, "{query}");
    }
    for (query, cause) in
        [("country=Germany", "two letters"), ("device=phone", "mobile"), ("city=Bonn", "city")]
    {
        app.send(get(&format!("/v1/stats?{query}")).by_root()).await.assert_problem(
            400,
            "invalid_query",
            cause,
        );
        let page = Browser::signed_in(&app, ROOT_KEY)
            .await
            .send(get(&format!("/app/overview?{query}")))
            .await;
        assert!(page.status == 400 && page.text.contains(cause), "{query}");
    }
}

#[tokio::test]
async fn a_row_narrows_the_page_a_chip_widens_it_and_a_top_link_keeps_both() {
    let app = three_clicks(Platform::Machine).await;
    app.set_time("2030-01-09T12:00:00Z");
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    let mut page = browser.open("/app/overview").await;
    for (step, clicks) in [
        ("a[href*=last_week]", "3"),
        ("a[href*='country=DE']", "2"),
        (".bars a[href*='device=mobile']", "1"),
        (".chips a[aria-label*=Germany]", "2"),
        (".wide a", "2"),
    ] {
        page = browser.open(page.attribute(step, "href")).await;
        assert_eq!(
            [page.text(".totals .clicks dd"), page.text(".segments [aria-current]")],
            [clicks, "Last week"],
            "{step}"
        );
    }
    assert_eq!([page.text("h1"), page.text(".chips")], ["short.example/menu", "Device: Phone"]);
    let last_month = app.read("/v1/stats?period=last_month").await;
    assert_eq!(json!([last_month["from"], last_month["to"]]), json!(["2029-12-01", "2029-12-31"]));
}

#[tokio::test]
async fn an_unfiltered_report_reads_no_single_clicks() {
    let app = three_clicks(Platform::Aws).await;
    let operations = app.network().watch();
    for path in ["/v1/stats?compare=previous", "/v1/stats?tag=print", "/v1/links/menu/stats"] {
        assert_eq!(app.read(path).await["clicks"], 3);
    }
    assert!(operations.lock().unwrap().iter().all(|name| !name.contains("Object")));
}

#[apply(on_both_platforms)]
async fn past_the_limit_a_filtered_report_is_refused_with_advice(platform: Platform) {
    let mut app = three_clicks(platform).await;
    app.archive.max_scanned = 2;
    app.redeploy(|_| {});
    app.send(get("/v1/stats?country=DE").by_root()).await.assert_problem(
        400,
        "too_many_clicks",
        "fewer days",
    );
    assert_eq!(app.read("/v1/stats").await["clicks"], 3);
}

#[apply(on_both_platforms)]
async fn long_lists_are_exact_while_their_clicks_are_kept_and_marked_afterwards(
    platform: Platform,
) {
    let app = App::start(platform).await;
    let mut shard = Shard::new("clicks", 0);
    let countries: Vec<_> = ('A'..='G')
        .flat_map(|first| ('A'..='E').map(move |second| format!("{first}{second}")))
        .collect();
    let paths: Vec<_> = (0..26).map(|number| format!("/link{number}")).collect();
    for path in &paths {
        app.create(json!({"url": "example.com", "alias": path[1..], "tags": [path[1..]]})).await;
    }
    for _ in 0..3 {
        let lines = countries
            .iter()
            .zip(paths.iter().cycle())
            .map(|(country, path)| LogLine { country: country.into(), ..click_line(path, NOON) });
        app.count(&mut shard, lines).await;
    }
    let report = app.read("/v1/stats").await;
    assert_eq!(
        json!([
            report["approximate"],
            counts(&report["countries"])["GE"],
            counts(&report["tags"])["link25"]
        ]),
        json!([[], 3, 3])
    );

    app.set_time("2030-05-01T12:00:00Z");
    app.tidy().await.unwrap();
    assert_eq!(
        app.read("/v1/stats?from=2030-01-01").await["approximate"],
        json!(["countries", "tags"])
    );
    let filtered = app.read("/v1/stats?from=2030-01-01&country=GE&compare=previous").await;
    assert_eq!(
        json!([filtered["clicks"], filtered["covers_from"], filtered["previous"]]),
        json!([0, "2030-01-31", null])
    );
}

#[apply(on_both_platforms)]
async fn a_filtered_report_says_when_clicks_have_been_erased(platform: Platform) {
    let app = three_clicks(platform).await;
    app.send(post("/v1/erasures", json!({"ip": address(1)})).by_root()).await.json(200);
    let report = app.read("/v1/stats?country=DE").await;
    assert_eq!(
        json!([report["clicks"], report["approximate"]]),
        json!([1, ["clicks", "links_clicked"]])
    );
}

#[apply(on_both_platforms)]
async fn large_packs_are_read_in_parts_and_a_flipped_bit_is_an_error(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("menu").await;
    app.alias("rare").await;
    let mut shard = Shard::new("clicks", 0);
    for record in 0..4 {
        let line = |number: u32| LogLine {
            address: address(record * 4500 + number),
            ..click_line(if number.is_multiple_of(900) { "/rare?qr=1" } else { "/menu" }, NOON)
        };
        shard.put((0..4500).map(|number| line(number).to_string()).collect::<String>());
    }
    app.line_counter().count_records(&shard.batch(..)).await.unwrap();
    app.set_time("2030-01-03T12:00:00Z");
    app.tidy().await.unwrap();
    let all = app.read("/v1/stats").await;
    let mut filtered = app.read("/v1/stats?utm_source=none").await;
    // No report of a campaign knows how many links it has.
    filtered["links"] = json!(2);
    assert_eq!((&all["clicks"], &all), (&json!(18_000), &filtered));
    assert_eq!(app.read("/v1/links/rare/stats?via=qr").await["clicks"], 20);
    assert_eq!(app.archived("code=rare&limit=7").await.len(), 20);

    let [pack] = &crate::support::files_in(&app.folder.path().join("clicks"))[..] else {
        panic!("one pack")
    };
    let mut bytes = std::fs::read(pack).unwrap();
    bytes[2000] ^= 1;
    std::fs::write(pack, bytes).unwrap();
    app.send(get("/v1/stats?country=DE").by_root()).await.assert_problem(
        500,
        "damaged_data",
        ".parquet",
    );
}

#[apply(on_both_platforms)]
async fn missing_links_go_by_the_zone_leave_the_list_once_anything_answers_and_download(
    platform: Platform,
) {
    let app = App::start(platform).await;
    let miss = |path| LogLine { status: 404, ..click_line(path, NOON) };
    app.count(&mut Shard::new("clicks", 0), ["/MENU", "/docs/faq", "/flyer"].map(miss)).await;
    app.send(patch("/v1/workspaces/default", json!({"time_zone": "Pacific/Auckland"})).by_root())
        .await
        .json(200);
    app.alias("menu").await;
    app.create(json!({"url": "example.com", "alias": "docs", "forward_path": true})).await;
    assert_eq!(app.read("/v1/misses?from=2030-01-01&to=2030-01-01").await["misses"], json!([]));
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    let page = browser.open("/app/misses?from=2030-01-02&to=2030-01-02").await;
    assert_eq!(
        browser.send(get(page.attribute("a[href*='codes.csv']", "href"))).await.text,
        "code,visits\nflyer,1\n"
    );
}
