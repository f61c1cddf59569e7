use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use aws_config::SdkConfig;
use aws_sdk_dynamodb::types::AttributeValue;
use axum::Router;
use axum::response::Response;
use jiff::{SignedDuration, Timestamp};
use linnet_aggregator::Aggregator;
use linnet_archive::Archive;
use linnet_domain::{Clock, LogLine, Retention, Secret, VisitorHasher, staleness};
use linnet_redirector::{ClickSource, Lifetime};
use linnet_runtime::{Metric, Metrics};
use linnet_server::routes::function_for;
use linnet_server::{DataFolder, Engines, Functions, Wiring};
use linnet_service::{Dns, Policy, Service};
use linnet_store::Store;
use serde_json::{Value, json};
use tempfile::TempDir;
use tower::ServiceExt;

use super::dns::DnsServer;
use super::failing_files::FailingFiles;
use super::faults::Network;
use super::http::Call;
use super::{Reply, Shard, get, post, roles};

pub type Item = HashMap<String, AttributeValue>;

pub const ROOT_KEY: &str = "development-root-key";
pub const BROWSER: &str = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0";
const BASE_URL: &str = "https://short.example";

/// All functions on fresh engines, with a clock that stands at 2030-01-01T00:00Z until it is moved.
pub struct App {
    pub functions: Functions,
    pub engines: Engines,
    pub network: Network,
    pub sdk: SdkConfig,
    pub metrics: Metrics,
    pub archive: Archive,
    files: FailingFiles,
    pub hasher: VisitorHasher,
    pub dns: DnsServer,
    policy: Policy,
    pub folder: TempDir,
    clock: Clock,
    pub now: Arc<Mutex<Timestamp>>,
    counts: Arc<Mutex<HashMap<Metric, u64>>>,
}

/// A function with a cache and a store client of its own, as on Lambda.
pub struct Instance(pub Router);

impl App {
    pub async fn start() -> Self {
        Self::start_with(|_| {}).await
    }

    pub async fn start_with(change: impl FnOnce(&mut Policy)) -> Self {
        let (engines, secret) =
            (Engines::in_memory().unwrap(), Secret::offered("a-secret-for-hashing"));
        Self::wire(engines, tempfile::tempdir().unwrap(), &secret, change).await
    }

    /// As `linnet serve` opens one, but with no sweeps, which go by the real time.
    pub async fn on_data_folder(folder: TempDir) -> Self {
        let data = DataFolder::open(folder.path()).unwrap();
        let key = data.root_key().unwrap().unwrap_or(Secret::offered(ROOT_KEY).hash());
        data.set_root_key(key).unwrap();
        let engines = Engines::open(&data.database()).unwrap();
        Self::wire(engines, folder, &data.hashing_secret().unwrap(), |policy| policy.root_key = key)
            .await
    }

    pub fn into_folder(self) -> TempDir {
        self.folder
    }

    async fn wire(
        engines: Engines,
        folder: TempDir,
        hashing_secret: &Secret,
        change: impl FnOnce(&mut Policy),
    ) -> Self {
        let mut policy = Policy {
            base_url: BASE_URL.parse().unwrap(),
            root_key: Secret::offered(ROOT_KEY).hash(),
            other_hosts: vec!["alias.example".parse().unwrap()],
            anonymous: true,
            anonymous_life: None,
            rate_limit: 0,
            key_rate_limit: 0,
            code_length: Default::default(),
            expired_retention: Retention::EXPIRED_LINKS,
        };
        change(&mut policy);

        let now = Arc::new(Mutex::new("2030-01-01T00:00:00Z".parse().unwrap()));
        let counts = Arc::new(Mutex::new(HashMap::new()));
        let (time, totals) = (now.clone(), counts.clone());
        let clock = Clock::new(move || *time.lock().unwrap());
        let metrics = Metrics::new(move |metric, count| {
            *totals.lock().unwrap().entry(metric).or_default() += count
        });

        let network = Network::to(engines.clone());
        let sdk = Engines::sdk_config(network.clone());
        let files = FailingFiles::new(folder.path(), network.clone());
        let archive = Archive::with_one_writer(files.clone());
        let hasher = VisitorHasher::new(hashing_secret);
        let dns = DnsServer::start().await;
        let wiring = Wiring {
            archive: archive.clone(),
            hasher: hasher.clone(),
            dns: Dns(Some(dns.address)),
            engines: engines.clone(),
            sdk: sdk.clone(),
            clock: clock.clone(),
            metrics: metrics.clone(),
            policy: policy.clone(),
        };
        let functions = Functions::start(wiring).await.unwrap();
        network.take_calls();
        Self {
            functions,
            engines,
            network,
            sdk,
            metrics,
            archive,
            files,
            hasher,
            dns,
            policy,
            folder,
            clock,
            now,
            counts,
        }
    }

