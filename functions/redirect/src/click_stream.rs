use std::time::Duration;

use aws_config::SdkConfig;
use aws_sdk_kinesis::Client;
use aws_sdk_kinesis::config::retry::RetryConfig;
use aws_sdk_kinesis::primitives::Blob;
use linnet_runtime::{Metric, Metrics, logs};

/// Puts click lines on the Kinesis stream.
#[derive(Clone)]
pub struct ClickStream {
    client: Client,
    name: String,
    metrics: Metrics,
}

pub(crate) enum PutError {
    /// The stream said no, so the lines can safely be put again.
    Refused,
    /// The lines may be on the stream. Putting them again could count them twice.
    Unknown,
}

impl ClickStream {
    pub fn new(sdk: &SdkConfig, name: String, metrics: Metrics) -> Self {
        // The SDK would retry a put whose reply was lost, and Kinesis would keep both.
        let config =
            aws_sdk_kinesis::config::Builder::from(sdk).retry_config(RetryConfig::disabled());
        Self { client: Client::from_conf(config.build()), name, metrics }
    }

    pub(crate) async fn put(&self, record: Vec<u8>, deadline: Duration) -> Result<(), PutError> {
        // A random key spreads a viral link over all shards.
        let partition_key = format!("{:x}", rand::random::<u64>());
        let put = self.client.put_record().stream_name(&self.name).partition_key(partition_key);
        match tokio::time::timeout(deadline, put.data(Blob::new(record)).send()).await {
            Ok(Ok(_)) => Ok(()),
            Ok(Err(error)) => {
                tracing::warn!(error = logs::with_causes(&error), "the click stream failed");
                let is_refusal =
                    error.raw_response().is_some_and(|reply| reply.status().is_client_error());
                Err(if is_refusal { PutError::Refused } else { PutError::Unknown })
            }
            Err(_) => {
                tracing::warn!("the click stream did not answer in time");
                Err(PutError::Unknown)
            }
        }
    }

    pub(crate) fn report_dropped(&self, clicks: u64) {
        self.metrics.count(Metric::ClicksDropped, clicks);
    }
}
