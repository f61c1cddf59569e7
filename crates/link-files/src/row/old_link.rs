//! One row's link.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use linnet_domain::{Hold, Host, QueryPrecedence, Target, Workspace};
use linnet_wire::{LinkPatch, Patch};

use super::{doubts, dub, labels, names, password, rules, state, target};
use crate::error::start_of;
use crate::layout::tool::Tool;
use crate::values::{self, ANONYMOUS};
use crate::{DateError, Dates, Field, OldName, OldPassword, ReadOptions, Record, RowError};

#[derive(Clone, Debug, PartialEq)]
pub struct OldLink {
    /// Each becomes a link. The first carries the clicks.
    pub names: Vec<OldName>,
    /// It is where the bare address of its one name's host leads, and no link.
    pub is_root: bool,
    pub target: Target,
    pub owner: Option<Owner>,
    /// Those that the file speaks of, apart from restrictions. The server checks what they say.
    pub options: LinkPatch,
    pub created_at: Option<Timestamp>,
    pub starts_at: Option<Timestamp>,
    pub expires_at: Option<Timestamp>,
    pub clicks: Option<u64>,
    /// Its short link, if the row is from a Linnet export.
    pub linnet_url: Option<String>,
    /// The hosts that it had before that Linnet.
    pub old_hosts: Vec<Host>,
    /// At its old service.
    pub disabled: bool,
    /// Other reasons to import it disabled, each also in words.
    pub holds: Vec<(Hold, String)>,
    pub blocked: bool,
    pub erased: bool,
    pub editable: bool,
    pub external_id: Option<String>,
    pub max_clicks: Option<u64>,
    pub clicks_left: Option<u64>,
    pub password: Option<OldPassword>,
    /// What was not kept as the row had it, or may have meant something else.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Owner {
    Workspace(Workspace),
    Anonymous,
}

impl OldLink {
    pub(crate) fn read(record: &Record, options: &ReadOptions) -> Result<Self, RowError> {
        let tool = record.columns.tool;
        let mut notes = Vec::new();
        let time = |field| read_time(record, field, options);
        let count = |field| record.parse(field, values::count).map(Option::flatten);
        let flag = |field| record.parse(field, values::flag);
        let erased = flag(Field::Erased)?.unwrap_or(false);
        // Some services write 0 for no limit. In Shlink it lets nobody through.
        let allows_none = tool == Tool::Shlink && count(Field::MaxClicks)? == Some(0);
        let max_clicks =
            count(Field::MaxClicks)?.filter(|&max| max > 0).or(allows_none.then_some(1));
        // Shlink counts bots against a limit too.
        let used = record.named("visitssummarytotal").and_then(|text| values::count(text).ok()?);
        let clicks = match count(Field::Clicks) {
            // Unless a limit depends on it, a total is not worth a link.
            Err(cause) if max_clicks.is_none() => {
                notes.push(format!("warning: {cause}, so it comes without its total"));
                None
            }
            clicks => clicks?,
        };
        // Nothing depends on it, so it is not worth a link.
        let created_at = time(Field::CreatedAt).unwrap_or_else(|cause| {
            notes.push(format!("warning: it comes as made now, since its {cause}"));
            None
        });
        let is_root = names::is_root(record);
        let mut link = Self {
            target: if erased { Target::none() } else { target::read(record)? },
            names: if is_root { names::of_root(record) } else { names::read(record, options)? },
            is_root,
            owner: record.parse(Field::Workspace, |name| match name {
                ANONYMOUS => Ok(Owner::Anonymous),
                _ => name.parse().map(Owner::Workspace).map_err(|error| {
                    format!("{error}; leave the column out with --map workspace=")
                }),
            })?,
            options: read_options(record, options, &mut notes)?,
            created_at,
            starts_at: time(Field::StartsAt)?,
            expires_at: time(Field::ExpiresAt)?,
            clicks,
            linnet_url: record
                .text(Field::ShortUrl)
                .filter(|_| tool == Tool::Linnet)
                .map(str::to_owned),
            old_hosts: record
                .parse(Field::OldHosts, |cell| {
                    labels::split(cell).iter().map(|host| host.trim().parse()).collect()
                })?
                .unwrap_or_default(),
            disabled: false,
            holds: Vec::new(),
            blocked: false,
            erased,
            editable: flag(Field::Editable)?.unwrap_or(true),
            external_id: record.exact(Field::ExternalId).map(str::to_owned),
            max_clicks,
            clicks_left: count(Field::ClicksLeft)?
                .or(allows_none.then_some(0))
                .or(max_clicks.zip(used).map(|(max, used)| max.saturating_sub(used))),
            password: password::read(record),
            notes,
        };
        dub::apply(record, &mut link)?;
        state::apply(record, &mut link);
        link.notes.extend(doubts::about(&link, record));
        Ok(link)
    }

