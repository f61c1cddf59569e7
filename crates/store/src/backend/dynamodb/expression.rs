//! Conditions and updates in DynamoDB's expression language.

use std::collections::HashMap;

use super::attributes::{self, AttributeMap, FORMAT, PARTITION_KEY};
use crate::StoreError;
use crate::backend::item::USUAL_FORMAT;
use crate::backend::{Attributes, Change, Test, Value, When};

/// The expressions of one change. Each is `None` where DynamoDB wants it left out.
#[derive(Default)]
pub struct Expressions {
    pub condition: Option<String>,
    pub update: Option<String>,
    /// Every name has a placeholder, since DynamoDB reserves hundreds of words.
    pub names: Option<HashMap<String, String>>,
    pub values: Option<AttributeMap>,
}

impl Expressions {
    pub fn of(change: &Change) -> Result<Self, StoreError> {
        let mut expressions = Self::default();
        expressions.condition = expressions.condition(change.when())?;
        expressions.update = expressions.update(change)?;
        Ok(expressions)
    }

    fn condition(&mut self, when: &When) -> Result<Option<String>, StoreError> {
        let absent = format!("attribute_not_exists({PARTITION_KEY})");
        Ok(Some(match when {
            When::Always => return Ok(None),
            When::Absent => absent,
            When::AbsentOr(test) => format!("{absent} OR {}", self.test(test)?),
            When::All(tests) => {
                let exists = Ok(format!("attribute_exists({PARTITION_KEY})"));
                let tests = std::iter::once(exists).chain(tests.iter().map(|test| self.test(test)));
                tests.collect::<Result<Vec<_>, _>>()?.join(" AND ")
            }
        }))
    }

    fn test(&mut self, test: &Test) -> Result<String, StoreError> {
        let (name, operator, value) = match test {
            Test::Lacks(name) => return Ok(format!("attribute_not_exists({})", self.name(name))),
            Test::Equals(name, value) => (name, '=', value.clone()),
            Test::Below(name, bound) => (name, '<', (*bound).into()),
            Test::Above(name, bound) => (name, '>', (*bound).into()),
            Test::Before(name, bound) => (name, '<', bound.as_str().into()),
        };
        Ok(format!("{} {operator} {}", self.name(name), self.value(&value)?))
    }

    fn update(&mut self, change: &Change) -> Result<Option<String>, StoreError> {
        let rest = match change {
            Change::Put(..) | Change::Delete(..) | Change::Check(..) => return Ok(None),
            Change::Increment(_, name, _) => {
                format!(" ADD {} {}", self.name(name), self.value(&1.into())?)
            }
            Change::Set(item, _) => (item.unpack::<Attributes>()?.iter())
                .map(|(name, value)| Ok(format!(", {} = {}", self.name(name), self.value(value)?)))
                .collect::<Result<_, StoreError>>()?,
        };
        // An item of a newer format must stay one.
        let format = self.value(&USUAL_FORMAT.into())?;
        Ok(Some(format!("SET {FORMAT} = if_not_exists({FORMAT}, {format}){rest}")))
    }

    fn name(&mut self, name: &str) -> String {
        let placeholder = format!("#{name}");
        self.names.get_or_insert_default().insert(placeholder.clone(), name.to_owned());
        placeholder
    }

    fn value(&mut self, value: &Value) -> Result<String, StoreError> {
        let values = self.values.get_or_insert_default();
        let placeholder = format!(":v{}", values.len());
        values.insert(placeholder.clone(), attributes::of_value(value)?);
        Ok(placeholder)
    }
}
