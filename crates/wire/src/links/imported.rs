use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::UpdatedField;

/// Marks a link from another service. Its alias is an exact code, and it may have expired.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ImportedRequest {
    #[schema(format = DateTime)]
    #[serialize_always]
    pub created_at: Option<String>,
    /// Its old total. Importing it again replaces this.
    #[serialize_always]
    pub clicks: Option<u64>,
    /// Its address in a Linnet export. If that is its address here, clicks that were counted here are not added again.
    pub short_url: Option<String>,
    /// Up to 20 hosts under which it was handed out. See a link's `old_hosts`.
    pub hosts: Option<Vec<String>>,
    /// An argon2id or bcrypt hash, in place of `password`.
    pub password_hash: Option<String>,
    /// What was left of `max_clicks`. Without it, all of `clicks` count as used.
    pub clicks_left: Option<u64>,
    /// Root only: on the default domain, it belongs to no workspace.
    pub anonymous: Option<bool>,
    /// Root only.
    pub blocked: Option<bool>,
    /// It was erased: `url` is ignored, and the code answers 410 for good.
    pub erased: Option<bool>,
    /// Makes it disabled, for these causes: `password`, `restriction` or `disabled`. An update enables it only
    /// once it has named the field behind each.
    pub held_for: Option<Vec<String>>,
    /// From `POST /v1/imports`, so that the import can be undone.
    pub run: Option<String>,
    /// If the link is here already and editable, these fields take the request's values, with history. One
    /// that the request leaves out is cleared, unless that would lift a restriction.
    pub update: Option<Vec<UpdatedField>>,
    /// Lets `update` enable the link, replace or remove its password, and loosen its times and its click
    /// limit. `blocked` is never lifted.
    pub lift_restrictions: Option<bool>,
    /// An earlier row of this run had the same link. This one makes none, and only adds its restrictions
    /// and its hosts to that link.
    pub repeated: Option<bool>,
}
