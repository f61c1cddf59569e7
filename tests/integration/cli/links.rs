//! Making, finding, changing and counting links.

use std::time::Duration;

use serde_json::json;

use super::numbered_rows;
use crate::support::{Terminal, eventually};

async fn counted(terminal: &Terminal, code: &str, clicks: u64) {
    let wait = async {
        while terminal.json(&["info", code]).await["clicks"] != clicks
            || terminal.json(&["stats"]).await["clicks"] != clicks
        {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), wait).await.expect("the clicks are counted");
}

#[tokio::test]
async fn shorten_prints_only_the_link_and_its_token_manages_it() {
    let terminal = Terminal::start().await;
    let made = terminal.run(&["shorten", "example.com/a", "--alias", "menu", "--key", ""]).await;
    assert_eq!(made.stdout, format!("{}/menu\n", terminal.server.url));
    let token = made.stderr.split_whitespace().last().unwrap();
    let disabled = terminal.ok(&["disable", made.stdout.trim(), "--key", token]).await;
    assert_eq!(disabled, format!("Disabled {}/menu", terminal.server.url));
    assert_eq!(terminal.visit("/menu").await, "410");
}

#[tokio::test]
async fn a_link_is_named_by_its_code_or_by_any_address_that_was_copied() {
    let terminal = Terminal::start().await;
    let id = terminal.json(&["shorten", "example.com", "--alias", "menü.v2"]).await["id"].take();
    let url = &terminal.server.url;
    let port = url.rsplit(':').next().unwrap();
    for name in [
        "menü.v2".to_owned(),
        "/men%C3%BC.v2".to_owned(),
        format!("{url}/menü.v2/"),
        format!("{url}/men%C3%BC.v2?fbclid=1#top"),
        format!("{url}/menü.v2+"),
        format!(" 127.0.0.1:{port}/menü.v2)."),
    ] {
        assert_eq!(terminal.json(&["info", &name]).await["id"], id, "{name}");
    }
    for name in [String::new(), url.clone()] {
        terminal.run(&["disable", &name]).await.remarked("is not a short link");
    }
    terminal.run(&["disable", "other.example/menü.v2"]).await.remarked("no link has this code");
    assert_eq!(terminal.visit("/menü.v2").await, "https://example.com/");
}

#[tokio::test]
async fn a_link_is_edited_disabled_and_enabled() {
    let terminal = Terminal::start().await;
    let flags =
        ["--alias", "menu", "--editable", "--expires", "2999-01-31", "--tag", "a", "--tag", "b"];
    let link = terminal.json(&[&["shorten", "example.com/a"][..], &flags].concat()).await;
    assert_eq!(
        json!([link["expires_at"], link["tags"]]),
        json!(["2999-01-31T00:00:00Z", ["a", "b"]])
    );

    let changes = ["edit", "menu", "--url", "example.com/b", "--expires", "never", "--no-tags"];
    let link = terminal.json(&changes).await;
    assert_eq!(json!([link["expires_at"], link["tags"]]), json!([null, []]));
    terminal.ok(&["disable", "menu"]).await;
    terminal.run(&["info", "menu"]).await.printed("Status      disabled");
    terminal.ok(&["edit", "menu", "--enable"]).await;
    assert_eq!(terminal.visit("/menu").await, "https://example.com/b");
}

#[tokio::test]
async fn history_shows_each_change_whole_with_the_name_of_its_key() {
    let terminal = Terminal::start().await;
    let key = terminal.ok(&["keys", "create", "--role", "write", "--name", "Till"]).await;
    terminal.ok(&["shorten", "example.com/a", "--alias", "menu", "--editable"]).await;
    terminal.run(&["history", "menu"]).await.succeeded().remarked("has not been changed");
    terminal.ok(&["edit", "menu", "--url", "example.com/b", "--key", &key]).await;
    (terminal.run(&["history", "menu"]).await)
        .printed("by Till (key ")
        .printed("  Destination\n    - https://example.com/a\n    + https://example.com/b\n");
    assert_eq!(terminal.json(&["history", "menu"]).await["changes"][0]["key_name"], "Till");
}

#[tokio::test]
async fn a_list_is_aligned_filtered_and_says_when_there_is_more() {
    let terminal = Terminal::start().await;
    terminal.run(&["list"]).await.succeeded().remarked("No links match");
    terminal.import(numbered_rows(60), &[]).await.succeeded();
    let table = terminal.run(&["list"]).await.remarked("There are more").stdout;
    let column = table.find("TARGET");
    assert_eq!(table.lines().filter(|line| line.find("https://example") == column).count(), 50);

    assert_eq!(terminal.ok(&["list", "--all"]).await.lines().count(), 61);
    let found = terminal.json(&["list", "--search", "c59"]).await;
    assert_eq!(json!([found["links"][0]["code"], found["has_more"]]), json!(["c59", false]));
}

#[tokio::test]
async fn visits_show_in_the_chart_and_as_single_clicks_until_they_are_erased() {
    let terminal = Terminal::start().await;
    terminal.ok(&["shorten", "example.com", "--alias", "menu"]).await;
    for _ in 0..3 {
        terminal.visit("/menu").await;
    }
    counted(&terminal, "menu", 3).await;
    (terminal.run(&["stats", "menu"]).await)
        .printed("3 clicks, 1 unique visitor and 0 bots")
        .printed("█")
        .printed("Browsers");

    let sheet = terminal.ok(&["clicks", "menu"]).await;
    assert!(sheet.starts_with("clicked_at,code,") && sheet.lines().count() == 4, "{sheet}");
    assert!(terminal.ok(&["erase", "--ip", "127.0.0.1"]).await.starts_with("Erased 3 clicks."));
    assert_eq!(terminal.ok(&["clicks", "--format", "jsonl"]).await, "");
}

