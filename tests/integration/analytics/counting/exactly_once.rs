//! However batches are replayed, cut or partly failed, reports equal a plain count of the lines.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use jiff::ToSpan;
use jiff::civil::date;
use linnet_domain::LogLine;
use linnet_store::backend::Table;
use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::support::{
    App, BROWSER, Fault, LogBucket, Shard, Work, address, click_line, interleave,
};

const LINKS: [(&str, &[&str]); 3] = [("a", &["red", "blue"]), ("b", &["red"]), ("c", &[])];
/// Each path, with the link that it leads to.
const PATHS: [(&str, Option<&str>); 5] = [
    ("/a", Some("a")),
    ("/A.", Some("a")),
    ("/b", Some("b")),
    ("/c/", Some("c")),
    ("/unknown", None),
];
/// Each user agent, with the device, browser and system of a person.
const AGENTS: [(&str, Option<[&str; 3]>); 3] = [
    (BROWSER, Some(["desktop", "Firefox", "Linux"])),
    (
        "Mozilla/5.0 (iPhone) AppleWebKit/605.1.15 Version/18.0 Mobile/15E148 Safari/604.1",
        Some(["mobile", "Safari", "iOS"]),
    ),
    ("curl/8.5.0", None),
];
const COUNTRIES: [(&str, &str); 3] = [("DE", "DE"), ("JP", "JP"), ("", "unknown")];
const REFERRERS: [(&str, &str); 3] = [
    ("https://news.example/1", "news.example"),
    ("https://t.example", "t.example"),
    ("", "direct"),
];
const DAYS: [&str; 2] = ["2030-01-01", "2030-01-02"];
const RANGE: &str = "from=2030-01-01&to=2030-06-30";

#[tokio::test]
async fn reports_and_the_archive_equal_a_plain_count_of_the_lines() {
    for seed in 0..2 {
        let mut rng = StdRng::seed_from_u64(seed);
        let app = App::on_aws().await;
        for (alias, tags) in LINKS {
            app.create(json!({"url": "example.com", "alias": alias, "tags": tags})).await;
        }
        // Shard 0 is split into 2 and 3. Then a new stream reuses a shard id and its sequence numbers.
        let mut before = [Shard::new("old", 0), Shard::new("old", 1)];
        let mut after = [Shard::new("old", 2), Shard::new("old", 3), Shard::new("new", 1)];
        let clicks: Vec<_> =
            before.iter_mut().chain(&mut after).flat_map(|shard| fill(shard, &mut rng)).collect();

        break_calls_at_random(&app, seed, &["PutItem"]);
        deliver_badly(&app, &before, &mut rng).await;
        deliver_badly(&app, &after, &mut rng).await;
        app.network().heal();
        app.network().land_delayed().await;
        app.line_counter().count_records(&before[1].batch(2..)).await.unwrap();

        assert_counted(&app, &clicks, seed).await;
    }
}

#[tokio::test]
async fn so_do_those_of_links_that_fill_their_heads_and_turn_busy_over_months() {
    let mut kinds = BTreeSet::new();
    for seed in 0..3 {
        let mut rng = StdRng::seed_from_u64(seed);
        let app = App::on_aws().await;
        for (alias, tags) in LINKS {
            app.create(json!({"url": "example.com", "alias": alias, "tags": tags})).await;
        }
        let mut shard = Shard::new("clicks", 0);
        let mut clicks = Vec::new();
        for day in (0..120).step_by(2) {
            // Some come a day late, and now and then there is a rush.
            let days = [day + 1, day + 2].map(|day| (date(2029, 12, 31) + day.days()).to_string());
            let lines = if rng.random_bool(0.05) { 40..60 } else { 1..5 };
            clicks.extend(put_record(&mut shard, &mut rng, &days, lines, &long_referrers()));
        }

        break_calls_at_random(&app, seed, &["PutItem"]);
        deliver_badly(&app, std::slice::from_ref(&shard), &mut rng).await;
        app.network().heal();
        app.network().land_delayed().await;
        app.line_counter().count_records(&shard.batch(20..)).await.unwrap();

        assert_counted(&app, &clicks, seed).await;
        let items = app.items(Table::Summaries).await.into_iter();
        let of_links = items.filter(|item| item.key.partition.starts_with("link#"));
        kinds.extend(of_links.map(|item| item.key.sort[..4].to_owned()));
    }
    assert_eq!(kinds, ["all#", "all+", "day#", "quie"].map(str::to_owned).into());
}

