//! Seeded bit flips in each kind of file.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use linnet_store::Backend;
use linnet_store::backend::{Change, Condition, Item, Key, Read, Table};
use linnet_store_sqlite::{Snapshot, Sqlite};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use reqwest::Method;
use serde_json::json;
use tempfile::{TempDir, tempdir};

use super::{add_links, faults, flip, kill, outcome, target};
use crate::support::disk::Disk;
use crate::support::{ROOT_KEY, Server, copy_folder, eventually, files_in};

const LINKS: usize = 60;
const FLIPS_IN_A_KIND: usize = 4;
const PAGE_BYTES: usize = 4_096;

/// Most of a small database is zeroes that nothing reads, so those are passed over.
fn bit_in_use(bytes: &[u8], rng: &mut StdRng) -> usize {
    let used: Vec<_> = (0..bytes.len()).filter(|&at| bytes[at] != 0).collect();
    8 * used.choose(rng).unwrap() + rng.random_range(0..8)
}

fn copy_of(folder: &Path) -> TempDir {
    let copy = tempdir().unwrap();
    copy_folder(folder, copy.path());
    copy
}

/// A folder after a crash: half of its links are only in the log, and some clicks still wait.
async fn crashed_folder() -> TempDir {
    let data = tempdir().unwrap();
    let server = Server::start(data.path()).await;
    add_links(&server, 0..LINKS / 2).await;
    for number in 0..LINKS / 2 {
        outcome(&server, number).await;
    }
    server.stop().await;

    let disk = Disk::new();
    let server = Server::spawn(disk.under(&mut Server::command(data.path()))).await;
    // A reader keeps the logs from being folded.
    let _reader = Snapshot::take(data.path()).unwrap();
    for number in (LINKS / 2..LINKS).step_by(10) {
        add_links(&server, number..number + 10).await;
    }
    disk.stall(".clicks");
    outcome(&server, 0).await;
    eventually("a click waits", async || disk.is_sync_waiting()).await;
    kill(server).await;
    copy_of(data.path())
}

#[tokio::test]
async fn no_flip_in_any_kind_of_file_misleads_a_visitor_frees_an_alias_or_goes_unnoticed() {
    let original = crashed_folder().await;
    let mut kinds = BTreeMap::<String, PathBuf>::new();
    for file in
        files_in(original.path()).into_iter().filter(|file| file.metadata().unwrap().len() > 0)
    {
        let name = file.strip_prefix(original.path()).unwrap();
        kinds.insert(name.iter().next().unwrap().display().to_string(), name.to_owned());
    }
    // SQLite makes the first anew, and the second is filler.
    kinds.retain(|kind, _| !kind.ends_with("-shm") && kind != "reserve");
    for kind in [
        "links.sqlite-wal",
        "links.sqlite-redo",
        "summaries.sqlite",
        "index.sqlite",
        "clicks",
        "click-log",
        "hashing-secret",
    ] {
        assert!(kinds.contains_key(kind), "{kind} is not in {kinds:?}");
    }
    let mut rng = StdRng::seed_from_u64(1);
    for (kind, name) in &kinds {
        for _ in 0..FLIPS_IN_A_KIND {
            let data = copy_of(original.path());
            let file = data.path().join(name);
            let bit = bit_in_use(&fs::read(&file).unwrap(), &mut rng);
            flip(&file, bit);
            let is_noticed = faults(data.path()).await.is_some();
            let is_unharmed = is_unharmed(data.path(), &format!("bit {bit} of {kind}")).await;
            assert!(is_noticed || is_unharmed, "bit {bit} of {kind}");
        }
    }
}

