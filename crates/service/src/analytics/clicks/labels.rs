//! Gives clicks their links' external ids and metadata, as they are read or sent. No click stores those, so
//! they are gone wherever the link's are.

use std::collections::{BTreeSet, HashMap};

use linnet_domain::{Code, Host, Link, LinkKey, Workspace};
use linnet_store::{Store, StoreError};
use linnet_wire::ClickReply;

/// Returns about how many bytes it has added. A link that has left the workspace gives nothing.
pub(crate) async fn add_labels(
    store: &Store,
    workspace: Option<&Workspace>,
    clicks: &mut [ClickReply],
) -> Result<usize, StoreError> {
    let key = |click: &ClickReply| LinkKey {
        domain: click.domain.as_deref().map(Host::from_stored).into(),
        code: Code::from_stored(click.code.as_str()),
    };
    let keys: BTreeSet<_> = clicks.iter().map(key).collect();
    let links = store.links_at(&keys.into_iter().collect::<Vec<_>>()).await?;
    let links: HashMap<_, &Link> = (links.iter().flatten().flatten())
        .filter(|link| link.workspace.as_ref() == workspace)
        .map(|link| (link.id.as_str(), link))
        .collect();
    let mut bytes = 0;
    for click in clicks {
        let Some(Link { labels, .. }) = links.get(click.link_id.as_str()) else { continue };
        click.external_id = labels.external_id.as_ref().map(ToString::to_string);
        click.metadata = labels.metadata.as_ref().map(|metadata| metadata.to_object());
        bytes += labels.bytes_in_a_click();
    }
    Ok(bytes)
}
