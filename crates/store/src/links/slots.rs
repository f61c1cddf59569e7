//! Reads the items that may hold the link for a visited path. Each such item is a `Slot`.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::Timestamp;
use linnet_domain::{Candidate, Link, Slot};

use super::link_item;
use super::spellings::{PointerItem, pointer_key};
use crate::backend::item::time;
use crate::backend::{Item, Key, Read, Table};
use crate::{Result, Store, StoreError};

pub struct Occupant {
    pub link: Link,
    /// When the slot stopped meaning this link, since another alias took the same spelling.
    pub until: Option<Timestamp>,
}

#[derive(Default)]
pub struct Occupants {
    pub found: HashMap<Slot, Occupant>,
    /// Why each of the others that exist cannot be read.
    pub damaged: Vec<StoreError>,
}

impl Store {
    /// The first candidate that has a link now. All are read at once.
    pub async fn first_match<'a>(
        &self,
        candidates: Vec<Candidate<'a>>,
    ) -> Result<Option<(Link, Candidate<'a>)>> {
        let slots: Vec<_> = candidates.iter().map(|each| each.slot.clone()).collect();
        let Occupants { mut found, mut damaged } =
            self.occupants(&slots, &[Read::Consistent]).await?;
        if let Some(error) = damaged.pop() {
            return Err(error);
        }
        Ok(candidates.into_iter().find_map(|candidate| {
            let Occupant { link, until } = found.remove(&candidate.slot)?;
            (until.is_none() && candidate.accepts(&link)).then_some((link, candidate))
        }))
    }

    /// A link that is found may be a second out of date. That a slot is empty is always checked with a
    /// consistent read.
    pub async fn recent_occupants(&self, slots: &[Slot]) -> Result<Occupants> {
        self.occupants(slots, &[Read::Eventual, Read::Consistent]).await
    }

    async fn occupants(&self, slots: &[Slot], reads: &[Read]) -> Result<Occupants> {
        let mut items = self.read_in_turn(slots.iter().map(key_of).collect(), reads).await?;
        let mut occupants = Occupants::default();
        let mut wanted = Vec::new();
        for slot in slots {
            let Some(item) = items.get(&key_of(slot)) else { continue };
            match slot {
                Slot::Code(_) => wanted.push((slot, item.key.clone(), None)),
                // Until every alias has its pointer, a pointer may name one alias where there are two, so
                // it is not used.
                Slot::Spelling(_) if !self.is_backfilled().await? => {}
                Slot::Spelling(folded) => {
                    let Some(pointer) = occupants.unless_damaged(item.decode::<PointerItem>())?
                    else {
                        continue;
                    };
                    let until = pointer.ambiguous_since.map(time).transpose()?;
                    wanted.push((slot, link_item::key(&pointer.link(folded)), until));
                }
            }
        }
        let pointed_at =
            wanted.iter().map(|(_, key, _)| key).filter(|key| !items.contains_key(key));
        let pointed_at = pointed_at.cloned().collect();
        items.extend(self.read_in_turn(pointed_at, reads).await?);

        for (slot, key, until) in wanted {
            let Some(item) = items.get(&key) else { continue };
            if let Some(link) = occupants.unless_damaged(link_item::decode(item))? {
                occupants.found.insert(slot.clone(), Occupant { link, until });
            }
        }
        Ok(occupants)
    }

    /// Tries each kind of read in turn, on the keys that have not been found yet.
    async fn read_in_turn(
        &self,
        mut keys: BTreeSet<Key>,
        reads: &[Read],
    ) -> Result<BTreeMap<Key, Item>> {
        let mut items = BTreeMap::new();
        for &read in reads {
            for item in self.backend.get_many(Table::Links, keys.clone(), read).await? {
                keys.remove(&item.key);
                items.insert(item.key.clone(), item);
            }
        }
        Ok(items)
    }
}

impl Occupants {
    fn unless_damaged<T>(&mut self, decoded: Result<T>) -> Result<Option<T>> {
        match decoded {
            Err(error @ StoreError::Malformed(_)) => {
                self.damaged.push(error);
                Ok(None)
            }
            other => other.map(Some),
        }
    }
}

fn key_of(slot: &Slot) -> Key {
    match slot {
        Slot::Code(key) => link_item::key(key),
        Slot::Spelling(folded) => pointer_key(folded),
    }
}
