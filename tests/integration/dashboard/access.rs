//! Every page against every kind of visitor.

use linnet_server::routes::Function;
use serde_json::json;

use crate::support::{
    App, Browser, FakeProvider, Platform, ROOT_KEY, Receiver, account, apply, get,
    on_both_platforms, post, put, request, routes_of,
};

/// A route, an address and a form for it, and the status that each visitor gets. `---` is
/// the sign-in page. All that is named belongs to the workspace `ours`.
#[rustfmt::skip]
const ROWS: &[(&str, &str, &str, &str)] = &[
    //                                                                       nobody read write admin theirs root
    ("GET /app/", "", "",                                                    "200 303 303 303 303 303"),
    ("GET /app/shorten", "", "",                                             "200 303 303 303 303 303"),
    ("POST /app/shorten", "", "url=example.com",                             "303 303 303 303 303 303"),
    ("GET /app/report", "", "",                                              "200 200 200 200 200 200"),
    ("POST /app/report", "", "short_url=short.example/ours&reason=x",        "202 202 202 202 202 202"),
    ("GET /app/unlock", "unlock?visit=/ours", "",                            "303 303 303 303 303 303"),
    ("POST /app/unlock", "", "visit=/ours",                                  "303 303 303 303 303 303"),
    ("GET /app/sign-in", "", "",                                             "200 303 303 303 303 303"),
    ("POST /app/sign-in", "", "key=wrong",                                   "400 400 400 400 400 400"),
    ("GET /app/sso", "", "",                                                 "303 303 303 303 303 303"),
    ("GET /app/sso/callback", "", "",                                        "403 403 403 403 403 403"),
    ("GET /app/handover", "handover?ticket=wrong", "",                       "400 400 400 400 400 400"),
    ("POST /app/handover", "", "ticket=wrong",                               "400 400 400 400 400 400"),
    ("GET /app/assets/{file}", "assets/app.css", "",                         "200 200 200 200 200 200"),
    ("GET /app/workspaces", "", "",                                          "--- 403 403 403 403 200"),
    ("POST /app/workspaces", "", "workspace=ours",                           "--- 403 403 403 403 303"),
    ("GET /app/overview", "", "",                                            "--- 200 200 200 200 200"),
    ("GET /app/overview/{file}", "overview/days.csv", "",                    "--- 200 200 200 200 200"),
    ("GET /app/new", "", "",                                                 "--- 403 200 200 200 200"),
    ("POST /app/new", "", "url=example.com",                                 "--- 403 303 303 303 303"),
    ("POST /app/new", "", "url=example.com&workspace=ours",                  "--- 403 303 303 403 303"),
    ("GET /app/new/preview", "new/preview?alias=free", "",                   "--- 403 200 200 200 200"),
    ("GET /app/new/qr.svg", "new/qr.svg?alias=free", "",                     "--- 403 200 200 200 200"),
    ("GET /app/links/{code}/duplicate", "links/ours/duplicate", "",          "--- 403 200 200 404 200"),
    ("GET /app/links", "", "",                                               "--- 200 200 200 200 200"),
    ("GET /app/links", "links?anonymous=on", "",                             "--- 403 403 403 403 200"),
    ("GET /app/links", "links?all=on", "",                                   "--- 403 403 403 403 200"),
    ("GET /app/links/{code}", "links/ours", "",                              "--- 200 200 200 404 200"),
    ("GET /app/links/{code}/ready", "links/ours/ready", "",                  "303 303 303 303 303 303"),
    ("GET /app/links/{code}/history", "links/ours/history", "",              "--- 200 200 200 404 200"),
    ("GET /app/links/{code}/{file}", "links/ours/qr.svg", "",                "--- 200 200 200 404 200"),
    ("GET /app/links/{code}/{file}", "links/ours/days.csv", "",              "--- 200 200 200 404 200"),
    ("GET /app/links/{code}/{file}", "links/ours/clicks.csv", "",            "--- 200 200 200 404 200"),
    ("GET /app/links/{code}/edit", "links/ours/edit", "",                    "--- 403 200 200 404 200"),
    ("POST /app/links/{code}/edit", "links/ours/edit", "title=x",            "--- 403 303 303 404 303"),
    ("GET /app/links/{code}/disable", "links/ours/disable", "",              "--- 403 200 200 404 200"),
    ("POST /app/links/{code}/disable", "links/ours/disable", "",             "--- 403 303 303 404 303"),
    ("GET /app/links/{code}/enable", "links/ours/enable", "",                "--- 403 200 200 404 200"),
    ("POST /app/links/{code}/enable", "links/ours/enable", "",               "--- 403 303 303 404 303"),
    ("POST /app/links/{code}/block", "links/ours/block", "",                 "--- 403 403 403 404 303"),
    ("POST /app/links/{code}/unblock", "links/ours/unblock", "",             "--- 403 403 403 404 303"),
    ("GET /app/links/{code}/move", "links/ours/move", "",                    "--- 403 403 403 404 200"),
    ("POST /app/links/{code}/move", "links/ours/move", "workspace=ours",     "--- 403 403 403 404 303"),
    ("GET /app/bookmarklet", "", "",                                         "--- 403 200 200 200 200"),
    ("POST /app/links/{code}/archive", "links/ours/archive", "",             "--- 403 303 303 404 303"),
    ("POST /app/links/{code}/unarchive", "links/ours/unarchive", "",         "--- 403 303 303 404 303"),
    ("GET /app/bulk", "bulk?action=enable&link=/ours", "",                   "--- 403 200 200 404 200"),
    ("POST /app/bulk", "bulk?action=enable&link=/ours", "",                  "--- 403 200 200 404 200"),
    ("POST /app/bulk", "bulk?action=enable&which=matching&all=on", "",       "--- 403 403 403 403 200"),
    ("GET /app/bulk/links.csv", "bulk/links.csv?link=/ours", "",             "--- 200 200 200 404 200"),
    // There is no bucket here, so no export has a second step.
    ("POST /app/bulk/links.csv", "bulk/links.csv?link=/ours", "",            "--- 404 404 404 404 404"),
    ("GET /app/bulk/qr-codes", "bulk/qr-codes?link=/ours", "",               "--- 200 200 200 404 200"),
    ("GET /app/bulk/qr-codes.zip", "bulk/qr-codes.zip?link=/ours", "",       "--- 200 200 200 404 200"),
    ("POST /app/bulk/qr-codes.zip", "bulk/qr-codes.zip?link=/ours", "",      "--- 404 404 404 404 404"),
    ("POST /app/links/{code}/check", "links/ours/check", "",                 "--- 403 409 409 404 409"),
    ("GET /app/links/{code}/mend", "links/ours/mend", "",                    "--- 403 200 200 404 200"),
    ("POST /app/links/{code}/mend", "links/ours/mend", "old=a&url=b",        "--- 403 409 409 404 409"),
    ("GET /app/tags", "", "",                                                "--- 200 200 200 200 200"),
    ("GET /app/tags/rename", "tags/rename?tag=a", "",                        "--- 403 200 200 200 200"),
    ("POST /app/tags/rename", "tags/rename?tag=a", "name=b",                 "--- 403 200 200 200 200"),
    ("GET /app/tags/remove", "tags/remove?tag=a", "",                        "--- 403 200 200 200 200"),
    ("POST /app/tags/remove", "tags/remove?tag=a", "",                       "--- 403 200 200 200 200"),
    ("GET /app/import", "", "",                                              "--- 403 200 200 200 200"),
    ("POST /app/import", "", "",                                             "--- 403 400 400 400 400"),
    ("GET /app/import/undo", "", "",                                         "--- 403 200 200 200 200"),
    ("POST /app/import/undo", "import/undo?run=k7PqW2mXc9Rt", "",            "--- 403 404 404 404 404"),
    ("GET /app/links/{code}/winner", "links/ours/winner?variant=a", "",      "--- 403 400 400 404 400"),
    ("POST /app/links/{code}/winner", "links/ours/winner?variant=a", "",     "--- 403 400 400 404 400"),
    ("GET /app/links/{code}/erase", "links/ours/erase", "",                  "--- 403 200 200 404 200"),
    ("POST /app/links/{code}/erase", "links/ours/erase", "",                 "--- 403 303 303 404 303"),
    ("GET /app/keys", "", "",                                                "--- 403 403 200 200 200"),
    ("GET /app/keys", "keys?workspace=ours", "",                             "--- 403 403 200 403 200"),
    ("POST /app/keys", "", "role=read&workspace=ours",                       "--- 403 403 200 403 200"),
    ("GET /app/keys/{id}/revoke", "keys/SPARE/revoke", "",                   "--- 403 403 200 404 200"),
    ("POST /app/keys/{id}/revoke", "keys/SPARE/revoke", "",                  "--- 403 403 303 404 303"),
    ("GET /app/workspaces/new", "", "",                                      "--- 403 403 403 403 200"),
    ("POST /app/workspaces/new", "", "workspace=new",                        "--- 403 403 403 403 303"),
    ("GET /app/audit", "", "",                                               "--- 403 403 200 200 200"),
    ("GET /app/members", "", "",                                             "--- 403 403 200 200 200"),
    ("GET /app/members", "members?workspace=ours", "",                       "--- 403 403 200 403 200"),
    ("POST /app/members", "", "email=a@example.com&role=read&workspace=ours",
                                                                             "--- 403 403 303 403 303"),
    ("GET /app/members/remove", "members/remove?email=a@example.com&workspace=ours", "",
                                                                             "--- 403 403 200 403 200"),
    ("POST /app/members/remove", "members/remove?email=a@example.com&workspace=ours", "",
                                                                             "--- 403 403 303 403 303"),
    ("GET /app/members/grants", "", "",                                      "--- 403 403 200 200 200"),
    ("POST /app/members/grants", "", "kind=group&name=a&role=read&workspace=ours",
                                                                             "--- 403 403 303 403 303"),
    ("GET /app/webhooks", "", "",                                            "--- 403 403 200 200 200"),
    ("POST /app/webhooks", "", "url=RECEIVER&link.erased=on&workspace=ours", "--- 403 403 200 403 200"),
    ("GET /app/webhooks/{id}", "webhooks/HOOK", "",                          "--- 403 403 200 404 200"),
    ("POST /app/webhooks/{id}", "webhooks/HOOK", "url=RECEIVER&link.created=on",
                                                                             "--- 403 403 303 404 303"),
    ("POST /app/webhooks/{id}/test", "webhooks/HOOK/test", "",               "--- 403 403 303 404 303"),
    ("POST /app/webhooks/{id}/pause", "webhooks/HOOK/pause", "",             "--- 403 403 303 404 303"),
    ("POST /app/webhooks/{id}/resume", "webhooks/HOOK/resume", "",           "--- 403 403 303 404 303"),
    ("GET /app/webhooks/{id}/delete", "webhooks/HOOK/delete", "",            "--- 403 403 200 404 200"),
    ("POST /app/webhooks/{id}/delete", "webhooks/HOOK/delete", "",           "--- 403 403 303 404 404"),
    ("GET /app/domains", "", "",                                             "--- 403 403 200 200 200"),
    ("POST /app/domains", "", "host=new.example",                            "--- 403 403 303 303 303"),
    ("POST /app/domains", "", "host=two.example&skip_verification=on",       "--- 403 403 403 403 303"),
    ("GET /app/domains/default", "", "",                                     "--- 403 403 403 403 200"),
    ("POST /app/domains/default", "", "",                                    "--- 403 403 403 403 303"),
    ("GET /app/domains/{host}", "domains/go.example", "",                    "--- 403 403 200 404 200"),
    ("POST /app/domains/{host}", "domains/go.example", "",                   "--- 403 403 303 404 303"),
    ("POST /app/domains/{host}/verify", "domains/go.example/verify", "",     "--- 403 403 303 404 303"),
    ("GET /app/domains/{host}/retire", "domains/go.example/retire", "",      "--- 403 403 200 404 200"),
    ("POST /app/domains/{host}/retire", "domains/go.example/retire", "",     "--- 403 403 303 404 303"),
    ("GET /app/domains/{host}/release", "domains/go.example/release", "",    "--- 403 403 403 403 200"),
    ("POST /app/domains/{host}/release", "domains/go.example/release", "",   "--- 403 403 403 403 303"),
    ("GET /app/misses", "", "",                                              "--- 403 403 200 200 200"),
    ("GET /app/misses", "misses?domain=short.example", "",                   "--- 403 403 403 403 200"),
    ("GET /app/misses/codes.csv", "", "",                                    "--- 403 403 200 200 200"),
    ("GET /app/shares", "", "",                                              "--- 200 200 200 200 200"),
    ("POST /app/shares", "", "code=ours",                                    "--- 403 200 200 404 200"),
    ("POST /app/shares/{id}/revoke", "shares/1/revoke", "",                  "--- 403 404 404 404 404"),
    ("GET /app/shared", "shared?report=wrong", "",                           "404 404 404 404 404 404"),
    ("GET /app/shared/{file}", "shared/days.csv", "",                        "404 404 404 404 404 404"),
    ("GET /app/utm-presets", "", "",                                         "--- 200 200 200 200 200"),
    ("POST /app/utm-presets", "", "name=a&utm_source=b",                     "--- 403 303 303 303 303"),
    ("GET /app/target-checks", "", "",                                       "--- 403 403 200 200 200"),
    ("POST /app/target-checks", "", "check_targets=off",                     "--- 403 403 303 303 303"),
    ("GET /app/expired-links", "", "",                                       "--- 403 403 200 200 200"),
    ("POST /app/expired-links", "", "keep_expired_days=30",                  "--- 403 403 303 303 303"),
    ("GET /app/logo", "", "",                                                "--- 403 403 403 403 200"),
    ("POST /app/logo", "", "remove=on",                                      "--- 403 403 403 403 303"),
    ("GET /app/logo/sample.png", "", "",                                     "--- 403 403 403 403 400"),
    ("GET /app/time-zone", "", "",                                           "--- 403 403 200 200 200"),
    ("POST /app/time-zone", "", "time_zone=Asia/Tokyo",                      "--- 403 403 303 303 303"),
    ("GET /app/denylist", "", "",                                            "--- 403 403 403 403 200"),
    ("POST /app/denylist", "", "hosts=bad.example",                          "--- 403 403 403 403 200"),
    ("POST /app/denylist", "", "hosts=bad.example&confirmed=on",             "--- 403 403 403 403 303"),
    ("GET /app/abuse", "", "",                                               "--- 403 403 403 403 200"),
    ("GET /app/abuse/{id}", "abuse/1", "",                                   "--- 403 403 403 403 404"),
    ("POST /app/abuse", "", "id=1",                                          "--- 403 403 403 403 303"),
    ("POST /app/sign-out", "", "",                                           "--- --- --- --- --- ---"),
];

