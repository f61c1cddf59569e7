//! A link that its old service did not serve freely never goes live freely.

use serde_json::{Value, json};

use crate::cli::case;
use crate::support::{Printed, Terminal};

/// Imports a case into an empty store that has `go.example.com`, and finds no difference afterwards.
pub async fn imported(name: &str) -> (Terminal, Printed) {
    let terminal = Terminal::start().await;
    terminal.ok(&["domains", "add", "go.example.com", "--skip-verification"]).await;
    let printed = terminal.import(case(name), &[]).await;
    let check = terminal.feed(&["verify", "-"], case(name)).await;
    assert_eq!(check.status, printed.status, "{check:#?}");
    (terminal, printed)
}

/// Each link's code, with these fields.
pub async fn summary(terminal: &Terminal, fields: &[&str]) -> Value {
    let row = |link: &Value| {
        ["code"].iter().chain(fields).map(|&field| link[field].clone()).collect::<Value>()
    };
    terminal.links().await.iter().map(row).collect()
}

pub async fn opens_with(terminal: &Terminal, code: &str, password: &str) -> bool {
    assert_eq!(terminal.visit(&format!("/{code}")).await, "200");
    let form =
        serde_html_form::to_string([("visit", &*format!("/{code}")), ("password", password)]);
    let unlock = terminal.server.request(reqwest::Method::POST, "/app/unlock").body(form.unwrap());
    unlock.send().await.unwrap().status() == 303
}

#[tokio::test]
async fn kutts_table_keeps_bans_expiries_and_hashes() {
    let (terminal, _) = imported("tables/kutt-psql.csv").await;
    assert_eq!(
        summary(&terminal, &["status", "clicks", "expires_at"]).await,
        json!([
            ["bank-check", "blocked", 7, null],
            ["easter21", "expired", 90, "2021-04-06T22:00:00Z"],
            ["loaves", "active", 340, null],
            ["recipes", "active", 25, null],
            ["voucher", "active", 12, "2043-01-01T00:00:00Z"]
        ])
    );
    assert!(opens_with(&terminal, "recipes", "rye-and-caraway").await);

    terminal.ok(&["edit", "bank-check", "--unblock"]).await;
    terminal.ok(&["edit", "voucher", "--expires", "never"]).await;
    (terminal.feed(&["verify", "-"], case("tables/kutt-psql.csv")).await)
        .failed(1, "3 the same, 2 different")
        .printed("line 3: /voucher expires never, but in the file at 2043-01-01T00:00:00Z")
        .printed("line 5: /bank-check leads to");
}

#[tokio::test]
async fn a_password_that_is_only_said_to_exist_stops_the_link_until_it_has_one() {
    let (terminal, printed) = imported("json/kutt-api.json").await;
    printed
        .succeeded()
        .remarked("row 2 (line 20) /payroll: note: it had a password that the file does not hold");
    assert_eq!(
        summary(&terminal, &["status", "has_password"]).await,
        json!([
            ["Tq5mXa", "active", false],
            ["parcel-fee", "blocked", false],
            ["payroll", "disabled", false]
        ])
    );
    let verify = async || terminal.feed(&["verify", "-"], case("json/kutt-api.json")).await;
    terminal.run(&["edit", "payroll", "--enable"]).await.failed(1, "had a password");
    terminal.ok(&["edit", "payroll", "--enable", "--no-password"]).await;
    verify().await.failed(1, "1 different");
    terminal.ok(&["edit", "payroll", "--password", "new-one"]).await;
    verify().await.succeeded();
    terminal.import(case("json/kutt-api.json"), &["--update"]).await.remarked("0 updated");
}

#[tokio::test]
async fn polrs_secret_keys_become_passwords() {
    let (terminal, _) = imported("tables/polr.csv").await;
    assert_eq!(
        summary(&terminal, &["status", "clicks"]).await,
        json!([["flour", "active", 19], ["margins", "active", 2], ["old-shop", "disabled", 4]])
    );
    assert!(opens_with(&terminal, "margins", "b52d").await);
}

