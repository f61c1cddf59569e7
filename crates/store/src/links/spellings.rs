//! An alias that is not in its folded form leaves a pointer there, which finds it by any spelling.

use jiff::Timestamp;
use linnet_domain::{Code, Link, LinkKey, SecretHash};
use serde::{Deserialize, Serialize};

use super::link_item;
use crate::backend::{Attributes, Change, Item, Key, Read, Table, When};
use crate::{Inserted, RequestName, Store, StoreError};

#[derive(Serialize, Deserialize)]
pub(super) struct PointerItem {
    /// The first alias that came.
    pub code: String,
    /// When a second came. From then on, the pointer means neither.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ambiguous_since: Option<i64>,
}

/// The links that hold an alias's other spellings.
#[derive(Default)]
pub struct Spellings {
    /// The link whose code is the folded form.
    pub folded: Option<Link>,
    /// The first alias that had any other form.
    pub first: Option<Link>,
}

impl Store {
    pub async fn spellings_of(&self, alias: &LinkKey) -> Result<Spellings, StoreError> {
        let (folded, mut spellings) = (folded(alias), Spellings::default());
        let keys = [pointer_key(&folded), link_item::key(&folded)];
        for item in self.backend.get_many(Table::Links, keys.into(), Read::Consistent).await? {
            if item.key == pointer_key(&folded) {
                spellings.first = self.link(&item.decode::<PointerItem>()?.link(&folded)).await?;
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
    ) -> Result<Inserted, StoreError> {
        let folded = folded(&link.key);
        let is_absent = |key| Change::Check(key, When::Absent);
        let mut changes = Vec::new();
        if folded == link.key {
            changes.extend(known.first.is_none().then(|| is_absent(pointer_key(&folded))));
        } else {
            changes.push(if known.first.is_none() {
                point_at(link)?
            } else {
                make_ambiguous(link)?
            });
            changes.extend(known.folded.is_none().then(|| is_absent(link_item::key(&folded))));
        }
        self.insert_with(link, names, changes).await
    }

    /// For an alias that was stored without a pointer. Doing it again changes nothing.
    pub(super) async fn add_pointer(&self, alias: &Link) -> Result<(), StoreError> {
        let failed = self.backend.commit(Table::Links, vec![point_at(alias)?]).await?;
        match failed.and_then(|failed| failed.found) {
            Some(other) if !other.has("code", alias.key.code.as_str()) => {
                self.commit(vec![make_ambiguous(alias)?]).await.map(drop)
            }
            _ => Ok(()),
        }
    }
}

impl PointerItem {
    pub fn link(&self, folded: &LinkKey) -> LinkKey {
        LinkKey { domain: folded.domain.clone(), code: Code::from_stored(&self.code) }
    }
}

pub(super) fn pointer_key(folded: &LinkKey) -> Key {
    Key { sort: "spelling".to_owned(), ..link_item::key(folded) }
}

fn folded(alias: &LinkKey) -> LinkKey {
    LinkKey { domain: alias.domain.clone(), code: alias.code.folded() }
}

fn point_at(alias: &Link) -> Result<Change, StoreError> {
    let pointer = PointerItem { code: alias.key.code.to_string(), ambiguous_since: None };
    Ok(Change::Put(Item::new(pointer_key(&folded(&alias.key)), &pointer)?, When::Absent))
}

fn make_ambiguous(alias: &Link) -> Result<Change, StoreError> {
    let since = Timestamp::as_millisecond(alias.stored_at);
    let attributes = Attributes::from([("ambiguous_since".to_owned(), since.into())]);
    Ok(Change::Set(Item::new(pointer_key(&folded(&alias.key)), &attributes)?, When::Always))
}
