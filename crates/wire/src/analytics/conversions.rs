//! Conversions, and what they say of a test.

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize, de};
use utoipa::ToSchema;

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"code": "menu", "name": "sale", "id": "order-1041", "value": 1990, "currency": "EUR"})))]
pub struct ConversionRequest {
    /// The `linnet_ref` that the visitor arrived with.
    pub r#ref: Option<String>,
    /// In place of `ref`: the link. The conversion is then of no variant.
    pub code: Option<String>,
    /// The domain of `code`.
    pub domain: Option<String>,
    /// Such as `signup`. A workspace may use up to 100 names.
    pub name: String,
    /// Your own id for it, unique in the workspace. The same id again counts nothing.
    pub id: String,
    /// In the currency's smallest unit, such as cents.
    #[serde(default, deserialize_with = "smallest_units")]
    pub value: Option<u64>,
    /// An ISO 4217 code.
    pub currency: Option<String>,
}

/// For a repeated `id`, the conversion that was counted first.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ConversionReply {
    pub id: String,
    pub name: String,
    pub code: String,
    pub domain: Option<String>,
    pub variant: Option<String>,
    pub value: Option<u64>,
    pub currency: Option<String>,
    pub counted_at: Timestamp,
}

/// The conversions of one name, in one currency.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ConversionsReply {
    pub name: String,
    pub count: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub currency: Option<String>,
    /// Conversions for each click of the report. Null if it has no clicks.
    pub rate: Option<f64>,
}

/// A link's variants, judged by one name of conversion.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TestReply {
    pub conversion: String,
    pub variants: Vec<VariantRateReply>,
    /// The variant with the highest rate. Null if several share it.
    pub leader: Option<String>,
    /// Whether the leader beats every other variant, with 95% confidence.
    pub clear: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct VariantRateReply {
    pub name: String,
    pub clicks: u64,
    pub conversions: u64,
    pub rate: Option<f64>,
    /// The ends of the rate's 95% interval. Null with no clicks, or more conversions than clicks.
    pub low: Option<f64>,
    pub high: Option<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"variant": "b"})))]
pub struct WinnerRequest {
    pub variant: String,
}

fn smallest_units<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u64>, D::Error> {
    let advice = "must be a whole number of the currency's smallest unit, such as 1990 for 19.90";
    Option::deserialize(deserializer).map_err(|_| de::Error::custom(advice))
}