/// Each with its name in a report. A dozen fill a head.
fn long_referrers() -> Vec<(String, String)> {
    let hosts = (0..25).map(|number| format!("{number:052}.example"));
    hosts.map(|host| (format!("https://{host}/"), host)).collect()
}

#[tokio::test]
async fn so_do_those_from_log_files_that_come_late_twice_and_out_of_order() {
    for seed in 0..4 {
        let app = App::on_aws().await;
        let mut rng = StdRng::seed_from_u64(seed);
        for (alias, tags) in LINKS {
            app.create(json!({"url": "example.com", "alias": alias, "tags": tags})).await;
        }
        let bucket = LogBucket::new(&app);
        let mut source = Shard::new("unused", 0);
        let clicks = [fill(&mut source, &mut rng), fill(&mut source, &mut rng)].concat();
        // A line that is always there makes a file one of ours, and the only one of its kind.
        let files = source.records.iter().enumerate().map(|(number, record)| {
            let line = LogLine {
                status: 410,
                ..click_line("/a", &format!("2030-01-01T10:00:{number:02}Z"))
            };
            (
                format!("{number}.gz"),
                format!("{line}{}", str::from_utf8(&record.kinesis.data).unwrap()),
            )
        });
        let mut deliveries: Vec<_> = files.into_iter().collect();
        for (name, lines) in deliveries.sample(&mut rng, 8).cloned().collect::<Vec<_>>() {
            deliveries
                .push((if rng.random_bool(0.5) { name } else { format!("copy-of-{name}") }, lines));
        }
        deliveries.shuffle(&mut rng);

        break_calls_at_random(
            &app,
            seed,
            &["PutItem", "TransactWriteItems", "GetObject", "PutObject", "DeleteObject"],
        );
        for arriving in deliveries.chunks(3) {
            arriving.iter().for_each(|(name, lines)| bucket.deliver(name, lines));
            // Two runs overlap, and either may crash.
            let runs = [(); 2].map(|()| Work::new(bucket.count(&app), true));
            interleave(&app, runs.into(), &mut rng).await;
            if rng.random_bool(0.4) {
                app.land_delayed().await;
                bucket.files.land_delayed().await;
            }
        }
        app.network().heal();
        bucket.count(&app).await.unwrap();
        app.land_delayed().await;
        bucket.files.land_delayed().await;
        bucket.count(&app).await.unwrap();
        assert_eq!(bucket.names(), [""; 0], "seed {seed}");
        assert_counted(&app, &clicks, seed).await;
    }
}

async fn assert_counted(app: &App, clicks: &[Value], seed: u64) {
    let archived = app.archived(&format!("{RANGE}&limit=17")).await;
    for (path, codes) in [
        ("links/a/stats?", "a"),
        ("links/b/stats?", "b"),
        ("links/c/stats?", "c"),
        ("stats?tag=red&", "ab"),
        ("stats?tag=blue&", "a"),
        ("stats?", "abc"),
    ] {
        let report = app.read(&format!("/v1/{path}{RANGE}")).await;
        let expected = plain_count(clicks, codes);
        assert_eq!(figures(&report), expected, "seed {seed}, {path}");
        assert_eq!(plain_count(&archived, codes), expected, "seed {seed}, the archive of {codes}");
        for top in report["top_links"].as_array().into_iter().flatten() {
            assert_eq!(
                top["clicks"],
                plain_count(clicks, top["code"].as_str().unwrap())["clicks"],
                "seed {seed}"
            );
        }
    }
    for (code, _) in LINKS {
        assert_eq!(app.clicks(code).await, plain_count(clicks, code)["clicks"], "seed {seed}");
    }
    for link in app.read("/v1/links?sort=clicks").await["links"].as_array().unwrap() {
        let expected = plain_count(clicks, link["code"].as_str().unwrap())["clicks"];
        assert_eq!(link["clicks"], expected, "seed {seed}, the index");
    }
}

