//! Takes in the totals that counting has noted, without reading the links or their summaries.

use linnet_store::{ChangedLink, CountedLink};

use crate::Result;
use crate::document::terms::{self, Layer};
use crate::manifest::Manifest;
use crate::view::View;
use crate::write::draft::Draft;

/// A link that the workspace does not have yet, or any more, goes into `unknown`.
pub async fn draft(
    manifest: &Manifest,
    view: &View<'_>,
    counted: &[CountedLink],
    unknown: &mut Vec<ChangedLink>,
) -> Result<Draft> {
    let by_link = counted.chunk_by(|one, other| identity(one) == identity(other));
    let mut links: Vec<_> =
        by_link.map(|same| (terms::position(same[0].created_at, &same[0].key), same)).collect();
    links.sort_unstable_by(|(one, _), (other, _)| one.cmp(other));
    let rows = view.look_up(Layer::Content, links.iter().map(|(position, _)| position)).await?;
    let records = view.records(&rows.values().map(|&(row, _)| row).collect()).await?;

    let mut draft = Draft::new(manifest.next_row);
    for (position, same) in links {
        let CountedLink { workspace, key, id_checksum, .. } = &same[0];
        let known = rows.get(&position).and_then(|(row, _)| records.get_key_value(row));
        match known.filter(|(_, record)| record.id_checksum == id_checksum.to_le_bytes()) {
            Some((&row, old)) => {
                let mut new = old.clone();
                same.iter().for_each(|each| new.take(&each.subtotal));
                draft.replace_record(row, Some(old), Some(&new))?;
            }
            None => unknown.push(ChangedLink {
                workspace: workspace.clone(),
                key: key.clone(),
                created_at: None,
            }),
        }
    }
    draft.settle_totals(view).await?;
    Ok(draft)
}

/// In this order, a workspace's links are together, and so are a link's notes.
pub fn identity(link: &CountedLink) -> impl Ord {
    (&link.workspace, link.created_at, link.id_checksum, &link.key)
}