/// Where people fare otherwise than keys of the same role: they can choose among their workspaces.
const FOR_PEOPLE: [(&str, &str); 3] = [
    ("GET /app/workspaces", "--- 200 200 200 200 200"),
    ("GET /app/workspaces/new", "--- 200 200 200 200 200"),
    ("POST /app/workspaces", "--- 303 303 303 403 303"),
];

/// What the words in capitals stand for.
type Names = [(&'static str, String); 3];

async fn furnish(app: &App) -> Names {
    app.domain("ours", "go.example").await;
    let make = async |path: &str, body| {
        let made = app.send(post(&format!("/v1/{path}?workspace=ours"), body).by_root()).await;
        made.json(201)["id"].as_str().unwrap().to_owned()
    };
    make("links", json!({"url": "example.com", "alias": "ours", "tags": ["print"]})).await;
    let receiver = Receiver::start().await.url;
    [
        ("SPARE", make("keys", json!({"role": "read"})).await),
        ("HOOK", make("webhooks", json!({"url": receiver, "events": ["link.erased"]})).await),
        ("RECEIVER", receiver),
    ]
}

fn filled(text: &str, names: &Names) -> String {
    names.iter().fold(text.to_owned(), |text, (name, value)| text.replace(name, value))
}

fn address_of(route: &str, address: &str, names: &Names) -> String {
    match address {
        "" => route.split_once(' ').unwrap().1.to_owned(),
        _ => format!("/app/{}", filled(address, names)),
    }
}

async fn form_token(browser: &mut Browser<'_>) -> String {
    let page = browser.open("/app/report").await;
    page.all("[name=form_token]")
        .first()
        .and_then(|input| input.attr("value"))
        .unwrap_or("")
        .to_owned()
}

#[apply(on_both_platforms)]
async fn each_key_gets_what_its_role_allows(platform: Platform) {
    check_every_row(platform, false).await;
}

#[tokio::test]
async fn each_person_gets_what_their_role_allows() {
    check_every_row(Platform::Machine, true).await;
}

async fn check_every_row(platform: Platform, as_people: bool) {
    let (provider, app) = FakeProvider::with_app(platform).await;
    let names = furnish(&app).await;
    let mut browsers = vec![Browser::new(&app)];
    for (workspace, role) in
        [("ours", "read"), ("ours", "write"), ("ours", "admin"), ("theirs", "admin")]
    {
        browsers.push(if as_people {
            let email = format!("{role}@{workspace}.example");
            app.send(
                put(&format!("/v1/members/{email}?workspace={workspace}"), json!({"role": role}))
                    .by_root(),
            )
            .await;
            provider.sign_in(&app, account(&email)).await.0
        } else {
            Browser::signed_in(&app, &app.key(workspace, role).await).await
        });
    }
    browsers.push(Browser::signed_in(&app, ROOT_KEY).await);

    for &(route, address, form, expected) in ROWS {
        let method = route.split(' ').next().unwrap();
        let address = address_of(route, address, &names);
        let for_people = FOR_PEOPLE.iter().find(|(other, _)| as_people && *other == route);
        let expected = for_people.map_or(expected, |row| row.1);
        let form = filled(form, &names);
        let mut statuses = Vec::new();
        for browser in &mut browsers {
            let body = format!("{form}&form_token={}", form_token(browser).await);
            let reply = browser.send(request(method, &address).body(body)).await;
            let to_sign_in =
                reply.status == 401 || reply.header("location").starts_with("/app/sign-in");
            statuses.push(if to_sign_in { "---".to_owned() } else { reply.status.to_string() });
        }
        assert_eq!(statuses.join(" "), expected, "{method} {address} {form}");
    }
}

#[tokio::test]
async fn every_page_has_a_row() {
    let mut routes =
        routes_of(App::start(Platform::Machine).await.functions.router(Function::Manage).clone())
            .await;
    routes.retain(|route| route.contains(" /app/"));
    assert_eq!(routes, ROWS.iter().map(|row| row.0.to_owned()).collect());
}

#[tokio::test]
async fn a_form_from_another_site_or_without_its_token_changes_nothing() {
    let app = App::start(Platform::Machine).await;
    let names = furnish(&app).await;
    let mut root = Browser::signed_in(&app, ROOT_KEY).await;
    let own_token = form_token(&mut root).await;
    let other_token = form_token(&mut Browser::signed_in(&app, ROOT_KEY).await).await;
    let before = app.link_rows().await;

    for &(route, address, form, _) in ROWS {
        if route.starts_with("GET") || ["POST /app/report", "POST /app/unlock"].contains(&route) {
            continue;
        }
        let mut forgeries = vec![
            ("sec-fetch-site", "cross-site", own_token.as_str()),
            ("sec-fetch-site", "same-site", &own_token),
            ("origin", "https://short.example.evil.example", &own_token),
            ("origin", "null", &own_token),
        ];
        if !["POST /app/shorten", "POST /app/sign-in", "POST /app/handover"].contains(&route) {
            forgeries.extend([
                ("sec-fetch-site", "same-origin", ""),
                ("origin", "https://short.example", &other_token),
            ]);
        }
        for (name, value, token) in forgeries {
            let call = request("POST", &address_of(route, address, &names)).header(name, value);
            let reply = root.send(call.body(format!("{form}&form_token={token}"))).await;
            assert_eq!(reply.status, 403, "{route} with {name}: {value}");
        }
    }
    assert_eq!(app.link_rows().await, before);
}

#[tokio::test]
async fn no_role_is_shown_a_link_or_a_form_that_it_may_not_use() {
    for (role, pages_at_least) in [("read", 15), ("write", 19), ("admin", 25)] {
        let app = App::start(Platform::Machine).await;
        furnish(&app).await;
        let mut browser = Browser::signed_in(&app, &app.key("ours", role).await).await;
        let mut found = vec!["/app/links".to_owned()];
        let mut next = 0;
        while let Some(address) = found.get(next).cloned() {
            next += 1;
            if address.contains("qr.png") {
                continue;
            }
            let page = browser.open(&address).await;
            assert_eq!(page.reply.status, 200, "{role} was led to {address}");
            for href in page.all("a[href^='/app/']").iter().filter_map(|link| link.attr("href")) {
                if !found.iter().any(|known| known == href) {
                    found.push(href.to_owned());
                }
            }
            let for_root = "[action*=block], [href*=release], [name=skip_verification], #workspace";
            let forbidden = if role == "read" { "main form[method=post]" } else { for_root };
            assert!(page.all(forbidden).is_empty(), "{role} on {address}");
        }
        assert!(found.len() >= pages_at_least, "{role} found only {found:?}");
    }
}

#[tokio::test]
async fn pages_are_private_and_strict_and_only_on_the_default_domain() {
    let app = App::start(Platform::Machine).await;
    app.domain("ours", "go.example").await;
    for address in ["/app/", "/app/nothing", "/app/sign-out"] {
        let reply = app.send(get(address)).await;
        let policy = reply.header("content-security-policy");
        assert!(
            policy.starts_with("default-src 'none'") && policy.contains("frame-ancestors 'none'")
        );
        assert!(
            !policy.contains("unsafe") && reply.header("content-type").starts_with("text/html")
        );
        assert_eq!(
            [reply.header("cache-control"), reply.header("referrer-policy")],
            ["no-store", "same-origin"]
        );
    }
    assert_eq!(app.send(get("/app/").on("go.example")).await.status, 404);

    let page = Browser::new(&app).open("/app/").await;
    let styles = app.send(get(page.attribute("[rel=stylesheet]", "href"))).await;
    assert!(styles.header("cache-control").contains("immutable"));
    assert_eq!(
        app.send(get("/app/assets/app.css?v=newer")).await.header("cache-control"),
        "no-store"
    );
}
