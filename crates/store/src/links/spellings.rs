//! Finds an alias in any letter case. An alias with capitals, such as `Menu`, gets a small item under its
//! lower-case form, `menu`. That item is its *pointer*.

use linnet_domain::{Code, Link, LinkKey, SecretHash};
use serde::{Deserialize, Serialize};

use super::link_item;
use crate::backend::item::is_default;
use crate::backend::{Change, Condition, Item, Key, Read, Table};
use crate::{Inserted, Notices, RequestName, Result, Store, Write};

/// Past this, a pointer no longer knows all of its aliases, and stays as it is for good.
const MAX_OTHERS: usize = 100;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct PointerItem {
    rev: u64,
    /// The first alias that came.
    code: String,
    /// When a second spelling was stored. From then on the pointer is ambiguous, and finds neither.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ambiguous_since: Option<i64>,
    #[serde(default, skip_serializing_if = "is_default")]
    others: Vec<String>,
}

/// The links that hold an alias's other spellings.
#[derive(Default)]
pub struct Spellings {
    /// The link whose code is the folded form.
    pub folded: Option<Link>,
    /// The first alias that had any other form.
    pub first: Option<Link>,
    pointer: Option<PointerItem>,
}

impl Store {
    pub async fn spellings_of(&self, alias: &LinkKey) -> Result<Spellings> {
        let folded = folded(alias);
        let mut spellings = Spellings::default();
        let keys = [pointer_key(&folded), link_item::key(&folded)];
        for item in self.backend.get_many(Table::Links, keys.into(), Read::Consistent).await? {
            if item.key == pointer_key(&folded) {
                let pointer: PointerItem = item.decode()?;
                spellings.first = self.link(&pointer.link(&folded)).await?;
                spellings.pointer = Some(pointer);
            } else {
                spellings.folded = Some(link_item::decode(&item)?);
            }
        }
        Ok(spellings)
    }

    /// As [`Self::insert_link`], on condition that no spelling has come since `known` was read.
    pub async fn insert_alias(
        &self,
        link: &Link,
        names: &[(RequestName<'_>, SecretHash)],
        known: &Spellings,
        notices: &Notices,
    ) -> Result<Inserted> {
        let folded = folded(&link.key);
        let is_absent = |key| Change::Check(key, Condition::Absent);
        let mut changes = Vec::new();
        if folded == link.key {
            changes.extend(known.pointer.is_none().then(|| is_absent(pointer_key(&folded))));
        } else {
            changes.extend(add_to(known.pointer.clone(), link)?);
            changes.extend(known.folded.is_none().then(|| is_absent(link_item::key(&folded))));
        }
        self.insert_with(link, names, changes, notices).await
    }

    /// For an alias that was stored without a pointer. Doing it again changes nothing.
    pub(super) async fn add_pointer(&self, alias: &Link) -> Result<()> {
        while let Some(change) = add_to(self.pointer_of(alias).await?, alias)?
            && self.commit(vec![change]).await? == Write::Lost
        {}
        Ok(())
    }

    /// The write that takes an alias out of its pointer, as if it had never come.
    pub(super) async fn release_spelling(&self, alias: &Link) -> Result<Option<Change>> {
        let code = alias.key.code.as_str();
        let pointer = self.pointer_of(alias).await?;
        let Some(mut pointer) =
            pointer.filter(|each| each.has(code) && each.others.len() < MAX_OTHERS)
        else {
            return Ok(None);
        };
        pointer.others.retain(|other| other != code);
        if pointer.code == code && pointer.others.is_empty() {
            let key = pointer_key(&folded(&alias.key));
            return Ok(Some(Change::Delete(key, Condition::unchanged(pointer.rev))));
        } else if pointer.code == code {
            pointer.code = pointer.others.remove(0);
        }
        pointer.ambiguous_since = pointer.ambiguous_since.filter(|_| !pointer.others.is_empty());
        pointer.write(alias).map(Some)
    }

    async fn pointer_of(&self, alias: &Link) -> Result<Option<PointerItem>> {
        self.get(pointer_key(&folded(&alias.key)), Read::Consistent).await
    }
}

impl PointerItem {
    pub fn link(&self, folded: &LinkKey) -> LinkKey {
        LinkKey { domain: folded.domain.clone(), code: Code::from_stored(&self.code) }
    }

    fn has(&self, code: &str) -> bool {
        self.code == code || self.others.iter().any(|other| other == code)
    }

    fn write(self, alias: &Link) -> Result<Change> {
        let key = pointer_key(&folded(&alias.key));
        let unchanged = Condition::unchanged(self.rev);
        Ok(Change::Put(Item::new(key, &Self { rev: self.rev + 1, ..self })?, unchanged))
    }
}

pub(super) fn pointer_key(folded: &LinkKey) -> Key {
    Key { sort: "spelling".to_owned(), ..link_item::key(folded) }
}

fn folded(alias: &LinkKey) -> LinkKey {
    LinkKey { domain: alias.domain.clone(), code: alias.code.folded() }
}

/// `None` if the pointer needs no change.
fn add_to(pointer: Option<PointerItem>, alias: &Link) -> Result<Option<Change>> {
    let code = alias.key.code.to_string();
    let pointer = match pointer {
        None => PointerItem { rev: 0, code, ambiguous_since: None, others: Vec::new() },
        Some(pointer) if pointer.has(&code) || pointer.others.len() >= MAX_OTHERS => {
            return Ok(None);
        }
        Some(mut pointer) => {
            pointer.ambiguous_since.get_or_insert(alias.origin.stored_at.as_millisecond());
            pointer.others.push(code);
            pointer
        }
    };
    pointer.write(alias).map(Some)
}
