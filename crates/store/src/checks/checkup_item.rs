//! The stored form of what checking has noted in a link.

use linnet_domain::{Checkup, Health};
use serde::{Deserialize, Serialize};

use crate::backend::item::{is_default, time};
use crate::{Result, StoreError};

#[serde_with::skip_serializing_none]
#[serde_with::apply(bool => #[serde(default, skip_serializing_if = "is_default")])]
#[derive(Serialize, Deserialize)]
pub struct CheckupItem {
    health: Option<HealthItem>,
    due_at: i64,
    busy: bool,
    shared: bool,
    announced: bool,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, Deserialize)]
struct HealthItem {
    status: String,
    at: i64,
    detail: Option<String>,
    place: usize,
}

impl From<&Checkup> for CheckupItem {
    fn from(checkup: &Checkup) -> Self {
        let health = |Health { status, checked_at, detail, place }| HealthItem {
            status: status.to_string(),
            at: checked_at.as_millisecond(),
            detail,
            place,
        };
        Self {
            health: checkup.health.clone().map(health),
            due_at: checkup.due_at.as_millisecond(),
            busy: checkup.is_busy,
            shared: checkup.is_shared,
            announced: checkup.is_announced,
        }
    }
}

impl TryFrom<CheckupItem> for Checkup {
    type Error = StoreError;

    fn try_from(item: CheckupItem) -> Result<Self> {
        let health = |HealthItem { status, at, detail, place }| -> Result<_> {
            let status = status.parse().map_err(StoreError::malformed)?;
            Ok(Health { status, checked_at: time(at)?, detail, place })
        };
        Ok(Self {
            health: item.health.map(health).transpose()?,
            due_at: time(item.due_at)?,
            is_busy: item.busy,
            is_shared: item.shared,
            is_announced: item.announced,
        })
    }
}