#[tokio::test]
async fn shlinks_dates_and_limits_hold() {
    let (terminal, _) = imported("json/shlink-list.json").await;
    assert_eq!(
        summary(&terminal, &["status", "clicks", "clicks_left", "starts_at", "expires_at"]).await,
        json!([
            ["new-shop", "scheduled", 0, null, "2041-03-01T13:00:00Z", null],
            ["pancakes", "expired", 60, null, null, "2021-02-17T05:00:00Z"],
            ["pies", "active", 17, null, null, null],
            ["samples", "active", 8, 2, null, null],
            ["tasting", "used_up", 20, 0, null, null]
        ])
    );
    assert_eq!(terminal.visit("/pies?a=1").await, "https://example.com/pies?a=1");
    terminal.ok(&["edit", "samples", "--max-clicks", "11"]).await;
    terminal
        .feed(&["verify", "-"], case("json/shlink-list.json"))
        .await
        .printed("limit of 10 clicks");
}

#[tokio::test]
async fn sinks_own_hashes_and_warnings_stop_their_links() {
    let (terminal, printed) = imported("json/sink-backup.json").await;
    (printed.succeeded())
        .remarked("/ledger: note: its password's hash is of a kind that cannot be kept")
        .remarked("/free-mixer: note: it is disabled, because it is marked \"unsafe\"");
    assert_eq!(
        summary(&terminal, &["status", "forward_query"]).await,
        json!([
            ["bagels", "active", true],
            ["free-mixer", "disabled", false],
            ["king-cake", "expired", false],
            ["ledger", "disabled", false],
            ["suppliers", "active", false]
        ])
    );
    assert!(opens_with(&terminal, "suppliers", "sesame-12").await);
}

#[tokio::test]
async fn null_is_nothing_except_as_a_code() {
    let (terminal, printed) = imported("tables/dub-nulls.csv").await;
    printed.succeeded().remarked("line 5: note: it had a password");
    assert_eq!(
        summary(&terminal, &["status", "url", "title", "tags", "external_id"]).await,
        json!([
            ["accounts", "disabled", "https://example.com/staff/accounts", null, [], null],
            ["crumpets", "active", "https://example.com/crumpets", null, [], null],
            [
                "muffins",
                "active",
                "https://example.com/muffins?utm_source=flyer",
                "Muffins",
                [],
                null
            ],
            ["null", "active", "https://example.com/nothing", null, [], null]
        ])
    );
}

#[tokio::test]
async fn a_column_that_may_restrict_a_link_stops_it_unless_it_is_ignored() {
    let terminal = Terminal::start().await;
    let file = "url,code,Access PIN,active\nexample.com,pin,4711,yes\nexample.com,off,,no\nexample.com,open,,yes";
    let printed =
        terminal.import(file, &[]).await.succeeded().remarked("add --ignore \"Access PIN\"");
    assert!(!printed.stderr.contains("4711"));
    assert_eq!(
        summary(&terminal, &["status"]).await,
        json!([["off", "disabled"], ["open", "active"], ["pin", "disabled"]])
    );
    terminal
        .import(file, &["--ignore", "access pin", "--update", "--lift-restrictions"])
        .await
        .succeeded()
        .remarked("1 updated");
    assert_eq!(terminal.visit("/pin").await, "https://example.com/");
}

#[tokio::test]
async fn verify_fails_a_link_that_answers_for_another_workspace() {
    let terminal = Terminal::start().await;
    let file = "url,code\nexample.com,menu";
    terminal.import(file, &["--workspace", "theirs"]).await.succeeded();
    let key = terminal.ok(&["keys", "create", "--role", "read", "--workspace", "ours"]).await;
    for flags in [&["--key", &key][..], &["--workspace", "ours"], &[]] {
        let printed = terminal.feed(&[&["verify", "-"], flags].concat(), file).await;
        printed.failed(1, "1 different").printed("belongs to another workspace");
    }
    terminal.ok(&["edit", "menu", "--move-to", "ours"]).await;
    terminal.feed(&["verify", "-", "--key", &key], file).await.succeeded();
}
