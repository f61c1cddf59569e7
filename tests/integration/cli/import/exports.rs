//! Each service's own export.

use serde_json::json;

use crate::cli::case;
use crate::support::{Terminal, files_in, text_of};

#[tokio::test]
async fn both_codes_of_a_bitly_row_work_and_its_clicks_are_carried_once() {
    let terminal = Terminal::start().await;
    (terminal.import(case("bitly.csv"), &[]).await.succeeded())
        .remarked("3 created, 0 unchanged, 0 conflict, 0 rejected")
        .remarked("bit.ly → 127.0.0.1: 2 links")
        .remarked("stay with their service");

    let clicks: Vec<_> =
        terminal.links().await.iter().map(|link| json!([link["code"], link["clicks"]])).collect();
    assert_eq!(clicks, [json!(["3xK9m2a", 0]), json!(["4Ab7Qz", 17]), json!(["spring", 1204])]);
    for code in ["/3xK9m2a", "/spring"] {
        assert_eq!(terminal.visit(code).await, "https://example.com/sale?utm_source=print");
    }
    assert_eq!(terminal.visit("/4Ab7Qz").await, "https://example.com/menu");
    assert_eq!(terminal.json(&["info", "spring"]).await["title"], "Spring sale, 20% off");
}

#[tokio::test]
async fn shlink_codes_that_differ_in_case_are_two_links() {
    let terminal = Terminal::start().await;
    terminal.import(case("shlink.csv"), &["--unrestricted"]).await.succeeded();
    let link = terminal.json(&["info", "Ab3"]).await;
    assert_eq!(
        json!([link["title"], link["tags"], link["clicks"], link["created_at"], link["editable"]]),
        json!(["Über uns", ["print", "2024"], 42, "2024-04-30T22:30:00Z", true])
    );
    assert_eq!(terminal.visit("/Ab3").await, "https://example.com/a");
    assert_eq!(terminal.visit("/ab3").await, "https://example.com/b");
}

#[tokio::test]
async fn a_bad_yourls_row_is_reported_and_the_rest_go_in_without_their_addresses() {
    let terminal = Terminal::start().await;
    (terminal.import(case("yourls.csv"), &[]).await)
        .failed(1, "line 4: rejected: url \"nope\"")
        .remarked("2 created, 0 unchanged, 0 conflict, 1 rejected")
        .remarked("Unused columns: ip");
    assert_eq!(terminal.visit("/1").await, "https://example.com/one");
    assert_eq!(terminal.visit("/007").await, "https://example.com/x;y");
    assert_eq!(terminal.json(&["info", "007"]).await["title"], json!(null));

    terminal.server.stop().await;
    let stored: String =
        files_in(terminal.folder.path()).iter().map(|file| text_of(file)).collect();
    assert!(stored.contains("example.com/one") && !stored.contains("192.0.2.1"));
}

#[tokio::test]
async fn a_dub_link_keeps_its_fragment_and_clicks() {
    let terminal = Terminal::start().await;
    terminal.import(case("dub.csv"), &["--unrestricted"]).await.succeeded();
    assert_eq!(terminal.json(&["info", "launch"]).await["clicks"], 310);
    assert_eq!(terminal.visit("/launch").await, "https://example.com/launch#top");
}

#[tokio::test]
async fn a_plain_list_gets_new_codes_and_a_second_run_adds_none() {
    let terminal = Terminal::start().await;
    let first = terminal.import(case("plain.txt"), &[]).await.succeeded().stdout;
    let mut targets = Vec::new();
    for line in first.lines() {
        let words: Vec<_> = line.split_whitespace().collect();
        let path = words[1].strip_prefix(&terminal.server.url).unwrap();
        assert_eq!((words[0], terminal.visit(path).await.as_str()), ("created", words[2]));
        targets.push(words[2].strip_prefix("https://example.com/").unwrap());
    }
    assert_eq!(targets, ["first", "second", "third?a=1,2"]);

    let second = terminal.import(case("plain.txt"), &[]).await.succeeded().stdout;
    assert_eq!(second, first.replace("created  ", "unchanged"));
    assert_eq!(terminal.links().await.len(), 3);
}

#[tokio::test]
async fn the_headers_of_other_services_are_understood() {
    let terminal = Terminal::start().await;
    let files = [
        "Bitlink,Custom Bitlink,Long URL,Clicks,Status\nbit.ly/a,,https://example.com/a,1,Active",
        "id,createdAt,shortUrl,domain,slashtag,destination\n\
         7f,2024-01-02T03:04:05+0000,rebrand.ly/b,rebrand.ly,b,https://example.com/b",
        "ID,Short URL,Path,Original URL,Title,Clicks\nlnk_1,https://s.example/c,c,https://example.com/c,C,3",
        "Long URL,Tags,Domain,Short code,Title\nhttps://example.com/d,x|y,,d,D",
        "https://example.com/e,e",
    ];
    for (file, code) in files.into_iter().zip('a'..) {
        terminal.import(file, &[]).await.succeeded().remarked("1 created");
        assert_eq!(
            terminal.visit(&format!("/{code}")).await,
            format!("https://example.com/{code}")
        );
    }
}
