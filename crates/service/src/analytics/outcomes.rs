//! What came of a report's clicks: its conversions, and how many links were opened.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use jiff::Timestamp;
use linnet_archive::RowFilter;
use linnet_clicks::{DateRange, Figure, Filters, OTHER, Rate, Report, Trial};
use linnet_domain::{
    Campaign, ConversionKind, ConversionName, Dimension, Domain, Host, NameTotal, Tag, VariantName,
    Workspace,
};
use linnet_index::{Filter, LinkQuery};
use linnet_store::{Converted, Ledger, StoreError};

use super::reports::Owner;
use crate::{Analytics, Result};

/// The others describe a visitor, of whom a conversion knows nothing.
const FILTERS: [Dimension; 6] = {
    use Dimension::*;
    [Variant, UtmSource, UtmMedium, UtmCampaign, Tag, Domain]
};

#[derive(Debug, Default)]
pub struct Conversions {
    pub totals: BTreeMap<ConversionKind, ConversionTotal>,
    by_variant: BTreeMap<VariantName, BTreeMap<ConversionName, u64>>,
    /// The variants that the link has now.
    running: Vec<VariantName>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct ConversionTotal {
    pub count: u64,
    pub value: u64,
}

/// Why a report has no conversions to show.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum NoConversions {
    #[error("conversions name no visitor, so they cannot be filtered by {}", .0.into_str())]
    Filtered(Dimension),
    #[error("a stored tally of conversions in these days is damaged")]
    Damaged,
}

/// "300 of 500,000 links were opened".
#[derive(Clone, Copy, Debug)]
pub struct LinksClicked {
    pub clicked: u64,
    pub is_exact: bool,
    /// `None` if that is not known.
    pub of: Option<u64>,
}

impl Conversions {
    /// Of all names together.
    pub fn of_variants(&self) -> impl Iterator<Item = (&VariantName, u64)> {
        self.by_variant.iter().map(|(variant, counts)| (variant, counts.values().sum()))
    }

    /// Each name's count, and its values in each currency as people write them.
    pub fn by_name(&self) -> Vec<NameTotal> {
        NameTotal::of(
            self.totals.iter().map(|(kind, total)| (kind.clone(), total.count, total.value)),
        )
    }

    /// For the report of one link: one for each name that any variant has. While a test runs, earlier ones are left out.
    pub fn trials(&self, report: &Report) -> Vec<Trial> {
        let entries = report.entries(Dimension::Variant).iter().filter(|entry| entry.name != OTHER);
        let mut clicks: BTreeMap<_, _> =
            self.by_variant.keys().map(|name| (name.clone(), 0)).collect();
        clicks.extend(entries.map(|entry| (VariantName::from_stored(&entry.name), entry.clicks)));
        clicks.retain(|name, _| self.running.is_empty() || self.running.contains(name));
        let counted = clicks.keys().filter_map(|variant| self.by_variant.get(variant));
        let names: BTreeSet<_> = counted.flat_map(BTreeMap::keys).collect();
        let trial = |name: &ConversionName| {
            let rate = |(variant, &clicks): (&VariantName, &u64)| {
                let counted = self.by_variant.get(variant).and_then(|counts| counts.get(name));
                (variant.to_string(), Rate { conversions: counted.copied().unwrap_or(0), clicks })
            };
            Trial { conversion: name.to_string(), variants: clicks.iter().map(rate).collect() }
        };
        names.into_iter().filter(|_| clicks.len() > 1).map(trial).collect()
    }

    fn add(&mut self, Converted { kind, attribution, count, value, .. }: Converted<'_>) {
        let total = self.totals.entry(kind.clone()).or_default();
        total.count += count;
        total.value = total.value.saturating_add(value);
        if let Some(variant) = &attribution.variant {
            let counts = self.by_variant.entry(variant.clone()).or_default();
            *counts.entry(kind.name.clone()).or_default() += count;
        }
    }
}

