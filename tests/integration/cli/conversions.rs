//! Conversions and one-off links at the command line, and what survives an export and a backup.

use serde_json::json;

use crate::support::{ROOT_KEY, Server, Terminal, eventually, linnet};

#[tokio::test]
async fn a_test_is_run_to_its_winner_and_its_conversions_survive_a_backup() {
    let terminal = Terminal::start().await;
    let variants = r#"[{"name": "a", "url": "example.com/a", "weight": 0}, {"name": "b", "url": "example.com/b", "weight": 1}]"#;
    terminal
        .ok(&[
            "shorten",
            "example.com",
            "--alias",
            "menu",
            "--editable",
            "--track-conversions",
            "--variants",
            variants,
        ])
        .await;
    let address = terminal.visit("/menu").await;
    let token = address.strip_prefix("https://example.com/b?linnet_ref=").unwrap();
    let sale =
        ["convert", "sale", "--ref", token, "--id", "1", "--value", "1990", "--currency", "EUR"];
    terminal.ok(&sale).await;
    terminal.run(&sale).await.succeeded().remarked("sent before");
    terminal.run(&["convert", "sale", "--code", "none", "--id", "2"]).await.failed(1, "no link");
    eventually("the click is counted", async || terminal.server.clicks("/v1/stats").await == 1)
        .await;
    terminal.run(&["stats"]).await.succeeded().printed("19.90 EUR").printed("1 of 1 link opened");
    terminal
        .run(&["stats", "menu", "--country", "DE"])
        .await
        .succeeded()
        .remarked("filtered by country");
    assert_eq!(terminal.json(&["winner", "menu", "b"]).await["url"], "https://example.com/b");

    let [data, file, restored] =
        ["data", "file", "restored"].map(|name| terminal.folder.path().join(name));
    let file = file.to_str().unwrap();
    assert!(linnet(&["backup", "--output", file], &data).output().await.unwrap().status.success());
    assert!(linnet(&["restore", file], &restored).output().await.unwrap().status.success());
    let server = Server::start(&restored).await;
    let again = server.request(reqwest::Method::POST, "/v1/conversions").bearer_auth(ROOT_KEY);
    let again = again.json(&json!({"ref": token, "name": "sale", "id": "1"})).send().await.unwrap();
    assert_eq!(again.status(), 200);
    assert_eq!(server.read("/v1/stats", ROOT_KEY).await.unwrap()["conversions"][0]["value"], 1990);
}

#[tokio::test]
async fn one_off_links_are_made_edited_exported_and_erased() {
    let terminal = Terminal::start().await;
    let metadata = json!({"name": "=A, \"B\"", "items": [1, 2.5]});
    let text = metadata.to_string();
    let link = terminal
        .json(&[
            "shorten",
            "example.com",
            "--external-id",
            "sms-1",
            "--code-length",
            "12",
            "--metadata",
            &text,
        ])
        .await;
    let code = link["code"].as_str().unwrap();
    assert_eq!(code.len(), 12);
    terminal.ok(&["edit", "--external-id", "sms-1", "--track-conversions"]).await;
    for format in ["csv", "jsonl"] {
        let other = Terminal::start().await;
        other.import(terminal.ok(&["export", "--format", format]).await, &[]).await.succeeded();
        let copy = other.links().await.remove(0);
        assert_eq!(json!([copy["metadata"], copy["track_conversions"]]), json!([metadata, true]));
    }

    let erase = ["bulk", "erase", "--external-id", "sms-1", "--apply"];
    terminal.run(&erase[..4]).await.succeeded().printed(code).remarked("Add --apply");
    assert_eq!(terminal.json(&["info", code]).await["metadata"], metadata);
    terminal.run(&erase).await.succeeded().remarked("1 changed");
    assert_eq!(terminal.visit(&format!("/{code}")).await, "410");
    terminal.run(&["workspace", "--keep-expired-days", "7"]).await.printed("erased after 7 days");
    assert_eq!(
        terminal.json(&["workspace", "--keep-expired-days", "off"]).await["keep_expired_days"],
        json!(null)
    );
}
