//! The audit trail.

use serde_json::{Value, json};

use crate::support::{
    App, Browser, Call, Fault, Platform, ROOT_KEY, apply, get, on_both_platforms, patch, post, put,
    request,
};

/// A request, and the entry that it leaves. `KEY` and `HOOK` stand for the ids that the steps before have made.
#[rustfmt::skip]
const STEPS: &[(&str, &str, &str)] = &[
    ("POST /v1/workspaces", r#"{"name": "shop"}"#, "workspace.created shop"),
    ("POST /v1/keys", r#"{"role": "read"}"#, "key.created KEY"),
    ("DELETE /v1/keys/KEY", "", "key.revoked KEY"),
    ("PUT /v1/members/one@example.com", r#"{"role": "read"}"#, "member.added one@example.com"),
    ("PUT /v1/members/one@example.com", r#"{"role": "admin"}"#, "member.changed one@example.com"),
    ("DELETE /v1/members/one@example.com", "", "member.removed one@example.com"),
    ("PUT /v1/grants", r#"{"group": "sales", "role": "read"}"#, "grant.set group sales"),
    ("DELETE /v1/grants?group=sales", "", "grant.removed group sales"),
    ("POST /v1/domains", r#"{"host": "new.example"}"#, "domain.claimed new.example"),
    ("DELETE /v1/domains/new.example", "", "domain.retired new.example"),
    ("POST /v1/domains", r#"{"host": "go.example", "skip_verification": true}"#, "domain.claimed go.example"),
    ("PATCH /v1/domains/go.example", r#"{"root_url": "example.com"}"#, "domain.changed go.example"),
    ("DELETE /v1/domains/go.example", "", "domain.retired go.example"),
    ("POST /v1/domains/go.example/release", "", "domain.released go.example"),
    ("PATCH /v1/domains/default", r#"{"root_url": "example.com"}"#, "domain.changed default"),
    ("POST /v1/denylist", r#"{"hosts": ["a.example", "b.example"]}"#, "denylist.added a.example, b.example"),
    ("DELETE /v1/denylist/a.example", "", "denylist.removed a.example"),
    ("POST /v1/links", r#"{"url": "example.com/erased-text", "title": "erased-text", "alias": "menu", "imported": {"blocked": true}}"#,
        "link.blocked https://short.example/menu"),
    ("PATCH /v1/links/menu", r#"{"blocked": false}"#, "link.unblocked https://short.example/menu"),
    ("PATCH /v1/links/menu", r#"{"blocked": true}"#, "link.blocked https://short.example/menu"),
    ("PATCH /v1/links/menu", r#"{"workspace": "shop"}"#, "link.moved https://short.example/menu"),
    ("POST /v1/links/menu/erase", "", "link.erased https://short.example/menu"),
    ("POST /v1/erasures", r#"{"ip": "198.51.100.77"}"#, "clicks.erased one visitor"),
    ("POST /v1/webhooks", r#"{"url": "http://127.0.0.1:9/secret-path", "events": ["link.erased"]}"#, "webhook.created HOOK"),
    ("PATCH /v1/webhooks/HOOK", r#"{"events": ["link.created"]}"#, "webhook.changed HOOK"),
    ("PATCH /v1/webhooks/HOOK", r#"{"paused": true}"#, "webhook.paused HOOK"),
    ("PATCH /v1/webhooks/HOOK", r#"{"paused": false}"#, "webhook.resumed HOOK"),
    ("DELETE /v1/webhooks/HOOK", "", "webhook.deleted HOOK"),
];

#[derive(Default)]
struct Ids {
    key: String,
    webhook: String,
}

impl Ids {
    fn fill(&self, text: &str) -> String {
        text.replace("KEY", &self.key).replace("HOOK", &self.webhook)
    }

    fn call(&self, route: &str, body: &'static str) -> Call {
        let (method, path) = route.split_once(' ').unwrap();
        request(method, &self.fill(path)).body(body).by_root()
    }

    async fn run(&mut self, app: &App, route: &str, body: &'static str) {
        let reply = app.send(self.call(route, body)).await;
        assert!(reply.status < 300, "{route}: {}", reply.text);
        let id = || reply.json(201)["id"].as_str().unwrap().to_owned();
        match route {
            "POST /v1/keys" => self.key = id(),
            "POST /v1/webhooks" => self.webhook = id(),
            _ => {}
        }
    }
}

#[apply(on_both_platforms)]
async fn each_change_leaves_an_entry_that_holds_nothing_private(platform: Platform) {
    let app = App::start(platform).await;
    let mut ids = Ids::default();
    let mut expected = Vec::new();
    for &(route, body, entry) in STEPS {
        ids.run(&app, route, body).await;
        let times = if entry.starts_with("link.moved") { 2 } else { 1 };
        expected.extend(vec![format!("{} by root", ids.fill(entry)); times]);
    }
    app.send(request("DELETE", "/v1/denylist/never-listed.example").by_root()).await;
    assert_eq!(app.trail(ROOT_KEY).await, expected);
    let rows =
        app.link_rows().await.into_iter().filter(|row| row["pk"].to_string().contains("audit#"));
    let stored = json!(rows.into_iter().collect::<Vec<_>>()).to_string();
    for private in [
        "erased-text",
        "198.51.100.77",
        "203.0.113.7",
        "127.0.0.1",
        "secret-path",
        "whsec_",
        "linnet_key_",
    ] {
        assert!(!stored.contains(private), "{private}");
    }
}

#[tokio::test]
async fn nothing_changes_if_its_entry_cannot_be_written() {
    let app = App::on_aws().await;
    let mut ids = Ids::default();
    app.alias("so-that-the-backfill-is-done").await;
    for &(route, body, _) in STEPS {
        let before = app.link_rows().await;
        let refusal = Fault::Refuse(json!({"__type": "AccessDeniedException"}));
        app.network()
            .inject(move |call| call.body.to_string().contains("audit#").then(|| refusal.clone()));
        assert_eq!(app.send(ids.call(route, body)).await.status, 503, "{route}");
        assert_eq!(app.link_rows().await, before, "{route}");
        app.network().heal();
        ids.run(&app, route, body).await;
    }
}

#[apply(on_both_platforms)]
async fn an_admin_sees_who_did_what_in_their_workspace_and_in_no_other(platform: Platform) {
    let app = App::start(platform).await;
    let admin = app.key("shop", "admin").await;
    let writer = app.key("shop", "write").await;
    app.key("other", "admin").await;
    app.send(put("/v1/denylist/bad.example", Value::Null).by_root()).await;
    let claim =
        app.send(post("/v1/domains", json!({"host": "go.example"})).bearer(&admin)).await.json(201);
    let record = &claim["verification"];
    app.dns.publish(record["name"].as_str().unwrap(), record["value"].as_str().unwrap());
    app.send(request("POST", "/v1/domains/go.example/verify").bearer(&admin)).await.json(200);
    app.send(post("/v1/links", json!({"url": "example.com", "alias": "menu"})).bearer(&writer))
        .await;
    app.send(patch("/v1/links/menu", json!({"title": "Only in its history"})).bearer(&writer))
        .await;
    for _ in 0..2 {
        app.send(request("POST", "/v1/links/menu/erase").bearer(&writer)).await;
    }
    let mut browser = Browser::signed_in(&app, &admin).await;

    let [admin_id, writer_id] = [&admin, &writer].map(|key| &key["linnet_key_".len()..][..12]);
    assert_eq!(
        app.trail(&admin).await,
        [
            format!("key.created {admin_id} by root"),
            format!("key.created {writer_id} by root"),
            format!("domain.claimed go.example by {admin_id}"),
            format!("domain.verified go.example by {admin_id}"),
            format!("link.erased https://short.example/menu by {writer_id}"),
            format!("key.signed_in {admin_id} by {admin_id}"),
        ]
    );
    let entries = browser.open("/app/audit").await.texts("main li");
    assert_eq!(entries.len(), 6);
    assert!(
        entries[1].starts_with("Link erased https://short.example/menu")
            && entries[1].ends_with(writer_id)
    );
}

#[apply(on_both_platforms)]
async fn a_manage_tokens_erasure_and_an_undone_import_are_recorded_too(platform: Platform) {
    let app = App::start(platform).await;
    let link =
        app.send(post("/v1/links", json!({"url": "example.com", "alias": "mine"}))).await.json(201);
    app.send(
        request("POST", "/v1/links/mine/erase").bearer(link["manage_token"].as_str().unwrap()),
    )
    .await;
    let run = app.send(request("POST", "/v1/imports").by_root()).await.json(201)["run"].clone();
    app.create(json!({"url": "example.com", "imported": {"run": run}})).await;
    let undo = format!("/v1/imports/{}/undo", run.as_str().unwrap());
    let cursor = app.send(request("POST", &undo).by_root()).await.json(200)["next_cursor"].clone();
    app.wait(jiff::SignedDuration::from_mins(1));
    app.send(request("POST", &format!("{undo}?cursor={}", cursor.as_str().unwrap())).by_root())
        .await
        .json(200);
    let undone = format!("import.undone {} by root", run.as_str().unwrap());
    assert_eq!(
        app.trail(ROOT_KEY).await,
        ["link.erased https://short.example/mine by token", &undone]
    );
}

#[apply(on_both_platforms)]
async fn pages_give_each_entry_once_newest_first(platform: Platform) {
    let app = App::start(platform).await;
    for number in 0..7 {
        app.send(
            put(&format!("/v1/members/{number}@example.com"), json!({"role": "read"})).by_root(),
        )
        .await;
    }
    for scope in ["", "default"] {
        let mut subjects = String::new();
        let mut cursor = Some(String::new());
        while let Some(after) = cursor {
            let page = app
                .send(get(&format!("/v1/audit?limit=3&workspace={scope}&cursor={after}")).by_root())
                .await
                .json(200);
            subjects.extend(
                page["entries"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|entry| &entry["subject"].as_str().unwrap()[..1]),
            );
            cursor = page["next_cursor"].as_str().map(str::to_owned);
        }
        assert_eq!(subjects, "6543210");
    }
}
