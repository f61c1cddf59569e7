//! No import lifts a restriction unless it is asked to, or loses an address.

use serde_json::json;

use super::states::{opens_with, summary};
use crate::support::{Server, Terminal};

async fn run(terminal: &Terminal, lines: &[&str]) {
    for line in lines {
        terminal.ok(&line.split(' ').collect::<Vec<_>>()).await;
    }
}

#[tokio::test]
async fn links_that_a_denylist_or_a_retired_domain_had_stopped_stay_stopped_in_another_linnet() {
    let old = Terminal::start().await;
    run(
        &old,
        &[
            "domains add go.example.com --skip-verification",
            "shorten bad.example --alias denied",
            "shorten example.com --alias retired --domain go.example.com",
            "denylist add bad.example",
            "domains retire go.example.com",
        ],
    )
    .await;
    old.import("url,code,password,unsafe\nexample.com,hidden,true,\nexample.com,risky,,true", &[])
        .await
        .succeeded();

    for format in ["csv", "jsonl"] {
        let file = old.ok(&["export", "--format", format]).await;
        let new = Terminal::start().await;
        new.import(&file, &[]).await.succeeded();
        assert_eq!(
            summary(&new, &["status", "held_for"]).await,
            json!([
                ["denied", "blocked", []],
                ["hidden", "disabled", ["password"]],
                ["retired", "disabled", []],
                ["risky", "disabled", ["restriction"]]
            ])
        );
        new.feed(&["verify", "-"], &file).await.succeeded();
        run(&new, &["edit denied --unblock", "edit retired --enable"]).await;
        new.feed(&["verify", "-"], &file).await.failed(1, "2 different");
    }
}

#[tokio::test]
async fn an_update_keeps_every_restriction_until_it_is_told_to_lift_them() {
    let terminal = Terminal::start().await;
    let file =
        "url,code,title,password,starts,expires,max_clicks,disabled\nexample.com,a,Fresher,,,,,0";
    terminal.import("url,code\nexample.com,a", &[]).await.succeeded();
    run(
        &terminal,
        &[
            "edit a --password sesame --starts 2020-01-01 --expires 2999-01-01 --max-clicks 3",
            "disable a",
        ],
    )
    .await;
    let fields = ["title", "has_password", "starts_at", "expires_at", "max_clicks", "disabled"];

    let printed = terminal.import(file, &["--update"]).await.succeeded();
    printed.remarked("would lift a restriction; --lift-restrictions allows that");
    assert_eq!(
        summary(&terminal, &fields).await,
        json!([["a", "Fresher", true, "2020-01-01T00:00:00Z", "2999-01-01T00:00:00Z", 3, true]])
    );
    let stricter = "url,code,expires,max_clicks\nexample.com,a,2998-01-01,2";
    terminal
        .import(stricter, &["--update"])
        .await
        .succeeded()
        .remarked("changed: expires_at, max_clicks");

    terminal.import(file, &["--update", "--lift-restrictions"]).await.succeeded();
    assert_eq!(
        summary(&terminal, &fields).await,
        json!([["a", "Fresher", false, null, null, null, false]])
    );
}

#[tokio::test]
async fn a_repeated_row_adds_its_restrictions_however_far_down_the_file_it_is() {
    let terminal = Terminal::start().await;
    let between: String = (0..1_200).map(|number| format!("example.com,c{number},,\n")).collect();
    let file = format!(
        "url,code,password,status\nexample.com,near,,\nexample.com,far,,\nexample.com,off,,\n\
        example.com,near,sesame,\n{between}example.com,far,sesame,\nexample.com,off,,disabled\nexample.com,near,,\n"
    );
    terminal.import(&file, &["--dry-run"]).await.succeeded();
    terminal.import(&file, &[]).await.succeeded().remarked("1203 created, 3 updated, 1 unchanged");
    assert!(
        opens_with(&terminal, "near", "sesame").await
            && opens_with(&terminal, "far", "sesame").await
    );
    assert_eq!(terminal.visit("/off").await, "410");
}

