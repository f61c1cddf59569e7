//! A data folder in the form of 0.1.0 is converted by itself, from wherever a release left it.

use std::fs;

use linnet_store::backend::Table;
use serde_json::json;

use crate::storage::fixtures::Fixture;
use crate::support::{App, Platform, ROOT_KEY, Server, failure};

#[tokio::test]
async fn a_converted_folder_keeps_its_links_and_keeps_the_first_release_out() {
    let data = Fixture::first().data();
    for _ in 0..2 {
        let server = Server::start(data.path()).await;
        assert_eq!(server.read("/v1/links/menu/info", ROOT_KEY).await.unwrap()["title"], "Menu");
        server.stop().await;
        // 0.1.0 cannot open a folder as its database, and so does not start with an empty one.
        assert!(data.path().join("tables.sqlite").is_dir());
    }
}

#[tokio::test]
async fn a_first_database_of_many_pages_is_copied_whole() {
    let data = Fixture::first().data();
    let old = rusqlite::Connection::open(data.path().join("tables.sqlite")).unwrap();
    let add = r#"
        WITH RECURSIVE numbers(n) AS (VALUES (1) UNION SELECT n + 1 FROM numbers WHERE n < 2500)
        INSERT INTO "linnet-limits" (pk, sk, item_size, item_json)
        SELECT 'S:é' || (n % 7), 'S:' || n, 0, json_object('v', json('{"N": "9"}'),
            'pk', json_object('S', 'é' || (n % 7)), 'sk', json_object('S', '' || n)) FROM numbers"#;
    old.execute(add, []).unwrap();
    drop(old);
    let items = App::on_data_folder(Platform::Machine, data).await.items(Table::Limits).await;
    assert_eq!(items.iter().filter(|item| item.format == 9).count(), 2_500);
}

#[tokio::test]
async fn a_database_that_an_older_release_made_beside_the_new_one_is_not_overwritten() {
    let data = Fixture::first().data();
    let old = Fixture::first().data();
    Server::start(data.path()).await.stop().await;
    std::fs::remove_dir(data.path().join("tables.sqlite")).unwrap();
    std::fs::copy(old.path().join("tables.sqlite"), data.path().join("tables.sqlite")).unwrap();
    let (code, message) = failure(&mut Server::command(data.path())).await;
    assert!(code == Some(1) && message.contains("two databases"), "{message}");
    assert!(data.path().join("tables.sqlite").exists());
}

#[tokio::test]
async fn a_folder_opens_whole_wherever_the_second_release_left_it_between_the_two_forms() {
    const OLD: &[&str] = &["tables.sqlite"];
    const NEW: &[&str] = &["links.sqlite", "summaries.sqlite", "limits.sqlite"];
    let fixture = Fixture::first();
    let old = fixture.data();
    let new = App::on_data_folder(Platform::Machine, fixture.data()).await.into_folder().await;
    for (state, backend, in_place, in_copy) in [
        ("ready", "engines", OLD, &[][..]),
        ("copying", "engines", OLD, &NEW[..1]),
        ("copied", "sqlite", OLD, NEW),
        ("copying", "sqlite", NEW, OLD),
        ("copied", "engines", NEW, OLD),
        ("copied", "engines", &["tables.sqlite", "limits.sqlite"], &[]),
    ] {
        let data = fixture.data();
        let copy = data.path().join("unfinished-copy");
        fs::remove_file(data.path().join(OLD[0])).unwrap();
        fs::create_dir(&copy).unwrap();
        for (names, folder) in [(in_place, data.path()), (in_copy, &copy)] {
            for name in names {
                let source = if OLD.contains(name) { &old } else { &new };
                fs::copy(source.path().join(name), folder.join(name)).unwrap();
            }
        }
        let progress = json!({"table": "limits", "after": null, "items": 9});
        let state = json!({"format": 2, "state": state, "backend": backend, "progress": progress});
        fs::write(data.path().join("folder.json"), state.to_string()).unwrap();
        fixture.assert_answers(&App::on_data_folder(Platform::Machine, data).await).await;
        assert!(!copy.exists());
    }
}
