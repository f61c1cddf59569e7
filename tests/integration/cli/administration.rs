//! Keys, domains, the denylist and abuse reports.

use crate::support::Terminal;

#[tokio::test]
async fn a_key_is_made_used_listed_and_revoked() {
    let terminal = Terminal::start().await;
    let key = terminal
        .ok(&["keys", "create", "--role", "write", "--workspace", "shop", "--name", "Till"])
        .await;
    assert_eq!(
        terminal.json(&["shorten", "example.com", "--key", &key]).await["workspace"],
        "shop"
    );
    terminal.run(&["keys", "list", "--key", &key]).await.failed(1, "ask your admin");
    assert!(!terminal.run(&["keys", "list"]).await.printed("Till").stdout.contains(&key));

    let keys = terminal.json(&["keys", "list"]).await;
    terminal.ok(&["keys", "revoke", keys["keys"][0]["id"].as_str().unwrap()]).await;
    terminal.run(&["list", "--key", &key]).await.failed(1, "check --key");
}

#[tokio::test]
async fn a_domain_is_claimed_used_changed_and_retired() {
    let terminal = Terminal::start().await;
    (terminal.run(&["domains", "add", "later.example"]).await)
        .remarked("not your website")
        .printed("Publish a TXT record at")
        .printed("linnet domains verify later.example");
    terminal.ok(&["domains", "add", "go.example", "--skip-verification"]).await;
    let link =
        terminal.ok(&["shorten", "example.com", "--domain", "go.example", "--alias", "a"]).await;
    terminal.ok(&["domains", "edit", "go.example", "--root-url", "example.com/home"]).await;
    terminal.run(&["domains", "list"]).await.printed("https://example.com/home").printed("pending");

    terminal.ok(&["domains", "retire", "go.example"]).await;
    assert_eq!(terminal.json(&["info", &link]).await["status"], "retired");
    terminal.run(&["domains", "release", "go.example"]).await.failed(1, "has had links");
    terminal.ok(&["domains", "add", "later.example", "--skip-verification"]).await;
    assert_eq!(
        terminal.ok(&["domains", "release", "later.example"]).await,
        "Released later.example"
    );
    terminal
        .run(&["domains", "verify", "unclaimed.example"])
        .await
        .failed(1, "see `linnet domains list`");
}

#[tokio::test]
async fn a_denied_redirect_is_named_and_only_what_was_listed_is_said_to_be_removed() {
    let terminal = Terminal::start().await;
    terminal.ok(&["domains", "edit", "default", "--root-url", "www.bad.example"]).await;
    terminal.ok(&["denylist", "add", "bad.example"]).await;
    terminal.run(&["domains", "show", "default"]).await.printed("denied").printed("root_url");
    for said in ["Removed bad.example", "bad.example was not on the list"] {
        assert_eq!(terminal.ok(&["denylist", "remove", "bad.example"]).await, said);
    }
    assert!(!terminal.ok(&["domains", "show", "default"]).await.contains("denied"));
}

#[tokio::test]
async fn the_denylist_is_loaded_from_a_file_of_hosts() {
    let terminal = Terminal::start().await;
    terminal.ok(&["shorten", "www.bad.example", "--alias", "bait"]).await;
    let file =
        "# From a feed\r\nBAD.example.\r\n\r\n0.0.0.0 worse.example # spam\r\nnot a host!\r\n";
    terminal
        .feed(&["denylist", "load", "-"], file)
        .await
        .failed(1, "line 5: rejected")
        .printed("Denied 2 hosts");
    assert_eq!(terminal.visit("/bait").await, "410");
    terminal.feed(&["denylist", "load", "-"], "").await.failed(1, "has no hosts");

    terminal.ok(&["denylist", "add", "worst.example"]).await;
    terminal.ok(&["denylist", "remove", "bad.example"]).await;
    let list = terminal.ok(&["denylist", "list"]).await;
    assert_eq!(
        list.lines().collect::<std::collections::BTreeSet<_>>(),
        ["worse.example", "worst.example"].into()
    );
    assert_eq!(terminal.visit("/bait").await, "https://www.bad.example/");
}

#[tokio::test]
async fn a_reported_link_is_reviewed_and_blocked() {
    let terminal = Terminal::start().await;
    let link = terminal.ok(&["shorten", "example.com", "--alias", "bait"]).await;
    terminal.ok(&["abuse", "report", &link, "--reason", "Phishing", "--key", ""]).await;
    terminal.run(&["abuse", "list"]).await.printed(&link).printed("Phishing");
    terminal.ok(&["edit", &link, "--block"]).await;
    assert_eq!(terminal.visit("/bait").await, "410");

    let reports = terminal.json(&["abuse", "list"]).await;
    terminal.ok(&["abuse", "close", reports["reports"][0]["id"].as_str().unwrap()]).await;
    terminal.run(&["abuse", "list"]).await.succeeded().remarked("No open reports");
}

#[tokio::test]
async fn revoking_a_key_names_those_that_it_made() {
    let terminal = Terminal::start().await;
    let admin = terminal.json(&["keys", "create", "--role", "admin"]).await;
    let id = admin["id"].as_str().unwrap();
    let key = admin["key"].as_str().unwrap();
    let till =
        terminal.ok(&["keys", "create", "--role", "read", "--name", "Till", "--key", key]).await;
    terminal.run(&["keys", "revoke", id]).await.printed("--cascade").printed("Till");
    terminal.ok(&["list", "--key", &till]).await;
    terminal.run(&["keys", "revoke", id, "--cascade"]).await.printed("Also revoked");
    terminal.run(&["list", "--key", &till]).await.failed(1, "check --key");
}

#[tokio::test]
async fn a_command_says_when_it_makes_a_workspace() {
    let terminal = Terminal::start().await;
    let shorten = ["shorten", "example.com", "--workspace", "shpo"];
    terminal.run(&shorten).await.succeeded().remarked("Made the new workspace \"shpo\"");
    assert_eq!(terminal.run(&shorten).await.succeeded().stderr, "");
    assert_eq!(
        terminal.json(&["list", "--all-workspaces"]).await["links"].as_array().unwrap().len(),
        2
    );
}

#[tokio::test]
async fn the_denylist_refuses_endings_and_says_what_is_still_denied() {
    let terminal = Terminal::start().await;
    terminal.run(&["denylist", "add", "github.io"]).await.failed(1, "add --confirm");
    let load = terminal
        .feed(&["denylist", "load", "-", "--confirm"], "co.uk\ngithub.io\nbad.example")
        .await;
    load.failed(1, "co.uk: rejected").printed("Denied 2 hosts");
    terminal
        .run(&["denylist", "remove", "a.github.io"])
        .await
        .printed("still denied, because github.io");
    assert_eq!(terminal.ok(&["denylist", "list", "--search", "hub"]).await, "github.io");
}
