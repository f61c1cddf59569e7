//! Members, grants, keys that expire, the audit trail and webhooks.

use serde_json::json;
use tempfile::tempdir;

use crate::support::{Printed, Receiver, Server, Terminal, failure};

async fn run(terminal: &Terminal, line: &str) -> Printed {
    terminal.run(&line.split(' ').collect::<Vec<_>>()).await
}

#[tokio::test]
async fn an_admin_lets_people_in_and_reads_the_trail() {
    let terminal = Terminal::start().await;
    for (line, said) in [
        ("workspace --create shop", "Made the workspace shop."),
        (
            "members add One@example.com --role write --workspace shop",
            "one@example.com has the write role in shop.",
        ),
        ("members list --workspace shop", "one@example.com  write"),
        (
            "grants add --group /sales --role read --workspace shop",
            "Everyone in /sales has the read role in shop.",
        ),
        ("grants list --workspace shop", "read  -       /sales"),
        ("grants remove --group /sales --workspace shop", "Took back the grant to /sales"),
        ("members remove one@example.com --dry-run --workspace shop", "Nothing was changed"),
        ("members remove one@example.com --no-cascade --workspace shop", "Removed one@example.com"),
        ("members remove one@example.com --cascade --workspace shop", "Removed one@example.com"),
        (
            "keys create --role read --expires 2999-01-31 --handover",
            "/app/handover?ticket=linnet_ticket_",
        ),
        ("keys list", "2999-01-31"),
        ("audit --workspace shop --limit 1", "shop       root  member.removed  one@example.com"),
    ] {
        run(&terminal, line).await.succeeded().printed(said);
    }
    assert_eq!(terminal.json(&["audit", "--all"]).await["entries"].as_array().unwrap().len(), 6);
    run(&terminal, "members add two@example.com --role admin").await.succeeded();
    run(&terminal, "members add two@example.com --role read")
        .await
        .succeeded()
        .remarked("This replaces their admin role")
        .remarked("only admin");
    run(&terminal, "members add nobody --role read").await.failed(2, "mail address");
    run(&terminal, "members remove one@example.com").await.failed(1, "not a member");
}

#[tokio::test]
async fn an_admin_makes_tests_and_removes_a_webhook() {
    let terminal = Terminal::start().await;
    let receiver = Receiver::start().await;
    let secret = terminal
        .ok(&["webhooks", "add", &receiver.url, "--events", "link.created,link.erased"])
        .await;
    let list = terminal.json(&["webhooks", "list"]).await;
    let id = list["webhooks"][0]["id"].as_str().unwrap();

    run(&terminal, &format!("webhooks test {id}")).await.succeeded().printed("answered 204");
    assert!(receiver.take()[0].is_signed_by(&json!({"secret": secret})));
    receiver.answer(|_| Some(500));
    run(&terminal, &format!("webhooks test {id}")).await.failed(1, "answered 500");
    run(&terminal, &format!("webhooks deliveries {id}"))
        .await
        .succeeded()
        .printed("delivered")
        .printed("answered 500");
    run(&terminal, &format!("webhooks edit {id} --pause --events link.clicked"))
        .await
        .succeeded()
        .printed("requested  the receiver answered 500");
    run(&terminal, &format!("webhooks remove {id}")).await.succeeded();
    run(&terminal, "webhooks list").await.succeeded().remarked("No webhooks");
}

#[tokio::test]
async fn a_server_refuses_half_a_provider_or_one_without_https() {
    let data = tempdir().unwrap();
    for (flags, cause) in [
        ("--oidc-issuer http://id.example --oidc-client-id linnet", "http works only on loopback"),
        ("--oidc-issuer https://id.example", "--oidc-client-id"),
        ("--oidc-client-id linnet", "--oidc-issuer"),
    ] {
        let (status, message) = failure(Server::command(data.path()).args(flags.split(' '))).await;
        assert!(status == Some(2) && message.contains(cause), "{message}");
    }
}
