//! The list of a workspace's segments. Writing it is what makes a change to the index count.

use linnet_domain::Workspace;
use linnet_store::Write;
use linnet_store::backend::{Change, Condition, Item, Key, Read, Table};
use serde::{Deserialize, Serialize};

use crate::document::terms::Layer;
use crate::segment::Segment;
use crate::segment::storage::items_in;
use crate::{Index, Result};

const PARTITION: &str = "manifests";
/// No workspace's name contains it.
const NOBODY: &str = "@";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Manifest {
    /// `None` for the links that were made without a key.
    #[serde(skip)]
    pub owner: Option<Workspace>,
    #[serde(skip)]
    revision: u64,
    /// The build of the index that it belongs to.
    pub generation: u64,
    pub next_row: u32,
    /// For each [`Layer`], oldest first.
    layers: [Vec<Segment>; 2],
    /// For each [`Task`].
    slots: [Slot; 2],
}

/// One job of each kind can be under way, so new links need not wait for a long merge.
#[derive(Clone, Copy, Debug)]
pub enum Task {
    Refresh,
    Merge,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Slot {
    pub lease: Option<Lease>,
    /// Segments that the next job deletes: those that were replaced, and those of jobs that did not end.
    pub garbage: Vec<Garbage>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Lease {
    pub job: u64,
    /// An epoch second.
    pub since: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Garbage {
    pub segment: u64,
    pub has_erased: bool,
}

#[derive(Serialize, Deserialize)]
struct ManifestItem<'a> {
    rev: u64,
    #[serde(with = "serde_bytes")]
    bytes: &'a [u8],
}

impl Manifest {
    pub fn segments(&self, layer: Layer) -> &[Segment] {
        &self.layers[layer as usize]
    }

    pub fn segments_mut(&mut self, layer: Layer) -> &mut Vec<Segment> {
        &mut self.layers[layer as usize]
    }

    pub fn slot(&self, task: Task) -> &Slot {
        &self.slots[task as usize]
    }

    pub fn slot_mut(&mut self, task: Task) -> &mut Slot {
        &mut self.slots[task as usize]
    }

    pub fn holds_erased(&self) -> bool {
        self.layers.iter().flatten().any(|segment| segment.erasures > 0)
            || self.slots.iter().flat_map(|slot| &slot.garbage).any(|each| each.has_erased)
    }

    /// Empties one that is left from another build.
    pub fn in_generation(mut self, generation: u64) -> Self {
        if self.generation != generation {
            for segment in std::mem::take(&mut self.layers).into_iter().flatten() {
                self.discard(Task::Merge, segment.id, true);
            }
            [Task::Refresh, Task::Merge].into_iter().for_each(|task| self.end_lease(task));
            self.generation = generation;
            self.next_row = 0;
        }
        self
    }

    /// Whatever the job has written, and is not listed, becomes garbage.
    pub fn end_lease(&mut self, task: Task) {
        if let Some(lease) = self.slot_mut(task).lease.take() {
            self.discard_job(task, lease.job);
        }
    }

    pub fn discard_job(&mut self, task: Task, job: u64) {
        for id in Layer::ALL.map(|layer| segment_id(job, layer)) {
            if self.layers.iter().flatten().all(|segment| segment.id != id) {
                self.discard(task, id, false);
            }
        }
    }

    /// Takes out segments that have been merged, as they were read. Returns where the newest of them stood, and how
    /// many erasures they have had since.
    pub fn remove(&mut self, task: Task, layer: Layer, merged: &[Segment]) -> (usize, u32) {
        let mut place = 0;
        let mut erasures = 0;
        for segment in std::mem::take(self.segments_mut(layer)) {
            if let Some(read) = merged.iter().find(|each| each.id == segment.id) {
                place = self.segments(layer).len();
                erasures += segment.erasures - read.erasures;
                self.discard(task, segment.id, segment.erasures > 0);
            } else {
                self.segments_mut(layer).push(segment);
            }
        }
        (place, erasures)
    }

    fn discard(&mut self, task: Task, segment: u64, has_erased: bool) {
        self.slot_mut(task).garbage.push(Garbage { segment, has_erased });
    }

    fn decode(item: &Item) -> Result<Self> {
        let ManifestItem { rev, bytes } = item.unpack()?;
        let owner = (item.key.sort != NOBODY).then(|| Workspace::from_stored(&item.key.sort));
        Ok(Self { owner, revision: rev, ..postcard::from_bytes(bytes)? })
    }
}

impl Index {
    pub(crate) async fn manifest(&self, owner: Option<&Workspace>) -> Result<Manifest> {
        match self.store.backend().get(Table::Index, key(owner), Read::Consistent).await? {
            Some(item) => Manifest::decode(&item),
            None => Ok(Manifest { owner: owner.cloned(), ..Manifest::default() }),
        }
    }

    pub(crate) async fn manifests(&self) -> Result<Vec<Manifest>> {
        items_in(&self.store, PARTITION).await?.iter().map(Manifest::decode).collect()
    }

    /// Lost if it has been written since it was read.
    pub(crate) async fn save_manifest(&self, manifest: &mut Manifest) -> Result<Write> {
        let unchanged = Condition::unchanged(manifest.revision);
        manifest.revision += 1;
        let fields =
            ManifestItem { rev: manifest.revision, bytes: &postcard::to_allocvec(manifest)? };
        let item = Item::new(key(manifest.owner.as_ref()), &fields)?;
        let put = Change::Put(item.clone(), unchanged);
        let failed = self.store.backend().commit(Table::Index, vec![put]).await?;
        // When a reply is lost the SDK writes again, and finds its own first write in the way.
        Ok(failed.filter(|failed| failed.found.as_ref() != Some(&item)).into())
    }
}

/// A job writes at most one segment to each layer.
pub fn segment_id(job: u64, layer: Layer) -> u64 {
    job.wrapping_add(layer as u64)
}

fn key(owner: Option<&Workspace>) -> Key {
    Key::new(PARTITION, owner.map_or(NOBODY, Workspace::as_str))
}
