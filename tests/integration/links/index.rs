//! The link index: building it, keeping it current, and what it costs.

mod against_a_plain_filter;

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use linnet_domain::{Clock, Deadline};
use linnet_index::{Filter, Index, LinkQuery, Owner};
use linnet_store::backend::{Change, Key, Table};
use linnet_store::{Store, StreamEvent};
use linnet_store_sqlite::{Snapshot, Sqlite};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::support::{
    App, Browser, Database, Fault, Platform, ROOT_KEY, apply, copy_folder, get, on_both_platforms,
    patch, post, request, roles, with_blocks_unpacked,
};

fn a_minute() -> Deadline {
    Clock::system().deadline_in(SignedDuration::from_mins(1))
}

async fn count(app: &App, query: &str) -> Value {
    app.read(&format!("/v1/links?{query}")).await["count"].take()
}

/// As the function does it, under its role.
async fn take_stream(app: &App, index: &Index) -> Result<(), axum::BoxError> {
    let Database::Emulator(emulator) = &app.database else { return Ok(index.catch_up().await?) };
    let take = |event| roles::run_as("IndexerFunction", index.take_stream(event, Timestamp::now()));
    while emulator.poll_link_changes(take).await? {}
    Ok(())
}

async fn create_many(app: &App, links: impl Iterator<Item = Value>) {
    let reply = app
        .send(post("/v1/batch", json!({"links": links.collect::<Vec<_>>()})).by_root())
        .await
        .json(200);
    assert!(reply["results"].as_array().unwrap().iter().all(|row| row["status"] == 201), "{reply}");
}

/// A few thousand of these are more than a small segment.
fn wordy(number: usize) -> Value {
    let words: Vec<_> = (0..40)
        .map(|word| format!("{:x}", (number * 40 + word).wrapping_mul(0x9e37_79b9_7f4a_7c15)))
        .collect();
    json!({"url": format!("https://example.com/{}", words.join("-"))})
}

#[tokio::test]
async fn lists_say_that_the_index_is_being_built_while_links_and_reports_work() {
    let app = App::on_aws().await;
    app.network().hold_indexer(true);
    app.alias("menu").await;
    for path in ["/v1/links", "/v1/tags"] {
        let reply = app.send(get(path).by_root()).await;
        reply.assert_problem(503, "index_building", "being built");
        assert_eq!(reply.header("retry-after"), "5");
    }
    assert_eq!(app.outcome(get("/menu")).await, "https://example.com/menu");
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    assert!(browser.open("/app/overview").await.text("main").contains("Top links"));

    app.settle().await.unwrap();
    let index = Index::new(app.store());
    roles::run_as("IndexerFunction", index.run_upkeep(SignedDuration::ZERO, &a_minute()))
        .await
        .unwrap();
    assert_eq!(count(&app, "clicked=true").await, 1);
}

#[tokio::test]
async fn an_index_that_lags_shows_no_link_that_has_left_or_no_longer_matches() {
    let app = App::on_aws().await;
    for alias in ["moved", "untagged", "same"] {
        app.create(json!({"url": "example.com", "alias": alias, "tags": ["print"]})).await;
    }
    assert_eq!(count(&app, "").await, 3);
    app.network().hold_indexer(true);
    app.send(patch("/v1/links/moved", json!({"workspace": "shop"})).by_root()).await.json(200);
    app.send(patch("/v1/links/untagged", json!({"tags": []})).by_root()).await.json(200);
    let page = app.read("/v1/links?tag=print&limit=1").await;
    assert_eq!((&page["links"][0]["code"], &page["links"][1]), (&json!("same"), &Value::Null));
}

#[tokio::test]
async fn indexers_that_run_side_by_side_lose_nothing() {
    let app = App::on_aws().await;
    app.network().hold_indexer(true);
    let Database::Emulator(emulator) = &app.database else { unreachable!() };
    Index::new(app.store()).build(&a_minute()).await.unwrap();
    let mut events = Vec::new();
    for number in 0..6 {
        app.create(json!({"url": "example.com", "tags": ["all", format!("tag{}", number % 2)]}))
            .await;
        let keep = async |event| {
            events.push(event);
            Ok::<_, String>(())
        };
        emulator.poll_link_changes(keep).await.unwrap();
    }
    let shards = events
        .into_iter()
        .map(async |event| Index::new(app.store()).take_stream(event, Timestamp::now()).await);
    futures_util::future::try_join_all(shards).await.unwrap();
    let tags = json!([{"name": "all", "links": 6}, {"name": "tag0", "links": 3}, {"name": "tag1", "links": 3}]);
    assert_eq!(
        (count(&app, "").await, app.read("/v1/tags").await["tags"].take()),
        (json!(6), tags)
    );
}

