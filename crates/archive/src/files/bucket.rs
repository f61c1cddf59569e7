//! What the archive and the bucket of CloudFront's log files have in common.

use std::future::ready;
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use object_store::aws::{AmazonS3, AmazonS3Builder};
use object_store::path::Path;
use object_store::{Error, ObjectStore, RetryConfig};

/// Takes its region and credentials from Lambda's environment.
pub fn open_bucket(name: &str) -> Result<AmazonS3, Error> {
    bucket_settings(name).build()
}

pub fn bucket_settings(name: &str) -> AmazonS3Builder {
    let retry = RetryConfig {
        max_retries: 3,
        retry_timeout: Duration::from_secs(10),
        ..RetryConfig::default()
    };
    // Plain HTTP is used only if `AWS_ENDPOINT_URL` asks for it, as for an emulator.
    AmazonS3Builder::from_env().with_bucket_name(name).with_allow_http(true).with_retry(retry)
}

/// Some of them may be gone already.
pub async fn delete_all(files: &dyn ObjectStore, names: Vec<Path>) -> Result<(), Error> {
    let outcomes = files.delete_stream(stream::iter(names).map(Ok).boxed());
    let outcomes =
        outcomes.filter(|outcome| ready(!matches!(outcome, Err(Error::NotFound { .. }))));
    outcomes.try_for_each(async |_| Ok(())).await
}
