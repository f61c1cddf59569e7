use std::borrow::Cow;
use std::io::{self, Write};

use jiff::Timestamp;
use linnet_domain::{Sequence, ShardId, StreamId};
use linnet_wire::ClickReply;
use serde::Deserialize;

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
    pub visitor: String,
    pub address_hash: Option<String>,
    /// In epoch seconds. The rows of 0.1.0 have none.
    pub archived_at: Option<i64>,
}

/// A click's place in the stream, so the same however often it is delivered.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, derive_more::Display)]
#[display("{stream}-{}-{}-{line}", shard.0, record.as_str())]
#[serde(try_from = "String")]
pub struct RowId {
    pub stream: StreamId,
    pub shard: ShardId,
    pub record: Sequence,
    /// A record may hold many lines.
    pub line: usize,
}

impl Row<'_> {
    /// As JSON. A derived `Serialize` would look through every field's name, for every click, for something to escape.
    pub(crate) fn write_line(&self, out: &mut impl Write) -> io::Result<()> {
        macro_rules! write_fields {
            ($($field:ident),*) => {
                let Self { id, $($field),* } = self;
                write!(out, r#"{{"id":"{id}""#)?;
                $(
                    out.write_all(concat!(",\"", stringify!($field), "\":").as_bytes())?;
                    serde_json::to_writer(&mut *out, $field)?;
                )*
            };
        }
        write_fields!(
            clicked_at,
            workspace,
            link_id,
            domain,
            code,
            tags,
            bot,
            country,
            referrer,
            device,
            browser,
            system,
            variant,
            visitor,
            address_hash,
            archived_at
        );
        out.write_all(b"}\n")
    }
}

impl TryFrom<String> for RowId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let parse = |mut parts: std::str::SplitN<'_, char>| {
            Some(Self {
                stream: StreamId::from_stored(parts.next()?.to_owned()),
                shard: ShardId(parts.next()?.parse().ok()?),
                record: Sequence::parse(parts.next()?)?,
                line: parts.next()?.parse().ok()?,
            })
        };
        parse(text.splitn(4, '-')).ok_or("not a click's id")
    }
}

impl From<Row<'_>> for ClickReply {
    fn from(row: Row<'_>) -> Self {
        Self {
            id: row.id.to_string(),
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
            visitor: row.visitor,
        }
    }
}