#[tokio::test]
async fn a_failed_job_holds_up_no_other_and_leaves_nothing_behind() {
    let app = App::on_aws().await;
    app.network().hold_indexer(true);
    let index = Index::new(app.store());
    index.build(&a_minute()).await.unwrap();
    app.alias("menu").await;
    let mut writes_of_manifest = 0;
    app.network().inject(move |call| {
        writes_of_manifest += usize::from(call.body["Item"]["pk"]["S"] == "manifests");
        let is_commit = call.body["Item"]["pk"]["S"] == "manifests" && writes_of_manifest == 2;
        is_commit.then(|| Fault::Refuse(json!({"__type": "AccessDeniedException"})))
    });
    assert!(take_stream(&app, &index).await.is_err());
    take_stream(&app, &Index::new(app.store())).await.unwrap();
    assert_eq!(count(&app, "q=menu").await, 1);
    // The manifest, and a segment of each layer.
    assert_eq!(app.items(Table::Index).await.len(), 3);
}

#[tokio::test]
async fn a_stream_that_may_have_dropped_records_has_the_index_built_anew() {
    let app = App::on_aws().await;
    app.alias("menu").await;
    assert_eq!(count(&app, "").await, 1);
    app.network().hold_indexer(true);
    app.alias("missed").await;

    let event = || {
        let text =
            std::fs::read(crate::support::repository_file("events/indexer/new-link.json")).unwrap();
        serde_json::from_slice::<StreamEvent>(&text).unwrap()
    };
    let index = Index::new(app.store());
    index.take_stream(event(), app.clock.now() + SignedDuration::from_hours(22)).await.unwrap();
    assert_eq!(count(&app, "").await, 1);
    index.take_stream(event(), app.clock.now() + SignedDuration::from_hours(24)).await.unwrap();
    assert_eq!(count(&app, "").await, 2);
}

