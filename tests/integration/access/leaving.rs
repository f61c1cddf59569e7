//! What stops when someone loses a role.

use jiff::SignedDuration;
use serde_json::{Value, json};

use crate::support::{
    App, Browser, FakeProvider, Platform, ROOT_KEY, Receiver, account, apply, get,
    on_both_platforms, patch, post, put, request,
};

const ONE: &str = "one@example.com";
const MEMBER: &str = "/v1/members/one@example.com";

/// What an admin has made.
struct Work {
    /// Of the roles read, write and admin, and then a read key that the last one made.
    keys: Vec<String>,
    /// It gets the events of a webhook that they made, and of root's, which they pointed at it.
    receiver: Receiver,
    /// Of a webhook that they only gave other events.
    untouched: Receiver,
}

impl Work {
    async fn of(app: &App, admin: &mut Browser<'_>) -> Self {
        let mut keys = Vec::new();
        for role in ["read", "write", "admin"] {
            let page = admin.fill_in("/app/keys", &[("name", role), ("role", role)]).await;
            keys.push(page.attribute("#secret", "value").to_owned());
        }
        let (_, pointed) = Receiver::of(app, &["link.created"]).await;
        let (untouched, widened) = Receiver::of(app, &["link.created"]).await;
        let receiver = Receiver::start().await;
        let path = |webhook: &Value| format!("/v1/webhooks/{}", webhook["id"].as_str().unwrap());
        for call in [
            post("/v1/webhooks", json!({"url": receiver.url, "events": ["link.created"]})),
            patch(&path(&pointed), json!({"url": receiver.url})),
            patch(&path(&widened), json!({"events": ["link.created", "link.erased"]})),
        ] {
            assert!(app.send(call.bearer(&keys[2])).await.status < 300);
        }
        let made = app.send(post("/v1/keys", json!({"role": "read"})).bearer(&keys[2])).await;
        keys.push(made.json(201)["key"].as_str().unwrap().to_owned());
        Self { keys, receiver, untouched }
    }

    /// Which keys still work, and how many messages their receiver gets for a new link.
    async fn left(&self, app: &App) -> (Vec<bool>, usize) {
        let mut working = Vec::new();
        for key in &self.keys {
            working.push(app.send(get("/v1/links").bearer(key)).await.status == 200);
        }
        app.wait(SignedDuration::from_secs(6));
        app.create(json!({"url": "example.com"})).await;
        app.deliver().await;
        assert_eq!(self.untouched.take().len(), 1);
        (working, self.receiver.take().len())
    }
}

async fn with_a_member(platform: Platform) -> (FakeProvider, App, Work) {
    let (provider, app) = FakeProvider::with_app(platform).await;
    app.send(put(MEMBER, json!({"role": "admin"})).by_root()).await.json(200);
    let work = Work::of(&app, &mut provider.sign_in(&app, account(ONE)).await.0).await;
    (provider, app, work)
}

fn counts(stopped: &Value) -> [usize; 2] {
    ["keys", "webhooks"].map(|list| stopped[list].as_array().unwrap().len())
}

#[apply(on_both_platforms)]
async fn a_removal_ends_their_keys_and_webhooks_unless_it_is_told_not_to(platform: Platform) {
    let (_, app, work) = with_a_member(platform).await;
    let remove =
        async |query| app.send(request("DELETE", &format!("{MEMBER}?{query}")).by_root()).await;
    assert_eq!(counts(&remove("dry_run=true").await.json(200)), [4, 2]);
    assert_eq!(app.read("/v1/members").await["members"][0]["email"], ONE);
    assert_eq!(remove("cascade=false").await.status, 204);
    assert_eq!(work.left(&app).await, (vec![true; 4], 2));

    assert_eq!(remove("").await.status, 204);
    assert_eq!(work.left(&app).await, (vec![false; 4], 0));
    let webhooks = app.read("/v1/webhooks").await;
    let reasons = webhooks["webhooks"].as_array().unwrap().iter().map(|each| &each["pause_reason"]);
    assert_eq!(reasons.filter(|&reason| reason == "maker_left").count(), 2);
}

#[apply(on_both_platforms)]
async fn a_demotion_ends_only_the_keys_above_the_new_role(platform: Platform) {
    let (_, app, work) = with_a_member(platform).await;
    let set = async |role| app.send(put(MEMBER, json!({"role": role})).by_root()).await.json(200);
    assert_eq!(counts(&set("admin").await["stopped"]), [0, 0]);
    let demoted = set("write").await;
    assert_eq!((&demoted["previous_role"], counts(&demoted["stopped"])), (&json!("admin"), [1, 2]));
    assert_eq!(work.left(&app).await, (vec![true, true, false, true], 0));
    set("read").await;
    assert_eq!(work.left(&app).await, (vec![true, false, false, true], 0));
}

