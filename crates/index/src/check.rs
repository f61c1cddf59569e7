//! Compares the index with the links.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;
use linnet_domain::Workspace;
use linnet_store::backend::Table;
use linnet_store::{ChangedLink, decode_link, is_link};

use crate::document::terms::{self, Field, Layer, Term};
use crate::view::View;
use crate::write::merge::Reader;
use crate::{Index, Result};

/// For each link's workspace and position, a hash of its terms.
type Digests = HashMap<(Option<Workspace>, Term), u64>;

impl Index {
    /// How many links it lacks, has wrong, or has although they are gone. For a snapshot of one machine's tables.
    pub async fn count_differences(&self) -> Result<usize> {
        let backend = self.store.backend();
        let build = self.build_state().await?.filter(|build| build.is_done);
        let Some((build, log)) = build.zip(backend.change_log()) else { return Ok(0) };
        let mut indexed = self.digests(build.generation).await?;
        let mut different = BTreeSet::new();
        let mut unplaced = 0;
        let mut next = Some(None);
        while let Some(after) = next {
            let (items, last) = backend.scan(Table::Links, after).await?;
            for item in &items {
                let Some(place) = ChangedLink::of(item).and_then(place_of) else {
                    unplaced += usize::from(is_link(Table::Links, &item.key));
                    continue;
                };
                let digest = indexed.remove(&place);
                // A damaged link is reported by itself.
                let Ok(link) = decode_link(item) else { continue };
                let mut own = BTreeSet::new();
                terms::of_link(&link, |term| _ = own.insert(term));
                if digest != Some(own.iter().fold(0, |digest, term| digest ^ hash(term))) {
                    different.insert(place);
                }
            }
            next = last.map(Some);
        }
        // The index may rightly have a row for each link that is too damaged to say where it belongs.
        different.extend(indexed.into_keys().skip(unplaced));
        let waiting = log.changes(usize::MAX)?.into_iter().flat_map(|(changes, _)| changes);
        waiting.filter_map(place_of).for_each(|place| _ = different.remove(&place));
        Ok(different.len())
    }

    async fn digests(&self, generation: u64) -> Result<Digests> {
        let mut digests = Digests::default();
        let positions = Field::Position.all();
        for manifest in self.manifests().await? {
            let manifest = manifest.in_generation(generation);
            let view = View::open(&self.blocks, &manifest).await?;
            let mut rows = HashMap::<u32, (Term, u64)>::default();
            for layer in Layer::ALL {
                for open in view.segments(layer) {
                    let mut reader = Reader::new(open, &open.live);
                    // Counts change with every click, so they are only read.
                    while let Some(entry) = reader.next(&self.blocks).await? {
                        for row in entry.rows.iter().filter(|_| layer == Layer::Content) {
                            let (position, digest) = rows.entry(row).or_default();
                            *digest ^= hash(&entry.term);
                            if positions.contains(&entry.term) {
                                position.clone_from(&entry.term);
                            }
                        }
                    }
                }
            }
            digests.extend(
                rows.into_values()
                    .map(|(position, digest)| ((manifest.owner.clone(), position), digest)),
            );
        }
        Ok(digests)
    }
}

fn place_of(
    ChangedLink { workspace, key, created_at }: ChangedLink,
) -> Option<(Option<Workspace>, Term)> {
    Some((workspace, terms::position(created_at?, &key)))
}

fn hash(term: &Term) -> u64 {
    FixedState::default().hash_one(term)
}
