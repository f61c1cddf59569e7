//! A disk that is full, or nearly. `tests/server/test_on_a_full_disk.py` has a real one.

use reqwest::Method;
use serde_json::json;
use tempfile::tempdir;

use super::{add_links, metric, outcome};
use crate::support::disk::Disk;
use crate::support::{ROOT_KEY, Server, eventually};

#[tokio::test]
async fn archiving_stops_before_the_disk_is_full_and_all_else_goes_on() {
    let data = tempdir().unwrap();
    let disk = Disk::new();
    let server = Server::spawn(
        disk.under(&mut Server::command(data.path())).args(["--metrics", "127.0.0.1:0"]),
    )
    .await;
    let archived = async || {
        server.read("/v1/clicks", ROOT_KEY).await.unwrap()["clicks"].as_array().unwrap().len()
    };
    disk.nearly_fill();
    add_links(&server, 0..1).await;
    outcome(&server, 0).await;
    eventually("it is counted", async || server.clicks("/v1/stats").await == 1).await;
    assert_eq!((archived().await, metric(&server, "linnet_archiving").await), (0, 0.0));
    assert!(super::complaint(&server).await.contains("single clicks are no longer kept"));
    let filtered = server.read("/v1/stats?device=desktop", ROOT_KEY).await.unwrap();
    assert!(filtered["approximate"].to_string().contains("clicks"), "{filtered}");

    disk.mend();
    outcome(&server, 0).await;
    eventually("it is kept", async || archived().await == 1).await;
}

#[tokio::test]
async fn on_a_full_disk_a_password_lets_in_and_guesses_are_still_limited() {
    let data = tempdir().unwrap();
    let disk = Disk::new();
    let server = Server::spawn(disk.under(&mut Server::command(data.path()))).await;
    server
        .create_as_root(&json!({"url": "example.com", "alias": "plan", "password": "right"}))
        .await;
    disk.fill();
    let page = server.visit("/plan").await.text().await.unwrap();
    let guess = async |password| {
        let (action, form) = crate::support::password_form(&page, password);
        let request = server
            .request(Method::POST, &action)
            .header("content-type", "application/x-www-form-urlencoded");
        request.body(form).send().await.unwrap().status().as_u16()
    };
    assert_eq!(guess("right").await, 303);
    for _ in 0..10 {
        assert_eq!(guess("wrong").await, 403);
    }
    assert_eq!(guess("right").await, 429);
}