#[tokio::test]
async fn a_link_that_is_called_expired_stays_closed_whatever_its_date() {
    let terminal = Terminal::start().await;
    let file = "url,code,status,expires\nexample.com,future,expired,2999-01-01\nexample.com,past,Expired,2020-01-01";
    terminal.import(file, &[]).await.succeeded();
    assert_eq!(
        summary(&terminal, &["status"]).await,
        json!([["future", "disabled"], ["past", "expired"]])
    );
}

#[tokio::test]
async fn a_file_that_cannot_show_restrictions_needs_the_word_that_there_are_none() {
    let terminal = Terminal::start().await;
    for (file, tool) in [
        (
            "Short link,Destination URL,Clicks,Created at\nhttps://dub.example/a,https://example.com,1,2024-01-01",
            "Dub",
        ),
        (
            "createdAt;domain;shortCode;shortUrl;longUrl;title;tags;visits\n2024-01-01;;b;https://s.example/b;https://example.com;;;1",
            "Shlink",
        ),
    ] {
        let before = terminal.links().await;
        terminal
            .import(file, &[])
            .await
            .failed(1, &format!("{tool}'s CSV"))
            .remarked("--unrestricted");
        assert_eq!(terminal.links().await, before);
        terminal.import(file, &["--unrestricted"]).await.succeeded().remarked("1 created");
        terminal.feed(&["verify", "-"], file).await.succeeded();
    }
}

#[tokio::test]
async fn a_verified_link_survives_its_domain_being_added_also_after_an_export() {
    let file = "Short URL,Long URL\nhttps://go.example.com/menu,https://example.com/menu.pdf";
    let first = Terminal::start().await;
    let second = Terminal::start().await;
    first.import(file, &[]).await.succeeded();
    second.import(first.ok(&["export"]).await, &[]).await.succeeded();
    for terminal in [first, second] {
        terminal.feed(&["verify", "-"], file).await.succeeded();
        run(&terminal, &["domains add go.example.com --skip-verification"]).await;
        terminal.feed(&["verify", "-"], file).await.succeeded().remarked("1 the same");
        terminal.import(file, &[]).await.succeeded().remarked("1 unchanged");
    }
}

#[tokio::test]
async fn an_export_takes_along_every_address_that_was_handed_out() {
    let old = Terminal::start_on(async |data| {
        let server =
            Server::spawn(Server::command(data).args(["--base-url", "http://old.example.com"]))
                .await;
        server.create_as_root(&json!({"url": "example.com/wine", "alias": "wine"})).await;
        server.stop().await;
    })
    .await;
    let file = "Short URL,Long URL\nhttps://go.example.com/menu,https://example.com/menu";
    let domains = ["old", "go"].map(|name| {
        format!("domains add {name}.example.com --skip-verification --workspace other")
    });
    let domains = domains.each_ref().map(String::as_str);
    old.import(file, &[]).await.succeeded();
    run(&old, &domains).await;
    old.import(file, &[]).await.succeeded().remarked("1 unchanged");
    run(
        &old,
        &[
            "shorten example.com/ours --alias later",
            "shorten example.com/theirs --alias later --domain old.example.com",
        ],
    )
    .await;

    let new = Terminal::start().await;
    run(&new, &domains).await;
    new.import(old.ok(&["export"]).await, &[]).await.succeeded();
    for (host, path, target) in
        [("old", "/wine", "wine"), ("old", "/later", "theirs"), ("go", "/menu", "menu")]
    {
        let visit = new
            .server
            .request(reqwest::Method::GET, path)
            .header("host", format!("{host}.example.com"));
        assert_eq!(
            visit.send().await.unwrap().headers()["location"],
            format!("https://example.com/{target}")
        );
    }
}
