//! The backends, the items in them, and the data of earlier releases.

mod contract;
pub mod fixtures;
mod items;
mod sqlite;

use std::sync::Arc;

use linnet_emulator::Emulator;
use linnet_store::{Backend, DynamoDb, TableNames};
use tempfile::{TempDir, tempdir};

use crate::support::{Database, Platform};

/// DynamoDB is the embedded engine, or else the one at `LINNET_TEST_DYNAMODB`, which checks requests
/// in ways that the embedded one skips.
async fn empty_backend(platform: Platform) -> (Arc<dyn Backend>, TempDir) {
    let folder = tempdir().unwrap();
    let (Platform::Aws, Ok(endpoint)) = (platform, std::env::var("LINNET_TEST_DYNAMODB")) else {
        return (Database::new(platform, folder.path()).await.backend(), folder);
    };
    assert!(endpoint.starts_with("http://127.0.0.1:"), "tests stay on loopback");
    let mut sdk = Emulator::in_memory().unwrap().sdk().into_builder().endpoint_url(endpoint);
    sdk.set_http_client(None);
    let run: u64 = rand::random();
    let [links, summaries, limits] =
        ["links", "summaries", "limits"].map(|name| format!("{name}-{run}"));
    let client = aws_sdk_dynamodb::Client::new(&sdk.build());
    let backend = DynamoDb::new(client, TableNames { links, summaries, limits, index: None });
    backend.create_tables().await.unwrap();
    (Arc::new(backend), folder)
}