#[tokio::test]
async fn a_page_and_a_change_to_a_tag_read_only_their_own_links() {
    let app = App::on_aws().await;
    app.create(json!({"url": "example.com/needle", "tags": ["rare"]})).await;
    create_many(&app, (0..400).map(|number| json!({"url": format!("example.com/{number}")}))).await;
    count(&app, "").await;
    for call in [get("/v1/links?q=example+needle&sort=code"), request("DELETE", "/v1/tags/rare")] {
        app.network().take_calls();
        app.send(call.by_root()).await.json(200);
        let calls = app.network().take_calls();
        let links_read: usize =
            calls.iter().map(|call| call.body.to_string().matches(r#"{"S":"link"}"#).count()).sum();
        assert!(
            (1..=3).contains(&links_read) && calls.len() < 25,
            "{links_read} in {} calls",
            calls.len()
        );
    }
}

#[apply(on_both_platforms)]
async fn nothing_of_an_erased_link_stays_in_the_index(platform: Platform) {
    let app = App::start(platform).await;
    app.create(json!({"url": "example.com/Qsecret", "alias": "private", "title": "Qsecret", "tags": ["Qsecret"]})).await;
    create_many(&app, (0..250).map(wordy)).await;
    assert_eq!(count(&app, "q=qsecret").await, 1);
    let holds_secret = async || {
        let items = app.items(Table::Index).await;
        items.iter().any(|item| with_blocks_unpacked(&item.packed).contains("secret"))
    };
    assert!(holds_secret().await);

    app.send(request("POST", "/v1/links/private/erase").by_root()).await;
    assert_eq!(count(&app, "q=qsecret").await, 0);
    Index::new(app.store()).compact(Some(SignedDuration::ZERO), &a_minute()).await.unwrap();
    assert!(!holds_secret().await);
    assert_eq!(count(&app, "").await, 251);
}

#[apply(on_both_platforms)]
async fn erasures_write_few_blocks_and_every_other_link_is_still_found(platform: Platform) {
    let app = App::start(platform).await;
    // These words fill whole blocks, at both ends of the order of words and in between.
    let hoarder = |start: &str| {
        let words: Vec<_> = (0..200_u64)
            .map(|word| format!("{start}{:x}", word.wrapping_mul(0x9e37_79b9_7f4a_7c15)))
            .collect();
        json!({"url": format!("example.com/{}", words.join("-")), "alias": format!("{start}0")})
    };
    let starts = ["000gone", "8gone", "zzzgone"];
    let aliased = |number| json!({"url": wordy(number)["url"], "alias": format!("n{number}")});
    create_many(&app, starts.map(hoarder).into_iter().chain((0..500).map(aliased))).await;
    assert_eq!(count(&app, "").await, 503);
    Index::new(app.store()).compact(None, &a_minute()).await.unwrap();

    let mut rng = StdRng::seed_from_u64(1);
    let mut kept: Vec<usize> = (0..500).collect();
    for start in starts {
        let before = app.items(Table::Index).await;
        let other = format!("n{}", kept.swap_remove(rng.random_range(0..kept.len())));
        for alias in [format!("{start}0"), other] {
            app.send(request("POST", &format!("/v1/links/{alias}/erase")).by_root()).await;
        }
        count(&app, "").await;
        Index::new(app.store()).compact(Some(SignedDuration::ZERO), &a_minute()).await.unwrap();
        let after = app.items(Table::Index).await;
        assert!(after.iter().filter(|item| before.contains(item)).count() > before.len() / 3);
        // The code stays, and a word of the target is longer.
        let is_left = |text: String| (1..10).any(|digit| text.contains(&format!("{start}{digit}")));
        assert!(!after.iter().map(|item| with_blocks_unpacked(&item.packed)).any(is_left));
    }
    let restarted = Index::new(app.store());
    for number in (0..500).step_by(7) {
        let url = wordy(number)["url"].as_str().unwrap().to_owned();
        let filter = Filter::search(url.rsplit('-').next().unwrap());
        let found = restarted.list(&LinkQuery::new(Owner::Anyone, filter, 5)).await.unwrap();
        assert_eq!(found.count, u64::from(kept.contains(&number)), "{number}");
    }
}

#[tokio::test]
async fn an_index_file_that_is_missing_damaged_older_or_newer_than_the_links_is_replaced() {
    let add_link = async |folder| {
        let app = App::on_data_folder(Platform::Machine, folder).await;
        app.create(json!({"url": "example.com"})).await;
        let links = count(&app, "").await;
        (app.into_folder().await, links)
    };
    let copy_of = |folder: &tempfile::TempDir| {
        let copy = tempdir().unwrap();
        copy_folder(folder.path(), copy.path());
        copy
    };
    let (one_link, _) = add_link(tempdir().unwrap()).await;
    let (two_links, _) = add_link(copy_of(&one_link)).await;
    let index_of =
        |folder: &tempfile::TempDir| std::fs::read(Sqlite::index_file(folder.path())).unwrap();
    for (folder, index, expected) in [
        (&two_links, None, 3),
        (&two_links, Some(b"not a database".to_vec()), 3),
        (&two_links, Some(index_of(&one_link)), 3),
        (&one_link, Some(index_of(&two_links)), 2),
    ] {
        let folder = copy_of(folder);
        let file = Sqlite::index_file(folder.path());
        index
            .map_or_else(|| std::fs::remove_file(&file), |bytes| std::fs::write(&file, bytes))
            .unwrap();
        assert_eq!(add_link(folder).await.1, expected);
    }
}

#[tokio::test]
async fn a_check_finds_the_links_that_the_index_is_wrong_about() {
    let app = App::on_data_folder(Platform::Machine, tempdir().unwrap()).await;
    for alias in ["kept", "edited", "deleted"] {
        app.alias(alias).await;
    }
    count(&app, "").await;
    let differences = async || {
        let tables = Arc::new(Snapshot::take(app.folder.path()).unwrap());
        Index::new(Store::new(tables)).count_differences().await.unwrap()
    };
    let backend = app.database.backend();
    app.alias("new").await;
    app.send(patch("/v1/links/edited", json!({"title": "Edited"})).by_root()).await.json(200);
    let delete = Change::Delete(
        Key::new("link#@#deleted", "link"),
        linnet_store::backend::Condition::All(Vec::new()),
    );
    backend.commit(Table::Links, vec![delete]).await.unwrap();
    assert_eq!(differences().await, 0, "these are still in the log");

    let log = backend.change_log().unwrap();
    log.forget_changes(log.last_change().unwrap().unwrap()).await.unwrap();
    assert_eq!(differences().await, 3);
}
