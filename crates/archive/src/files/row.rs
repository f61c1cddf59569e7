use std::borrow::Cow;

use jiff::Timestamp;
use linnet_clicks::{ClickedLink, Traits};
use linnet_domain::{Dimension, Sequence, ShardId, StreamId};
use linnet_wire::ClickReply;
use serde::{Deserialize, Serialize};

/// One click. The Glue table in the template has a column for each field.
#[derive(Debug, Deserialize)]
pub struct Row<'a> {
    pub id: RowId,
    pub clicked_at: Timestamp,
    pub workspace: Option<Cow<'a, str>>,
    pub link_id: Cow<'a, str>,
    pub domain: Option<Cow<'a, str>>,
    pub code: Cow<'a, str>,
    pub tags: Vec<Cow<'a, str>>,
    pub bot: bool,
    pub country: Cow<'a, str>,
    pub referrer: Cow<'a, str>,
    pub device: Cow<'a, str>,
    pub browser: Cow<'a, str>,
    pub system: Cow<'a, str>,
    pub variant: Option<Cow<'a, str>>,
    pub rule: Option<Cow<'a, str>>,
    #[serde(default)]
    pub is_scan: bool,
    pub utm_source: Option<Cow<'a, str>>,
    pub utm_medium: Option<Cow<'a, str>>,
    pub utm_campaign: Option<Cow<'a, str>>,
    /// A visit that another service recorded has none of the last three.
    pub visitor: Option<Cow<'a, str>>,
    pub address_hash: Option<Cow<'a, str>>,
    /// In epoch seconds. The rows of 0.1.0 have none either.
    pub archived_at: Option<i64>,
}

/// A click's place in the stream, so the same however often it is delivered.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, derive_more::Display,
)]
#[display("{stream}-{}-{}-{line}", shard.0, record.as_str())]
#[serde(try_from = "String", into = "String")]
pub struct RowId {
    pub stream: StreamId,
    pub shard: ShardId,
    pub record: Sequence,
    /// A record may hold many lines.
    pub line: usize,
}

impl<'a> Row<'a> {
    pub fn without_visitor(
        id: RowId,
        at: Timestamp,
        link: &'a ClickedLink,
        traits: &'a Traits,
    ) -> Self {
        let name = |dimension| traits.name(dimension, link).into();
        let value = |dimension| traits.value(dimension, link).map(Cow::from);
        Self {
            id,
            clicked_at: at,
            workspace: link.workspace.as_ref().map(|workspace| workspace.as_str().into()),
            link_id: name(Dimension::Link),
            domain: value(Dimension::Domain),
            code: link.key.code.as_str().into(),
            tags: link.tags.iter().map(|tag| tag.as_str().into()).collect(),
            bot: traits.is_bot,
            country: name(Dimension::Country),
            referrer: name(Dimension::Referrer),
            device: name(Dimension::Device),
            browser: name(Dimension::Browser),
            system: name(Dimension::System),
            variant: value(Dimension::Variant),
            rule: value(Dimension::Rule),
            is_scan: traits.is_scan,
            utm_source: value(Dimension::UtmSource),
            utm_medium: value(Dimension::UtmMedium),
            utm_campaign: value(Dimension::UtmCampaign),
            visitor: None,
            address_hash: None,
            archived_at: None,
        }
    }

    pub(crate) fn via(&self) -> &'static str {
        if self.is_scan { Dimension::SCAN } else { Dimension::Via.default_name() }
    }
}

impl RowId {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let mut parts = text.splitn(4, '-');
        Some(Self {
            stream: StreamId::from_stored(parts.next()?),
            shard: ShardId(parts.next()?.parse().ok()?),
            record: Sequence::parse(parts.next()?)?,
            line: parts.next()?.parse().ok()?,
        })
    }
}

impl TryFrom<String> for RowId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text).ok_or("not a click's id")
    }
}

impl From<RowId> for String {
    fn from(id: RowId) -> Self {
        id.to_string()
    }
}

impl From<Row<'_>> for ClickReply {
    fn from(row: Row<'_>) -> Self {
        Self {
            via: row.via().to_owned(),
            id: row.id.into(),
            clicked_at: row.clicked_at,
            link_id: row.link_id.into(),
            domain: row.domain.map(Into::into),
            code: row.code.into(),
            tags: row.tags.into_iter().map(Into::into).collect(),
            bot: row.bot,
            country: row.country.into(),
            referrer: row.referrer.into(),
            device: row.device.into(),
            browser: row.browser.into(),
            system: row.system.into(),
            variant: row.variant.map(Into::into),
            rule: row.rule.map(Into::into),
            utm_source: row.utm_source.map(Into::into),
            utm_medium: row.utm_medium.map(Into::into),
            utm_campaign: row.utm_campaign.map(Into::into),
            visitor: row.visitor.unwrap_or_default().into(),
            external_id: None,
            metadata: None,
        }
    }
}
