//! Single sign-on: who gets in, and who does not.

use std::sync::atomic::Ordering;

use jiff::SignedDuration;
use linnet_domain::Secret;
use linnet_service::Service;
use serde_json::{Value, json};

use crate::support::{
    App, Browser, FakeProvider, Platform, ROOT_KEY, Server, account, apply, eventually, get,
    on_both_platforms, post, put,
};

const WRITER: &str = "writer@example.com";

async fn with_a_member(platform: Platform) -> (FakeProvider, App) {
    let (provider, app) = FakeProvider::with_app(platform).await;
    app.send(put("/v1/members/Writer@Example.com", json!({"role": "write"})).by_root())
        .await
        .json(200);
    (provider, app)
}

async fn is_in(browser: &mut Browser<'_>) -> bool {
    browser.send(get("/app/links")).await.status == 200
}

fn writer_with(changes: Value) -> Value {
    let mut claims = account(WRITER);
    claims.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    claims
}

#[apply(on_both_platforms)]
async fn a_member_lands_on_the_page_they_asked_for_and_their_work_names_them(platform: Platform) {
    let (provider, app) = with_a_member(platform).await;
    let mut browser = Browser::new(&app);
    let offer = browser.open("/app/new").await;
    let start = offer.attribute("a.primary", "href").strip_prefix("https://short.example").unwrap();
    let callback =
        provider.approve(&mut browser, start, writer_with(json!({"name": "A <Writer>"}))).await;
    let form = browser.open(&callback).await;
    assert_eq!(
        (&*form.address, &*form.text(".account p")),
        ("/app/new", "A <Writer> Write access")
    );

    browser.submit(&form, "main form", &[("url", "example.com"), ("alias", "menu")]).await;
    let page = browser.fill_in("/app/links/menu/edit", &[("title", "Lunch")]).await;
    assert_eq!(page.text("main").matches(WRITER).count(), 2, "{}", page.text("main"));
    assert_eq!(app.read("/v1/links/menu/info").await["created_by"], WRITER);
    assert_eq!(app.read("/v1/links/menu/history").await["changes"][0]["key"], WRITER);
    assert_eq!(
        app.trail(ROOT_KEY).await.last().unwrap(),
        &format!("person.signed_in {WRITER} by {WRITER}")
    );

    let callback =
        provider.approve(&mut browser, "/app/sso?next=//other.example/app", account(WRITER)).await;
    assert_eq!(browser.open(&callback).await.address, "/app/links");
}

#[apply(on_both_platforms)]
async fn a_faulty_token_gets_nobody_in_and_takes_nobodys_place(platform: Platform) {
    let (provider, app) = with_a_member(platform).await;
    for (fault, cause) in [
        (json!({"email_verified": false}), "has not verified"),
        (json!({"email_verified": null}), "has not verified"),
        (json!({"email_verified": "false"}), "has not verified"),
        (json!({"email": null}), "no mail address"),
        (json!({"email": "stranger@example.com"}), "has no role"),
        (json!({"aud": "another-app"}), "could not be accepted"),
        (json!({"aud": ["linnet", "another-app"]}), "could not be accepted"),
        (json!({"aud": ["linnet", "another-app"], "azp": "another-app"}), "could not be accepted"),
        (json!({"aud": "another-app", "azp": "linnet"}), "could not be accepted"),
        (json!({"iss": "https://another.example"}), "could not be accepted"),
        (json!({"nonce": "another"}), "could not be accepted"),
        (json!({"nonce": null}), "could not be accepted"),
        (json!({"exp": 1}), "could not be accepted"),
        (json!({"signed_with": "another key"}), "could not be accepted"),
        (json!({"signed_with": ""}), "could not be accepted"),
    ] {
        let (mut browser, page) = provider.sign_in(&app, writer_with(fault.clone())).await;
        assert_eq!(page.reply.status, 403, "{fault}");
        assert!(page.text("[role=alert]").contains(cause), "{fault}: {}", page.text("main"));
        assert!(!is_in(&mut browser).await, "{fault}");
    }
    assert!(app.link_rows().await.iter().all(|row| !row["pk"].to_string().contains("person#")));
    assert!(
        is_in(&mut provider.sign_in(&app, writer_with(json!({"sub": "the real one"}))).await.0)
            .await
    );
}

