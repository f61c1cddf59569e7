//! Emulators of DynamoDB and Kinesis, which the SDK reaches with no socket.

mod dynamodb;
mod folder;
mod link_stream;
mod poller;
mod port;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use aws_config::retry::RetryConfig;
use aws_config::stalled_stream_protection::StalledStreamProtectionConfig;
use aws_config::timeout::TimeoutConfig;
use aws_config::{BehaviorVersion, Region, SdkConfig};
use aws_sdk_dynamodb::config::{Credentials, SharedCredentialsProvider};
use aws_smithy_runtime_api::client::http::{
    HttpConnector, HttpConnectorFuture, SharedHttpConnector, http_client_fn,
};
use aws_smithy_runtime_api::client::orchestrator::{HttpRequest, HttpResponse};
use aws_smithy_runtime_api::client::result::ConnectorError;
use aws_smithy_types::body::SdkBody;
use axum::body::{Body, Bytes, to_bytes};
use axum::http::Request;
use axum::response::Response;
use axum::{BoxError, Router};
use dynoxide::Database;
use ferrokinesis::store::StoreOptions;
use linnet_domain::ShardId;
use linnet_runtime::header_text;
use linnet_store::{DynamoDb, TableNames};
use tokio::sync::Mutex;
use tower::ServiceExt;

pub use poller::Poller;

pub const CLICK_STREAM: &str = "linnet-clicks";
const LINKS_TABLE: &str = "linnet-links";
const REGION: &str = "us-east-1";

/// While the aggregator is this far behind, the stream refuses more.
const MAX_STREAM_BYTES: u64 = 32 * 1024 * 1024;

#[derive(Clone)]
pub struct Emulator {
    dynamodb: Arc<Mutex<Database>>,
    /// The iterator from which the links table's stream is still to be handled.
    link_stream: Arc<Mutex<Option<serde_json::Value>>>,
    kinesis: Arc<ferrokinesis::store::Store>,
    kinesis_api: Router,
    /// The engine holds a thread's lock across an await, so two calls at once can deadlock.
    kinesis_turn: Arc<Mutex<()>>,
}

impl Emulator {
    /// Keeps the tables in a file, which is made if need be. The stream is always in memory.
    pub fn open(file: &Path) -> Result<Self, BoxError> {
        Ok(Self::with(Database::new(&file.to_string_lossy())?))
    }

    pub fn in_memory() -> Result<Self, BoxError> {
        Ok(Self::with(Database::memory()?))
    }

    fn with(dynamodb: Database) -> Self {
        let (kinesis_api, kinesis) = ferrokinesis::create_app(StoreOptions {
            create_stream_ms: 0,
            max_retained_bytes: Some(MAX_STREAM_BYTES),
            // Each start has a new stream under the old name. A new account gives it a new ARN.
            aws_account_id: rand::random_range(100_000_000_000_u64..=999_999_999_999).to_string(),
            aws_region: REGION.to_owned(),
            ..StoreOptions::default()
        });
        let dynamodb = Arc::new(Mutex::new(dynamodb));
        Self {
            dynamodb,
            link_stream: Arc::default(),
            kinesis: Arc::new(kinesis),
            kinesis_api,
            kinesis_turn: Arc::default(),
        }
    }

    /// The store's backend, through an SDK configuration that leads to an emulator.
    pub fn backend(sdk: &SdkConfig) -> DynamoDb {
        let names = TableNames {
            links: LINKS_TABLE.to_owned(),
            summaries: "linnet-summaries".to_owned(),
            limits: "linnet-limits".to_owned(),
            index: Some("linnet-index".to_owned()),
        };
        DynamoDb::new(aws_sdk_dynamodb::Client::new(sdk), names)
    }

    pub fn sdk(&self) -> SdkConfig {
        Self::sdk_config(self.clone())
    }

    /// An SDK configuration whose calls all go to `connector`. It takes nothing from the
    /// environment, so real credentials or endpoints on this machine are never used.
    pub fn sdk_config(connector: impl HttpConnector + 'static) -> SdkConfig {
        let connector = SharedHttpConnector::new(connector);
        SdkConfig::builder()
            .behavior_version(BehaviorVersion::latest())
            .region(Region::new(REGION))
            .endpoint_url("http://127.0.0.1")
            .credentials_provider(SharedCredentialsProvider::new(Credentials::new(
                "local", "local", None, None, "local",
            )))
            .retry_config(RetryConfig::standard().with_initial_backoff(Duration::from_millis(10)))
            .timeout_config(TimeoutConfig::disabled())
            .stalled_stream_protection(StalledStreamProtectionConfig::disabled())
            .http_client(http_client_fn(move |_, _| connector.clone()))
            .build()
    }

    /// Deletes the rows whose TTL has passed, as DynamoDB does by itself.
    pub async fn sweep_ttl(&self) -> Result<usize, BoxError> {
        Ok(self.with_database(Database::sweep_ttl).await??)
    }

    /// The engine's calls block their thread, and take turns.
    async fn with_database<T: Send + 'static>(
        &self,
        call: impl FnOnce(&Database) -> T + Send + 'static,
    ) -> Result<T, BoxError> {
        let database = self.dynamodb.clone().lock_owned().await;
        Ok(tokio::task::spawn_blocking(move || call(&database)).await?)
    }

    /// Frees records that have been counted. The engine would keep them for a day.
    async fn drop_records(
        &self,
        stream: &str,
        shard: ShardId,
        sequences: impl Iterator<Item = &str>,
    ) {
        let keys: Vec<_> =
            sequences.map(|sequence| format!("{:08x}/{sequence}", shard.0)).collect();
        let _turn = self.kinesis_turn.lock().await;
        self.kinesis.delete_record_keys(stream, &keys).await;
    }

    /// Answers one call of either service's HTTP API.
    async fn answer(self, request: Request<Bytes>) -> Result<Response, BoxError> {
        let target = header_text(request.headers(), "x-amz-target");
        match target.strip_prefix("DynamoDB_20120810.").map(str::to_owned) {
            Some(operation) => {
                self.with_database(move |database| {
                    dynamodb::answer(database, &operation, request.body())
                })
                .await
            }
            None => {
                let _turn = self.kinesis_turn.lock().await;
                Ok(self.kinesis_api.oneshot(request.map(Body::from)).await?)
            }
        }
    }

    async fn answer_sdk(self, request: HttpRequest) -> Result<HttpResponse, BoxError> {
        let request = request
            .try_into_http1x()?
            .map(|body| Bytes::copy_from_slice(body.bytes().unwrap_or_default()));
        let (head, body) = self.answer(request).await?.into_parts();
        Ok(Response::from_parts(head, SdkBody::from(to_bytes(body, usize::MAX).await?))
            .try_into()?)
    }
}

impl HttpConnector for Emulator {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        let answer = self.clone().answer_sdk(request);
        HttpConnectorFuture::new(async {
            answer.await.map_err(|error| ConnectorError::other(error, None))
        })
    }
}

impl std::fmt::Debug for Emulator {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Emulator")
    }
}
