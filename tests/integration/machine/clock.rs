//! Nothing is deleted on the word of a clock that has just jumped.

use std::fs::{self, File};
use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use tempfile::{TempDir, tempdir};

use crate::support::{App, Platform, Server, eventually, files_in, get};

const JUMP: SignedDuration = SignedDuration::from_hours(24 * 400);

/// A folder that was last used at this time, with a click and a link that is to be deleted a year later.
/// Also returns that link's path.
async fn folder_of(time: Timestamp) -> (TempDir, String) {
    let folder = tempdir().unwrap();
    Server::start(folder.path()).await.stop().await;
    let app = App::on_data_folder(Platform::Machine, folder).await;
    app.set_time(&time.to_string());
    let link = app.create(json!({"url": "example.com", "ttl_days": 1})).await;
    let path = format!("/{}", link["code"].as_str().unwrap());
    app.send(get(&path)).await;
    app.settle().await.unwrap();
    (app.into_folder().await, path)
}

fn note(folder: &Path, belief: &serde_json::Value) {
    fs::write(folder.join("clock.json"), belief.to_string()).unwrap();
}

#[tokio::test]
async fn what_seems_to_have_expired_in_a_jump_is_kept_until_the_new_time_has_held_for_a_day() {
    let now = Timestamp::now();
    let work = tempdir().unwrap();
    let (data, path) = folder_of(now - JUMP).await;
    let archive = data.path().join("clicks");
    let log = work.path().join("log");
    note(data.path(), &json!({"trusted": now - JUMP}));

    let mut command = Server::command(data.path());
    let server = Server::spawn(command.stderr(File::create(&log).unwrap())).await;
    let is_told = async || fs::read_to_string(&log).unwrap().contains("but Linnet last ran at");
    eventually("the jump is noticed", is_told).await;
    // A click shows that the work in the background has had its turn.
    server.create_as_root(&json!({"url": "example.com", "alias": "new"})).await;
    server.visit("/new").await;
    eventually("it is counted", async || server.clicks("/v1/links/new/info").await == 1).await;
    assert_eq!((server.visit(&path).await.status().as_u16(), files_in(&archive).len()), (410, 2));
    server.stop().await;

    note(data.path(), &json!({"trusted": now - JUMP, "doubt": {"time": now, "held_for": "PT24H"}}));
    let server = Server::start(data.path()).await;
    eventually("the old click goes", async || files_in(&archive).len() == 1).await;
    let info = format!("/v1/links{path}/info");
    eventually("the link goes", async || {
        server.read(&info, crate::support::ROOT_KEY).await.is_err()
    })
    .await;
}
