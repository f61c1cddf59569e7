use serde_json::{Value, json};

use super::{case, numbered_rows};
use crate::support::{Terminal, eventually};

const RULES: &str = r#"[{"countries": ["DE"], "devices": ["ios"], "url": "example.com/de"}]"#;
const VARIANTS: &str = r#"[{"name": "a", "url": "example.com/a", "weight": 70},
    {"name": "b", "url": "example.com/b", "weight": 30}]"#;
const FORMULAS: [&str; 5] = ["=1+1", "+1", "-1", "@SUM(A1)", "'=1"];

async fn with_domain() -> Terminal {
    let terminal = Terminal::start().await;
    terminal
        .ok(&["domains", "add", "go.example", "--skip-verification", "--workspace", "shop"])
        .await;
    terminal
}

/// Links with every field and in every state.
async fn varied() -> Terminal {
    let terminal = with_domain().await;
    terminal.import(case("shlink.csv"), &["--unrestricted"]).await.succeeded();
    terminal.server.create(&json!({"url": "example.com/anonymous", "ttl_days": 3})).await.unwrap();
    let flags: [&[&str]; 9] = [
        &[
            "--alias",
            "007",
            "--title",
            "Say \"hi\", ünïcode; 日本",
            "--tag",
            "a|b",
            "--tag",
            "c, d",
        ],
        &["--alias", "NULL", "--title", "NULL", "--tag", "NULL", "--external-id", "order 1"],
        &["--alias=-dash", "--title", "=1+1", "--permanent", "--forward-query", "--editable"],
        &["--alias", "menü", "--workspace", "shop", "--domain", "go.example", "--expires", "30d"],
        &["--rules", RULES, "--variants", VARIANTS, "--starts", "2999-01-01"],
        &["--workspace", "only-links"],
        &["--alias", "disabled"],
        &["--alias", "blocked"],
        &["--alias", "erased", "--title", "Secret"],
    ];
    for flags in flags {
        terminal.ok(&[&["shorten", "example.com/?q=a,b;c#d"], flags].concat()).await;
    }
    terminal.ok(&["disable", "disabled"]).await;
    terminal.ok(&["edit", "blocked", "--block"]).await;
    let erase = terminal.server.request(reqwest::Method::POST, "/v1/links/erased/erase");
    erase.bearer_auth(crate::support::ROOT_KEY).send().await.unwrap().error_for_status().unwrap();
    terminal
}

/// Sorted, and without what differs between deployments: the address, and the links' ids.
async fn export(terminal: &Terminal, format: &str) -> Vec<String> {
    let mut export =
        terminal.ok(&["export", "--format", format]).await.replace(&terminal.server.url, "");
    for line in terminal.ok(&["export", "--format", "jsonl"]).await.lines() {
        export =
            export.replace(line.parse::<serde_json::Value>().unwrap()["id"].as_str().unwrap(), "");
    }
    let mut lines: Vec<_> = export.lines().map(str::to_owned).collect();
    lines.sort();
    lines
}

#[tokio::test]
async fn an_export_imported_elsewhere_gives_the_same_export_in_both_formats() {
    let origin = varied().await;
    let expected = [export(&origin, "jsonl").await, export(&origin, "csv").await];
    assert_eq!(expected[0].len(), 12);
    for format in ["jsonl", "csv"] {
        let file = origin.ok(&["export", "--format", format]).await;
        let copy = with_domain().await;
        copy.import(&file, &[]).await.succeeded().remarked("12 created");
        assert_eq!(
            [export(&copy, "jsonl").await, export(&copy, "csv").await],
            expected,
            "{format}"
        );
        copy.feed(&["verify", "-"], &file).await.succeeded().remarked("12 the same");

        origin.import(&file, &[]).await.succeeded().remarked("0 created, 12 unchanged");
        assert_eq!(export(&origin, "jsonl").await, expected[0]);
    }
}

#[tokio::test]
async fn a_key_exports_its_own_workspace_and_root_all_or_one() {
    let terminal = varied().await;
    let key = terminal.ok(&["keys", "create", "--role", "read", "--workspace", "shop"]).await;
    for flags in [["--key", &key], ["--workspace", "shop"]] {
        let only: Value = terminal.json(&[&["export"][..], &flags].concat()).await;
        assert_eq!(only["code"], "menü");
    }
    let workspaces =
        terminal.server.read("/v1/workspaces", crate::support::ROOT_KEY).await.unwrap();
    assert_eq!(workspaces["workspaces"], json!(["default", "only-links", "shop"]));
}

