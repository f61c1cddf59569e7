use std::sync::{Arc, LazyLock};

use arrow_schema::{DataType, Field, Schema, SchemaRef};
use linnet_domain::Dimension;
use strum::{EnumCount, IntoStaticStr, VariantArray};

/// No tag has a control character.
pub const TAG_SEPARATOR: &str = "\n";

pub static WRITTEN: LazyLock<SchemaRef> = LazyLock::new(|| schema(DataType::Utf8));
/// Names are read as each row's place in a list of them, as they are stored.
pub static READ: LazyLock<SchemaRef> =
    LazyLock::new(|| schema(DataType::Dictionary(DataType::Int32.into(), DataType::Utf8.into())));

/// In the order of the file. Those that are read together are neighbours, so that one request fetches them.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumCount, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "snake_case", const_into_str)]
pub enum Column {
    Workspace,
    LinkId,
    /// Since midnight in UTC. This and the next say what `clicked_at` and `tags` do, and are much quicker to read.
    Millisecond,
    TagSet,
    Bot,
    Country,
    Referrer,
    Device,
    Browser,
    System,
    Variant,
    Rule,
    Via,
    UtmSource,
    UtmMedium,
    UtmCampaign,
    Domain,
    Visitor,
    Id,
    Code,
    ArchivedAt,
    AddressHash,
    /// As text, which is what queries that were written for JSON expect.
    ClickedAt,
    Tags,
}

impl Column {
    pub const OF_A_ROW: &[Self] = Self::up_to(Self::AddressHash);

    pub const fn up_to(last: Self) -> &'static [Self] {
        Self::VARIANTS.split_at(last as usize + 1).0
    }

    pub fn of(dimension: Dimension) -> Self {
        match dimension {
            Dimension::Country => Self::Country,
            Dimension::Referrer => Self::Referrer,
            Dimension::Device => Self::Device,
            Dimension::Browser => Self::Browser,
            Dimension::System => Self::System,
            Dimension::Via => Self::Via,
            Dimension::UtmSource => Self::UtmSource,
            Dimension::UtmMedium => Self::UtmMedium,
            Dimension::UtmCampaign => Self::UtmCampaign,
            Dimension::Variant => Self::Variant,
            Dimension::Rule => Self::Rule,
            Dimension::Link => Self::LinkId,
            Dimension::Domain => Self::Domain,
            Dimension::Tag => Self::TagSet,
            Dimension::Code => Self::Code,
        }
    }

    /// Whether nearly every row has a text of its own.
    pub fn is_unique_text(self) -> bool {
        matches!(self, Self::Visitor | Self::Id | Self::AddressHash | Self::ClickedAt)
    }

    fn field(self, name_type: &DataType) -> Field {
        use Column::*;
        let data_type = match self {
            Millisecond => DataType::Int32,
            Bot => DataType::Boolean,
            ArchivedAt => DataType::Int64,
            Tags => DataType::List(tag_field()),
            _ if self.is_unique_text() => DataType::Utf8,
            _ => name_type.clone(),
        };
        Field::new(
            self.into_str(),
            data_type,
            self.is_optional_name() || matches!(self, Visitor | ArchivedAt | AddressHash),
        )
    }

    pub fn is_optional_name(self) -> bool {
        use Column::*;
        matches!(self, Workspace | Variant | Rule | UtmSource | UtmMedium | UtmCampaign | Domain)
    }
}

/// It has the name that Parquet's specification asks for.
pub fn tag_field() -> Arc<Field> {
    Field::new("element", DataType::Utf8, true).into()
}

fn schema(name_type: DataType) -> SchemaRef {
    let fields: Vec<_> = Column::VARIANTS.iter().map(|column| column.field(&name_type)).collect();
    Schema::new(fields).into()
}
