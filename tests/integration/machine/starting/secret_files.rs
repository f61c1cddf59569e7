//! Secrets that come from files, as a container's do.

use tempfile::tempdir;

use crate::support::{Server, failure, linnet};

const KEY: &str = "a-root-key-from-a-file";

#[tokio::test]
async fn a_server_and_a_client_read_their_keys_from_a_file() {
    let folder = tempdir().unwrap();
    let file = folder.path().join("key");
    std::fs::write(&file, format!("\u{feff}{KEY}\r\n")).unwrap();
    let data = folder.path().join("data");
    let server = Server::spawn(linnet(&["serve"], &data).env("LINNET_ADMIN_KEY_FILE", &file)).await;
    assert!(server.read("/v1/workspaces", KEY).await.unwrap()["workspaces"].is_array());

    let client = |arguments: &[&str]| {
        let mut command = linnet(arguments, &data);
        command.env("LINNET_SERVER", &server.url).env("LINNET_KEY_FILE", &file);
        command
    };
    for arguments in [&["denylist", "list"][..], &["health"]] {
        assert!(client(arguments).output().await.unwrap().status.success(), "{arguments:?}");
    }
    let mut health = client(&["health"]);
    server.stop().await;
    assert_eq!(failure(&mut health).await.0, Some(1));
}

#[tokio::test]
async fn a_file_that_gives_no_secret_stops_the_start() {
    let folder = tempdir().unwrap();
    let empty = folder.path().join("empty");
    std::fs::write(&empty, "\n").unwrap();
    let empty = empty.to_str().unwrap();
    for (variables, cause) in [
        (&[("LINNET_ADMIN_KEY_FILE", empty)][..], "it is empty"),
        (&[("LINNET_HASHING_SECRET_FILE", KEY)], "No such file"),
        (&[("LINNET_OIDC_CLIENT_SECRET_FILE", KEY)], "No such file"),
        (&[("LINNET_ADMIN_KEY_FILE", empty), ("LINNET_ADMIN_KEY", KEY)], "are both given"),
    ] {
        let mut serve = linnet(&["serve"], &folder.path().join("data"));
        let (status, message) = failure(serve.envs(variables.iter().copied())).await;
        assert_eq!(status, Some(1));
        assert!(message.contains(variables[0].0) && message.contains(cause), "{message}");
        assert!(!message.contains(KEY), "{message}");
    }
}
