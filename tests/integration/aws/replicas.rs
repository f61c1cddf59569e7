//! A redirect-only region. The test does the replicating, so items can come late and in any order.

use crate::support::Database;
use jiff::SignedDuration;
use linnet_domain::staleness::{DENYLIST_CACHE, FUNCTION_CACHE};
use linnet_store::Store;
use linnet_store::backend::{Change, Item, Table};
use serde_json::json;

use crate::support::{
    App, Fault, Instance, Platform, Shard, all_items, click_line, get, patch, request,
};

struct Regions {
    primary: App,
    copy: Database,
    replica: Instance,
}

impl Regions {
    async fn start() -> Self {
        let primary = App::on_aws().await;
        let copy = Database::new(Platform::Aws, primary.folder.path()).await;
        Self { replica: primary.replica_instance(Store::new(copy.backend())), primary, copy }
    }

    /// Copies the changes of the chosen items, and waits until the replica's caches have let go.
    async fn replicate(&self, is_chosen: impl Fn(&Item) -> bool) {
        let backend = self.copy.backend();
        let deletes = all_items(&*backend, Table::Links).await.into_iter().filter(&is_chosen);
        let deletes = deletes.map(|item| Change::delete(item.key));
        let puts = self.primary.items(Table::Links).await.into_iter().filter(&is_chosen);
        for change in deletes.chain(puts.map(Change::put)) {
            backend.commit(Table::Links, vec![change]).await.unwrap();
        }
        self.primary.wait(FUNCTION_CACHE + DENYLIST_CACHE);
    }

    fn lose_home(&self) {
        self.primary.network().inject(|_| Some(Fault::Unreachable));
    }

    /// The end of where a visitor is sent, or else the status.
    async fn visit(&self, path: &str) -> String {
        let reply = self.replica.send(get(path)).await;
        let target = reply.header("location").strip_prefix("https://example.com");
        target.map_or(reply.status.to_string(), str::to_owned)
    }
}

#[tokio::test]
async fn with_home_down_links_redirect_and_expire_on_time_and_their_log_lines_are_counted() {
    let regions = Regions::start().await;
    let Regions { primary, replica, .. } = &regions;
    primary.alias("Menu").await;
    primary.create(json!({"url": "example.com/docs", "alias": "docs", "forward_path": true})).await;
    primary.create(
        json!({"url": "example.com/sale", "alias": "sale", "expires_at": "2030-01-01T00:01:00Z"}),
    )
    .await;
    let variants =
        ["a", "b"].map(|name| json!({"name": name, "url": "example.com/split", "weight": 1}));
    primary.create(json!({"url": "example.com", "alias": "split", "variants": variants})).await;
    regions.replicate(|_| true).await;
    regions.lose_home();

    primary.network().take_calls();
    assert_eq!([regions.visit("/Menu").await, regions.visit("/sale").await], ["/Menu", "/sale"]);
    assert!(primary.network().take_calls().is_empty());
    for (path, target) in [("/menu.", "/Menu"), ("/docs/a/b", "/docs/a/b"), ("/", "302")] {
        assert_eq!(regions.visit(path).await, target);
    }
    primary.set_time("2030-01-01T00:00:59Z");
    assert_eq!(regions.visit("/sale").await, "/sale");
    primary.wait(SignedDuration::from_secs(1));
    assert_eq!(regions.visit("/sale").await, "410");

    // CloudFront logs the replica's answer as it does primary's, with the note that came with it.
    let variant = replica.send(get("/split")).await.header("x-linnet-variant").to_owned();
    primary.network().heal();
    let mut line = click_line("/split", "2030-01-01T00:01:00Z");
    line.variant = variant.as_str().into();
    primary.count(&mut Shard::new("clicks", 0), [line]).await;
    assert_eq!(
        primary.read("/v1/links/split/stats").await["variants"],
        json!([{"name": variant, "clicks": 1, "conversions": 0}])
    );
}

#[tokio::test]
async fn a_link_too_new_for_the_replica_is_never_a_404_or_an_older_links_path() {
    let regions = Regions::start().await;
    let Regions { primary, replica, .. } = &regions;
    primary.create(json!({"url": "example.com/old", "alias": "docs", "forward_path": true})).await;
    regions.replicate(|_| true).await;
    for alias in ["new", "docs/new", "newer"] {
        primary.alias(alias).await;
    }
    primary.domain("default", "go.example").await;
    primary
        .create(json!({"url": "example.com/branded", "alias": "sale", "domain": "go.example"}))
        .await;
    for (path, outcome) in
        [("/new", "/new"), ("/docs/new", "/docs/new"), ("/new+", "200"), ("/never-made", "404")]
    {
        assert_eq!(regions.visit(path).await, outcome);
    }
    replica
        .send(get("/sale").on("go.example"))
        .await
        .assert_redirects_to("https://example.com/branded");

    regions.lose_home();
    assert_eq!(regions.visit("/newer").await, "503");
    primary.network().take_calls();
    assert_eq!(
        [regions.visit("/newer+").await, regions.visit("/never-made").await],
        ["503", "503"]
    );
    assert!(primary.network().take_calls().is_empty(), "primary is left alone for a while");
    primary.network().heal();
    primary.wait(SignedDuration::from_secs(5));
    assert_eq!(regions.visit("/newer").await, "/newer");
}

#[tokio::test]
async fn a_password_or_a_click_limit_holds_with_home_up_or_down() {
    let regions = Regions::start().await;
    regions
        .primary
        .create(json!({"url": "example.com/secret", "alias": "secret", "password": "open sesame"}))
        .await;
    regions
        .primary
        .create(json!({"url": "example.com/few", "alias": "few", "max_clicks": 2}))
        .await;
    regions.replicate(|_| true).await;
    assert_eq!(regions.visit("/few").await, "/few");

    regions.lose_home();
    let page = regions.replica.send(get("/secret")).await;
    assert!(page.text.contains("type=\"password\"") && !page.text.contains("example.com"));
    assert_eq!(regions.visit("/few").await, "503");

    regions.primary.network().heal();
    assert_eq!(regions.primary.send(get("/few")).await.status, 302);
    assert_eq!(regions.visit("/few").await, "410");
    let unlocked = regions.primary.unlock(&page, "open sesame", |call| call).await;
    assert_eq!(regions.visit(unlocked.header("location")).await, "/secret");
}

#[tokio::test]
async fn a_disable_arrives_and_so_does_a_denial_whose_revision_overtakes_it() {
    let regions = Regions::start().await;
    let Regions { primary, .. } = &regions;
    primary.alias("menu").await;
    primary.alias("old").await;
    primary.send(patch("/v1/links/old", json!({"disabled": true})).by_root()).await.json(200);
    regions.replicate(|_| true).await;
    assert_eq!(regions.visit("/old").await, "410");

    for (method, before, after) in [("PUT", "/menu", "410"), ("DELETE", "410", "/menu")] {
        assert_eq!(
            primary.send(request(method, "/v1/denylist/example.com").by_root()).await.status,
            204
        );
        regions.replicate(|item| item.key.partition == "denylist").await;
        assert_eq!(regions.visit("/menu").await, before);
        regions.replicate(|item| item.key.partition.starts_with("deny#")).await;
        assert_eq!(regions.visit("/menu").await, after);
    }
}