#[apply(on_both_platforms)]
async fn an_answer_works_once_in_time_and_only_in_the_browser_that_asked(platform: Platform) {
    let (provider, app) = with_a_member(platform).await;
    let mut own = Browser::new(&app);
    let mut other = Browser::new(&app);
    let callback = provider.approve(&mut own, "/app/sso", account(WRITER)).await;
    let others = provider.approve(&mut other, "/app/sso", account("other@example.com")).await;
    let with_others_state = others.replace("code=1", "code=0");
    let mut copy = Browser::new(&app);
    copy.cookies = own.cookies.clone();

    for address in [&callback, &with_others_state, "/app/sso/callback"] {
        assert_eq!(other.open(address).await.reply.status, 403, "{address}");
    }
    assert_eq!(own.open(&format!("{callback}0")).await.reply.status, 403);
    let declined = own.open("/app/sso/callback?error=denied&error_description=Call+us").await;
    assert!(
        declined.text("main").contains("cancelled") && !declined.reply.text.contains("Call us")
    );
    assert!(!is_in(&mut other).await && !is_in(&mut own).await);

    // A second tab does not spoil the first.
    let late = provider.approve(&mut own, "/app/sso", account(WRITER)).await;
    assert_eq!(own.open(&callback).await.address, "/app/links");
    assert!(copy.open(&callback).await.text("[role=alert]").contains("used before"));
    assert!(!is_in(&mut copy).await);
    app.wait(SignedDuration::from_mins(15));
    assert!(own.open(&late).await.text("[role=alert]").contains("too long"));
}

#[apply(on_both_platforms)]
async fn with_the_provider_down_keys_and_sessions_still_work(platform: Platform) {
    let (provider, app) = with_a_member(platform).await;
    let (mut person, _) = provider.sign_in(&app, account(WRITER)).await;
    provider.is_down.store(true, Ordering::Relaxed);

    let mut browser = Browser::new(&app);
    let page = browser.open("/app/sso").await;
    assert_eq!(page.reply.status, 503);
    assert!(page.text("[role=alert]").contains("keys still work"));
    assert_eq!(
        browser.submit(&page, "main form", &[("key", ROOT_KEY)]).await.address,
        "/app/links"
    );
    assert!(is_in(&mut person).await);
}

#[apply(on_both_platforms)]
async fn a_session_ends_after_twelve_hours_and_with_its_provider(platform: Platform) {
    let (provider, app) = with_a_member(platform).await;
    let (mut browser, _) = provider.sign_in(&app, account(WRITER)).await;
    let token = Secret::offered(&browser.cookies["linnet_session"]);
    let another = FakeProvider::start().await;
    for (issuer, lasts) in [(Some(&provider.url), true), (Some(&another.url), false), (None, false)]
    {
        let mut policy = app.functions.service.policy().clone();
        policy.settings.oidc_issuer = issuer.map(|url| url.parse().unwrap());
        let service = Service::new(app.store(), app.clock.clone(), policy);
        assert_eq!(service.access().resume_session(&token, None).await.unwrap().is_some(), lasts);
    }
    app.wait(SignedDuration::from_hours(12));
    assert!(!is_in(&mut browser).await);
}

#[apply(on_both_platforms)]
async fn a_form_that_was_sent_too_late_survives_signing_in_again(platform: Platform) {
    let (provider, app) = with_a_member(platform).await;
    let (mut browser, _) = provider.sign_in(&app, account(WRITER)).await;
    let form = browser.open("/app/new").await;
    app.wait(SignedDuration::from_hours(12));
    let asked = browser.submit(&form, "main form", &[("url", "example.com/typed")]).await;
    let too_soon = browser.submit(&asked, "#resume", &[("resume", "")]).await;
    assert!(too_soon.text("main").contains("not signed in yet"));

    let callback = provider.approve(&mut browser, "/app/sso", account(WRITER)).await;
    browser.open(&callback).await;
    let again = browser.submit(&too_soon, "#resume", &[("resume", "")]).await;
    assert_eq!(again.attribute("#url", "value"), "example.com/typed");
    assert_eq!(app.read("/v1/links").await["links"], json!([]));
}

#[apply(on_both_platforms)]
async fn without_a_provider_there_is_no_way_to_one(platform: Platform) {
    let app = App::start(platform).await;
    let mut browser = Browser::new(&app);
    assert!(browser.open("/app/sign-in").await.all("[href*=sso]").is_empty());
    for address in ["/app/sso", "/app/sso/callback?code=1&state=1"] {
        assert_eq!(browser.open(address).await.reply.status, 404);
    }
}

#[apply(on_both_platforms)]
async fn a_second_audience_is_accepted_in_a_token_that_was_issued_to_us(platform: Platform) {
    let (provider, app) = with_a_member(platform).await;
    let claims = writer_with(json!({"aud": ["another-app", "linnet"], "azp": "linnet"}));
    assert!(is_in(&mut provider.sign_in(&app, claims).await.0).await);
}

