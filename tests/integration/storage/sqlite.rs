//! What is particular to the SQLite backend.

use std::pin::pin;

use futures_util::FutureExt;
use linnet_store::backend::{Change, Item, Key, Table};
use linnet_store::{Backend, shorthand};
use linnet_store_sqlite::Sqlite;
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rusqlite::Connection;
use serde_json::json;
use tempfile::tempdir;

use crate::support::all_items;

#[tokio::test]
async fn closing_waits_for_no_rewrite_and_leaves_it_to_the_next_start() {
    let folder = tempdir().unwrap();
    let sqlite = Sqlite::create(folder.path()).unwrap();
    for hundred in 0..50 {
        let item = |one| Item::new(Key::new(format!("{hundred}-{one}"), "a"), &json!({})).unwrap();
        let puts = (0..100).map(|one| Change::put(item(one)));
        sqlite.commit(Table::Links, puts.collect()).await.unwrap();
    }
    sqlite.wipe_old_content(Table::Links).await.unwrap();

    // This holds the writer up until two rewrites and the close are all waiting.
    let other = Connection::open(folder.path().join("links.sqlite")).unwrap();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    let mut commit = pin!(sqlite.commit(Table::Links, vec![Change::delete(Key::new("none", "a"))]));
    assert!((&mut commit).now_or_never().is_none());
    assert!((0..2).all(|_| sqlite.finish_erasures().now_or_never().is_none()));
    let mut close = pin!(sqlite.close());
    assert!((&mut close).now_or_never().is_none());
    other.execute_batch("COMMIT").unwrap();
    commit.await.unwrap();
    close.await.unwrap();

    let is_due = || other.prepare("SELECT 1 FROM chores").unwrap().exists([]).unwrap();
    assert!(is_due());
    let sqlite = Sqlite::open(folder.path()).unwrap();
    sqlite.finish_erasures().await.unwrap();
    assert!(!is_due());
    assert_eq!(all_items(&sqlite, Table::Links).await.len(), 5_000);
}

#[test]
fn the_bundled_sqlite_cannot_corrupt_a_log_that_is_folded_in_during_a_commit() {
    assert!(rusqlite::version_number() >= 3_051_003, "{}", rusqlite::version());
}

#[test]
fn a_link_in_shorthand_comes_back_whole_whatever_it_holds() {
    let key = Key::new("link#go.example#a#b", "link");
    let usual = json!({
        "rev": 1, "id": "d", "domain": "go.example", "code": "a#b", "url": "https://example.com/", "created_at": 7,
        "workspace": "shop", "list_pk": "shop#4", "list_sk": "000000000000007d", "tags": ["地図"],
        "from_a_newer_linnet": {"rev": [1.5, null]},
    });
    let item = Item::new(key.clone(), &usual).unwrap();
    let short = shorthand::abbreviate(&item).unwrap();
    assert!(2 * short.len() < item.packed.len());

    let mut rng = StdRng::seed_from_u64(1);
    let names: Vec<_> = usual.as_object().unwrap().keys().collect();
    for _ in 0..500 {
        let mut fields = usual.clone();
        let name = *names.choose(&mut rng).unwrap();
        match [json!(-3), json!("other"), json!([]), json!(null)].choose(&mut rng).unwrap() {
            serde_json::Value::Null => drop(fields.as_object_mut().unwrap().remove(name)),
            value => fields[name] = value.clone(),
        }
        let item = Item::new(key.clone(), &fields).unwrap();
        let stored = shorthand::abbreviate(&item).unwrap_or(item.packed.clone());
        assert_eq!(Item { packed: shorthand::expand(&key, &stored), ..item.clone() }, item);
    }
}
