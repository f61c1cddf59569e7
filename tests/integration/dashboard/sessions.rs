use jiff::SignedDuration;
use linnet_domain::{Clock, Secret};
use linnet_service::{Policy, SESSION_LIFE, Service};
use serde_json::json;
use tempfile::tempdir;

use crate::support::{
    App, Browser, Fault, Platform, ROOT_KEY, Server, apply, get, linnet, on_both_platforms, post,
    request,
};

async fn is_signed_in(browser: &mut Browser<'_>) -> bool {
    browser.open("/app/links").await.address == "/app/links"
}

#[apply(on_both_platforms)]
async fn the_cookie_is_guarded_and_neither_it_nor_the_table_holds_the_key(platform: Platform) {
    let app = App::start(platform).await;
    let reply = app.send(request("POST", "/app/sign-in").body(format!("key=+{ROOT_KEY}%0A"))).await;
    let (cookie, attributes) = reply.header("set-cookie").split_once("; ").unwrap();
    assert_eq!(attributes, "HttpOnly; SameSite=Lax; Secure; Path=/app; Max-Age=1209600");

    let token = cookie.strip_prefix("linnet_session=").unwrap();
    let stored = format!("{:?}", app.link_rows().await);
    let key_hash = Secret::offered(ROOT_KEY).hash();
    assert!(!token.contains(ROOT_KEY) && stored.contains("session#"));
    assert!(![token, ROOT_KEY, &key_hash.to_string()].iter().any(|secret| stored.contains(secret)));
    for call in [get("/v1/links").header("cookie", cookie), get("/v1/links").bearer(token)] {
        assert_eq!(app.send(call).await.status, 401);
    }
}

#[apply(on_both_platforms)]
async fn a_session_ends_with_its_key_with_signing_out_and_with_time(platform: Platform) {
    let app = App::start(platform).await;
    let key = app.send(post("/v1/keys", json!({"role": "read"})).by_root()).await.json(201);
    let mut member = Browser::signed_in(&app, key["key"].as_str().unwrap()).await;
    app.send(request("DELETE", &format!("/v1/keys/{}", key["id"].as_str().unwrap())).by_root())
        .await;
    assert!(!is_signed_in(&mut member).await);

    let mut root = Browser::signed_in(&app, ROOT_KEY).await;
    let copied = root.cookies.clone();
    let page = root.open("/app/links").await;
    root.submit(&page, ".account", &[]).await;
    root.cookies = copied;
    assert!(!is_signed_in(&mut root).await);
    let late = root.send(request("POST", "/app/links/menu/enable")).await;
    assert!(
        root.open(late.header("location")).await.text("[role=alert]").contains("nothing was saved")
    );

    let mut root = Browser::signed_in(&app, ROOT_KEY).await;
    app.wait(SESSION_LIFE - SignedDuration::from_secs(1));
    assert!(is_signed_in(&mut root).await);
    app.wait(SignedDuration::from_secs(1));
    assert!(!is_signed_in(&mut root).await);
}

#[tokio::test]
async fn a_spare_root_key_and_its_sessions_outlast_a_change_of_the_other() {
    let spare = Secret::offered("the-spare-root-key");
    let app =
        App::start_with(Platform::Machine, |policy| policy.spare_root_key = Some(spare.hash()))
            .await;
    for key in [ROOT_KEY, "the-spare-root-key"] {
        app.send(get("/v1/workspaces").bearer(key)).await.json(200);
    }
    let old = &app.functions.service;
    let session = old.access().sign_in(&spare).await.unwrap();
    for (spare_root_key, lasts) in [(Some(spare.hash()), true), (None, false)] {
        let root_key = Secret::offered("the-next-root-key").hash();
        let new = Service::new(
            app.store(),
            app.clock.clone(),
            Policy { root_key, spare_root_key, ..old.policy().clone() },
        );
        assert_eq!(new.access().resume_session(&session, None).await.unwrap().is_some(), lasts);
    }
}

