mod closed_links;
mod databases;
mod exports;
mod formats;
mod redirects;
mod retries;
mod second_thoughts;
mod services;
mod spellings;
mod states;
mod whole_columns;
mod workbooks;

use serde_json::{Value, json};

use super::case;
use crate::support::{Printed, Terminal};

fn verdicts(printed: &Printed) -> Vec<Value> {
    let report = printed.json();
    report["rows"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| json!([row["line"], row["status"]]))
        .collect()
}

#[tokio::test]
async fn a_dry_run_foretells_each_row_and_writes_nothing() {
    let terminal = Terminal::start().await;
    terminal
        .import("url,code,clicks\nexample.com/kept,kept,1\nexample.com/old,taken,", &[])
        .await
        .succeeded();
    let before = terminal.links().await;
    let file = "url,code,clicks\n\
        example.com/kept,kept,50\n\
        example.com/new,taken,\n\
        example.com/first,twice,\n\
        example.com/second,twice,\n\
        example.com/reserved,api,\n\
        example.com/bare,,";
    let expected = [
        json!([2, "unchanged"]),
        json!([3, "conflict"]),
        json!([4, "created"]),
        json!([5, "conflict"]),
        json!([6, "rejected"]),
        json!([7, "created"]),
    ];

    let dry =
        terminal.import(file, &["--dry-run", "--json"]).await.failed(1, "3 rows would not go in");
    assert_eq!(verdicts(&dry), expected);
    assert_eq!(terminal.links().await, before);

    let real = terminal.import(file, &["--json"]).await.failed(1, "see line 3, 5, 6");
    assert_eq!(verdicts(&real), expected);
    assert_eq!(terminal.visit("/taken").await, "https://example.com/old");
    assert_eq!(terminal.visit("/twice").await, "https://example.com/first");
}

#[tokio::test]
async fn a_fresher_file_replaces_totals_and_adds_its_new_rows() {
    let terminal = Terminal::start().await;
    terminal.import(case("dub.csv"), &["--unrestricted"]).await.succeeded();
    let fresher = case("dub.csv").replace("310", "325") + "\nd.example/later,example.com/later,2,";
    terminal
        .import(fresher, &["--unrestricted"])
        .await
        .succeeded()
        .remarked("1 created, 1 unchanged");
    assert_eq!(terminal.json(&["info", "launch"]).await["clicks"], 325);
}

#[tokio::test]
async fn clicks_move_to_a_custom_link_that_a_fresher_file_adds() {
    let terminal = Terminal::start().await;
    let header = "Link,Custom Link,Destination URL,Engagements";
    terminal.import(format!("{header}\nbit.ly/AAA,N/A,example.com,100"), &[]).await.succeeded();
    terminal
        .import(format!("{header}\nbit.ly/AAA,bit.ly/nice,example.com,120"), &[])
        .await
        .succeeded();
    let clicks: Vec<_> =
        terminal.links().await.iter().map(|link| json!([link["code"], link["clicks"]])).collect();
    assert_eq!(clicks, [json!(["AAA", 0]), json!(["nice", 120])]);
}

#[tokio::test]
async fn a_link_that_keeps_other_dates_than_its_row_gets_a_note() {
    let terminal = Terminal::start().await;
    let header = "url,code,created,expires,status";
    let first = format!("{header}\nexample.com,a,2020-01-02,2999-01-01,inactive");
    terminal.import(&first, &[]).await.succeeded();
    assert!(!terminal.import(&first, &[]).await.succeeded().stderr.contains("note"));
    (terminal.import(format!("{header}\nexample.com,a,2020-02-01,never,active"), &[]).await)
        .remarked(
            "line 2: note: the link here keeps its own created_at, expires_at, state (disabled)",
        );
}

#[tokio::test]
async fn what_was_assumed_is_said() {
    let terminal = Terminal::start().await;
    terminal
        .import(case("yourls.csv"), &[])
        .await
        .remarked("No host in the file → 127.0.0.1: 2 links");
    terminal
        .import(case("plain.txt"), &[])
        .await
        .remarked("line 4: note: its final \"2\" was taken as part");
    terminal
        .import("url,status\nexample.com,Expired", &[])
        .await
        .remarked("it is disabled, because its status is \"Expired\"");
    (terminal.import("url,short link\nexample.com,menu\nexample.org,never", &[]).await)
        .remarked("line 3: note: its short link \"never\" was taken as empty");
    let custom = |cell| format!("link,custom link,url\nbit.ly/AAA,{cell},example.net");
    (terminal.import(custom("never"), &[]).await)
        .remarked("line 2: note: its custom link \"never\" was taken as empty");
    terminal.import(custom("/never"), &[]).await.succeeded();
    assert_eq!(terminal.visit("/never").await, "https://example.net/");
}

