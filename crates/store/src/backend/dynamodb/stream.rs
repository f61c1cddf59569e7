//! The links table's stream, as Lambda hands it over.

use jiff::Timestamp;
use serde::Deserialize;

use super::attributes::to_item;
use crate::ChangedLink;

/// The stream drops a record after 24 hours.
const OVERDUE_SECONDS: f64 = 23.0 * 3_600.0;

/// An event from anywhere else has no records.
#[derive(Deserialize)]
pub struct StreamEvent {
    #[serde(rename = "Records", default)]
    records: Vec<Record>,
}

#[derive(Deserialize)]
struct Record {
    dynamodb: Change,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Change {
    approximate_creation_date_time: f64,
    old_image: Option<serde_dynamo::Item>,
    new_image: Option<serde_dynamo::Item>,
}

impl StreamEvent {
    pub fn has_records(&self) -> bool {
        !self.records.is_empty()
    }

    /// Whether it has waited so long that others may have been dropped.
    pub fn is_overdue(&self, now: Timestamp) -> bool {
        let age = |record: &Record| {
            now.as_second() as f64 - record.dynamodb.approximate_creation_date_time
        };
        self.records.iter().any(|record| age(record) > OVERDUE_SECONDS)
    }

    pub fn into_changes(self) -> Vec<ChangedLink> {
        let images = self
            .records
            .into_iter()
            .flat_map(|Record { dynamodb }| [dynamodb.old_image, dynamodb.new_image]);
        images.flatten().filter_map(|image| ChangedLink::of(&to_item(image.into()).ok()?)).collect()
    }
}
