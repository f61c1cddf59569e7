//! A report as a page shows it, with the addresses that narrow and widen it.

use linnet_clicks::{Figure, Rate, Report};
use linnet_domain::Dimension;
use linnet_runtime::Problem;
use linnet_service::{Conversions, Freshness, LinksClicked, NoConversions, Reports, TopLink};

use super::bars::{self, Bar};
use super::{Chart, Period, percent};
use crate::request::{Fields, PageContext};

/// What else the address of a report may have.
const OTHER_PARAMETERS: [&str; 8] = ["days", "from", "to", "period", "by", "top", "exact", "done"];

pub struct ReportView<'a> {
    pub context: &'a PageContext,
    pub period: Period,
    pub report: Report,
    pub previous: Option<Report>,
    pub top_links: Vec<TopLink>,
    pub conversions: Option<Result<Conversions, NoConversions>>,
    pub links_clicked: Option<LinksClicked>,
    pub freshness: Freshness,
    pub chart: Chart,
    /// Its reader cannot change the filters.
    pub is_shared: bool,
}

/// The filters in a page's address. A name that is neither one of those nor the page's `own` is refused, since the
/// page would otherwise show totals that look filtered.
pub fn filters_in(query: &Fields, allowed: &[Dimension], own: &[&str]) -> Result<Fields, Problem> {
    let mut filters = Fields::default();
    for (name, value) in query.pairs() {
        if allowed.iter().any(|dimension| dimension.into_str() == name) {
            filters = filters.with_all(name, Some(value.trim()).filter(|value| !value.is_empty()));
        } else if !OTHER_PARAMETERS.iter().chain(own).any(|known| known == name) {
            let detail = format!(
                "this report cannot be filtered by \"{name}\"; take that out of the address"
            );
            return Err(Problem::bad_request("invalid_query", detail));
        }
    }
    Ok(filters)
}

/// Such as "Country: Germany".
pub fn describe_filter(name: &str, value: &str) -> String {
    let Ok(dimension) = name.parse() else { return format!("{name}: {}", value.replace('_', " ")) };
    let title = match dimension {
        Dimension::UtmSource => "Source",
        Dimension::UtmMedium => "Medium",
        Dimension::UtmCampaign => "Campaign",
        _ => &(name[..1].to_uppercase() + &name[1..]),
    };
    format!("{title}: {}", bars::label(dimension, value))
}

impl<'a> ReportView<'a> {
    pub fn new(context: &'a PageContext, period: Period, reports: Reports) -> Self {
        let Reports { report, previous, top_links, conversions, links_clicked, freshness } =
            reports;
        let chart = Chart::of(&report, period.by_hour);
        Self {
            context,
            period,
            report,
            previous,
            top_links,
            conversions,
            links_clicked,
            freshness,
            chart,
            is_shared: false,
        }
    }

    pub fn rate_of(&self, conversions: u64) -> Option<f64> {
        Rate { conversions, clicks: self.report.timeline.clicks() }.value()
    }

    pub fn bars(&self, dimension: Dimension) -> Vec<Bar> {
        bars::bars(&self.report, dimension, self.context.default_host())
    }

    pub fn scans(&self) -> u64 {
        let scans =
            self.report.entries(Dimension::Via).iter().find(|entry| entry.name == Dimension::SCAN);
        scans.map_or(0, |entry| entry.clicks)
    }

    pub fn has_campaigns(&self) -> bool {
        let has_any = |dimension: Dimension| {
            self.report
                .entries(dimension)
                .iter()
                .any(|entry| entry.name != dimension.default_name())
        };
        linnet_domain::Campaign::DIMENSIONS.into_iter().any(has_any)
    }

    /// The address of the same report for only this name.
    pub fn narrowed(&self, dimension: Dimension, value: Option<&str>) -> Option<String> {
        let filters = self.period.filters.clone().without(dimension.into_str());
        Some(
            self.period.with_filters(
                &filters.with(dimension.into_str(), value.filter(|_| !self.is_shared)?),
            ),
        )
    }

    /// Each filter in words, with the address of the report without it.
    pub fn chips(&self) -> Vec<(String, String)> {
        let filters = self.period.filters.pairs();
        let chip = |chosen @ (name, value): &(String, String)| {
            let others = filters.iter().filter(|pair| *pair != chosen);
            let others = others.fold(Fields::default(), |all, (name, value)| all.with(name, value));
            (describe_filter(name, value), self.period.with_filters(&others))
        };
        filters.iter().map(chip).collect()
    }

    pub fn is_rough(&self, dimension: Dimension) -> bool {
        !self.report.is_exact(Figure::List(dimension))
    }

    pub fn has_rough_totals(&self) -> bool {
        !self.report.is_exact(Figure::Clicks)
    }

    pub fn has_rough_visitors(&self) -> bool {
        !self.report.is_exact(Figure::Uniques) || !self.report.is_exact(Figure::UniquesByDay)
    }

    /// If counting single clicks could make its lists exact.
    pub fn exact_address(&self) -> Option<String> {
        let may_help =
            !self.is_shared && !self.period.is_exact && self.period.clicks_kept_from.is_none();
        may_help.then(|| self.period.same_days().with("exact", "on").at(&self.period.path))
    }

    /// Against the busiest link's, in per cent.
    pub fn bar_length(&self, top: &TopLink) -> u64 {
        percent(top.clicks, self.top_links.first().map_or(0, |busiest| busiest.clicks)).max(1)
    }
}
