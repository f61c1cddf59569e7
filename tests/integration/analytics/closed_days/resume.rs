use std::time::{Duration, SystemTime};

use linnet_store::backend::{Change, Table};

use super::{DAY_AFTER, NOON, count_a_record, put_record, shards};
use crate::support::{
    App, Fault, Platform, Shard, apply, click_line, files_in, get, on_both_platforms,
};

/// How many clicks have come since, and the next place to resume from.
async fn since(app: &App, resume: &str) -> (usize, String) {
    let (rows, next) = app.archived_with_resume(&format!("limit=7&since={resume}")).await;
    (rows.len(), next)
}

#[apply(on_both_platforms)]
async fn each_run_gets_only_what_came_after_the_one_before(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("menu").await;
    let mut resume = String::new();
    for visits in [0, 3, 0, 9, 1] {
        for _ in 0..visits {
            app.send(get("/menu")).await;
        }
        let clicks;
        (clicks, resume) = since(&app, &resume).await;
        assert_eq!(clicks, visits);
    }
}

#[apply(on_both_platforms)]
async fn late_clicks_of_any_day_are_new_and_packed_or_replayed_ones_are_not(platform: Platform) {
    // The checkpoints of two shards are spelled out in the token, and those of twelve are stored.
    for count in [2, 12] {
        let app = App::start(platform).await;
        let mut shards = shards(count);
        app.alias("menu").await;
        for shard in &mut shards {
            count_a_record(&app, shard).await;
        }
        let (clicks, resume) = since(&app, "").await;
        assert_eq!((clicks, resume.len() < 300), (12 * count as usize, true));

        app.set_time("2030-03-01T00:00:00Z");
        app.tidy().await.unwrap();
        put_record(&mut shards[1]);
        app.line_counter().count_records(&shards[1].batch(..)).await.unwrap();
        app.line_counter().count_records(&shards[1].batch(..1)).await.unwrap();
        app.count(&mut Shard::new("another stream", 0), [click_line("/menu", NOON)]).await;
        let (clicks, next) = since(&app, &resume).await;
        assert_eq!(clicks, 13);
        app.tidy().await.unwrap();
        assert_eq!((since(&app, &resume).await.0, since(&app, &next).await.0), (13, 0));
        assert_eq!(app.archived(&format!("since={resume}&from=2030-01-02")).await.len(), 0);
    }
}

#[apply(on_both_platforms)]
async fn clicks_that_come_during_a_walk_are_left_to_the_next(platform: Platform) {
    let app = App::start(platform).await;
    let mut shard = Shard::new("clicks", 0);
    app.alias("menu").await;
    count_a_record(&app, &mut shard).await;
    let first = app.read("/v1/clicks?limit=6").await;
    count_a_record(&app, &mut shard).await;
    let last =
        app.read(&format!("/v1/clicks?cursor={}", first["next_cursor"].as_str().unwrap())).await;
    assert_eq!((last["clicks"].as_array().unwrap().len(), &last["resume"]), (6, &first["resume"]));
    assert_eq!(since(&app, last["resume"].as_str().unwrap()).await.0, 12);
}

#[tokio::test]
async fn a_batch_that_is_only_half_archived_waits_until_it_is_whole() {
    let app = App::on_aws().await;
    let mut shard = Shard::new("clicks", 0);
    app.alias("menu").await;
    put_record(&mut shard);
    app.network()
        .inject(|call| call.body["Key"].as_str()?.contains("/12/").then_some(Fault::Unreachable));
    assert!(app.line_counter().count_records(&shard.batch(..)).await.is_err());
    app.network().heal();
    let (clicks, resume) = since(&app, "").await;
    app.line_counter().count_records(&shard.batch(..)).await.unwrap();
    assert_eq!((clicks, since(&app, &resume).await.0), (0, 12));
}

#[tokio::test]
async fn files_from_long_before_are_not_fetched() {
    let app = App::on_aws().await;
    let mut shard = Shard::new("clicks", 0);
    app.alias("menu").await;
    count_a_record(&app, &mut shard).await;
    for file in files_in(app.folder.path()) {
        let yesterday = SystemTime::now() - Duration::from_hours(24);
        std::fs::File::open(file).unwrap().set_modified(yesterday).unwrap();
    }
    let (_, resume) = since(&app, "").await;
    app.count(&mut shard, [click_line("/menu", NOON)]).await;
    let operations = app.network().watch();
    assert_eq!(since(&app, &resume).await.0, 1);
    assert_eq!(operations.lock().unwrap().iter().filter(|name| *name == "GetObject").count(), 1);
}

#[apply(on_both_platforms)]
async fn the_archive_can_still_be_read_when_the_summaries_are_lost(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("menu").await;
    for shard in &mut shards(6) {
        count_a_record(&app, shard).await;
    }
    let (_, resume) = since(&app, "").await;
    let items = app.items(Table::Summaries).await.into_iter();
    let deletes = items.map(|item| Change::delete(item.key)).collect();
    app.database.backend().commit(Table::Summaries, deletes).await.unwrap();
    app.set_time(DAY_AFTER);
    assert_eq!(app.archived("").await.len(), 72);
    let reply = app.send(get(&format!("/v1/clicks?since={resume}")).by_root()).await;
    reply.assert_problem(400, "invalid_since", "retention");
}