/// Whether every answer is there. Those that are given must be right.
async fn is_unharmed(data: &Path, damage: &str) -> bool {
    let Some(server) = Server::try_spawn(&mut Server::command(data)).await else { return false };
    let mut is_whole = true;
    for number in 0..LINKS {
        let visit = server.request(Method::HEAD, &format!("/n{number}")).send().await.unwrap();
        if visit.status().is_server_error() {
            is_whole = false;
        } else {
            assert_eq!(
                visit.headers().get("location").map(|to| to.to_str().unwrap()),
                Some(&*target(number)),
                "{damage}"
            );
        }
    }
    let thefts: Vec<_> = (0..LINKS)
        .map(|number| json!({"url": "thief.example", "alias": format!("n{number}")}))
        .collect();
    let batch = server
        .request(Method::POST, "/v1/batch")
        .bearer_auth(ROOT_KEY)
        .json(&json!({"links": thefts}));
    assert!(
        !batch.send().await.unwrap().text().await.unwrap().contains("https://thief.example"),
        "{damage}"
    );
    for (path, list, least) in
        [("/v1/links?limit=100", "links", LINKS), ("/v1/clicks", "clicks", LINKS / 2)]
    {
        match server.read(path, ROOT_KEY).await {
            Ok(page) if page["damaged"].is_null() => {
                assert!(page[list].as_array().unwrap().len() >= least, "{path}, {damage}")
            }
            _ => is_whole = false,
        }
    }
    is_whole
}

#[tokio::test]
async fn no_flip_in_the_links_file_changes_an_item_or_frees_its_key() {
    let original = tempdir().unwrap();
    let item = |number| {
        Item::new(Key::new(format!("link#@#n{number}"), "link"), &json!({"url": target(number)}))
            .unwrap()
    };
    // Enough for each index to have a page above its leaves.
    let items: Vec<_> = (0..300).map(item).collect();
    let database = Sqlite::create(original.path()).unwrap();
    database
        .commit_each(Table::Links, items.iter().cloned().map(Change::put).collect())
        .await
        .unwrap();
    database.close().await.unwrap();
    let bytes = fs::read(original.path().join("links.sqlite")).unwrap();

    let mut rng = StdRng::seed_from_u64(1);
    let mut bits: Vec<_> = (0..150).map(|_| bit_in_use(&bytes, &mut rng)).collect();
    // A page's count of rows, and its pointer to the last page below it, are seldom hit by chance.
    bits.extend(
        (PAGE_BYTES..bytes.len())
            .step_by(PAGE_BYTES)
            .flat_map(|page| [4, 11].map(|byte| 8 * (page + byte) + rng.random_range(0..3))),
    );
    let mut harmful = 0;
    for bit in bits {
        let data = copy_of(original.path());
        flip(&data.path().join("links.sqlite"), bit);
        let Ok(database) = Sqlite::open(data.path()) else { continue };
        for item in &items {
            match database.get(Table::Links, item.key.clone(), Read::Consistent).await {
                Ok(Some(found)) if !found.is_damaged() => assert_eq!(&found, item, "bit {bit}"),
                Ok(None) => panic!("{} is gone after bit {bit}", item.key),
                _ => harmful += 1,
            }
        }
        let thefts =
            items.iter().map(|item| Change::Put(Item::empty(item.key.clone()), Condition::Absent));
        let writes = database.commit_each(Table::Links, thefts.collect()).await.unwrap_or_default();
        assert!(!writes.contains(&linnet_store::Write::Done), "bit {bit}");
    }
    assert!(harmful > 20, "{harmful}");
}

#[tokio::test]
async fn no_flip_in_a_file_of_clicks_changes_what_is_read() {
    let data = crashed_folder().await;
    let archive = linnet_archive::Archive::in_folder(data.path()).unwrap();
    let file = files_in(&data.path().join("clicks")).remove(0);
    let bytes = fs::read(&file).unwrap();
    let mut rng = StdRng::seed_from_u64(1);
    // Nothing reads the four letters at either end.
    for bit in (0..300).map(|_| rng.random_range(32..8 * bytes.len() - 32)) {
        flip(&file, bit);
        let (files, _) = archive.files_after(None).await.unwrap();
        assert!(files.iter().any(|file| file.check().is_err()), "bit {bit} of {}", 8 * bytes.len());
        flip(&file, bit);
    }
}