#[tokio::test]
async fn an_issuer_works_with_or_without_its_slash_and_as_its_discovery_address() {
    for own_ending in ["", "/"] {
        let provider = FakeProvider::start_named(own_ending).await;
        let mut people = Vec::new();
        for ending in ["", "/", "/.well-known/openid-configuration"] {
            let issuer = format!("{}{ending}", provider.url.trim_end_matches('/'));
            let app = App::start_with(Platform::Machine, |policy| {
                provider.register(policy);
                policy.settings.oidc_issuer = Some(issuer.parse().unwrap());
            })
            .await;
            let member = put("/v1/members/writer@example.com", json!({"role": "write"}));
            app.send(member.by_root()).await.json(200);
            let (browser, _) = provider.sign_in(&app, account(WRITER)).await;
            let token = Secret::offered(&browser.cookies["linnet_session"]);
            let caller = app.functions.service.access().resume_session(&token, None).await;
            people.push(caller.unwrap().unwrap().person().unwrap().clone());
        }
        assert!(people.iter().all(|person| *person == people[0]), "{people:?}");
    }
}

#[tokio::test]
async fn a_wrong_issuer_is_named_at_the_start_and_links_are_served() {
    let provider = FakeProvider::start_named("/tenant").await;
    let root = provider.url.strip_suffix("/tenant").unwrap();
    for (issuer, cause) in [(root, "the provider calls itself"), (&provider.url, "answers 404")] {
        let folder = tempfile::tempdir().unwrap();
        let log = folder.path().join("log");
        let mut command = Server::command(&folder.path().join("data"));
        command.args(["--oidc-issuer", issuer, "--oidc-client-id", "linnet"]);
        let server = Server::spawn(command.stderr(std::fs::File::create(&log).unwrap())).await;
        eventually(cause, async || std::fs::read_to_string(&log).unwrap().contains(cause)).await;

        server.create_as_root(&json!({"url": "example.com", "alias": "menu"})).await;
        assert_eq!(server.visit("/menu").await.status(), 302);
        let page = server.visit("/app/sso").await;
        assert_eq!(page.status(), 503);
        assert!(page.text().await.unwrap().contains(cause));
    }
}

#[apply(on_both_platforms)]
async fn a_provider_that_refuses_the_groups_scope_is_asked_once_more_without_it(
    platform: Platform,
) {
    let (provider, app) = with_a_member(platform).await;
    let mut browser = Browser::new(&app);
    let mut refuse = async |start: &str| {
        let asked = url::Url::parse(browser.send(get(start)).await.header("location")).unwrap();
        let value = |name| asked.query_pairs().find(|(key, _)| key == name).unwrap().1.into_owned();
        (value("scope"), format!("/app/sso/callback?error=invalid_scope&state={}", value("state")))
    };
    let (scope, refusal) = refuse("/app/sso?next=/app/new&without_groups=on").await;
    assert_eq!(scope, "openid email profile groups");
    let (scope, second_refusal) = refuse(&refusal).await;
    assert_eq!(scope, "openid email profile");

    assert!(browser.open(&second_refusal).await.text("[role=alert]").contains("allow the scopes"));
    assert!(Browser::new(&app).open(&refusal).await.text("[role=alert]").contains("cancelled"));
    let callback = provider.approve(&mut browser, &refusal, account(WRITER)).await;
    assert_eq!(browser.open(&callback).await.address, "/app/new");
}

#[apply(on_both_platforms)]
async fn a_page_of_another_own_workspace_opens_there_and_a_strangers_does_not(platform: Platform) {
    let (provider, app) = with_a_member(platform).await;
    let member = put("/v1/members/writer@example.com?workspace=shop", json!({"role": "admin"}));
    app.send(member.by_root()).await.json(200);
    app.domain("shop", "go.example").await;
    for workspace in ["default", "shop", "theirs"] {
        let link = json!({"url": "example.com", "alias": format!("of-{workspace}")});
        app.send(post(&format!("/v1/links?workspace={workspace}"), link).by_root()).await.json(201);
    }
    let (mut browser, _) = provider.sign_in(&app, account(WRITER)).await;
    for (address, status, workspace) in [
        ("/app/links/of-shop/edit", 200, "shop"),
        ("/app/links/of-default", 200, "default"),
        ("/app/links/of-theirs", 404, "default"),
        ("/app/keys", 403, "default"),
        ("/app/domains/go.example?workspace=shop", 200, "shop"),
    ] {
        let page = browser.open(address).await;
        assert_eq!((page.reply.status, &*browser.cookies["linnet_workspace"]), (status, workspace));
        assert_eq!(page.text("main").contains("you are now in that one"), status == 200);
    }
}
