//! `--backup-to`.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use axum::body::Bytes;
use axum::http::{Method, Uri};
use tempfile::tempdir;

use super::{add_links, flip_text, metric, outcome, target};
use crate::support::{Server, eventually, failure, files_in, linnet};

async fn start(data: &Path, place: &Path) -> Server {
    Server::spawn(
        Server::command(data).args(["--metrics", "127.0.0.1:0", "--backup-to"]).arg(place),
    )
    .await
}

async fn folder_with_links(data: &Path) {
    let server = Server::start(data).await;
    add_links(&server, 0..3).await;
    server.stop().await;
}

/// Waits until there are just so many.
async fn backups(place: &Path, count: usize) -> Vec<PathBuf> {
    let files = || if place.exists() { files_in(place) } else { Vec::new() };
    let is_finished = |file: &PathBuf| file.extension().is_some_and(|ending| ending == "linnet");
    eventually("the backups are there", async || {
        files().len() == count && files().iter().all(is_finished)
    })
    .await;
    let mut files = files();
    files.sort();
    files
}

async fn assert_restores(backup: &Path) {
    let data = tempdir().unwrap();
    assert!(linnet(&["restore"], data.path()).arg(backup).output().await.unwrap().status.success());
    assert_eq!(outcome(&Server::start(data.path()).await, 1).await, target(1));
}

#[tokio::test]
async fn a_start_makes_a_private_backup_and_rotates_only_its_own_whole_ones() {
    let folder = tempdir().unwrap();
    let [data, other, place] = ["data", "other", "far/away"].map(|name| folder.path().join(name));
    folder_with_links(&data).await;
    let server = start(&data, &place).await;
    let first = backups(&place, 1).await.remove(0);
    assert_eq!(
        [&place, &first].map(|path| path.metadata().unwrap().permissions().mode() & 0o777),
        [0o700, 0o600]
    );
    assert_restores(&first).await;
    assert_eq!(metric(&server, "linnet_backup_failures_total").await, 0.0);
    server.stop().await;

    // Of one hour's, only the newest is kept.
    let series = &first.file_name().unwrap().to_str().unwrap()["2020-01-01T100000Z".len()..];
    let [older, newer] =
        ["00", "30"].map(|minute| place.join(format!("2020-01-01T10{minute}00Z{series}")));
    fs::copy(&first, &older).unwrap();
    fs::rename(&first, &newer).unwrap();
    let _empty_heir = start(&other, &place).await;
    assert_eq!(backups(&place, 3).await[..2], [older.clone(), newer.clone()]);
    let server = start(&data, &place).await;
    eventually("it rotates", async || !older.exists()).await;
    server.stop().await;

    let whole = backups(&place, 3).await;
    flip_text(&data.join("links.sqlite"), &target(2));
    let server = start(&data, &place).await;
    let mut all = backups(&place, 4).await;
    all.retain(|file| !whole.contains(file));
    assert!(all.len() == 1 && all[0].to_str().unwrap().ends_with("-damaged.linnet"));
    assert_restores(&all[0]).await;
    eventually("it counts as failed", async || {
        metric(&server, "linnet_backup_failures_total").await == 1.0
    })
    .await;
}

#[tokio::test]
async fn a_place_that_cannot_be_written_is_counted_and_stops_no_link() {
    let folder = tempdir().unwrap();
    let [data, place] = ["data", "file"].map(|name| folder.path().join(name));
    fs::write(&place, "").unwrap();
    folder_with_links(&data).await;
    let server = start(&data, &place).await;
    eventually("it is counted", async || {
        metric(&server, "linnet_backup_failures_total").await == 1.0
    })
    .await;
    assert_eq!(outcome(&server, 1).await, target(1));

    let (code, message) =
        failure(&mut linnet(&["serve", "--backup-to", "gs://bucket"], &data)).await;
    assert!(code == Some(2) && message.contains("s3://BUCKET/PREFIX"), "{message}");
}

#[tokio::test]
async fn a_bucket_gets_it_under_the_prefix() {
    let objects = Arc::new(Mutex::new(BTreeMap::new()));
    let stored = objects.clone();
    let bucket =
        axum::Router::new().fallback(async move |method: Method, uri: Uri, body: Bytes| {
            if method == Method::PUT {
                stored.lock().unwrap().insert(uri.path().to_owned(), body);
            }
            ([("etag", "1")], "<ListBucketResult/>")
        });
    let socket = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let endpoint = format!("http://{}", socket.local_addr().unwrap());
    tokio::spawn(axum::serve(socket, bucket).into_future());

    let folder = tempdir().unwrap();
    let data = folder.path().join("data");
    folder_with_links(&data).await;
    let mut command = Server::command(&data);
    command.envs([
        ("LINNET_BACKUP_TO", "s3://shelf/links/go/"),
        ("AWS_ENDPOINT_URL", &endpoint),
        ("AWS_REGION", "eu-west-1"),
        ("AWS_ACCESS_KEY_ID", "dummy"),
        ("AWS_SECRET_ACCESS_KEY", "dummy"),
        ("AWS_EC2_METADATA_DISABLED", "true"),
    ]);
    let _server = Server::spawn(&mut command).await;
    eventually("it is uploaded", async || !objects.lock().unwrap().is_empty()).await;
    let (path, contents) = objects.lock().unwrap().pop_first().unwrap();
    assert!(path.starts_with("/shelf/links/go/20") && path.ends_with(".linnet"), "{path}");
    fs::write(folder.path().join("file"), contents).unwrap();
    assert_restores(&folder.path().join("file")).await;
}
