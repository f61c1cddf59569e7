//! Addresses that open one report with no key.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"filters": {"tag": "spring", "country": ["DE", "AT"]}})))]
pub struct ShareRequest {
    /// Without one, the report is the workspace's.
    pub code: Option<String>,
    pub domain: Option<String>,
    pub filters: Option<ReportFilters>,
    /// By default in 30 days.
    pub expires_at: Option<String>,
}

/// A report's filters by name. With `from`, `to` or `period`, the reader cannot choose other days.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct ReportFilters(pub BTreeMap<String, FilterValues>);

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(untagged, expecting = "a text, or a list of texts")]
pub enum FilterValues {
    One(String),
    Any(Vec<String>),
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct SharedReportReply {
    pub id: String,
    /// Only when it is made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    pub code: Option<String>,
    pub domain: Option<String>,
    pub filters: ReportFilters,
    pub created_at: Timestamp,
    pub created_by: String,
    pub expires_at: Timestamp,
}

impl ReportFilters {
    pub fn into_pairs(self) -> Vec<(String, String)> {
        let pairs = self.0.into_iter().flat_map(|(name, values)| {
            let values = match values {
                FilterValues::One(value) => vec![value],
                FilterValues::Any(values) => values,
            };
            // An empty list must not pass for no filter, which would share more than was meant.
            let values = if values.is_empty() { vec![String::new()] } else { values };
            values.into_iter().map(move |value| (name.clone(), value))
        });
        pairs.collect()
    }
}

impl FromIterator<(String, String)> for ReportFilters {
    fn from_iter<T: IntoIterator<Item = (String, String)>>(pairs: T) -> Self {
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        pairs.into_iter().for_each(|(name, value)| by_name.entry(name).or_default().push(value));
        let values = |all: Vec<String>| {
            <[_; 1]>::try_from(all).map_or_else(FilterValues::Any, |[one]| FilterValues::One(one))
        };
        Self(by_name.into_iter().map(|(name, all)| (name, values(all))).collect())
    }
}