/// Returns the clicks among the lines, in the shape of the archive's rows.
fn fill(shard: &mut Shard, rng: &mut StdRng) -> Vec<Value> {
    let days = DAYS.map(str::to_owned);
    let referrers = REFERRERS.map(|(header, name)| (header.to_owned(), name.to_owned()));
    let records = rng.random_range(6..12);
    (0..records).flat_map(|_| put_record(shard, rng, &days, 1..5, &referrers)).collect()
}

fn put_record(
    shard: &mut Shard,
    rng: &mut StdRng,
    days: &[String],
    lines: Range<usize>,
    referrers: &[(String, String)],
) -> Vec<Value> {
    let mut clicks = Vec::new();
    let mut record = String::new();
    for _ in 0..rng.random_range(lines) {
        let &(path, code) = PATHS.choose(rng).unwrap();
        let &(agent, software) = AGENTS.choose(rng).unwrap();
        let country = COUNTRIES.choose(rng).unwrap();
        let referrer = referrers.choose(rng).unwrap();
        let time = format!("{}T2{}:30:00Z", days.choose(rng).unwrap(), rng.random_range(2..4));
        let visitor = rng.random_range(0..4);
        let mut line = click_line(path, &time);
        (line.address, line.user_agent) = (address(visitor), agent.into());
        (line.country, line.referrer) = (country.0.into(), referrer.0.as_str().into());
        let [device, browser, system] = software.unwrap_or_default();
        match (rng.random_range(0..10), code) {
                (0, _) => line.method = "HEAD",
                (1, _) => line.status = 410,
                (_, None) => record.push_str("garbage\n"),
                (_, Some(code)) => clicks.push(json!({
                    "code": code, "clicked_at": time, "bot": software.is_none(), "visitor": format!("{visitor} {agent}"),
                    "country": country.1, "referrer": referrer.1, "device": device, "browser": browser, "system": system,
                })),
            }
        record.push_str(&line.to_string());
    }
    shard.put(record);
    clicks
}

const BREAKDOWNS: [(&str, &str); 5] = [
    ("countries", "country"),
    ("referrers", "referrer"),
    ("devices", "device"),
    ("browsers", "browser"),
    ("systems", "system"),
];

/// Every number of a report that is not zero, by a name such as `DE uniques`.
type Figures = BTreeMap<String, u64>;

fn plain_count(rows: &[Value], codes: &str) -> Figures {
    let mut figures = Figures::new();
    let mut seen = BTreeSet::new();
    for row in rows.iter().filter(|row| codes.contains(row["code"].as_str().unwrap())) {
        let text = |field: &str| row[field].as_str().unwrap();
        let mut count = |name: String| *figures.entry(name).or_default() += 1;
        let day = format!("{} ", &text("clicked_at")[..10]);
        if row["bot"] == true {
            ["", &day].into_iter().for_each(|prefix| count(format!("{prefix}bots")));
            continue;
        }
        ["", &day].into_iter().for_each(|prefix| count(format!("{prefix}clicks")));
        BREAKDOWNS.into_iter().for_each(|(_, field)| count(format!("{} clicks", text(field))));
        for prefix in [String::new(), day, format!("{} ", text("country"))] {
            if seen.insert((prefix.clone(), text("visitor"))) {
                count(format!("{prefix}uniques"));
            }
        }
    }
    figures
}