impl Analytics {
    pub(super) async fn conversions(
        &self,
        owner: Owner<'_>,
        filter: &RowFilter,
        times: Range<Timestamp>,
    ) -> Result<Result<Conversions, NoConversions>> {
        let RowFilter { filters, renames, .. } = filter;
        if let Some((other, _)) = filters.iter().find(|(each, _)| !FILTERS.contains(each)) {
            return Ok(Err(NoConversions::Filtered(other)));
        }
        let asked_tags = tags_in(filters);
        let tags: BTreeSet<_> =
            asked_tags.iter().flat_map(|tag| renames.names_of(tag, times.start)).collect();
        let campaigns = filters.names(Dimension::UtmCampaign);
        let campaigns =
            campaigns.filter(|names| !names.contains(Dimension::UtmCampaign.default_name()));
        let ledgers = match (owner, campaigns) {
            (Owner::Link(link), _) => vec![Ledger::Link(&link.id)],
            (Owner::Workspace(own), Some(names)) => {
                names.iter().map(|name| Ledger::Campaign(own, name)).collect()
            }
            (Owner::Workspace(own), None) if !tags.is_empty() => {
                tags.into_iter().map(|tag| Ledger::Tag(own, tag)).collect()
            }
            (Owner::Workspace(own), None) if filters.is_empty() => vec![Ledger::Totals(own)],
            (Owner::Workspace(own), None) => vec![Ledger::Details(own)],
        };

        let mut conversions = Conversions::default();
        if let Owner::Link(link) = owner {
            conversions.running =
                link.routing.variants.iter().map(|each| each.name.clone()).collect();
        }
        let has_rename = |day: &Range<Timestamp>| renames.changes_in(day).next().is_some();
        let add = |converted: Converted<'_>| {
            if passes(filter, &converted) {
                conversions.add(converted);
            }
        };
        match self.store.each_converted(&ledgers, &times, has_rename, add).await {
            Err(StoreError::Malformed(_)) => Ok(Err(NoConversions::Damaged)),
            outcome => Ok(outcome.map(|()| Ok(conversions))?),
        }
    }

    /// How many links the report is about. The index knows no link's campaign, variants or rules.
    pub(super) async fn total_links(
        &self,
        workspace: &Workspace,
        filters: &Filters,
        range: &DateRange,
    ) -> Option<u64> {
        let is_unknown = |dimension| {
            Campaign::DIMENSIONS.contains(&dimension)
                || [Dimension::Variant, Dimension::Rule].contains(&dimension)
        };
        if filters.iter().any(|(dimension, _)| is_unknown(dimension)) {
            return None;
        }
        self.count_links(workspace, filters, range, Filter::everything()).await
    }

    /// Of the links that the report is about, those that pass `narrower`. A report can do without the index.
    async fn count_links(
        &self,
        workspace: &Workspace,
        filters: &Filters,
        range: &DateRange,
        narrower: Filter,
    ) -> Option<u64> {
        let domain = |name: &String| match name.as_str() {
            Dimension::DEFAULT_DOMAIN => Filter::domain(&Domain::Default),
            host => Filter::domain(&Domain::Branded(Host::from_stored(host))),
        };
        let tags = tags_in(filters);
        let mut all = vec![narrower];
        let end = range.span().end;
        all.extend((end <= self.clock.now()).then(|| !Filter::created(Some(end), None)));
        all.extend((!tags.is_empty()).then(|| Filter::any(tags.iter().map(Filter::tag))));
        all.extend(
            filters.names(Dimension::Domain).map(|names| Filter::any(names.iter().map(domain))),
        );
        let owner = linnet_index::Owner::Workspace(workspace.clone());
        let listing = self.links.index.list(&LinkQuery::new(owner, Filter::all(all), 0)).await;
        listing.ok().map(|listing| listing.count)
    }

    /// Where the report's list of links has overflowed, the links that were ever clicked are the nearest guess.
    pub(super) async fn links_clicked(
        &self,
        workspace: &Workspace,
        filters: &Filters,
        report: &Report,
        of: Option<u64>,
    ) -> LinksClicked {
        let (fewest, most) = report.links_clicked.clone().into_inner();
        let mut clicked = fewest;
        if fewest < most {
            let range = &report.timeline.range;
            let ever = self.count_links(workspace, filters, range, Filter::clicked()).await;
            clicked = ever.unwrap_or(0).clamp(fewest, most);
        }
        let is_exact = report.is_exact(Figure::List(Dimension::Link));
        // The index does not count the links that have since lost their tag or moved away.
        LinksClicked { clicked, is_exact, of: of.filter(|&links| links >= clicked) }
    }
}

fn tags_in(filters: &Filters) -> Vec<Tag> {
    filters.names(Dimension::Tag).into_iter().flatten().map(Tag::from_stored).collect()
}

fn passes(RowFilter { filters, renames, .. }: &RowFilter, converted: &Converted<'_>) -> bool {
    let own = converted.attribution;
    filters.iter().all(|(dimension, names)| match dimension {
        Dimension::Tag => own
            .tags
            .iter()
            .any(|tag| names.contains(renames.name_now(tag.as_str(), converted.since))),
        Dimension::Domain => {
            let host = own.domain.as_ref().and_then(Domain::host);
            names.contains(host.map_or(Dimension::DEFAULT_DOMAIN, Host::as_str))
        }
        _ if Campaign::DIMENSIONS.contains(&dimension) => {
            names.contains(own.campaign.value(dimension).unwrap_or(dimension.default_name()))
        }
        _ => names.contains(own.variant.as_ref().map_or(OTHER, VariantName::as_str)),
    })
}
