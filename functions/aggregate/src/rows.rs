//! Turns clicks into rows of the archive.

use linnet_archive::{Row, RowId};
use linnet_clicks::Click;
use linnet_domain::{Dimension, Link, VisitorHasher};

use crate::batch::Batch;
use crate::visits::Visit;

pub fn row<'a>(
    batch: &Batch<'_>,
    hasher: &VisitorHasher,
    Visit { record, index, line }: &Visit<'_, '_>,
    link: &'a Link,
    click: &'a Click,
) -> Row<'a> {
    let name = |dimension| click.name(dimension, link).into();
    Row {
        id: RowId {
            stream: batch.stream.clone(),
            shard: batch.shard,
            record: (*record).clone(),
            line: *index,
        },
        clicked_at: line.at,
        workspace: link.workspace.as_ref().map(|workspace| workspace.as_str().into()),
        link_id: link.id.as_str().into(),
        domain: link.key.domain.host().map(|host| host.as_str().into()),
        code: link.key.code.as_str().into(),
        tags: link.tags.iter().map(|tag| tag.as_str().into()).collect(),
        bot: click.traits.is_bot,
        country: name(Dimension::Countries),
        referrer: name(Dimension::Referrers),
        device: name(Dimension::Devices),
        browser: name(Dimension::Browsers),
        system: name(Dimension::Systems),
        variant: click.traits.variant.as_ref().map(|name| name.as_str().into()),
        visitor: click.visitor.to_string(),
        address_hash: line.address.map(|address| hasher.address(address).to_string()),
    }
}