#[apply(on_both_platforms)]
async fn so_does_the_loss_of_a_grant_here_or_of_a_group_at_the_provider(platform: Platform) {
    for way in ["taken back", "lowered", "left the group"] {
        let (provider, app) = FakeProvider::with_app(platform).await;
        let grant = async |grant| app.send(put("/v1/grants", grant).by_root()).await.json(200);
        grant(json!({"domain": "example.com", "role": "read"})).await;
        grant(json!({"group": "leads", "role": "admin"})).await;
        let mut lead = account(ONE);
        lead["groups"] = json!(["leads"]);
        let work = Work::of(&app, &mut provider.sign_in(&app, lead).await.0).await;

        match way {
            "taken back" => {
                drop(app.send(request("DELETE", "/v1/grants?group=leads").by_root()).await)
            }
            "lowered" => drop(grant(json!({"group": "leads", "role": "read"})).await),
            _ => drop(provider.sign_in(&app, account(ONE)).await),
        }
        assert_eq!(work.left(&app).await, (vec![true, false, false, true], 0), "{way}");
    }
}

#[apply(on_both_platforms)]
async fn revoking_a_key_with_what_it_made_pauses_its_webhooks(platform: Platform) {
    let (_, app, work) = with_a_member(platform).await;
    let keys = app.read("/v1/keys").await;
    let admin = keys["keys"].as_array().unwrap().iter().find(|key| key["role"] == "admin").unwrap();
    let path = format!("/v1/keys/{}?cascade=true", admin["id"].as_str().unwrap());
    app.send(request("DELETE", &path).by_root()).await;
    assert_eq!(work.left(&app).await, (vec![true, true, false, false], 0));
}

#[apply(on_both_platforms)]
async fn the_dashboard_says_what_will_stop_and_its_add_form_demotes_nobody(platform: Platform) {
    let (_, app, work) = with_a_member(platform).await;
    let mut root = Browser::signed_in(&app, ROOT_KEY).await;
    let refused =
        root.fill_in("/app/members", &[("email", "One@example.com"), ("role", "read")]).await;
    assert!(refused.error().contains("a member already, with the admin role"));

    let question = root.submit(&refused, "main li form", &[("role", "write")]).await;
    assert_eq!(question.texts("main li"), ["admin (admin)", "127.0.0.1", "127.0.0.1"]);
    assert!(question.text("main").contains("They are the only admin"));
    assert_eq!(work.left(&app).await, (vec![true; 4], 2));
    root.submit(&question, "main form", &[]).await;
    assert_eq!(work.left(&app).await, (vec![true, true, false, true], 0));

    root.fill_in("/app/members/remove?email=one@example.com", &[]).await;
    assert_eq!(work.left(&app).await, (vec![false; 4], 0));
}

#[apply(on_both_platforms)]
async fn the_dashboard_asks_before_a_grant_takes_keys_with_it(platform: Platform) {
    let (provider, app) = FakeProvider::with_app(platform).await;
    let mut root = Browser::signed_in(&app, ROOT_KEY).await;
    let grant = |name| [("kind", "domain"), ("name", name), ("role", "admin")];
    let refused = root.fill_in("/app/members/grants", &grant("Gmail.com")).await;
    assert!(refused.error().contains("Anyone can get an address at gmail.com"));
    let list = root.fill_in("/app/members/grants", &grant("example.com")).await;
    let work = Work::of(&app, &mut provider.sign_in(&app, account(ONE)).await.0).await;

    let question = root.submit(&list, "main form:has(ul)", &[("domain", "example.com")]).await;
    assert_eq!((question.all("main li").len(), work.left(&app).await.1), (6, 2));
    root.submit(&question, "main form", &[]).await;
    assert_eq!(work.left(&app).await, (vec![false; 4], 0));
}

#[apply(on_both_platforms)]
async fn a_key_makes_none_that_outlasts_it(platform: Platform) {
    let app = App::start(platform).await;
    let ends = |time: Option<&str>| post("/v1/keys", json!({"role": "admin", "expires_at": time}));
    let lent = app.send(ends(Some("2030-01-01T01:00:00Z")).by_root()).await.json(201);
    let lent = lent["key"].as_str().unwrap();

    let made = app.send(ends(None).bearer(lent)).await.json(201);
    assert_eq!(made["expires_at"], "2030-01-01T01:00:00Z");
    app.send(ends(Some("2030-01-01T01:00:01Z")).bearer(lent)).await.assert_problem(
        400,
        "invalid_time",
        "2030-01-01T01:00:00Z",
    );
    let page = Browser::signed_in(&app, lent).await.fill_in("/app/keys", &[("name", "Till")]).await;
    app.wait(SignedDuration::from_hours(1));
    for key in [made["key"].as_str().unwrap(), page.attribute("#secret", "value")] {
        assert_eq!(app.send(get("/v1/links").bearer(key)).await.status, 401);
    }
}
