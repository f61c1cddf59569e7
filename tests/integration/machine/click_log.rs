//! Each click in the log is counted once, however the process ends.

use std::cell::Cell;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use linnet_click_log::ClickLog;
use linnet_domain::{Answer, Domain, Link, LinkKey, LogLine};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use reqwest::Method;
use serde_json::json;
use tempfile::tempdir;
use tokio_util::sync::CancellationToken;

use crate::support::{
    App, Fault, Platform, ROOT_KEY, Server, address, click_line, copy_folder, eventually, files_in,
    text_of,
};

async fn menu(app: &App) -> Arc<Link> {
    app.create(json!({"url": "example.com", "alias": "menu", "tags": ["print"]})).await;
    let key = LinkKey { domain: Domain::Default, code: "menu".parse().unwrap() };
    Arc::new(app.store().link(&key).await.unwrap().unwrap())
}

fn open(app: &App, folder: &Path) -> Arc<ClickLog> {
    Arc::new(ClickLog::open(folder, app.hasher.clone()).unwrap())
}

fn write(log: &ClickLog, link: &Arc<Link>, clicks: u32) {
    for visitor in 0..clicks {
        let line = click_line("/menu", "2030-01-01T10:00:00Z");
        log.record(Answer::Link(link), &LogLine { address: address(visitor), ..line });
    }
    log.write();
}

async fn assert_counted(app: &App, clicks: u32) {
    for path in ["/v1/links/menu/info", "/v1/links/menu/stats", "/v1/stats", "/v1/stats?tag=print"]
    {
        assert_eq!(app.read(path).await["clicks"], clicks, "{path}");
    }
    assert_eq!(app.archived("").await.len(), clicks as usize);
}

#[tokio::test]
async fn restarts_replays_and_torn_ends_count_each_written_click_once() {
    for seed in 0..6 {
        let mut rng = StdRng::seed_from_u64(seed);
        let app = App::start(Platform::Machine).await;
        let folder = tempdir().unwrap();
        let link = menu(&app).await;
        let mut written = 0;
        let mut log = open(&app, folder.path());
        for _ in 0..40 {
            match rng.random_range(0..7) {
                0..3 => {
                    let clicks = rng.random_range(1..9);
                    write(&log, &link, clicks);
                    written += clicks;
                }
                3 => log.seal().unwrap(),
                4 => drop(app.counter(&log).count_batch().await.unwrap()),
                // Killed after counting, and before the segments were deleted.
                5 => {
                    let before = tempdir().unwrap();
                    copy_folder(folder.path(), before.path());
                    app.counter(&log).count_batch().await.unwrap();
                    copy_folder(before.path(), folder.path());
                    log = open(&app, folder.path());
                }
                // Killed in the middle of a write.
                _ => {
                    write(&log, &link, 3);
                    let newest = files_in(folder.path()).into_iter().max().unwrap();
                    let bytes = std::fs::read(&newest).unwrap();
                    std::fs::write(newest, &bytes[..bytes.len() - rng.random_range(1..40)])
                        .unwrap();
                    log = open(&app, folder.path());
                }
            }
        }
        log.seal().unwrap();
        app.counter(&log).count_batch().await.unwrap();
        assert_counted(&app, written).await;
        assert_eq!(files_in(folder.path()).len(), 1, "counted segments are deleted");
    }
}

