//! What Kutt and Shlink keep about a link in other tables: its domain, tags, visits and rules.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::RangeInclusive;

use serde_json::{Value, json};

use crate::Record;
use crate::layout::columns::{ColumnCache, Columns};
use crate::layout::tool::Tool;
use crate::values::flag;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    Domains,
    Tags,
    LinksTags,
    /// A row for each visit.
    Visits,
    /// Shlink's running totals of those, since its version 4.1.
    VisitCounts,
    Rules,
    Conditions,
    RulesConditions,
}

/// How each table's name ends, and a column that it must have.
const TABLES: [(&str, &str, Relation); 10] = [
    ("domains", "address", Relation::Domains),
    ("domains", "authority", Relation::Domains),
    ("short_urls_in_tags", "shorturlid", Relation::LinksTags),
    ("tags", "name", Relation::Tags),
    ("short_url_visits_counts", "shorturlid", Relation::VisitCounts),
    ("visits", "shorturlid", Relation::Visits),
    ("redirect_conditions", "matchvalue", Relation::Conditions),
    (
        "redirect_conditions_in_short_url_redirect_rules",
        "redirectconditionid",
        Relation::RulesConditions,
    ),
    ("short_url_redirect_rules", "shorturlid", Relation::Rules),
    ("device_long_urls", "shorturlid", Relation::Rules),
];

/// Ids are held as small numbers, so that a million links cost about 25 MB.
#[derive(Default)]
pub struct Related {
    domains: HashMap<u32, String>,
    tag_names: HashMap<u32, String>,
    links_tags: BTreeSet<(u32, u32)>,
    visits: BTreeMap<u32, Visits>,
    /// Whether a link that `visits` lacks has had none.
    knows_visits: bool,
    has_visit_counts: bool,
    /// By link and rule.
    rules: BTreeMap<(u32, u32), Value>,
    conditions: HashMap<u32, Value>,
    rules_conditions: BTreeSet<(u32, u32)>,
}

#[derive(Clone, Copy, Default)]
struct Visits {
    all: u32,
    by_people: u32,
}

impl Relation {
    /// With what the table's name has before its usual one.
    pub fn of<'a>(table: &'a str, columns: &Columns) -> Option<(&'a str, Self)> {
        TABLES.iter().find_map(|&(ending, column, relation)| {
            let prefix = table.strip_suffix(ending)?;
            (columns.place_of_name(column).is_some() && !columns.has_codes())
                .then_some((prefix, relation))
        })
    }
}

pub fn prefix_of_links(table: &str) -> &str {
    ["short_urls", "links"].iter().find_map(|ending| table.strip_suffix(ending)).unwrap_or(table)
}

impl Related {
    pub fn declare(&mut self, relation: Relation) {
        self.knows_visits |= matches!(relation, Relation::Visits | Relation::VisitCounts);
    }

    pub fn add(&mut self, relation: Relation, row: &Record) {
        self.declare(relation);
        let id = number(row, "id");
        let link = number(row, "shorturlid");
        let named = |name: Option<&str>| id.zip(name.map(str::to_owned));
        match relation {
            Relation::Domains => {
                self.domains.extend(named(row.named("address").or(row.named("authority"))))
            }
            Relation::Tags => self.tag_names.extend(named(row.named("name"))),
            Relation::LinksTags => self.links_tags.extend(link.zip(number(row, "tagid"))),
            Relation::Rules => {
                let rule = json!({"longUrl": row.named("longurl"), "priority": number(row, "priority").unwrap_or(0)});
                self.rules.extend(link.zip(id).map(|key| (key, rule)));
            }
            Relation::Conditions => {
                let condition =
                    json!({"type": row.named("type"), "matchValue": row.named("matchvalue")});
                self.conditions.extend(id.map(|id| (id, condition)));
            }
            Relation::RulesConditions => {
                self.rules_conditions.extend(
                    number(row, "shorturlredirectruleid").zip(number(row, "redirectconditionid")),
                );
            }
            Relation::Visits if self.has_visit_counts => {}
            Relation::Visits => self.count(link, 1, row),
            Relation::VisitCounts => {
                if !std::mem::replace(&mut self.has_visit_counts, true) {
                    self.visits.clear();
                }
                self.count(link, number(row, "count").unwrap_or(0), row);
            }
        }
    }

    /// Rebuilds the maps to save memory: a B-tree that grew by sorted inserts is half empty.
    pub fn packed(self) -> Self {
        let links_tags = self.links_tags.into_iter().collect();
        Self { links_tags, visits: self.visits.into_iter().collect(), ..self }
    }

    /// The link's row, with more columns under the names that the tool's API has for them.
    pub fn join(&self, link: Record, cache: &mut ColumnCache) -> Record {
        let mut added = Vec::new();
        if matches!(link.columns.tool, Tool::Kutt | Tool::Shlink) && !self.domains.is_empty() {
            let host = number(&link, "domainid").and_then(|id| self.domains.get(&id));
            added.push(("domain", host.cloned()));
        }
        if let Some(id) = number(&link, "id").filter(|_| link.columns.tool == Tool::Shlink) {
            if !self.tag_names.is_empty() {
                let tags = self.links_tags.range(all_of(id));
                let names = tags.filter_map(|(_, tag)| self.tag_names.get(tag).cloned());
                added.push(("tags", Some(names.into_iter().collect::<Value>().to_string())));
            }
            if self.knows_visits {
                let Visits { all, by_people } = self.visits.get(&id).copied().unwrap_or_default();
                added.push(("visitsSummary.total", Some(all.to_string())));
                added.push(("visitsSummary.nonBots", Some(by_people.to_string())));
            }
            added.extend(self.rules_of(id));
        }
        if added.is_empty() {
            return link;
        }
        let Record { columns, mut cells } = link;
        let mut header = columns.header.clone();
        header.extend(added.iter().map(|(name, _)| (*name).to_owned()));
        cells.extend(added.into_iter().map(|(_, cell)| cell));
        Record { columns: cache.columns(header), cells }
    }

    /// A column that holds the link's rules or, without their conditions, only says that it has some.
    fn rules_of(&self, link: u32) -> Option<(&'static str, Option<String>)> {
        let rules = self.rules.range(all_of(link)).map(|(&(_, id), rule)| {
            let conditions = self.rules_conditions.range(all_of(id));
            let mut rule = rule.clone();
            rule["conditions"] = conditions
                .map(|(_, id)| self.conditions.get(id).cloned())
                .collect::<Option<_>>()?;
            Some(rule).filter(|_| !self.conditions.is_empty())
        });
        match rules.collect::<Option<Vec<_>>>() {
            None => Some(("hasRedirectRules", Some(true.to_string()))),
            Some(rules) => {
                (!rules.is_empty()).then(|| ("redirectRules", Some(Value::from(rules).to_string())))
            }
        }
    }

    fn count(&mut self, link: Option<u32>, count: u32, row: &Record) {
        let Some(link) = link else { return };
        let visits = self.visits.entry(link).or_default();
        visits.all = visits.all.saturating_add(count);
        if row.named("potentialbot").is_none_or(|cell| flag(cell) != Ok(true)) {
            visits.by_people = visits.by_people.saturating_add(count);
        }
    }
}

fn number(row: &Record, column: &str) -> Option<u32> {
    row.named(column)?.parse().ok()
}

/// Every pair that begins with this id.
fn all_of(id: u32) -> RangeInclusive<(u32, u32)> {
    (id, 0)..=(id, u32::MAX)
}
