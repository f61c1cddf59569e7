//! A quiet link's clicks cost one small write, and a link is counted once whichever way its clicks go.

use jiff::{SignedDuration, Timestamp};
use linnet_domain::{ClickTotals, Code, Domain, LinkId, LinkKey, LogLine, ShardId, Subtotal};
use linnet_store::CountedLink;
use linnet_store::backend::{Attributes, Change, Item, Table};
use serde_json::json;

use crate::support::{
    App, Platform, Shard, address, apply, click_line, copy_folder, on_both_platforms,
    repository_file,
};

const NOON: &str = "2030-01-01T12:00:00Z";
const YEAR: &str = "from=2030-01-01&to=2030-12-31";

fn click(path: &str, day: u32, visitor: u32) -> LogLine<'_> {
    let first = click_line(path, NOON);
    let at: Timestamp = first.at + SignedDuration::from_hours(24 * i64::from(day));
    LogLine { at, address: address(visitor), country: "DE".into(), ..first }
}

/// The links' own items in the summaries table, by the start of their sort keys.
async fn items(app: &App, kind: &str) -> Vec<Item> {
    let mut items = app.items(Table::Summaries).await;
    items.retain(|item| item.key.partition.starts_with("link#") && item.key.sort.starts_with(kind));
    items
}

async fn reported(app: &App, code: &str) -> [u64; 3] {
    let report = app.read(&format!("/v1/links/{code}/stats?{YEAR}")).await;
    let listed = &app.read(&format!("/v1/links?sort=clicks&q={code}")).await["links"][0];
    let [reported, listed] = [&report, listed].map(|each| each["clicks"].as_u64().unwrap());
    [app.clicks(code).await, reported, listed]
}

#[tokio::test]
async fn a_lone_click_is_one_write_and_the_index_reads_neither_its_link_nor_its_totals() {
    let app = App::on_aws().await;
    let paths: Vec<_> = (0..30).map(|number| format!("/link{number}")).collect();
    for path in &paths {
        app.alias(&path[1..]).await;
    }
    app.read("/v1/links").await;
    let mut shard = Shard::new("clicks", 0);
    for day in 0..2 {
        app.network().take_calls();
        app.count(&mut shard, paths.iter().map(|path| click(path, day, day))).await;
        let calls = app.network().take_calls();
        let written = calls.iter().filter_map(|call| call.body["Item"]["pk"]["S"].as_str());
        assert_eq!(written.filter(|key| key.starts_with("link#")).count(), paths.len());
    }
    assert_eq!(items(&app, "").await.len(), paths.len());

    let index = app.functions.service.index();
    app.network().take_calls();
    index.catch_up_with_clicks(None).await.unwrap();
    let calls = app.network().take_calls();
    assert!(calls.iter().any(|call| call.body.to_string().contains("segment#")));
    assert!(calls.iter().all(|call| !call.body.to_string().contains("link#")));
    assert_eq!(reported(&app, "link7").await, [2; 3]);
}

#[apply(on_both_platforms)]
async fn a_year_of_a_click_a_day_is_a_few_pages_and_any_dates_find_their_own(platform: Platform) {
    let app = App::start(platform).await;
    app.alias("menu").await;
    let mut shard = Shard::new("clicks", 0);
    for days in (0..365).collect::<Vec<_>>().chunks(4) {
        app.count(&mut shard, days.iter().map(|&day| click("/menu", day, day % 5))).await;
    }
    let all = items(&app, "").await;
    assert!((10..20).contains(&all.len()), "{}", all.len());
    assert!(all.iter().all(|item| item.packed.len() < 1000));
    assert_eq!(reported(&app, "menu").await, [365; 3]);

    let june = app.read("/v1/links/menu/stats?from=2030-06-01&to=2030-06-30").await;
    assert_eq!((&june["clicks"], &june["uniques"]), (&json!(30), &json!(5)));
    assert_eq!(june["countries"], json!([{"name": "DE", "clicks": 30, "uniques": 5}]));
    let top = app.read("/v1/stats?from=2030-06-01&to=2030-06-30").await;
    assert_eq!(top["top_links"][0]["code"], "menu");
}

