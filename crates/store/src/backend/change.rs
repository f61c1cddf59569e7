//! Writes, and the conditions that they are made on.

use super::item::REVISION;
use super::{Attributes, Item, Key, Value};
use crate::Result;

#[derive(Clone)]
pub enum Change {
    Put(Item, Condition),
    Delete(Key, Condition),
    /// Sets these attributes and leaves the others, making the item if need be.
    Set(Item, Condition),
    /// As `Set`, and adds to these numbers, making them too if need be.
    Add(Item, Vec<(String, i64)>, Condition),
    /// Changes nothing, but makes the commit depend on this item too.
    Check(Key, Condition),
}

#[derive(Clone)]
pub enum Condition {
    Always,
    Absent,
    /// The item exists, and meets every one.
    All(Vec<Predicate>),
    AbsentOr(Predicate),
}

/// Each names an attribute. A comparison fails if the item lacks it.
#[derive(Clone)]
pub enum Predicate {
    Lacks(&'static str),
    Equals(&'static str, Value),
    Below(&'static str, i64),
    Above(&'static str, i64),
    /// A text whose bytes sort before these.
    Before(&'static str, String),
}

/// The first change whose condition failed. Nothing was written.
#[derive(Debug, PartialEq)]
pub struct FailedCondition {
    pub change: usize,
    /// The item as it is.
    pub found: Option<Item>,
}

impl Change {
    pub fn put(item: Item) -> Self {
        Self::Put(item, Condition::Always)
    }

    pub fn delete(key: Key) -> Self {
        Self::Delete(key, Condition::Always)
    }

    pub fn increment(item: Item, name: &str, condition: Condition) -> Self {
        Self::Add(item, vec![(name.to_owned(), 1)], condition)
    }

    pub fn key(&self) -> &Key {
        match self {
            Self::Put(item, _) | Self::Set(item, _) | Self::Add(item, ..) => &item.key,
            Self::Delete(key, _) | Self::Check(key, _) => key,
        }
    }

    pub fn condition(&self) -> &Condition {
        let (Self::Put(_, condition)
        | Self::Delete(_, condition)
        | Self::Set(_, condition)
        | Self::Check(_, condition)
        | Self::Add(.., condition)) = self;
        condition
    }

    /// What this makes of an item, for a backend that cannot work it out itself. `None` is no item.
    pub fn applied_to(self, old: Option<Item>) -> Result<Option<Item>> {
        let (key, changed) = match self {
            Self::Put(item, _) => return Ok(Some(item)),
            Self::Delete(..) => return Ok(None),
            Self::Check(..) => return Ok(old),
            Self::Set(item, _) => (item.key.clone(), item.unpack()?),
            Self::Add(item, amounts, _) => {
                let mut attributes: Attributes = item.unpack()?;
                for (name, amount) in amounts {
                    let number = old.as_ref().and_then(|old| old.attribute(&name)?.as_i64());
                    attributes.insert(name, number.unwrap_or(0).saturating_add(amount).into());
                }
                (item.key, attributes)
            }
        };
        let Some(old) = old else { return Item::new(key, &changed).map(Some) };
        let mut attributes: Attributes = old.unpack()?;
        attributes.extend(changed);
        Ok(Some(Item { format: old.format, ..Item::new(key, &attributes)? }))
    }
}

impl Condition {
    /// The item is still at the revision that was read. At 0, it does not exist.
    pub fn unchanged(revision: u64) -> Self {
        match revision {
            0 => Self::Absent,
            _ => Self::All(vec![Predicate::Equals(REVISION, revision.into())]),
        }
    }

    pub fn holds_for(&self, item: Option<&Item>) -> bool {
        match self {
            Self::Always => true,
            Self::Absent => item.is_none(),
            Self::All(predicates) => {
                item.is_some_and(|item| predicates.iter().all(|predicate| predicate.passes(item)))
            }
            Self::AbsentOr(predicate) => item.is_none_or(|item| predicate.passes(item)),
        }
    }
}

impl Predicate {
    fn passes(&self, item: &Item) -> bool {
        let number = |name| item.attribute(name)?.as_i64();
        match *self {
            Self::Lacks(name) => item.attribute(name).is_none(),
            Self::Equals(name, ref value) => item.attribute(name).as_ref() == Some(value),
            Self::Below(name, bound) => number(name).is_some_and(|number| number < bound),
            Self::Above(name, bound) => number(name).is_some_and(|number| number > bound),
            Self::Before(name, ref bound) => item.text(name).is_some_and(|text| text < *bound),
        }
    }
}
