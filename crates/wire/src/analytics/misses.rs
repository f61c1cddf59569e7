//! The codes that people asked for and did not find.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct MissesQuery {
    /// A branded domain. Only root may leave it out, for the default one.
    pub domain: Option<String>,
    /// The first day. By default, 30 days up to `to`.
    pub from: Option<String>,
    /// The last day. By default, today.
    pub to: Option<String>,
    /// `last_week` or `last_month`, in place of both.
    pub period: Option<String>,
    /// By default that of the domain's workspace.
    pub tz: Option<String>,
    /// For the root key: the workspace whose time zone the default domain takes.
    pub workspace: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct MissesReply {
    #[schema(value_type = String, format = Date)]
    pub from: Date,
    #[schema(value_type = String, format = Date)]
    pub to: Date,
    pub tz: String,
    /// Up to 100 codes that still have no link, the most visited first.
    pub misses: Vec<MissReply>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct MissReply {
    pub code: String,
    pub visits: u64,
}
