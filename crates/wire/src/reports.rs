//! Reports on a link, a tag or a workspace.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct LinkReportQuery {
    pub domain: Option<String>,
    /// With `-` in the path: the code, which may then hold slashes.
    pub code: Option<String>,
    pub from: Option<String>,
    pub to: Option<String>,
    pub tz: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct WorkspaceReportQuery {
    pub workspace: Option<String>,
    pub tag: Option<String>,
    pub from: Option<String>,
    pub to: Option<String>,
    pub tz: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ReportReply {
    #[schema(value_type = String, format = Date)]
    pub from: Date,
    #[schema(value_type = String, format = Date)]
    pub to: Date,
    pub tz: String,
    pub clicks: u64,
    pub bots: u64,
    pub uniques: u64,
    pub days: Vec<DayReply>,
    pub countries: Vec<ShareReply>,
    pub referrers: Vec<ShareReply>,
    pub devices: Vec<ShareReply>,
    pub browsers: Vec<ShareReply>,
    pub systems: Vec<ShareReply>,
    pub variants: Vec<ShareReply>,
    pub utc_days: UtcDaysReply,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct WorkspaceReportReply {
    #[serde(flatten)]
    pub report: ReportReply,
    pub top_links: Vec<TopLinkReply>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct DayReply {
    #[schema(value_type = String, format = Date)]
    pub date: Date,
    pub clicks: u64,
    pub bots: u64,
    pub uniques: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ShareReply {
    pub name: String,
    pub clicks: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uniques: Option<u64>,
}

/// The days that `uniques` and the breakdowns cover, and what each breakdown adds up to.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct UtcDaysReply {
    #[schema(value_type = String, format = Date)]
    pub from: Date,
    #[schema(value_type = String, format = Date)]
    pub to: Date,
    pub clicks: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TopLinkReply {
    pub code: String,
    pub domain: Option<String>,
    pub clicks: u64,
}