#[tokio::test]
async fn no_cell_runs_as_a_formula() {
    let terminal = Terminal::start().await;
    for text in FORMULAS {
        let flags = ["title", "tag", "external-id"].map(|flag| format!("--{flag}={text}"));
        terminal.ok(&["shorten", "example.com", &flags[0], &flags[1], &flags[2]]).await;
    }
    let export = terminal.ok(&["export"]).await;
    let rows = csv::Reader::from_reader(export.as_bytes()).into_records().map(Result::unwrap);
    let cells: Vec<_> =
        rows.flat_map(|row| row.iter().map(str::to_owned).collect::<Vec<_>>()).collect();
    assert!(!cells.iter().any(|cell| cell.starts_with(['=', '+', '-', '@'])));
    assert_eq!(cells.iter().filter(|cell| cell.starts_with('\'')).count(), 3 * FORMULAS.len());
}

#[tokio::test]
async fn no_cell_runs_as_a_formula_where_the_separator_is_a_semicolon() {
    let terminal = Terminal::start().await;
    terminal.ok(&["shorten", "example.com/a;=4+4;", "--title", "a;=4+4;"]).await;
    let export = terminal.ok(&["export"]).await;
    assert!(!export.split(';').any(|cell| cell.starts_with('=')));
    let copy = Terminal::start().await;
    copy.import(&export, &[]).await.succeeded();
    let link = &copy.links().await[0];
    assert_eq!([&link["url"], &link["title"]], ["https://example.com/a;=4+4;", "a;=4+4;"]);
}

#[tokio::test]
async fn an_export_imported_where_it_came_from_changes_no_total() {
    let terminal = Terminal::start().await;
    terminal.import("url,code,clicks\nexample.com,old,10", &[]).await.succeeded();
    terminal.visit("/old").await;
    eventually("the click is counted", async || terminal.links().await[0]["clicks"] == 11).await;
    for format in ["csv", "jsonl"] {
        terminal.import(terminal.ok(&["export", "--format", format]).await, &[]).await.succeeded();
        assert_eq!(terminal.links().await[0]["clicks"], 11, "{format}");
    }
}

#[tokio::test]
async fn a_closed_pipe_is_no_failure() {
    let terminal = Terminal::start().await;
    terminal.import(numbered_rows(100), &[]).await.succeeded();
    let commands: [&[&str]; 8] = [
        &["export"],
        &["export", "--format", "jsonl"],
        &["list"],
        &["list", "--json"],
        &["info", "c1"],
        &["qr", "c1"],
        &["clicks"],
        &["completions", "zsh"],
    ];
    for arguments in commands {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let process = terminal.command(arguments).stdout(writer).spawn().unwrap();
        let output = process.wait_with_output().await.unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{arguments:?}: {output:?}");
    }
}

#[tokio::test]
async fn with_a_resume_file_each_run_gives_only_the_new_clicks() {
    let terminal = Terminal::start().await;
    let folder = tempfile::tempdir().unwrap();
    terminal.import("url,code\nexample.com,menu", &[]).await.succeeded();
    let file = folder.path().join("clicks.resume");
    let run = ["clicks", "--json", "--resume-file", file.to_str().unwrap()];
    let mut total = 0;
    for visits in [2, 0, 1] {
        for _ in 0..visits {
            terminal.visit("/menu").await;
        }
        total += visits;
        eventually("they are counted", async || terminal.links().await[0]["clicks"] == total).await;
        assert_eq!(terminal.ok(&run).await.lines().count(), visits);
    }
    std::fs::write(&file, "yesterday").unwrap();
    terminal.run(&[&run[..], &["--to", "2030-01-01"]].concat()).await.failed(2, "--to");
    terminal.run(&run).await.failed(1, "resume");
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "yesterday");
    let printed = terminal.run(&["clicks", "--resume-file", "/no/such/folder/file"]).await;
    assert_eq!(printed.failed(1, "cannot write").stdout, "");
}
