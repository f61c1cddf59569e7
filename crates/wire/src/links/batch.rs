//! Many links in one request, and a result for each.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::openapi::{RefOr, Schema};
use utoipa::{IntoParams, PartialSchema, ToSchema};

use crate::{CreateRequest, LinkPatch, LinkReply, ProblemReply};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"links": [{"url": "https://example.com/parcel/7", "external_id": "sms-7"}]})))]
pub struct BatchRequest {
    /// Up to 1,000. Each is read alone, so a bad one cannot fail the rest.
    #[schema(value_type = Vec<CreateRequest>)]
    pub links: Vec<Box<RawValue>>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"links": [{"code": "menu", "add_tags": ["print"]}]})))]
pub struct EditBatchRequest {
    /// Up to 1,000. Each is read alone, so a bad one cannot fail the rest.
    #[schema(value_type = Vec<EditRow>)]
    pub links: Vec<Box<RawValue>>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"links": [{"external_id": "sms-7"}]})))]
pub struct EraseBatchRequest {
    /// Up to 1,000. Each is read alone, so a bad one cannot fail the rest.
    #[schema(value_type = Vec<RowName>)]
    pub links: Vec<Box<RawValue>>,
}

/// Either `code`, with any `domain`, or `external_id`.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RowName {
    pub code: Option<String>,
    pub domain: Option<String>,
    pub external_id: Option<String>,
}

/// A link's name, beside the fields of an edit.
#[derive(Serialize)]
pub struct EditRow<'a> {
    #[serde(flatten)]
    pub name: &'a RowName,
    #[serde(flatten)]
    pub edit: &'a LinkPatch,
}

/// A derived schema would join the two parts with `allOf`, and the edit's would forbid the name.
impl PartialSchema for EditRow<'_> {
    fn schema() -> RefOr<Schema> {
        let mut schema = LinkPatch::schema();
        if let RefOr::T(Schema::Object(object)) = &mut schema {
            for name in ["code", "domain", "external_id"] {
                object.properties.insert(name.to_owned(), Option::<String>::schema());
            }
            object.examples.clear();
        }
        schema
    }
}

impl ToSchema for EditRow<'_> {}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct BatchQuery {
    /// For the root key: the workspace to act in.
    pub workspace: Option<String>,
    /// Say what each row would get if it came alone, and write nothing.
    pub dry_run: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct BatchReply {
    /// One for each row, in order.
    pub results: Vec<RowReply>,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct RowReply {
    /// What the row would have got alone; 503 if it was not begun in time.
    pub status: u16,
    pub link: Option<LinkReply>,
    pub error: Option<ProblemReply>,
    /// The fields that an edit or `imported.update` changed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changed: Vec<String>,
    /// The fields that `imported.update` left alone, because the change would have lifted a restriction.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub kept: Vec<String>,
}