#[tokio::test]
async fn a_dry_run_sees_an_external_id_that_is_used_twice() {
    let terminal = Terminal::start().await;
    let file = "url,external id\nexample.com/a,1\nexample.com/a,1\nexample.com/b,1";
    let report = terminal.import(file, &["--dry-run", "--json"]).await;
    assert_eq!(
        verdicts(&report),
        [json!([2, "created"]), json!([3, "unchanged"]), json!([4, "conflict"])]
    );
}

#[tokio::test]
async fn a_row_goes_to_its_own_host_if_the_workspace_has_it() {
    let terminal = Terminal::start().await;
    terminal.ok(&["domains", "add", "go.example", "--skip-verification"]).await;
    terminal
        .import(case("bitly.csv"), &[])
        .await
        .succeeded()
        .remarked("go.example → go.example: 1 link");
    terminal
        .import(case("dub.csv"), &["--unrestricted", "--domain", "go.example"])
        .await
        .succeeded();
    let places: Vec<_> =
        terminal.links().await.iter().map(|link| json!([link["domain"], link["code"]])).collect();
    assert_eq!(
        Value::from(places),
        json!([
            ["go.example", "launch"],
            ["go.example", "spring"],
            [null, "3xK9m2a"],
            [null, "4Ab7Qz"]
        ])
    );
}

#[tokio::test]
async fn a_row_of_a_domain_that_is_not_yet_verified_is_not_put_elsewhere() {
    let terminal = Terminal::start().await;
    terminal.ok(&["domains", "add", "d.example"]).await;
    terminal.import(case("dub.csv"), &["--unrestricted"]).await.failed(1, "line 2: rejected");
    assert_eq!(terminal.links().await.len(), 0);
}

#[tokio::test]
async fn links_can_go_on_passing_queries_as_they_did_in_shlink() {
    let terminal = Terminal::start().await;
    terminal
        .import(case("shlink.csv"), &["--unrestricted", "--dry-run"])
        .await
        .remarked("Add --forward-query");
    let printed = terminal
        .import(case("shlink.csv"), &["--unrestricted", "--forward-query"])
        .await
        .succeeded();
    assert!(!printed.stderr.contains("warning"));
    assert_eq!(terminal.json(&["info", "Ab3"]).await["query_precedence"], "visit");
    assert_eq!(terminal.visit("/Ab3?ref=flyer").await, "https://example.com/a?ref=flyer");
}

#[tokio::test]
async fn links_that_had_ended_stay_ended() {
    let terminal = Terminal::start().await;
    let file = "url,code,Valid until,Status\n\
        example.com,past,2020-01-01,\n\
        example.com,future,2999-01-01,Hidden\n\
        example.com,stopped,,Deactivated\n\
        example.com,odd,,Under review";
    terminal
        .import(file, &[])
        .await
        .succeeded()
        .remarked("line 5: note: it is disabled, because its status is \"Under review\"");
    for (path, answer) in [
        ("/past", "410"),
        ("/future", "https://example.com/"),
        ("/stopped", "410"),
        ("/odd", "410"),
    ] {
        assert_eq!(terminal.visit(path).await, answer, "{path}");
    }
}

#[tokio::test]
async fn a_key_imports_into_its_own_workspace_whatever_the_file_says() {
    let terminal = Terminal::start().await;
    let key = terminal.ok(&["keys", "create", "--role", "write", "--workspace", "shop"]).await;
    let file =
        "url,code,workspace,blocked\nexample.com,a,other,false\nexample.com,b,(anonymous),true";
    terminal.import(file, &["--key", &key]).await.succeeded().remarked("only root can block");
    let links = terminal.links().await;
    let owners: Vec<_> =
        links.iter().map(|link| json!([link["workspace"], link["status"]])).collect();
    assert_eq!(owners, [json!(["shop", "active"]), json!(["shop", "disabled"])]);
}

#[tokio::test]
async fn a_file_that_cannot_be_read_is_named() {
    let terminal = Terminal::start().await;
    terminal.run(&["import", "missing.csv"]).await.failed(1, "cannot open missing.csv");
    terminal.import("", &[]).await.failed(1, "the file has no links");
    terminal.import(b"PK\x03\x04\0\0", &[]).await.failed(1, "if it is an archive, unpack it");
    let long = format!("url,title\na.example,{}\nb.example,B", "x".repeat(300_000));
    terminal
        .import(long, &[])
        .await
        .failed(1, "line 2: rejected: it is longer")
        .remarked("1 created");
}
