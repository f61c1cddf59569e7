//! What is particular to the SQLite backend.

use linnet_store::backend::{Change, Item, Key, Table};
use linnet_store::{Backend, shorthand};
use linnet_store_sqlite::{Snapshot, Sqlite};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::json;
use tempfile::tempdir;

use crate::support::{all_items, files_in, text_of};

#[tokio::test]
async fn an_erasure_leaves_no_stray_copy_even_across_a_stop_and_past_a_reader() {
    let folder = tempdir().unwrap();
    let sqlite = Sqlite::create(folder.path()).unwrap();
    let mut rng = StdRng::seed_from_u64(1);
    let put = |number: u32, text: String| {
        Change::put(Item::new(Key::new(number.to_string(), "a"), &json!({"text": text})).unwrap())
    };
    // Rows that change their size are moved between pages.
    for _ in 0..6 {
        let puts = (0..2_000).map(|number| {
            let word = if number % 2 == 0 { "secret" } else { "public" };
            put(number, word.repeat(rng.random_range(1..40)))
        });
        sqlite.commit_each(Table::Links, puts.collect()).await.unwrap();
    }
    let reader = Snapshot::take(folder.path()).unwrap();
    let erasures = (0..2_000).step_by(2).map(|number| put(number, String::new()));
    sqlite.commit_each(Table::Links, erasures.collect()).await.unwrap();
    sqlite.wipe_old_content(Table::Links).await.unwrap();
    sqlite.finish_erasures().await.unwrap();
    drop(reader);
    sqlite.close().await.unwrap();

    let has_secret = || files_in(folder.path()).iter().any(|file| text_of(file).contains("secret"));
    assert!(has_secret());
    let sqlite = Sqlite::open(folder.path()).unwrap();
    let items = all_items(&sqlite, Table::Links).await;
    sqlite.finish_erasures().await.unwrap();
    sqlite.close().await.unwrap();
    assert!(!has_secret());
    assert_eq!(all_items(&Sqlite::open(folder.path()).unwrap(), Table::Links).await, items);
    assert_eq!(
        Snapshot::take(folder.path()).unwrap().fault_in_structure(Table::Links, || false),
        None
    );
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
