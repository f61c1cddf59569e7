//! The AWS SDK, as a function on Lambda sets it up.

use std::sync::Arc;
use std::time::Duration;

use aws_config::timeout::TimeoutConfig;
use aws_config::{BehaviorVersion, SdkConfig};
use linnet_store::{DynamoDb, Store, TableNames};

use crate::settings::{self, SettingError};

/// The longest that a call may take, retries included. One try gets a third of it.
#[derive(Clone, Copy)]
pub struct CallTimeout(Duration);

impl CallTimeout {
    /// A visitor is waiting.
    pub const VISITOR: Self = Self(Duration::from_secs(3));
    pub const API: Self = Self(Duration::from_secs(6));
    pub const BACKGROUND: Self = Self(Duration::from_secs(15));
}

pub async fn load_config(timeout: CallTimeout) -> SdkConfig {
    let timeouts = TimeoutConfig::builder()
        .operation_timeout(timeout.0)
        .operation_attempt_timeout(timeout.0 / 3);
    aws_config::defaults(BehaviorVersion::latest()).timeout_config(timeouts.build()).load().await
}

pub fn store(config: &SdkConfig) -> Result<Store, SettingError> {
    let names = TableNames {
        links: settings::LINKS_TABLE.required()?,
        summaries: settings::SUMMARIES_TABLE.required()?,
        limits: settings::LIMITS_TABLE.required()?,
    };
    Ok(Store::new(Arc::new(DynamoDb::new(aws_sdk_dynamodb::Client::new(config), names))))
}
