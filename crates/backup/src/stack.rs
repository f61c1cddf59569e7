//! A stack's tables, bucket and secrets, reached with the caller's own AWS credentials.

mod credentials;

use std::sync::Arc;

use aws_config::retry::RetryConfig;
use aws_config::{BehaviorVersion, SdkConfig};
use aws_sdk_cloudformation::Client;
use linnet_archive::{Archive, bucket_settings};
use linnet_domain::Secret;
use linnet_store::{Backend, DynamoDb, Store, TableNames};

use object_store::aws::AmazonS3;

use crate::error::Cause;
use crate::{BackupError, Result};
use credentials::SdkCredentials;

/// A new table throttles until it has scaled, and a restore should wait for that.
const MAX_ATTEMPTS: u32 = 10;

pub struct Stack {
    pub tables: Arc<dyn Backend>,
    pub archive: Archive,
    name: String,
    sdk: SdkConfig,
    root_key_arn: String,
    /// A stack whose click source is `logs` has none.
    hashing_secret_arn: Option<String>,
}

impl Stack {
    pub async fn find(name: &str) -> Result<Self> {
        Self::describe(name).await.map_err(|cause| BackupError::Stack(name.to_owned(), cause))
    }

    pub async fn root_key(&self) -> Result<Secret> {
        self.secret(&self.root_key_arn).await
    }

    /// It is in the table, unless the stack is still of 0.1.0, or no function has run yet.
    pub async fn hashing_secret(&self) -> Result<Option<Secret>> {
        match (Store::new(self.tables.clone()).hashing_secret().await?, &self.hashing_secret_arn) {
            (None, Some(arn)) => self.secret(arn).await.map(Some),
            (stored, _) => Ok(stored),
        }
    }

    async fn describe(name: &str) -> Result<Self, Cause> {
        let sdk = callers_settings().await?;
        let cloudformation = Client::new(&sdk);

        let described = cloudformation.describe_stacks().stack_name(name).send().await?;
        let output = |key: &str| {
            let mut outputs = described.stacks().iter().flat_map(|stack| stack.outputs());
            let value = outputs
                .find(|output| output.output_key() == Some(key))
                .and_then(|output| output.output_value());
            value.map(str::to_owned).ok_or(format!(
                "it has no output {key}, so it is not Linnet's, or is not deployed yet"
            ))
        };
        let resources = cloudformation
            .list_stack_resources()
            .stack_name(name)
            .into_paginator()
            .items()
            .send()
            .try_collect()
            .await?;
        let resource = |logical_id: &str| {
            let found = resources
                .iter()
                .find(|resource| resource.logical_resource_id() == Some(logical_id));
            found
                .and_then(|resource| resource.physical_resource_id())
                .map(str::to_owned)
                .ok_or(format!("it has no {logical_id}"))
        };

        let names = TableNames {
            links: output("LinksTableName")?,
            summaries: output("SummariesTableName")?,
            limits: resource("LimitsTable")?,
            index: None,
        };
        let bucket = open_bucket(&sdk, &resource("ArchiveBucket")?)?;
        Ok(Self {
            tables: Arc::new(DynamoDb::new(aws_sdk_dynamodb::Client::new(&sdk), names)),
            archive: Archive::on_s3(bucket),
            name: name.to_owned(),
            root_key_arn: output("RootKeyArn")?,
            hashing_secret_arn: resource("HashingSecret").ok(),
            sdk,
        })
    }

    async fn secret(&self, arn: &str) -> Result<Secret> {
        let reply = aws_sdk_secretsmanager::Client::new(&self.sdk)
            .get_secret_value()
            .secret_id(arn)
            .send()
            .await;
        let reply = reply.map_err(|error| BackupError::Stack(self.name.clone(), error.into()))?;
        Ok(Secret::offered(reply.secret_string().unwrap_or_default().trim()))
    }
}

/// As the `aws` command finds them.
pub async fn callers_settings() -> Result<SdkConfig, Cause> {
    let retries = RetryConfig::standard().with_max_attempts(MAX_ATTEMPTS);
    let sdk = aws_config::defaults(BehaviorVersion::latest()).retry_config(retries).load().await;
    sdk.region().ok_or("no region is set; give one in AWS_REGION")?;
    Ok(sdk)
}

pub fn open_bucket(sdk: &SdkConfig, name: &str) -> Result<AmazonS3, Cause> {
    let credentials =
        SdkCredentials::new(sdk.credentials_provider().ok_or("no credentials are set")?);
    let region = sdk.region().map(ToString::to_string).unwrap_or_default();
    Ok(bucket_settings(name).with_region(region).with_credentials(Arc::new(credentials)).build()?)
}
