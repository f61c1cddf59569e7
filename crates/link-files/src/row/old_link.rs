//! One row's link.

use jiff::Timestamp;
use linnet_domain::{QueryPrecedence, Target, Workspace};
use linnet_wire::{CardBody, RuleBody, VariantBody};

use super::{doubts, names, values};
use crate::layout::columns::Cells;
use crate::layout::field::Field;
use crate::{Dates, OldName, OldPassword, RowError};

/// Stands for the workspace of an anonymous link. No workspace has this name.
pub const ANONYMOUS: &str = "(anonymous)";

#[derive(Clone, Debug, PartialEq)]
pub struct OldLink {
    /// Each becomes a link. The first carries the clicks.
    pub names: Vec<OldName>,
    pub target: Target,
    pub owner: Option<Owner>,
    pub title: Option<String>,
    pub tags: Vec<String>,
    pub created_at: Option<Timestamp>,
    pub starts_at: Option<Timestamp>,
    pub expires_at: Option<Timestamp>,
    pub clicks: Option<u64>,
    /// Its short link, if the row is from a Linnet export.
    pub linnet_url: Option<String>,
    pub disabled: bool,
    pub blocked: bool,
    pub erased: bool,
    pub permanent: bool,
    pub forward_query: bool,
    pub editable: bool,
    /// The server checks what these and `variants` say.
    pub rules: Vec<RuleBody>,
    pub variants: Vec<VariantBody>,
    pub external_id: Option<String>,
    pub fallback: Option<Target>,
    pub query_precedence: Option<QueryPrecedence>,
    pub forward_path: bool,
    pub max_clicks: Option<u64>,
    pub clicks_left: Option<u64>,
    pub card: Option<CardBody>,
    pub password: Option<OldPassword>,
    /// Where the row may have meant something else than was read.
    pub doubts: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Owner {
    Workspace(Workspace),
    Anonymous,
}

impl OldLink {
    pub(crate) fn read(cells: &Cells, dates: &Dates) -> Result<Self, RowError> {
        let time = |field| parse(cells, field, |text| dates.parse(text)).map(Option::flatten);
        let flag = |field| parse(cells, field, values::flag);
        let erased = flag(Field::Erased)?.unwrap_or(false);
        let is_stopped = cells.get(&Field::Status).and_then(|status| values::is_stopped(status));
        let cell = |field| cells.get(&field).map(|text| text.trim());
        let password = (cell(Field::PasswordHash)
            .filter(|text| !values::is_nothing(text))
            .map(OldPassword::of_hash))
        .or_else(|| OldPassword::of_cell(cell(Field::Password)?))
        .or(flag(Field::HasPassword)?.unwrap_or(false).then_some(OldPassword::Withheld));
        let link = Self {
            target: match parse(cells, Field::Url, values::target)? {
                _ if erased => Target::none(),
                target => target.ok_or(RowError::NoTarget)?,
            },
            names: names::read(cells)?,
            owner: parse(cells, Field::Workspace, |name| match name {
                ANONYMOUS => Ok(Owner::Anonymous),
                _ => name.parse().map(Owner::Workspace).map_err(|error| {
                    format!("{error}; leave the column out with --map workspace=")
                }),
            })?,
            title: cells.get(&Field::Title).map(|title| values::one_line(title)),
            tags: cells.get(&Field::Tags).map(|tags| values::tags(tags)).unwrap_or_default(),
            created_at: time(Field::CreatedAt)?,
            starts_at: time(Field::StartsAt)?,
            expires_at: time(Field::ExpiresAt)?,
            clicks: parse(cells, Field::Clicks, values::count)?.flatten(),
            // No other shortener has such a column.
            linnet_url: cells
                .get(&Field::ShortUrl)
                .filter(|_| cells.contains_key(&Field::Erased))
                .cloned(),
            // Without its password, a protected link would be open to everyone.
            disabled: flag(Field::Disabled)?.or(is_stopped).unwrap_or(false)
                || password == Some(OldPassword::Withheld),
            blocked: flag(Field::Blocked)?.unwrap_or(false),
            erased,
            permanent: flag(Field::Permanent)?.unwrap_or(false),
            forward_query: flag(Field::ForwardQuery)?.unwrap_or(false),
            editable: flag(Field::Editable)?.unwrap_or(true),
            rules: parse(cells, Field::Rules, values::json_list)?.unwrap_or_default(),
            variants: parse(cells, Field::Variants, values::json_list)?.unwrap_or_default(),
            external_id: cells.get(&Field::ExternalId).cloned(),
            fallback: parse(cells, Field::ExpiredUrl, |text| {
                (!values::is_nothing(text)).then(|| values::target(text)).transpose()
            })?
            .flatten(),
            query_precedence: parse(cells, Field::QueryPrecedence, |text| {
                text.to_lowercase().parse().map_err(|_| "must be target or visit")
            })?,
            forward_path: flag(Field::ForwardPath)?.unwrap_or(false),
            // Some services write 0 for no limit.
            max_clicks: parse(cells, Field::MaxClicks, values::count)?
                .flatten()
                .filter(|&max| max > 0),
            clicks_left: parse(cells, Field::ClicksLeft, values::count)?.flatten(),
            card: parse(cells, Field::Card, values::json_object)?,
            password,
            doubts: Vec::new(),
        };
        Ok(Self { doubts: doubts::about(&link, cells), ..link })
    }

    /// Whether it had reached its click limit when the file was written.
    pub fn is_used_up(&self) -> bool {
        self.max_clicks
            .is_some_and(|max| self.clicks_left.map_or(self.clicks >= Some(max), |left| left == 0))
    }
}

fn parse<T, E: ToString>(
    cells: &Cells,
    field: Field,
    read: impl Fn(&str) -> Result<T, E>,
) -> Result<Option<T>, RowError> {
    let read = |text: &str| read(text).map_err(|cause| RowError::value(field.name(), text, cause));
    cells.get(&field).map(|text| read(text.trim())).transpose()
}
