//! Branded domains.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::Patch;

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"host": "go.example.com", "root_url": "https://example.com/"})))]
pub struct ClaimRequest {
    pub host: String,
    /// Where a visit to the bare domain leads.
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    #[schema(value_type = Option<String>)]
    pub root_url: Patch<String>,
    /// Where an unknown code leads. It may hold `{code}`.
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    #[schema(value_type = Option<String>)]
    pub not_found_url: Patch<String>,
    /// Root only.
    pub workspace: Option<String>,
    /// Root only.
    pub skip_verification: Option<bool>,
}

/// `null` clears a field, and one that is left out stays.
#[serde_with::apply(Patch => #[serde(default, skip_serializing_if = "Patch::is_keep")])]
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"not_found_url": "https://example.com/search?q={code}"})))]
pub struct DomainEditRequest {
    #[schema(value_type = Option<String>)]
    pub root_url: Patch<String>,
    #[schema(value_type = Option<String>)]
    pub not_found_url: Patch<String>,
    /// Served at `/.well-known/apple-app-site-association`.
    #[schema(value_type = Option<Object>)]
    pub apple_app_site_association: Patch<Value>,
    /// Served at `/.well-known/assetlinks.json`.
    #[schema(value_type = Option<Vec<Object>>)]
    pub assetlinks: Patch<Value>,
    #[schema(value_type = Option<BrandBody>)]
    pub brand: Patch<BrandBody>,
}

/// How the pages that visitors see are marked.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"name": "Example", "color": "#1d4ed8", "help_url": "https://example.com/help"})))]
pub struct BrandBody {
    pub name: Option<String>,
    /// Hex.
    pub color: Option<String>,
    pub help_url: Option<String>,
    /// For QR codes: a PNG or JPEG file of up to 700 KB, as base64. A reply has its id, which stands for the same
    /// picture. This and the next two stay as they are if they are left out, and null removes them.
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    #[schema(value_type = Option<String>)]
    pub logo: Patch<String>,
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    #[schema(value_type = Option<String>)]
    pub qr_color: Patch<String>,
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    #[schema(value_type = Option<String>)]
    pub qr_background: Patch<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct DomainSettingsReply {
    pub root_url: Option<String>,
    pub not_found_url: Option<String>,
    #[schema(value_type = Option<Object>)]
    pub apple_app_site_association: Option<Value>,
    #[schema(value_type = Option<Vec<Object>>)]
    pub assetlinks: Option<Value>,
    pub brand: Option<BrandBody>,
    /// Those of `root_url`, `not_found_url` and `brand.help_url` that lead to a denied site, and so are not used.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub denied: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(untagged)]
pub enum AnyDomainReply {
    Branded(Box<DomainReply>),
    Default(Box<DefaultDomainReply>),
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct DefaultDomainReply {
    pub host: String,
    /// Always true.
    pub is_default: bool,
    #[serde(flatten)]
    pub settings: DomainSettingsReply,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct DomainReply {
    pub host: String,
    pub workspace: String,
    /// `pending`, `active` or `retired`.
    pub status: String,
    #[serde(flatten)]
    pub settings: DomainSettingsReply,
    /// The DNS record that proves the claim.
    pub verification: RecordReply,
    pub created_at: Timestamp,
    pub verified_at: Option<Timestamp>,
    /// What a person has to do before the domain's links work.
    pub next_steps: Vec<String>,
    /// What to know before verifying it for the first time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RecordReply {
    pub r#type: String,
    pub name: String,
    pub value: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct DomainsReply {
    pub domains: Vec<DomainReply>,
}
