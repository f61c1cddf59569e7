//! The codes that people asked for and did not find.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

#[derive(Clone, Debug, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct MissesQuery {
    /// A branded domain. Only root may leave it out, for the default one.
    pub domain: Option<String>,
    /// The first day, in UTC. By default, 30 days up to `to`.
    pub from: Option<String>,
    /// The last day. By default, today.
    pub to: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct MissesReply {
    #[schema(value_type = String, format = Date)]
    pub from: Date,
    #[schema(value_type = String, format = Date)]
    pub to: Date,
    /// Up to 100 codes that still have no link, the most visited first.
    pub misses: Vec<MissReply>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct MissReply {
    pub code: String,
    pub visits: u64,
}