    /// What was left of its click limit when the file was written.
    pub fn clicks_allowed(&self) -> Option<u64> {
        let max = self.max_clicks?;
        Some(self.clicks_left.unwrap_or(max.saturating_sub(self.clicks.unwrap_or(0))))
    }

    /// Whether anything keeps some of its visitors out.
    pub fn is_restricted(&self) -> bool {
        let has_times = self.starts_at.or(self.expires_at).is_some();
        let is_protected = self.password.is_some() || self.max_clicks.is_some();
        has_times || is_protected || self.blocked || self.is_stopped()
    }

    /// Whether it is disabled here for more than want of its password.
    pub fn is_stopped(&self) -> bool {
        self.disabled || self.holds.iter().any(|(hold, _)| *hold == Hold::Restriction)
    }
}

fn read_time(
    record: &Record,
    field: Field,
    options: &ReadOptions,
) -> Result<Option<Timestamp>, RowError> {
    let Some(text) = record.text(field) else { return Ok(None) };
    let zone = if record.columns.say_utc { TimeZone::UTC } else { options.dates.zone.clone() };
    let order = options.dates.order.or(options.date_orders.get(&field).copied());
    Dates { zone, order }.parse(text).map_err(|cause| match cause {
        DateError::Ambiguous => RowError::AmbiguousDate(field.name(), start_of(text)),
        DateError::Unknown => RowError::value(field.name(), text, cause),
    })
}

fn read_options(
    record: &Record,
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Result<LinkPatch, RowError> {
    let tool = record.columns.tool;
    let switch = |field, default: bool| {
        let is_on = record.parse(field, values::flag)?.unwrap_or(default);
        Ok((is_on || record.has(field)).then_some(is_on))
    };
    // These always pass the query on. Of web servers' rules, only Cloudflare's have a `source_url`, and do not.
    let passes_query = matches!(tool, Tool::Golink | Tool::Dub)
        || (tool == Tool::Redirects && record.named("sourceurl").is_none());
    let forward_query = switch(Field::ForwardQuery, passes_query)?;
    let forward_query = options.forward_query.then_some(true).or(forward_query);
    let visit_wins =
        forward_query == Some(true) && matches!(tool, Tool::Shlink | Tool::Sink | Tool::Dub);
    let precedence = record.parse(Field::QueryPrecedence, |text| {
        text.to_lowercase().parse().map_err(|_| "must be target or visit")
    })?;
    let precedence = precedence.or(visit_wins.then_some(QueryPrecedence::Visit));
    let has_rules = record.has(Field::Rules) || record.named("redirectrules").is_some();
    let variants = record.parse(Field::Variants, values::json_list)?.unwrap_or_default();
    let fallback = target::fallback(record)?.map(|target| target.to_string());
    // Other tools have columns of this name too, and nothing that a visitor gets depends on it.
    let metadata = record.parse(Field::Metadata, values::metadata).unwrap_or_else(|cause| {
        notes.push(format!("warning: it comes without metadata, since its {cause}"));
        None
    });
    Ok(LinkPatch {
        metadata: Patch::when(record.has(Field::Metadata), metadata),
        track_conversions: switch(Field::TrackConversions, false)?,
        title: labels::title(record, notes).or(record.has(Field::Title).then(String::new)),
        tags: Some(labels::tags(record, notes)).filter(|_| record.has(Field::Tags)),
        card: Patch::when(record.has(Field::Card), record.parse(Field::Card, values::json_object)?),
        archived: switch(Field::Archived, false)?,
        // In someone's own sheet, a column of this name can hold anything.
        check: record.text(Field::Check).and_then(|text| values::flag(text).ok()),
        permanent: switch(Field::Permanent, false)?,
        forward_query,
        query_precedence: precedence.map(|precedence| precedence.to_string()),
        forward_path: switch(Field::ForwardPath, tool == Tool::Golink)?,
        rules: Some(rules::read(record, notes)?).filter(|rules| has_rules || !rules.is_empty()),
        variants: record.has(Field::Variants).then_some(variants),
        expired_url: Patch::when(record.has(Field::ExpiredUrl), fallback),
        ..LinkPatch::default()
    })
}
