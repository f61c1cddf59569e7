//! `linnet bulk`, `linnet tags`, and exporting a selection.

use serde_json::json;

use super::numbered_rows;
use crate::support::Terminal;

#[tokio::test]
async fn named_or_matching_links_are_changed_and_failures_are_listed() {
    let terminal = Terminal::start().await;
    terminal.import(numbered_rows(1_200), &[]).await.succeeded();
    terminal.run(&["bulk", "disable"]).await.failed(2, "say which links");
    for [flag, blank] in [["--tag", ""], ["-q", " "], ["--expires-before", "never"]] {
        terminal
            .run(&["bulk", "disable", "--status", "active", flag, blank])
            .await
            .failed(2, "is blank");
        terminal.run(&["export", flag, blank]).await.failed(2, "is blank");
    }
    terminal.run(&["bulk", "disable", "c1", "--tag", "a"]).await.failed(2, "cannot be used with");

    terminal
        .run(&["bulk", "tag", "all/2030", "--all"])
        .await
        .succeeded()
        .remarked("1200 changed, 0 unchanged");
    let whole = format!("{}/c2", terminal.server.url);
    let tagged = terminal.run(&["bulk", "tag", "print", "c1", "nothing", &whole]).await;
    tagged
        .failed(1, "2 changed, 0 unchanged, 1 failed")
        .printed("failed  nothing  no link has this code");
    terminal
        .run(&["bulk", "disable", "--tag", "print", "--dry-run"])
        .await
        .succeeded()
        .printed("/c1")
        .remarked("2 to change");
    assert_eq!(terminal.visit("/c1").await, "https://example.com/1");
    let disabled = terminal.json(&["bulk", "disable", "--tag", "print"]).await;
    assert_eq!(
        disabled,
        json!({"links": [], "dry_run": false, "changed": 2, "unchanged": 0, "failed": 0})
    );
    terminal.ok(&["bulk", "enable", "c1"]).await;
    assert_eq!(
        [terminal.visit("/c1").await, terminal.visit("/c2").await],
        ["https://example.com/1", "410"]
    );
    terminal.ok(&["bulk", "expire", "2099-01-31", "--status", "disabled"]).await;
    terminal.ok(&["bulk", "untag", "print", "c1"]).await;
    terminal.ok(&["edit", "c3", "--add-tag", "web", "--remove-tag", "all/2030"]).await;

    let exported = terminal.json(&["export", "--tag", "print"]).await;
    assert_eq!([&exported["code"], &exported["expires_at"]], ["c2", "2099-01-31T00:00:00Z"]);
    assert_eq!(terminal.ok(&["export", "c3", "c4"]).await.lines().count(), 3);
    assert_eq!(terminal.ok(&["tags", "merge", "all/2030", "web"]).await, "Changed 1199 links");
    assert_eq!(terminal.ok(&["tags", "remove", "print"]).await, "Changed 1 link");
    assert_eq!(
        terminal.json(&["tags", "list"]).await,
        json!({"tags": [{"name": "web", "links": 1200}]})
    );
}

#[tokio::test]
async fn a_host_is_replaced_only_when_that_is_asked_for_after_the_preview() {
    let terminal = Terminal::start().await;
    terminal.ok(&["shorten", "old.example/menu", "--alias", "menu", "--editable"]).await;
    terminal.ok(&["shorten", "old.example/print", "--alias", "fixed"]).await;
    terminal.ok(&["shorten", "other.example"]).await;
    let replace = ["bulk", "replace-host", "old.example", "new.example", "--all"];
    let preview = terminal
        .run(&replace)
        .await
        .failed(1, "1 to change, 0 to leave, 1 that would fail. Add --apply");
    preview
        .printed("/menu  → https://new.example/menu")
        .printed("failed  fixed  the link was not made editable");
    assert_eq!(terminal.visit("/menu").await, "https://old.example/menu");
    terminal.run(&[&replace[..], &["--apply"]].concat()).await.failed(1, "1 changed");
    assert_eq!(
        [terminal.visit("/menu").await, terminal.visit("/fixed").await],
        ["https://new.example/menu", "https://old.example/print"]
    );
}

#[tokio::test]
async fn archived_links_leave_the_list_and_go_on_working_also_after_a_move() {
    let terminal = Terminal::start().await;
    let dub = "Short link,Destination URL,Clicks,Created at,Tags,Archived\n\
               https://dub.example/old,https://example.com/old,7,2023-01-01,print,true\n\
               https://dub.example/quiet,https://example.com/quiet,0,2024-01-01,\"print, web\",false\n\
               https://dub.example/busy,https://example.org/busy,9,2025-01-01,web,false";
    terminal.import(dub, &["--unrestricted"]).await.succeeded().remarked("3 created");
    let listed = async |terminal: &Terminal, flags: &str| {
        let command: Vec<_> = ["list"].into_iter().chain(flags.split_whitespace()).collect();
        let links = terminal.json(&command).await["links"].take();
        let codes = links.as_array().unwrap().iter().map(|link| link["code"].as_str().unwrap());
        codes.collect::<Vec<_>>().join(" ")
    };
    for (flags, expected) in [
        ("", "busy quiet"),
        ("--archived", "old"),
        ("--archived=any --sort clicks", "busy old quiet"),
        ("--tag print --tag web", "quiet"),
        ("--never-clicked", "quiet"),
        ("--clicked --created-by me", "busy"),
        ("--host example.org", "busy"),
        ("--url example.com/quiet", "quiet"),
        ("--archived=any --created-after 2023-01-01 --created-before 2024-06-01", "quiet old"),
    ] {
        assert_eq!(listed(&terminal, flags).await, expected, "{flags}");
    }

    terminal.run(&["bulk", "archive", "--never-clicked"]).await.succeeded().remarked("1 changed");
    terminal.run(&["list", "--tag", "print"]).await.remarked("but --archived finds 2 links");
    terminal.ok(&["edit", "old", "--unarchive"]).await;
    assert_eq!(terminal.visit("/quiet").await, "https://example.com/quiet");
    let export = terminal.ok(&["export"]).await;
    terminal.feed(&["verify", "-"], &export).await.succeeded().remarked("3 the same");
    let copy = Terminal::start().await;
    copy.import(&export, &[]).await.succeeded().remarked("3 created");
    assert_eq!(listed(&copy, "").await, "busy old");
    copy.run(&["bulk", "unarchive", "--all"]).await.succeeded().remarked("1 changed, 2 unchanged");
}
