//! Passwords, limits, cards, forwarding and domain settings, on the command line and in files.

use reqwest::Method;
use serde_json::json;

use crate::support::{Server, Terminal};

const CARD: &str = r#"{"title": "Plan; =1+1", "image_url": "https://example.com/a.png"}"#;

async fn with_schemes() -> Terminal {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Server::command(&folder.path().join("data"));
    Terminal { server: Server::spawn(command.args(["--schemes", "tel"])).await, folder }
}

async fn opens(terminal: &Terminal, path: &str, password: &str) -> bool {
    let form = format!("visit={path}&password={password}");
    let reply =
        terminal.server.request(Method::POST, "/app/unlock").body(form).send().await.unwrap();
    reply.headers().get("location").is_some_and(|to| to.to_str().unwrap().contains("linnet_pass"))
}

#[tokio::test]
async fn every_option_is_set_moved_to_another_linnet_and_cleared() {
    let origin = with_schemes().await;
    let flags = "--alias team/plan --editable --password - --max-clicks 3 --expired-url tel:+1555 --forward-query --query-precedence visit --forward-path";
    let shorten =
        [&["shorten", "example.com", "--card", CARD], &flags.split(' ').collect::<Vec<_>>()[..]]
            .concat();
    origin.feed(&shorten, "sesame\n").await.succeeded();
    origin.ok(&["shorten", "tel:+1555", "--alias", "once", "--max-clicks", "1"]).await;
    assert_eq!(origin.visit("/once").await, "tel:+1555");
    origin.run(&["info", "team/plan"]).await.printed("3, with 3 left").printed("password");
    crate::support::eventually("the click is counted", async || {
        origin.links().await[0]["clicks"] == 1
    })
    .await;

    let portable = async |terminal: &Terminal| {
        let mut links = terminal.links().await;
        links.iter_mut().for_each(|link| link["id"] = json!(null));
        json!(links).to_string().replace(&terminal.server.url, "")
    };
    for format in ["csv", "jsonl"] {
        let file = origin.ok(&["export", "--format", format]).await;
        let copy = with_schemes().await;
        copy.import(&file, &[]).await.succeeded().remarked("2 created");
        assert_eq!(portable(&copy).await, portable(&origin).await);
        assert!(
            opens(&copy, "/team/plan", "sesame").await
                && !opens(&copy, "/team/plan", "guess").await
        );
        assert_eq!(copy.visit("/once").await, "410");
        copy.feed(&["verify", "-"], &file).await.succeeded().remarked("2 the same");
        let moved = file
            .replace("https://example.com/\"", "https://example.org/\"")
            .replace("https://example.com/,", "https://example.org/,");
        copy.feed(&["verify", "-"], &moved).await.printed("should lead to https://example.org/");
    }

    let flags = "edit team/plan --no-password --no-max-clicks --expired-url= --no-forward-path --no-forward-query --permanent --card null";
    let link = origin.json(&flags.split(' ').collect::<Vec<_>>()).await;
    let names = [
        "has_password",
        "max_clicks",
        "expired_url",
        "forward_path",
        "forward_query",
        "permanent",
        "card",
    ];
    assert_eq!(
        json!(names.map(|name| &link[name])),
        json!([false, null, null, false, false, true, null])
    );
}

#[tokio::test]
async fn a_protected_row_without_its_hash_is_imported_disabled() {
    let origin = Terminal::start().await;
    let copy = Terminal::start().await;
    origin.ok(&["shorten", "example.com", "--alias", "plan", "--password", "sesame"]).await;
    let writer = origin.ok(&["keys", "create", "--role", "write"]).await;
    let export = origin
        .run(&["export", "--key", &writer])
        .await
        .succeeded()
        .remarked("would disable 1 link");
    assert!(!export.stdout.contains("argon2"));
    let import = copy.import(&export.stdout, &[]).await.succeeded();
    assert!(format!("{import:?}").contains("a password that the file does not hold"));
    assert_eq!(copy.visit("/plan").await, "410");
}

#[tokio::test]
async fn a_sheets_passwords_limits_and_folders_come_along() {
    let terminal = Terminal::start().await;
    let file = "Keyword;Short URL;URL;Password;Max visits;Visits\n\
        a;s.example/go/a;example.com/a;sesame;;\nb;s.example/b;example.com/b;TRUE;;\nc;s.example/c;example.com/c;false;2;1\n";
    terminal.import(file, &[]).await.succeeded();
    assert!(opens(&terminal, "/go/a", "sesame").await);
    for (path, outcome) in
        [("/go/a", "200"), ("/b", "410"), ("/c", "https://example.com/c"), ("/c", "410")]
    {
        assert_eq!(terminal.visit(path).await, outcome, "{path}");
    }
}

#[tokio::test]
async fn the_default_domain_takes_a_brand_and_an_app_file_as_an_editor_saves_it() {
    let terminal = Terminal::start().await;
    let edit =
        ["domains", "edit", "default", "--brand", r#"{"name": "Shop"}"#, "--assetlinks", "-"];
    terminal.feed(&edit, "[{]").await.failed(1, "standard input is not JSON");
    terminal.feed(&edit, "\u{feff}[\r\n {\"a\": 1}\r\n]").await.succeeded().printed("Shop");
    assert_eq!(
        terminal.server.visit("/.well-known/assetlinks.json").await.text().await.unwrap(),
        r#"[{"a":1}]"#
    );
    terminal.run(&["domains", "show", "default"]).await.printed("Android file");

    terminal.ok(&["shorten", "example.com", "--alias", "menu"]).await;
    let qr = ["qr", "menu", "--color", "1d4ed8", "--size", "300", "--format", "svg"];
    terminal.run(&qr).await.printed(r#"width="300""#).printed("#1d4ed8");
    terminal.run(&qr[..6]).await.failed(2, "--output");
}

#[tokio::test]
async fn a_fresher_file_uses_up_what_was_used_at_the_old_service_and_gives_nothing_back() {
    let terminal = with_schemes().await;
    for (clicks, left) in [(1, 2), (3, 0), (1, 0)] {
        let file = format!("url,code,max_clicks,clicks\nexample.com,few,3,{clicks}\n");
        terminal.import(&file, &[]).await.succeeded();
        assert_eq!(terminal.json(&["info", "few"]).await["clicks_left"], left);
    }
}
