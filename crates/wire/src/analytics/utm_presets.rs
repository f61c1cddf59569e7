//! UTM values that a workspace has saved.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"name": "Newsletter", "utm_source": "newsletter", "utm_medium": "email"})))]
pub struct UtmPresetBody {
    pub name: String,
    pub utm_source: Option<String>,
    pub utm_medium: Option<String>,
    pub utm_campaign: Option<String>,
    pub utm_term: Option<String>,
    pub utm_content: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct UtmPresetsReply {
    pub presets: Vec<UtmPresetBody>,
}

#[derive(Clone, Debug, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct UtmPresetQuery {
    /// For the root key: the workspace to act in.
    pub workspace: Option<String>,
    pub name: String,
}

impl UtmPresetBody {
    /// The values are in the order of the fields.
    pub fn new(name: String, values: [Option<String>; 5]) -> Self {
        let [utm_source, utm_medium, utm_campaign, utm_term, utm_content] = values;
        Self { name, utm_source, utm_medium, utm_campaign, utm_term, utm_content }
    }

    pub fn values(&self) -> [Option<&str>; 5] {
        [&self.utm_source, &self.utm_medium, &self.utm_campaign, &self.utm_term, &self.utm_content]
            .map(Option::as_deref)
    }
}