#[apply(on_both_platforms)]
async fn a_link_that_turns_busy_keeps_its_quiet_clicks_and_can_turn_quiet_again(
    platform: Platform,
) {
    let app = App::start(platform).await;
    app.alias("menu").await;
    let mut shard = Shard::new("clicks", 0);
    app.count(&mut shard, [click("/menu", 0, 0)]).await;
    app.count(&mut shard, (0..300).map(|visitor| click("/menu", 0, visitor))).await;
    app.count(&mut shard, [click("/menu", 20, 0)]).await;
    app.count(&mut shard, [click("/menu", 40, 0)]).await;
    assert_eq!(items(&app, "day#").await.len(), 2);

    app.line_counter().count_records(&shard.batch(..)).await.unwrap();
    assert_eq!(reported(&app, "menu").await, [303; 3]);
    assert_eq!(app.read(&format!("/v1/links/menu/stats?{YEAR}")).await["uniques"], 300);
}

/// As 0.2.0 left a shard's checkpoint.
async fn forget_heads(app: &App) {
    let items = app.items(Table::Summaries).await;
    let checkpoint = items.into_iter().find(|item| item.key.partition == "archived").unwrap();
    let mut attributes: Attributes = checkpoint.unpack().unwrap();
    attributes.remove("heads_since").unwrap();
    let old = Change::put(Item::new(checkpoint.key, &attributes).unwrap());
    app.database.backend().commit(Table::Summaries, vec![old]).await.unwrap();
}

#[apply(on_both_platforms)]
async fn a_batch_that_an_earlier_release_left_half_counted_is_finished_once(platform: Platform) {
    for unwritten in ["day#", "all#"] {
        let app = App::start(platform).await;
        app.set_time(NOON);
        app.alias("other").await;
        app.alias("menu").await;
        let mut shard = Shard::new("clicks", 0);
        app.count(&mut shard, [click("/other", 0, 0)]).await;
        forget_heads(&app).await;
        app.count(&mut shard, [click("/menu", 0, 0), click("/menu", 0, 1)]).await;
        forget_heads(&app).await;
        let lost = Change::delete(items(&app, unwritten).await.remove(0).key);
        app.database.backend().commit(Table::Summaries, vec![lost]).await.unwrap();

        for records in [1..2, 0..3] {
            app.line_counter().count_records(&shard.batch(records)).await.unwrap();
        }
        app.count(&mut shard, [click("/menu", 1, 0)]).await;
        assert_eq!(reported(&app, "menu").await, [3; 3], "{unwritten}");
        assert_eq!(reported(&app, "other").await, [1; 3], "{unwritten}");
        assert_eq!(items(&app, "all+").await.len(), 2, "the next day is in a head");
    }
}

#[tokio::test]
async fn a_link_of_the_first_release_begins_a_shard_without_a_head() {
    let folder = tempfile::tempdir().unwrap();
    copy_folder(&repository_file("tests/fixtures/0.1.0/data"), folder.path());
    let app = App::on_data_folder(Platform::Aws, folder).await;
    app.set_time("2030-01-05T12:00:00Z");
    app.alias("fresh").await;
    let mut shards = [0, 1].map(|number| Shard::new("another", number));
    for (shard, path, day, heads) in [(0, "/menu", 4, 0), (1, "/fresh", 4, 1), (0, "/menu", 5, 2)] {
        app.count(&mut shards[shard], [click(path, day, 0)]).await;
        assert_eq!(items(&app, "all+").await.len(), heads, "{path}");
    }
}

#[apply(on_both_platforms)]
async fn a_late_note_gives_no_clicks_to_a_link_that_took_the_code_and_the_date(platform: Platform) {
    let app = App::start(platform).await;
    let store = app.store();
    app.alias("menu").await;
    app.read("/v1/links").await;
    let key = LinkKey { domain: Domain::Default, code: Code::from_stored("menu") };
    let link = store.link(&key).await.unwrap().unwrap();
    let earlier = LinkId::from_stored("an-import-that-was-undone");
    let note = CountedLink {
        workspace: link.workspace,
        key,
        created_at: link.origin.created_at,
        id_checksum: earlier.checksum(),
        subtotal: Subtotal {
            shard: ShardId(0),
            is_head: true,
            revision: 1,
            clicks: ClickTotals { people: 9, bots: 0 },
        },
    };
    store.note_counted_links(ShardId(0), [(&earlier, vec![note])].into_iter()).await.unwrap();
    assert_eq!(reported(&app, "menu").await, [0; 3]);
}
