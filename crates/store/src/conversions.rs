//! Conversions. Each has a receipt, and is added to some daily tallies in the same commit, so it counts once.
//!
//! A tally is of one day in UTC and one *line*: a name, a currency and an attribution. It has each quarter hour too,
//! for reports in other zones. A report reads only tallies, so it costs the same for any number of conversions.

mod items;

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use jiff::Timestamp;
use jiff::tz::Offset;
use linnet_domain::{
    Attribution, Conversion, ConversionKind, ConversionName, Day, Dimension, LinkId, Secret, Tag,
    Workspace,
};

use self::items::{Line, ReceiptItem, TallyItem};
use crate::backend::item::bucket_of;
use crate::backend::{Change, Condition, Item, Key, SortKeys, Table};
use crate::{Result, Store, StoreError};

/// On DynamoDB, transactions that meet at one item refuse each other.
const DYNAMODB_BUCKETS: usize = 4;

/// A set of tallies. Each conversion is in several, so that a report can read the smallest that answers it.
pub enum Ledger<'a> {
    Link(&'a LinkId),
    /// Its lines have only the variant.
    Totals(&'a Workspace),
    Details(&'a Workspace),
    Tag(&'a Workspace, &'a Tag),
    Campaign(&'a Workspace, &'a str),
}

/// The conversions of one line, in a day or a quarter hour.
pub struct Converted<'a> {
    pub kind: &'a ConversionKind,
    pub attribution: &'a Attribution,
    pub since: Timestamp,
    pub count: u64,
    pub value: u64,
}

impl Ledger<'_> {
    fn partition(&self) -> String {
        match self {
            Self::Link(id) => format!("converted#link#{id}"),
            Self::Totals(workspace) => format!("converted#totals#{workspace}"),
            Self::Details(workspace) => format!("converted#details#{workspace}"),
            Self::Tag(workspace, tag) => format!("converted#tag#{workspace}#{tag}"),
            Self::Campaign(workspace, name) => format!("converted#campaign#{workspace}#{name}"),
        }
    }
}

impl Store {
    /// If `id` has been counted before, this changes nothing and returns that conversion.
    pub async fn count_conversion(
        &self,
        workspace: &Workspace,
        id: &str,
        link: &LinkId,
        conversion: &Conversion,
        attribution: &Attribution,
    ) -> Result<Option<Conversion>> {
        // The id may name an order or a person.
        let hash = Secret::offered(id).hash().to_string();
        let key = Key::new(format!("conversion#{workspace}#{hash}"), "receipt");
        let receipt = Item::new(key, &ReceiptItem::from(conversion))?;
        let is_one_machine = self.backend.change_log().is_some();
        let bucket = if is_one_machine { 0 } else { bucket_of(&hash, DYNAMODB_BUCKETS) };

        let campaign = attribution.campaign.value(Dimension::UtmCampaign);
        let detailed = [Ledger::Link(link), Ledger::Details(workspace)]
            .into_iter()
            .chain(attribution.tags.iter().map(|tag| Ledger::Tag(workspace, tag)))
            .chain(campaign.map(|name| Ledger::Campaign(workspace, name)));
        let variant = attribution.variant.clone();
        let plain = Line::new(&conversion.kind, &Attribution { variant, ..Attribution::default() });
        let full = Line::new(&conversion.kind, attribution);
        let tallies =
            detailed.map(|ledger| (ledger, &full)).chain([(Ledger::Totals(workspace), &plain)]);

        let mut changes = vec![Change::Put(receipt, Condition::Absent)];
        for (ledger, line) in tallies {
            changes.push(line.addition(ledger.partition(), bucket, conversion)?);
        }
        let Some(failed) = self.backend.commit(Table::Summaries, changes).await? else {
            return Ok(None);
        };
        let earlier = failed.found.ok_or_else(|| StoreError::malformed("a receipt is missing"))?;
        earlier.decode::<ReceiptItem>()?.try_into().map(Some)
    }

    /// Returns whether the workspace has this name, or had room for it.
    pub async fn note_conversion_name(
        &self,
        workspace: &Workspace,
        name: &ConversionName,
        most: usize,
    ) -> Result<bool> {
        let fact = (workspace.clone(), name.clone());
        if self.conversion_names.contains(&fact) {
            return Ok(true);
        }
        let partition = format!("converted#names#{workspace}");
        let mut names = BTreeSet::new();
        let add = |item: Item| {
            names.insert(item.key.sort);
            Ok(())
        };
        self.each_item(Table::Summaries, &partition, SortKeys::All, add).await?;
        if !names.contains(name.as_str()) {
            if names.len() >= most {
                return Ok(false);
            }
            let put = Change::put(Item::empty(Key::new(partition, name.as_str())));
            self.backend.commit(Table::Summaries, vec![put]).await?;
        }
        self.conversion_names.insert(fact);
        Ok(true)
    }

    /// Goes through the conversions of these times. One that is in several of the ledgers comes once.
    /// A day comes whole unless the times cut it, or `needs_quarters` holds for it.
    pub async fn each_converted(
        &self,
        ledgers: &[Ledger<'_>],
        times: &Range<Timestamp>,
        needs_quarters: impl Fn(&Range<Timestamp>) -> bool,
        mut take: impl FnMut(Converted<'_>),
    ) -> Result<()> {
        let [first, last] =
            [times.start, times.end].map(|time| Offset::UTC.to_datetime(time).date());
        let first = first.to_string();
        let last = format!("{last}~");
        let mut seen = HashSet::new();
        for ledger in ledgers {
            let add = |item: Item| {
                if ledgers.len() > 1 && !seen.insert(item.key.sort.clone()) {
                    return Ok(());
                }
                let date = item.key.sort.split('#').next().unwrap_or_default();
                let day = Day::utc(date.parse().map_err(StoreError::malformed)?);
                let TallyItem { line, count, sum } = item.decode()?;
                let (kind, attribution) = &line.into_parts();
                let is_within = times.start <= day.start && day.end <= times.end;
                let parts = if is_within && !needs_quarters(&(day.start..day.end)) {
                    vec![(day.start, count, sum)]
                } else {
                    items::quarters(&item, day)?
                };
                for (since, count, value) in parts {
                    if times.contains(&since) {
                        take(Converted { kind, attribution, since, count, value });
                    }
                }
                Ok(())
            };
            let dates = SortKeys::Between(&first, &last);
            self.each_item(Table::Summaries, &ledger.partition(), dates, add).await?;
        }
        Ok(())
    }
}
