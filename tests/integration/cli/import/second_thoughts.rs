//! `--update` and `--undo`.

use serde_json::json;

use super::states::{opens_with, summary};
use crate::support::Terminal;

#[tokio::test]
async fn an_update_changes_what_the_file_has_a_column_for() {
    let terminal = Terminal::start().await;
    let first = "url,code,title,expires,password,editable\n\
        example.com/1,a,Old,2999-01-01,sesame,true\nexample.com/2,fixed,,,,false\nexample.com/3,same,,,sesame,true";
    terminal.import(first, &[]).await.succeeded();
    terminal.import(first, &["--update"]).await.succeeded().remarked("0 updated, 3 unchanged");
    let before = terminal.links().await;

    let fresher = "url,code,title\nexample.com/new,a,\nexample.com/new,fixed,\nexample.com/3,same,\nexample.com/4,more,";
    let counts = "1 created, 1 updated, 1 unchanged, 1 conflict";
    terminal.import(fresher, &["--update", "--dry-run"]).await.failed(1, counts);
    assert_eq!(terminal.links().await, before);
    terminal
        .import(fresher, &["--update"])
        .await
        .failed(1, counts)
        .remarked("line 2: note: changed: title, url");

    let link = terminal.json(&["info", "a"]).await;
    assert_eq!(
        json!([link["url"], link["title"], link["expires_at"]]),
        json!(["https://example.com/new", null, "2999-01-01T00:00:00Z"])
    );
    assert!(opens_with(&terminal, "a", "sesame").await);
    assert_eq!(
        terminal.json(&["history", "a"]).await["changes"][0]["from"],
        json!({"title": "Old", "url": "https://example.com/1"})
    );
    assert_eq!(terminal.visit("/fixed").await, "https://example.com/2");
}

#[tokio::test]
async fn an_undo_frees_its_runs_codes_except_one_clicked_a_moment_ago() {
    let terminal = Terminal::start().await;
    terminal
        .import("url,code\nexample.com,earlier", &[])
        .await
        .succeeded()
        .remarked("linnet import --undo ");
    let file =
        "url,code\nexample.com,earlier\nexample.com,used\nexample.com,Free\nexample.com/bare,";
    let report = terminal.import(file, &["--json"]).await.succeeded().json();
    let run = report["run"].as_str().unwrap();
    assert_eq!(terminal.json(&["import", "--undo", run, "--dry-run"]).await["removed"], 3);

    assert_eq!(terminal.visit("/used").await, "https://example.com/");
    terminal
        .run(&["import", "--undo", run])
        .await
        .succeeded()
        .printed("/used  (clicked)")
        .remarked("2 removed, 1 kept");
    assert_eq!(summary(&terminal, &[]).await, json!([["earlier"], ["used"]]));
    terminal
        .import(file.replace("com,Free", "org,Free"), &[])
        .await
        .succeeded()
        .remarked("2 created");
    assert_eq!(terminal.visit("/FREE").await, "https://example.org/");
    terminal.run(&["import", "--undo", "k7PqW2mXc9Rt"]).await.failed(1, "no import has this run");
}

#[tokio::test]
async fn an_update_enables_a_link_only_if_its_file_speaks_to_what_stopped_it() {
    let terminal = Terminal::start().await;
    let first = "code,url,password,unsafe,disabled\nhidden,example.com,true,,0\nrisky,example.com,,true,0\n\
        off,example.com,,,1\nboth,example.com,true,,1";
    terminal.import(first, &[]).await.succeeded();
    let live_after = async |column: &str, cell: &str| {
        let rows =
            ["hidden", "risky", "off", "both"].map(|code| format!("{code},example.com,{cell}\n"));
        terminal
            .import(
                format!("code,url,{column}\n{}", rows.concat()),
                &["--update", "--lift-restrictions"],
            )
            .await
            .succeeded();
        let links = terminal.links().await.into_iter().filter(|link| link["status"] == "active");
        serde_json::Value::from_iter(links.map(|link| link["code"].clone()))
    };
    assert_eq!(live_after("password", "sesame").await, json!(["hidden"]));
    assert_eq!(live_after("status", "active").await, json!(["both", "hidden", "off"]));
    assert_eq!(live_after("unsafe", "false").await, json!(["both", "hidden", "off", "risky"]));
}

#[tokio::test]
async fn what_a_plain_import_leaves_as_it_is_shows_in_its_notes_and_in_verify() {
    let terminal = Terminal::start().await;
    let file = |rule: &str, locked| {
        json!({"code": "a", "url": "example.com", "locked": locked, "created": "2999-01-01", "rules": [{"devices": ["iOS"], "url": rule}]}).to_string()
    };
    terminal
        .import(file("example.com/ios", false), &[])
        .await
        .succeeded()
        .remarked("warning: it was made in the future");
    terminal.feed(&["verify", "-"], file("example.com/ios", false)).await.succeeded();
    terminal
        .feed(&["verify", "-"], file("example.com/other", false))
        .await
        .printed("has other rules");
    let printed =
        terminal.import(file("example.com/ios", true), &[]).await.remarked("state (not disabled)");
    assert!(!printed.stderr.contains("it is disabled"));
}