    pub fn redirect_instance(&self, click_source: ClickSource) -> Instance {
        Instance(linnet_redirector::router(linnet_redirector::Config {
            store: self.store(),
            clock: self.clock.clone(),
            metrics: self.metrics.clone(),
            base_url: BASE_URL.parse().unwrap(),
            click_source,
            cache_lifetime: Lifetime {
                fresh: staleness::FUNCTION_CACHE,
                grace: staleness::OUTAGE_GRACE,
            },
        }))
    }

    pub fn create_instance(&self) -> Instance {
        Instance(linnet_create::router(
            Service::new(self.store(), self.clock.clone(), self.policy.clone()),
            self.hasher.clone(),
        ))
    }

    /// Makes a key, and returns its secret.
    pub async fn key(&self, workspace: &str, role: &str) -> String {
        let key = self
            .send(post("/v1/keys", json!({"workspace": workspace, "role": role})).by_root())
            .await;
        key.json(201)["key"].as_str().unwrap().to_owned()
    }

    /// Registers an active domain.
    pub async fn domain(&self, workspace: &str, host: &str) {
        let claim = json!({"host": host, "workspace": workspace, "skip_verification": true});
        self.send(post("/v1/domains", claim).by_root()).await.json(201);
    }

    pub fn aggregator(&self) -> Aggregator {
        Aggregator {
            store: self.store(),
            archive: self.archive.clone(),
            hasher: self.hasher.clone(),
            base_url: self.policy.base_url.clone(),
            metrics: self.metrics.clone(),
        }
    }

    pub fn store(&self) -> Store {
        Store::new(aws_sdk_dynamodb::Client::new(&self.sdk), linnet_server::tables())
    }

    pub async fn land_delayed(&self) {
        self.network.land_delayed().await;
        self.files.land_delayed().await;
    }

    pub fn set_time(&self, time: &str) {
        *self.now.lock().unwrap() = time.parse().unwrap();
    }

    pub fn wait(&self, duration: SignedDuration) {
        *self.now.lock().unwrap() += duration;
    }

    pub fn metric(&self, metric: Metric) -> u64 {
        self.counts.lock().unwrap().get(&metric).copied().unwrap_or_default()
    }

    pub async fn send(&self, call: Call) -> Reply {
        Reply::read(self.answer(call).await).await
    }

    pub async fn answer(&self, Call(request): Call) -> Response {
        let function = function_for(request.method(), request.uri().path());
        roles::run_as(&format!("{function:?}Function"), self.functions.answer(function, request))
            .await
    }

    /// Makes a link with the root key.
    pub async fn create(&self, link: Value) -> Value {
        self.send(post("/v1/links", link).by_root()).await.json(201)
    }

    /// Makes a link that leads to `https://example.com/ALIAS`.
    pub async fn alias(&self, alias: &str) -> Value {
        self.create(json!({"url": format!("https://example.com/{alias}"), "alias": alias})).await
    }

    /// Reads as root, once every click so far is counted.
    pub async fn read(&self, path: &str) -> Value {
        self.functions.settle().await.unwrap();
        self.send(get(path).by_root()).await.json(200)
    }

    pub async fn clicks(&self, code: &str) -> u64 {
        self.read(&format!("/v1/links/{code}/info")).await["clicks"].as_u64().unwrap()
    }

    /// Puts lines on a shard, each as a record, and counts them in batches as large as Lambda's.
    pub async fn count<'a>(&self, shard: &mut Shard, lines: impl IntoIterator<Item = LogLine<'a>>) {
        let first = shard.records.len();
        lines.into_iter().for_each(|line| shard.put(line.to_string()));
        for start in (first..shard.records.len()).step_by(10_000) {
            let end = shard.records.len().min(start + 10_000);
            let (aggregator, batch) = (self.aggregator(), shard.batch(start..end));
            roles::run_as("AggregateFunction", aggregator.handle(&batch)).await.unwrap();
        }
    }

    /// Every row of every page of `/v1/clicks`.
    pub async fn archived(&self, query: &str) -> Vec<Value> {
        let (mut rows, mut cursor) = (Vec::new(), String::new());
        loop {
            let page = self.read(&format!("/v1/clicks?{query}&cursor={cursor}")).await;
            rows.extend(page["clicks"].as_array().unwrap().iter().cloned());
            let Some(next) = page["next_cursor"].as_str() else { return rows };
            cursor = next.to_owned();
        }
    }

    pub async fn link_rows(&self) -> Vec<Item> {
        self.rows(linnet_server::tables().links).await
    }

    pub async fn summary_rows(&self) -> Vec<Item> {
        self.rows(linnet_server::tables().summaries).await
    }

    pub async fn rows(&self, table: String) -> Vec<Item> {
        let client = aws_sdk_dynamodb::Client::new(&Engines::sdk_config(self.engines.clone()));
        client.scan().table_name(table).send().await.unwrap().items.unwrap()
    }
}

impl Instance {
    pub async fn send(&self, call: Call) -> Reply {
        Reply::read(self.0.clone().oneshot(call.0).await.unwrap()).await
    }
}