#[tokio::test]
async fn a_new_root_key_ends_the_old_ones_sessions() {
    let app = App::start(Platform::Machine).await;
    let old = &app.functions.service;
    let token = old.access().sign_in(&Secret::offered(ROOT_KEY)).await.unwrap();
    let policy =
        Policy { root_key: Secret::offered("the-next-root-key").hash(), ..old.policy().clone() };
    let now = old.now();
    let new = Service::new(app.store(), Clock::new(move || now), policy);
    assert!(old.access().resume_session(&token, None).await.unwrap().is_some());
    assert!(new.access().resume_session(&token, None).await.unwrap().is_none());
}

#[tokio::test]
async fn only_a_key_signs_in_and_a_wrong_one_is_not_sent_back() {
    let app = App::start(Platform::Machine).await;
    let link = app.send(post("/v1/links", json!({"url": "example.com"}))).await.json(201);
    for wrong in ["almost-the-root-key", link["manage_token"].as_str().unwrap()] {
        let page = Browser::new(&app).fill_in("/app/sign-in", &[("key", wrong)]).await;
        assert_eq!(page.error(), "key=: This is not a valid key, or it has been revoked.");
    }
    assert_eq!(app.send(get(&format!("/app/links?token={ROOT_KEY}"))).await.status, 404);

    let plain = request("POST", "/app/sign-in").header("origin", "http://short.example");
    let reply = app.send(plain.body(format!("key={ROOT_KEY}"))).await;
    assert!(reply.text.contains("sign in at https://short.example/app/"));
}

#[tokio::test]
async fn signing_in_returns_to_the_page_that_was_asked_for_and_to_no_other_site() {
    let app = App::start(Platform::Machine).await;
    let page = Browser::new(&app).fill_in("/app/overview?days=7", &[("key", ROOT_KEY)]).await;
    assert_eq!(page.address, "/app/overview?days=7");

    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    for next in [
        "//evil.example",
        "https://evil.example/app/links",
        "/app/../menu",
        "/app/%252e%252e/menu",
        "/\\evil.example",
    ] {
        let reply = browser.send(get(&format!("/app/sign-in?next={next}"))).await;
        assert_eq!(reply.header("location"), "/app/links", "{next}");
    }
}

#[apply(on_both_platforms)]
async fn a_ticket_signs_in_once_within_a_day_and_is_no_session_itself(platform: Platform) {
    let app = App::start(platform).await;
    let issue = async || {
        app.functions.service.access().issue_ticket(&Secret::offered(ROOT_KEY)).await.unwrap()
    };
    let address = |ticket: &Secret| format!("/app/sign-in?ticket={}", ticket.reveal());
    let first = issue().await;
    let second = issue().await;
    let mut browser = Browser::new(&app);
    browser.cookies.insert("linnet_session".to_owned(), first.reveal().to_owned());
    assert!(!is_signed_in(&mut browser).await);

    // As a mail scanner would.
    for method in ["HEAD", "GET"] {
        let reply = app.send(request(method, &address(&first))).await;
        assert_eq!((reply.status, reply.header("set-cookie")), (200, ""));
    }
    let button = browser.open(&address(&first)).await;
    assert_eq!(browser.submit(&button, "main form", &[]).await.address, "/app/links");
    let again = Browser::new(&app).submit(&button, "main form", &[]).await;
    assert!(again.text("[role=alert]").contains("has been used"));
    app.wait(SignedDuration::from_hours(24));
    assert!(
        Browser::new(&app)
            .open(&address(&second))
            .await
            .text("[role=alert]")
            .contains("has expired")
    );
}

#[tokio::test]
async fn only_the_start_that_shows_the_root_key_shows_a_sign_in_link() {
    let data = tempdir().unwrap();
    for is_first in [true, false] {
        let server = Server::spawn(&mut linnet(&[], data.path())).await;
        assert_eq!(server.announced("/app/sign-in?ticket=").is_some(), is_first);
        assert_eq!(server.announced("Dashboard").unwrap(), format!("{}/app/", server.url));
        server.stop().await;
    }
}

#[tokio::test]
async fn an_outage_says_to_try_again_and_signs_nobody_out() {
    let app = App::on_aws().await;
    let mut browser = Browser::signed_in(&app, ROOT_KEY).await;
    app.network().inject(|_| Some(Fault::Unreachable));
    let page = browser.open("/app/links").await;
    assert_eq!((page.reply.status, page.reply.header("retry-after")), (503, "2"));
    app.network().heal();
    assert!(is_signed_in(&mut browser).await);
}