#[tokio::test]
async fn the_qr_code_in_the_terminal_scans_and_one_can_be_saved() {
    const SCALE: usize = 4;
    let terminal = Terminal::start().await;
    let short_url = terminal.ok(&["shorten", "example.com", "--alias", "menu"]).await;
    let drawing = terminal.ok(&["qr", "menu"]).await;
    let rows: Vec<Vec<_>> = drawing.lines().map(|line| line.chars().collect()).collect();
    let shade = |x: usize, y: usize| {
        let half = if (y / SCALE).is_multiple_of(2) { '▀' } else { '▄' };
        if ['█', half].contains(&rows[y / SCALE / 2][x / SCALE]) { 0 } else { 255 }
    };
    let side = rows[0].len() * SCALE;
    let mut image = rqrr::PreparedImage::prepare_from_greyscale(side, side, shade);
    assert_eq!(image.detect_grids()[0].decode().unwrap().1, format!("{short_url}?qr=1"));

    terminal.ok(&["qr", "menu", "--output", "menu.PNG"]).await;
    assert!(
        std::fs::read(terminal.folder.path().join("menu.PNG")).unwrap().starts_with(b"\x89PNG")
    );
    terminal.run(&["qr", "menu", "--format", "svg"]).await.printed("<svg");
}

#[tokio::test]
async fn an_error_says_what_to_do_next_and_a_wrong_call_exits_with_2() {
    let terminal = Terminal::start().await;
    terminal.ok(&["shorten", "example.com", "--alias", "menu"]).await;
    let errors: [(&[&str], i32, &str); 11] = [
        (&["list", "--server", "http://127.0.0.1:1"], 1, "start Linnet with `linnet serve`"),
        (&["list", "--key", ""], 1, "give it with --key or LINNET_KEY"),
        (&["list", "--key", "wrong"], 1, "check --key"),
        (&["info", "unknown"], 1, "see `linnet list`"),
        (&["shorten", "example.com", "--alias", "menu"], 1, "choose another"),
        (&["edit", "menu", "--url", "example.com/b"], 1, "--editable"),
        (&["edit", "menu"], 2, "say what to change"),
        (&["shorten", "example.com", "--expires", "30"], 2, "must be like 30d"),
        (&["qr", "menu", "--output", "menu.gif"], 2, ".svg or .png"),
        (&["list", "--server", "nowhere"], 2, "--server"),
        (&["import", "-", "--tz", "Mars/Olympus"], 2, "Mars/Olympus"),
    ];
    for (arguments, status, advice) in errors {
        assert_eq!(terminal.run(arguments).await.failed(status, advice).stdout, "");
    }
}

#[tokio::test]
async fn no_text_can_steer_the_terminal() {
    let terminal = Terminal::start().await;
    let file = "url,code,title,\x1b[2J\nexample.com,\x1b[2J,x\nexample.com,menu,\u{202e}evil";
    let import = terminal.import(file, &[]).await.failed(1, "Unused columns: \\u001b[2J");
    let info = terminal.ok(&["info", "menu"]).await;
    let as_json = terminal.ok(&["info", "menu", "--json"]).await;
    assert!(!format!("{}{info}{as_json}", import.stderr).contains(['\x1b', '\u{202e}']));
    assert_eq!(terminal.json(&["info", "menu"]).await["title"], "\u{202e}evil");
}

#[tokio::test]
async fn each_shell_gets_completions() {
    let terminal = Terminal::start().await;
    for shell in ["bash", "zsh", "fish"] {
        terminal.run(&["completions", shell]).await.succeeded().printed("dry-run");
    }
}

#[tokio::test]
async fn reports_follow_the_workspaces_zone_and_can_be_by_hour_or_compared() {
    let terminal = Terminal::start().await;
    assert_eq!(
        terminal.ok(&["workspace"]).await,
        "Days in the workspace default begin at midnight in UTC."
    );
    assert!(
        terminal
            .ok(&["workspace", "--time-zone", "Asia/Tokyo"])
            .await
            .contains("midnight in Asia/Tokyo.")
    );
    terminal
        .import("url,code,clicks\nexample.com,few,1\nexample.com,many,9\nexample.com,some,5", &[])
        .await
        .succeeded();
    let list = terminal.json(&["list", "--sort", "clicks", "--limit", "2"]).await;
    assert_eq!(
        json!([list["links"][0]["code"], list["links"][1]["code"], list["has_more"]]),
        json!(["many", "some", true])
    );

    let day = ["stats", "--from", "2030-01-01", "--to", "2030-01-01", "--by-hour", "--compare"];
    terminal
        .run(&day)
        .await
        .succeeded()
        .printed("(Asia/Tokyo)")
        .printed("0 bots, in as many days before");
    assert_eq!(terminal.json(&day).await["hours"][0]["start"], "2029-12-31T15:00:00Z");
}

#[tokio::test]
async fn a_code_that_was_not_found_is_listed() {
    let terminal = Terminal::start().await;
    terminal.visit("/flyer").await;
    eventually("the miss is listed", async || {
        terminal.ok(&["misses"]).await.ends_with("1       flyer")
    })
    .await;
}
