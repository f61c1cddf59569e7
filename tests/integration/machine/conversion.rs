//! A data folder moves between the backends by itself.

use reqwest::Method;
use serde_json::json;

use crate::storage::fixtures::Fixture;
use crate::support::{App, Home, ROOT_KEY, Server, failure};

#[tokio::test]
async fn a_folder_goes_to_the_engines_and_back_with_what_was_made_in_each() {
    let data = Fixture::first().data();
    let engines = ["--engines", "127.0.0.1:0"];
    for (round, flags) in [&[][..], &engines, &[]].into_iter().enumerate() {
        let server = Server::spawn(Server::command(data.path()).args(flags)).await;
        server
            .create(&json!({"url": "example.com", "alias": format!("new{round}")}))
            .await
            .unwrap();
        for code in (0..=round).map(|round| format!("/new{round}")) {
            let visit = server.request(Method::HEAD, &code).send().await.unwrap();
            assert_eq!(visit.status(), 302);
        }
        assert_eq!(server.read("/v1/links/menu/info", ROOT_KEY).await.unwrap()["title"], "Menu");
        server.stop().await;
        let has = |file| data.path().join(file).is_file();
        // 0.1.0 cannot open a folder as its database, and so does not start with an empty one.
        let keeps_first_release_out = data.path().join("tables.sqlite").is_dir();
        assert_eq!([has("links.sqlite"), keeps_first_release_out], [flags.is_empty(); 2]);
    }
}

#[tokio::test]
async fn two_conversions_change_no_answer() {
    let fixture = Fixture::first();
    let data = App::on_data_folder(Home::Machine, fixture.data()).await.into_folder().await;
    fixture.assert_answers(&App::on_data_folder(Home::Aws, data).await).await;
}

#[tokio::test]
async fn a_database_that_an_older_release_made_beside_the_new_one_is_not_overwritten() {
    let (data, old) = (Fixture::first().data(), Fixture::first().data());
    Server::start(data.path()).await.stop().await;
    std::fs::remove_dir(data.path().join("tables.sqlite")).unwrap();
    std::fs::copy(old.path().join("tables.sqlite"), data.path().join("tables.sqlite")).unwrap();
    let (code, message) = failure(&mut Server::command(data.path())).await;
    assert!(code == Some(1) && message.contains("two databases"), "{message}");
    assert!(data.path().join("tables.sqlite").exists());
}

#[tokio::test]
async fn a_resumed_copy_that_lacks_items_fails_its_check_and_is_made_again() {
    let fixture = Fixture::first();
    let (data, progress) = (fixture.data(), json!({"table": "limits", "after": null, "items": 9}));
    let state =
        json!({"format": 2, "state": "copying", "backend": "engines", "progress": progress});
    std::fs::write(data.path().join("folder.json"), state.to_string()).unwrap();
    let app = App::on_data_folder(Home::Machine, data).await;
    fixture.assert_answers(&app).await;
    assert!(!app.folder.path().join("unfinished-copy").exists());
}
