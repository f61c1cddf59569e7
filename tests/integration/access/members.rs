//! Members, grants, and the workspaces that they open to a person.

use serde_json::{Value, json};

use crate::support::{
    App, Browser, FakeProvider, Platform, ROOT_KEY, account, apply, get, on_both_platforms, post,
    put, request,
};

const ONE: &str = "one@example.com";

async fn add(app: &App, workspace: &str, email: &str, role: &str) {
    let call = put(&format!("/v1/members/{email}?workspace={workspace}"), json!({"role": role}));
    app.send(call.by_root()).await.json(200);
}

async fn remove(app: &App, path: &str) {
    assert_eq!(app.send(request("DELETE", path).by_root()).await.status, 204, "{path}");
}

async fn grant(app: &App, grant: Value) {
    app.send(put("/v1/grants?workspace=shop", grant).by_root()).await.json(200);
}

/// The workspace and the role that the dashboard shows. Empty if they are signed out.
async fn standing(browser: &mut Browser<'_>) -> String {
    browser.open("/app/links").await.text(".workspace b, .account small")
}

fn claims(subject: &str, email: &str) -> Value {
    json!({"sub": subject, "email": email, "email_verified": true, "groups": [subject]})
}

async fn roles(app: &App) -> Vec<String> {
    let line = |member: &Value| {
        format!("{} {} {}", member["email"], member["role"], member["by_grant"]).replace('"', "")
    };
    app.read("/v1/members?workspace=shop").await["members"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect()
}

#[apply(on_both_platforms)]
async fn a_change_or_a_removal_holds_from_the_next_request(platform: Platform) {
    let (provider, app) = FakeProvider::with_app(platform).await;
    add(&app, "shop", ONE, "admin").await;
    let (mut browser, _) = provider.sign_in(&app, account(ONE)).await;
    assert_eq!(standing(&mut browser).await, "shop Admin access");
    let form = browser.open("/app/new").await;

    add(&app, "shop", ONE, "read").await;
    assert_eq!(
        browser.submit(&form, "main form", &[("url", "example.com")]).await.reply.status,
        403
    );
    for _ in 0..2 {
        remove(&app, "/v1/members/ONE@example.com?workspace=shop").await;
    }
    assert_eq!(standing(&mut browser).await, "");
    assert_eq!(provider.sign_in(&app, account(ONE)).await.1.reply.status, 403);
    assert_eq!(roles(&app).await, [""; 0]);
}

#[apply(on_both_platforms)]
async fn a_person_switches_between_their_workspaces_and_no_others(platform: Platform) {
    let (provider, app) = FakeProvider::with_app(platform).await;
    add(&app, "shop", ONE, "write").await;
    app.key("private", "read").await;
    let (mut browser, _) = provider.sign_in(&app, account(ONE)).await;
    let form_of_shop = browser.open("/app/new").await;

    add(&app, "events", ONE, "admin").await;
    let list = browser.open("/app/workspaces").await;
    assert_eq!(
        list.texts("main li > span:first-child"),
        ["events Admin access", "shop Write access"]
    );
    assert_eq!(
        browser.submit(&list, "main form", &[("workspace", "private")]).await.reply.status,
        403
    );
    browser.submit(&list, "main form", &[("workspace", "events")]).await;
    assert_eq!(standing(&mut browser).await, "events Admin access");

    // A form acts where it was opened.
    browser.submit(&form_of_shop, "main form", &[("url", "example.com")]).await;
    assert_eq!(app.read("/v1/links?all_workspaces=true").await["links"][0]["workspace"], "shop");
    assert_eq!(standing(&mut browser).await, "shop Write access");
    browser.submit(&list, "main form", &[("workspace", "events")]).await;
    let form_of_events = browser.open("/app/new").await;

    browser.cookies.insert("linnet_workspace".to_owned(), "private".to_owned());
    remove(&app, "/v1/members/one@example.com?workspace=events").await;
    assert_eq!(standing(&mut browser).await, "shop Write access");
    let refused = browser.submit(&form_of_events, "main form", &[("url", "example.org")]).await;
    assert!(refused.reply.status == 403 && refused.text("main").contains("the workspace events"));
    assert_eq!(app.read("/v1/links?all_workspaces=true&q=example.org").await["links"], json!([]));
}

#[apply(on_both_platforms)]
async fn a_place_follows_the_account_and_not_the_address(platform: Platform) {
    let (provider, app) = FakeProvider::with_app(platform).await;
    add(&app, "shop", ONE, "admin").await;
    provider.sign_in(&app, claims("first", ONE)).await;

    let (mut renamed, _) = provider.sign_in(&app, claims("first", "new@example.com")).await;
    assert_eq!(standing(&mut renamed).await, "shop Admin access");
    assert_eq!(
        app.read("/v1/members?workspace=shop").await["members"][0]["current_email"],
        "new@example.com"
    );
    add(&app, "shop", ONE, "write").await;
    let (_, refusal) = provider.sign_in(&app, claims("second", ONE)).await;
    assert!(refusal.text("[role=alert]").contains("another account"));

    remove(&app, "/v1/members/one@example.com?workspace=shop").await;
    add(&app, "shop", ONE, "read").await;
    assert_eq!(
        standing(&mut provider.sign_in(&app, claims("second", ONE)).await.0).await,
        "shop Read access"
    );
    assert_eq!(standing(&mut renamed).await, "");
}

#[apply(on_both_platforms)]
async fn a_domain_or_a_group_gives_the_best_role_for_as_long_as_it_is_granted(platform: Platform) {
    let (provider, app) = FakeProvider::with_app(platform).await;
    grant(&app, json!({"domain": "@Example.com", "role": "read"})).await;
    grant(&app, json!({"group": "/sales/east", "role": "admin"})).await;
    for stranger in ["a@notexample.com", "a@sub.example.com", "a@example.com.other.example"] {
        assert_eq!(
            provider.sign_in(&app, account(stranger)).await.1.reply.status,
            403,
            "{stranger}"
        );
    }
    let mut in_sales = account(ONE);
    in_sales["groups"] = json!(["other", "/sales/east"]);
    let (mut browser, _) = provider.sign_in(&app, in_sales.clone()).await;
    assert_eq!(standing(&mut browser).await, "shop Admin access");
    assert_eq!(roles(&app).await, ["one@example.com admin true"]);

    provider.sign_in(&app, account(ONE)).await;
    assert_eq!(standing(&mut browser).await, "shop Read access");
    remove(&app, "/v1/grants?workspace=shop&domain=example.com").await;
    assert_eq!((standing(&mut browser).await, roles(&app).await.len()), (String::new(), 0));
    assert_eq!(standing(&mut provider.sign_in(&app, in_sales).await.0).await, "shop Admin access");
}

#[apply(on_both_platforms)]
async fn what_an_admin_says_of_one_person_comes_before_any_grant(platform: Platform) {
    let (provider, app) = FakeProvider::with_app(platform).await;
    grant(&app, json!({"domain": "example.com", "role": "admin"})).await;
    let (mut browser, _) = provider.sign_in(&app, account(ONE)).await;
    add(&app, "shop", ONE, "read").await;
    assert_eq!(standing(&mut browser).await, "shop Read access");

    remove(&app, "/v1/members/one@example.com?workspace=shop").await;
    assert_eq!(standing(&mut browser).await, "");
    for email in [ONE, "renamed@example.com"] {
        assert_eq!(provider.sign_in(&app, claims(ONE, email)).await.1.reply.status, 403, "{email}");
    }
    add(&app, "shop", ONE, "read").await;
    assert_eq!(
        provider.sign_in(&app, claims(ONE, "renamed@example.com")).await.1.reply.status,
        403
    );

    remove(&app, "/v1/members/unseen@example.com?workspace=shop").await;
    assert_eq!(provider.sign_in(&app, account("unseen@example.com")).await.1.reply.status, 403);
}

#[apply(on_both_platforms)]
async fn an_address_whose_holder_lost_their_grant_is_free_for_a_new_member(platform: Platform) {
    let (provider, app) = FakeProvider::with_app(platform).await;
    grant(&app, json!({"group": "first", "role": "read"})).await;
    let (mut first, _) = provider.sign_in(&app, claims("first", ONE)).await;
    remove(&app, "/v1/grants?workspace=shop&group=first").await;
    add(&app, "shop", ONE, "admin").await;
    assert_eq!(
        standing(&mut provider.sign_in(&app, claims("second", ONE)).await.0).await,
        "shop Admin access"
    );
    assert_eq!(standing(&mut first).await, "");
}

#[apply(on_both_platforms)]
async fn a_renamed_person_has_one_place_which_either_address_reaches(platform: Platform) {
    let (provider, app) = FakeProvider::with_app(platform).await;
    add(&app, "shop", ONE, "admin").await;
    let (mut browser, _) = provider.sign_in(&app, claims("first", ONE)).await;
    add(&app, "shop", "two@example.com", "write").await;
    provider.sign_in(&app, claims("first", "two@example.com")).await;
    assert_eq!(roles(&app).await, ["two@example.com write false"]);

    provider.sign_in(&app, claims("first", "three@example.com")).await;
    add(&app, "shop", "three@example.com", "read").await;
    assert_eq!(roles(&app).await, ["two@example.com read false"]);
    remove(&app, "/v1/members/three@example.com?workspace=shop").await;
    assert_eq!((standing(&mut browser).await, roles(&app).await.len()), (String::new(), 0));

    add(&app, "shop", "three@example.com", "write").await;
    provider.sign_in(&app, claims("first", "three@example.com")).await;
    assert_eq!(standing(&mut browser).await, "shop Write access");
}

#[apply(on_both_platforms)]
async fn an_admin_manages_people_in_the_dashboard_and_can_take_their_keys_with_them(
    platform: Platform,
) {
    let (provider, app) = FakeProvider::with_app(platform).await;
    let mut root = Browser::signed_in(&app, ROOT_KEY).await;
    let taken = root.fill_in("/app/workspaces", &[("workspace", "default")]).await;
    assert_eq!(taken.error(), "workspace=default: The workspace default exists already.");
    let members = root.fill_in("/app/workspaces", &[("workspace", "shop")]).await;
    let slip = root.submit(&members, "main form", &[("email", "one")]).await;
    assert_eq!(slip.error(), "email=one: This must be a mail address such as name@example.com.");
    root.submit(&slip, "main form", &[("email", ONE), ("role", "admin")]).await;

    let (mut admin, _) = provider.sign_in(&app, account(ONE)).await;
    let grants =
        admin.fill_in("/app/members/grants", &[("kind", "group"), ("name", "<sales>")]).await;
    assert_eq!(grants.texts("main li b"), ["The group <sales>"]);
    assert!(
        admin
            .submit(&grants, "main form:has(ul)", &[("group", "<sales>")])
            .await
            .all("main li")
            .is_empty()
    );
    let key = admin.fill_in("/app/keys", &[("name", "Script")]).await;
    let key = key.attribute("#secret", "value");
    assert_eq!(app.read("/v1/keys").await["keys"][0]["created_by"], ONE);

    let members = root.open("/app/members").await;
    let question = root.open(members.attribute("main a.wary", "href")).await;
    assert_eq!(question.texts("main li"), ["Script (write)"]);
    root.submit(&question, "main form", &[("cascade", "on")]).await;
    assert_eq!(standing(&mut admin).await, "");
    assert_eq!(app.send(get("/v1/links").bearer(key)).await.status, 401);
}

#[apply(on_both_platforms)]
async fn bad_input_names_its_cause(platform: Platform) {
    let app = App::start(platform).await;
    for (call, status, code, cause) in [
        (put("/v1/members/nobody", json!({"role": "read"})), 400, "invalid_email", "mail address"),
        (put("/v1/members/a@example.com", json!({"role": "root"})), 400, "invalid_role", "role"),
        (request("DELETE", "/v1/members/a@example.com"), 404, "member_not_found", "a@example.com"),
        (put("/v1/grants", json!({"role": "read"})), 400, "invalid_field", "domain or group"),
        (
            put("/v1/grants", json!({"domain": "com", "role": "read"})),
            400,
            "invalid_host",
            "domain",
        ),
        (put("/v1/grants", json!({"group": " ", "role": "read"})), 400, "invalid_text", "group"),
        (request("DELETE", "/v1/grants?group=none"), 404, "grant_not_found", "grant"),
        (
            post("/v1/workspaces", json!({"name": "Two Words"})),
            400,
            "invalid_workspace",
            "lower-case",
        ),
    ] {
        app.send(call.by_root()).await.assert_problem(status, code, cause);
    }
    assert_eq!(app.link_rows().await, []);
}
