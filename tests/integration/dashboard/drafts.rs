//! What was typed outlives the session that it was typed in.

use linnet_service::SESSION_LIFE;
use serde_json::json;

use crate::support::{App, Browser, Platform, ROOT_KEY, Row};

#[tokio::test]
async fn each_form_comes_back_after_signing_in_and_nothing_is_saved_until_it_is_sent() {
    let app = App::start(Platform::Machine).await;
    app.domain("default", "go.example").await;
    app.create(json!({"url": "example.com", "alias": "menu", "editable": true})).await;
    let forms = [
        ("/app/new", "url", "example.com/?a=b&c=%26é", "done=created"),
        ("/app/links/menu/edit", "title", "<b> & \"more\"", "done=saved"),
        ("/app/domains", "host", "new.example", "/app/domains/new.example"),
        ("/app/domains/go.example?workspace=default", "root_url", "example.com", "done=saved"),
        ("/app/keys", "name", "Till", "/app/keys"),
    ];
    let stored = async || {
        let rows = app.link_rows().await.into_iter();
        let is_of_signing_in = |row: &Row| {
            row["sk"] == "session"
                || row.get("action").is_some_and(|action| action == "key.signed_in")
        };
        rows.filter(|row| !is_of_signing_in(row)).collect::<Vec<_>>()
    };
    for (address, name, value, outcome) in forms {
        let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
        let form = browser.open(address).await;
        let before = stored().await;
        app.wait(SESSION_LIFE);

        let sign_in = browser.submit(&form, "main form", &[(name, value)]).await;
        let mistyped = browser.submit(&sign_in, "main form", &[("key", "wrong")]).await;
        let back = browser.submit(&mistyped, "main form", &[("key", ROOT_KEY)]).await;
        assert_eq!((back.reply.status, back.attribute(&format!("#{name}"), "value")), (200, value));
        assert!(back.text("[role=alert]").contains("nothing is saved yet"));
        assert_eq!(stored().await, before, "{address}");

        let done = browser.submit(&back, "main form", &[]).await;
        assert!(done.reply.status == 200 && done.address.contains(outcome), "{}", done.address);
        assert_ne!(stored().await, before, "{address}");
    }
}

#[tokio::test]
async fn a_form_comes_back_when_another_tab_has_signed_in_again() {
    let app = App::start(Platform::Machine).await;
    let form = Browser::signed_in(&app, ROOT_KEY).await.open("/app/denylist").await;
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    let back = browser.submit(&form, "main form", &[("hosts", "a.example\nb.example")]).await;
    assert_eq!((back.reply.status, &*back.text("#hosts")), (403, "a.example b.example"));
    assert_eq!(
        browser.submit(&back, "main form", &[]).await.text(".subject"),
        "a.example, b.example"
    );
}

#[tokio::test]
async fn a_draft_is_not_shown_to_a_key_that_may_not_use_its_form() {
    let app = App::start(Platform::Machine).await;
    let form = Browser::signed_in(&app, ROOT_KEY).await.open("/app/new").await;
    let mut browser = Browser::new(&app);
    let sign_in = browser.submit(&form, "main form", &[("url", "example.com")]).await;
    let refused =
        browser.submit(&sign_in, "main form", &[("key", &app.key("shop", "read").await)]).await;
    assert_eq!((refused.reply.status, &*refused.text("h1")), (403, "That is not allowed"));
    assert_eq!(browser.open("/app/links").await.text("h1"), "Links");
}
