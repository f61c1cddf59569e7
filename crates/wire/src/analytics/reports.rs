//! Reports on a link, a tag or a workspace.

use jiff::Timestamp;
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
    /// By default the workspace's.
    pub tz: Option<String>,
    /// `hour` adds `hours`, for up to 7 days.
    pub interval: Option<Interval>,
    /// `previous` adds the totals of as many days just before.
    pub compare: Option<Comparison>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct WorkspaceReportQuery {
    pub workspace: Option<String>,
    pub tag: Option<String>,
    /// How many `top_links`: 10 by default, at most 100.
    pub top: Option<usize>,
    pub from: Option<String>,
    pub to: Option<String>,
    /// By default the workspace's.
    pub tz: Option<String>,
    /// `hour` adds `hours`, for up to 7 days.
    pub interval: Option<Interval>,
    /// `previous` adds the totals of as many days just before.
    pub compare: Option<Comparison>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Interval {
    Day,
    Hour,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Comparison {
    Previous,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hours: Option<Vec<HourReply>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub previous: Option<TotalsReply>,
    pub countries: Vec<ShareReply>,
    pub referrers: Vec<ShareReply>,
    pub devices: Vec<ShareReply>,
    pub browsers: Vec<ShareReply>,
    pub systems: Vec<ShareReply>,
    pub variants: Vec<ShareReply>,
    /// For a link: by the conditions of the rule that took the visitor. `other` is the rest.
    pub rules: Vec<ShareReply>,
    pub utc_days: UtcDaysReply,
    /// How long a click usually takes to show here. Later ones may be missing still.
    pub delay_seconds: u64,
    /// When counting last took in a click, of any link.
    pub counted_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct WorkspaceReportReply {
    #[serde(flatten)]
    pub report: ReportReply,
    pub top_links: Vec<TopLinkReply>,
    /// A click counts for each tag that its link had.
    pub tags: Vec<ShareReply>,
    pub domains: Vec<ShareReply>,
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

/// The workspace's days that `uniques` and the breakdowns cover, and what each breakdown adds up to.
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

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct HourReply {
    pub start: Timestamp,
    pub clicks: u64,
    pub bots: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TotalsReply {
    pub clicks: u64,
    pub bots: u64,
    pub uniques: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"time_zone": "Europe/Berlin"})))]
pub struct WorkspaceRequest {
    /// From now on, the days of its reports begin at midnight in this zone.
    pub time_zone: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct WorkspaceReply {
    pub name: String,
    pub time_zone: String,
    /// When that takes effect, or took it. Null if it has always been UTC.
    pub time_zone_since: Option<Timestamp>,
}