#[tokio::test]
async fn counting_outlasts_failures_and_panics_and_pauses_longer_after_each() {
    let app = App::on_aws().await;
    let folder = tempdir().unwrap();
    let log = open(&app, folder.path());
    let link = menu(&app).await;
    write(&log, &link, 5);
    log.seal().unwrap();
    let tries = Arc::new(Mutex::new(Vec::new()));
    let mut faults = vec![Fault::LoseReply, Fault::Panic];
    let noted = tries.clone();
    app.network().inject(move |call| {
        (call.operation == "PutObject").then(|| noted.lock().unwrap().push(Instant::now()))?;
        faults.pop()
    });

    let counter = app.counter(&log);
    let finish = CancellationToken::new();
    let is_failing = std::sync::atomic::AtomicBool::new(false);
    let turn = tokio::sync::Mutex::new(());
    tokio::join!(
        linnet_server::count_clicks(&counter, &turn, &is_failing, &|| true, &finish),
        async {
            eventually("the segment is counted", async || log.sealed().is_empty()).await;
            finish.cancel();
        }
    );
    assert_counted(&app, 5).await;
    let archived = files_in(app.folder.path()).iter().map(|file| text_of(file)).collect::<String>();
    assert_eq!(archived.lines().count(), 5, "a retry archives nothing twice");
    let [first, second, third] = tries.lock().unwrap()[..] else { panic!("three tries") };
    assert!(second - first >= Duration::from_millis(200));
    assert!(third - second >= Duration::from_millis(400));
}

#[tokio::test]
async fn clicks_that_find_no_room_are_dropped_and_reported() {
    let app = App::start(Platform::Machine).await;
    let folder = tempdir().unwrap();
    let log = open(&app, folder.path());
    let link = menu(&app).await;
    let line = LogLine {
        referrer: "a".repeat(2_000).into(),
        ..click_line("/menu", "2030-01-01T10:00:00Z")
    };
    (0..10_000).for_each(|_| log.record(Answer::Link(&link), &line));
    log.write();
    log.seal().unwrap();
    app.counter(&log).count_batch().await.unwrap();
    assert_eq!(app.clicks("menu").await + log.take_dropped().unwrap().clicks, 10_000);
}

#[tokio::test]
async fn after_kill_9_the_archive_and_every_total_agree() {
    let data = tempdir().unwrap();
    let mut server = Server::start(data.path()).await;
    let links: Vec<_> = (0..300)
        .map(|code| json!({"url": "example.com", "alias": code.to_string(), "tags": ["print"]}))
        .collect();
    let batch = server.request(Method::POST, "/v1/batch").bearer_auth(ROOT_KEY);
    batch.json(&json!({"links": links})).send().await.unwrap();

    let sent = Cell::new(0);
    for _ in 0..3 {
        let visitor = async || {
            while server
                .request(Method::GET, &format!("/{}", sent.replace(sent.get() + 1) % 300))
                .send()
                .await
                .is_ok()
            {}
        };
        // The archive is written first, so this comes while the summaries are half written.
        let archived = || {
            files_in(data.path())
                .iter()
                .filter(|file| file.extension() == Some("parquet".as_ref()))
                .count()
        };
        let before = archived();
        tokio::join!(join_all((0..4).map(|_| visitor())), async {
            eventually("a batch begins", async || archived() > before).await;
            server.signal("KILL").await;
        });
        server.exit_status().await;
        server = Server::start(data.path()).await;
    }

    let log = data.path().join("click-log");
    eventually("the log is counted", async || files_in(&log).len() == 1).await;
    let links = server.read("/v1/links?limit=1000", ROOT_KEY).await.unwrap();
    let of_links: u64 = links["links"]
        .as_array()
        .unwrap()
        .iter()
        .map(|link| link["clicks"].as_u64().unwrap())
        .sum();
    let mut in_archive = 0;
    let mut cursor = Some(String::new());
    while let Some(after) = cursor {
        let page = server.read(&format!("/v1/clicks?cursor={after}"), ROOT_KEY).await.unwrap();
        in_archive += page["clicks"].as_array().unwrap().len() as u64;
        cursor = page["next_cursor"].as_str().map(str::to_owned);
    }
    let totals = [server.clicks("/v1/stats").await, server.clicks("/v1/stats?tag=print").await];
    assert_eq!([totals[0], totals[1], in_archive], [of_links; 3]);
    assert!((1..=sent.get()).contains(&of_links));
}