fn figures(report: &Value) -> Figures {
    let lists = BREAKDOWNS.map(|(list, _)| (list, "name")).into_iter().chain([("days", "date")]);
    let entries = lists.flat_map(|(list, key)| {
        report[list]
            .as_array()
            .unwrap()
            .iter()
            .map(move |entry| (format!("{} ", entry[key].as_str().unwrap()), entry))
    });
    let numbers = entries.chain([(String::new(), report)]).flat_map(|(prefix, entry)| {
        ["clicks", "bots", "uniques"]
            .map(|name| (format!("{prefix}{name}"), entry[name].as_u64().unwrap_or(0)))
    });
    numbers.filter(|&(_, number)| number > 0).collect()
}

fn break_calls_at_random(app: &App, seed: u64, operations: &'static [&str]) {
    let mut rng = StdRng::seed_from_u64(seed);
    // Faults come in runs, or the SDK's own retries would hide nearly all of them.
    let mut run = (0, Fault::Unreachable);
    app.network().inject(move |call| {
        if run.0 == 0
            && operations.contains(&call.operation.as_str())
            && rng.random_bool(0.15 / operations.len() as f64)
        {
            let fault = [Fault::Unreachable, Fault::LoseReply, Fault::Delay]
                .choose(&mut rng)
                .unwrap()
                .clone();
            run = (rng.random_range(1..12), fault);
        }
        (run.0 > 0).then(|| {
            run.0 -= 1;
            run.1.clone()
        })
    });
}

/// Does what Lambda may: starts at or before the checkpoint, ends anywhere, and moves the
/// checkpoint only after a success.
async fn deliver_badly(app: &App, shards: &[Shard], rng: &mut StdRng) {
    let mut checkpoints = vec![0; shards.len()];
    while shards.iter().zip(&checkpoints).any(|(shard, &done)| done < shard.records.len()) {
        let index = rng.random_range(0..shards.len());
        let shard = &shards[index];
        let checkpoint = &mut checkpoints[index];
        let start = checkpoint.saturating_sub(rng.random_range(0..3));
        let end = (start + rng.random_range(1..9)).min(shard.records.len());
        if app.line_counter().count_records(&shard.batch(start..end)).await.is_ok() {
            *checkpoint = end.max(*checkpoint);
        }
        if rng.random_bool(0.3) {
            app.network().land_delayed().await;
        }
    }
}

#[tokio::test]
async fn a_late_write_that_lands_between_a_read_and_a_write_is_not_lost_or_doubled() {
    // Of a quiet link, and of a busy one.
    for earlier in [0, 300] {
        let app = App::on_aws().await;
        app.alias("a").await;
        let crowd = (0..earlier).map(|each| LogLine {
            address: address(each),
            ..click_line("/a", "2030-01-01T09:00:00Z")
        });
        app.count(&mut Shard::new("earlier", 0), crowd).await;
        let total = u64::from(earlier) + 5;
        let mut shard = Shard::new("clicks", 0);
        (0..5).for_each(|_| shard.put(click_line("/a", "2030-01-01T10:00:00Z").to_string()));
        app.line_counter().count_records(&shard.batch(..1)).await.unwrap();

        // Records up to the fifth are written, but the write stays in the air.
        app.network().take_calls();
        app.network().inject(|call| {
            call.body["Item"]["pk"]["S"]
                .as_str()?
                .starts_with("link#")
                .then_some(Fault::Unreachable)
        });
        assert!(app.line_counter().count_records(&shard.batch(1..)).await.is_err());
        let mut late: Vec<_> = app
            .network()
            .take_calls()
            .into_iter()
            .filter(|call| call.body["Item"]["rev"].is_object())
            .collect();

        // The retry is cut shorter, and the late write lands just before its own.
        app.network().inject(move |call| {
            let same_item = late.iter().position(|late| {
                call.operation == "PutItem"
                    && ["pk", "sk"]
                        .iter()
                        .all(|key| late.body["Item"][key] == call.body["Item"][key])
            });
            same_item.map(|index| Fault::Preceded(late.swap_remove(index).body))
        });
        app.line_counter().count_records(&shard.batch(1..3)).await.unwrap();
        assert_eq!(app.clicks("a").await, total);
        app.line_counter().count_records(&shard.batch(3..)).await.unwrap();
        assert_eq!(app.clicks("a").await, total);
    }
}
