//! Conditions and updates in DynamoDB's expression language.

use std::collections::HashMap;

use super::attributes::{self, AttributeMap, FORMAT, PARTITION_KEY};
use crate::Result;
use crate::backend::item::USUAL_FORMAT;
use crate::backend::{Attributes, Change, Condition, Predicate, Value};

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
    pub fn of(change: &Change) -> Result<Self> {
        let mut expressions = Self::default();
        expressions.condition = expressions.condition(change.condition())?;
        expressions.update = expressions.update(change)?;
        Ok(expressions)
    }

    fn condition(&mut self, condition: &Condition) -> Result<Option<String>> {
        let absent = format!("attribute_not_exists({PARTITION_KEY})");
        Ok(Some(match condition {
            Condition::Always => return Ok(None),
            Condition::Absent => absent,
            Condition::AbsentOr(predicate) => format!("{absent} OR {}", self.predicate(predicate)?),
            Condition::All(predicates) => {
                let exists = Ok(format!("attribute_exists({PARTITION_KEY})"));
                let predicates = std::iter::once(exists)
                    .chain(predicates.iter().map(|predicate| self.predicate(predicate)));
                predicates.collect::<Result<Vec<_>, _>>()?.join(" AND ")
            }
        }))
    }

    fn predicate(&mut self, predicate: &Predicate) -> Result<String> {
        let (name, operator, value) = match predicate {
            Predicate::Lacks(name) => {
                return Ok(format!("attribute_not_exists({})", self.name(name)));
            }
            Predicate::Equals(name, value) => (name, '=', value.clone()),
            Predicate::Below(name, bound) => (name, '<', (*bound).into()),
            Predicate::Above(name, bound) => (name, '>', (*bound).into()),
            Predicate::Before(name, bound) => (name, '<', bound.as_str().into()),
        };
        Ok(format!("{} {operator} {}", self.name(name), self.value(&value)?))
    }

    fn update(&mut self, change: &Change) -> Result<Option<String>> {
        let (item, amounts) = match change {
            Change::Put(..) | Change::Delete(..) | Change::Check(..) => return Ok(None),
            Change::Add(item, amounts, _) => (item, amounts.as_slice()),
            Change::Set(item, _) => (item, [].as_slice()),
        };
        let mut rest: String = (item.unpack::<Attributes>()?.iter())
            .map(|(name, value)| Ok(format!(", {} = {}", self.name(name), self.value(value)?)))
            .collect::<Result<_>>()?;
        for (place, (name, amount)) in amounts.iter().enumerate() {
            let start = if place == 0 { " ADD" } else { "," };
            rest += &format!("{start} {} {}", self.name(name), self.value(&(*amount).into())?);
        }
        // An item of a newer format must stay one.
        let format = self.value(&USUAL_FORMAT.into())?;
        Ok(Some(format!("SET {FORMAT} = if_not_exists({FORMAT}, {format}){rest}")))
    }

    fn name(&mut self, name: &str) -> String {
        let placeholder = format!("#{name}");
        self.names.get_or_insert_default().insert(placeholder.clone(), name.to_owned());
        placeholder
    }

    fn value(&mut self, value: &Value) -> Result<String> {
        let values = self.values.get_or_insert_default();
        let placeholder = format!(":v{}", values.len());
        values.insert(placeholder.clone(), attributes::of_value(value)?);
        Ok(placeholder)
    }
}
