use serde_json::json;

use super::case;
use crate::support::Terminal;

#[tokio::test]
async fn it_lists_each_link_that_would_not_work_as_before() {
    let terminal = Terminal::start().await;
    let file = case("bitly.csv");
    let before = terminal.feed(&["verify", "-"], &file).await.failed(1, "0 the same, 3 different");
    before.printed("line 2: go.example/spring answers 404 Not Found, but should lead to https://example.com/sale");

    terminal.import(&file, &[]).await.succeeded();
    terminal.feed(&["verify", "-"], &file).await.succeeded().remarked("3 the same, 0 different");

    terminal.ok(&["edit", "4Ab7Qz", "--url", "example.com/moved"]).await;
    terminal.ok(&["disable", "spring"]).await;
    let report = terminal.feed(&["verify", "-", "--json"], &file).await.failed(1, "2 links").json();
    assert_eq!(report["differences"][0]["link"], "go.example/spring");
    assert_eq!(
        report["differences"][1],
        json!({"line": 3, "link": "bit.ly/4Ab7Qz",
            "detail": "leads to https://example.com/moved, but should lead to https://example.com/menu"})
    );
}

#[tokio::test]
async fn it_asks_the_edge_for_the_old_host_without_a_key_and_counts_no_clicks() {
    let terminal = Terminal::start().await;
    terminal.ok(&["domains", "add", "d.example", "--skip-verification"]).await;
    terminal.import(case("dub.csv"), &["--unrestricted"]).await.succeeded();
    let edge = terminal.server.url.strip_prefix("http://").unwrap();
    let arguments = ["verify", "-", "--key", "", "--server", "http://127.0.0.1:1", "--via", edge];
    terminal.feed(&arguments, case("dub.csv")).await.succeeded().remarked("1 the same");

    // Stopping counts whatever is in flight.
    terminal.server.stop().await;
    let server = crate::support::Server::start(&terminal.folder.path().join("data")).await;
    let stats = server.read("/v1/stats", crate::support::ROOT_KEY).await.unwrap();
    assert_eq!(json!([stats["clicks"], stats["bots"]]), json!([0, 0]));
}

#[tokio::test]
async fn a_file_with_nothing_to_check_or_a_row_that_cannot_be_read_is_no_pass() {
    let terminal = Terminal::start().await;
    terminal.feed(&["verify", "-"], case("plain.txt")).await.failed(1, "no short links to check");
    terminal.import(case("yourls.csv"), &[]).await;
    (terminal.feed(&["verify", "-"], case("yourls.csv")).await)
        .failed(1, "2 the same, 1 different")
        .printed("line 4: the row cannot be read");
}
