use aws_sdk_dynamodb::Client;
use aws_sdk_dynamodb::operation::delete_item::DeleteItemError;
use aws_sdk_dynamodb::operation::put_item::PutItemError;
use aws_sdk_dynamodb::operation::transact_write_items::TransactWriteItemsError;
use aws_sdk_dynamodb::operation::update_item::UpdateItemError;
use aws_sdk_dynamodb::types::ReturnValuesOnConditionCheckFailure::AllOld;
use aws_sdk_dynamodb::types::{ConditionCheck, Delete, Put, TransactWriteItem, Update};

use super::attributes::{self, AttributeMap};
use super::expression::Expressions;
use super::{pause, pauses};
use crate::Result;
use crate::backend::{Change, Condition, FailedCondition, Item, Key};

enum Attempt {
    Done,
    Failed {
        change: usize,
        found: Option<AttributeMap>,
    },
    /// A transaction was in the way. The SDK does not retry these.
    Conflict,
}

/// The SDK's builders have these methods, but no trait for them.
macro_rules! conditional {
    ($builder:expr, $table:expr, $expressions:expr) => {
        ($builder.table_name($table).set_condition_expression($expressions.condition))
            .set_expression_attribute_names($expressions.names)
            .set_expression_attribute_values($expressions.values)
            .return_values_on_condition_check_failure(AllOld)
    };
}

/// A single put, update or plain delete goes without a transaction, at half the price.
pub async fn commit(
    client: &Client,
    table: &str,
    changes: &[Change],
) -> Result<Option<FailedCondition>> {
    let mut pauses = pauses();
    loop {
        let attempt = match changes {
            [only @ Change::Put(item, _)] => put(client, table, item, Expressions::of(only)?).await,
            [only @ (Change::Set(..) | Change::Add(..))] => {
                update(client, table, only.key(), Expressions::of(only)?).await
            }
            [Change::Delete(key, Condition::Always)] => delete(client, table, key).await,
            _ => transact(client, table, changes).await,
        };
        match attempt? {
            Attempt::Done => return Ok(None),
            Attempt::Failed { change, found } => {
                let found = found.filter(|map| !map.is_empty()).map(attributes::to_item);
                return Ok(Some(FailedCondition { change, found: found.transpose()? }));
            }
            Attempt::Conflict => pause(&mut pauses).await?,
        }
    }
}

async fn put(
    client: &Client,
    table: &str,
    item: &Item,
    expressions: Expressions,
) -> Result<Attempt> {
    let put = client.put_item().set_item(Some(attributes::of_item(item)?));
    let Err(error) = conditional!(put, table, expressions).send().await else {
        return Ok(Attempt::Done);
    };
    match error.as_service_error() {
        Some(PutItemError::ConditionalCheckFailedException(failed)) => {
            Ok(Attempt::Failed { change: 0, found: failed.item.clone() })
        }
        Some(PutItemError::TransactionConflictException(_)) => Ok(Attempt::Conflict),
        _ => Err(error.into()),
    }
}

async fn update(
    client: &Client,
    table: &str,
    key: &Key,
    expressions: Expressions,
) -> Result<Attempt> {
    let update = (client.update_item().set_key(Some(attributes::of_key(key.clone()))))
        .set_update_expression(expressions.update);
    let Err(error) = conditional!(update, table, expressions).send().await else {
        return Ok(Attempt::Done);
    };
    match error.as_service_error() {
        Some(UpdateItemError::ConditionalCheckFailedException(failed)) => {
            Ok(Attempt::Failed { change: 0, found: failed.item.clone() })
        }
        Some(UpdateItemError::TransactionConflictException(_)) => Ok(Attempt::Conflict),
        _ => Err(error.into()),
    }
}

async fn delete(client: &Client, table: &str, key: &Key) -> Result<Attempt> {
    let delete =
        client.delete_item().table_name(table).set_key(Some(attributes::of_key(key.clone())));
    let Err(error) = delete.send().await else { return Ok(Attempt::Done) };
    match error.as_service_error() {
        Some(DeleteItemError::TransactionConflictException(_)) => Ok(Attempt::Conflict),
        _ => Err(error.into()),
    }
}

async fn transact(client: &Client, table: &str, changes: &[Change]) -> Result<Attempt> {
    let parts = changes.iter().map(|change| part(table, change)).collect::<Result<_, _>>()?;
    let request = client.transact_write_items().set_transact_items(Some(parts));
    let Err(error) = request.send().await else { return Ok(Attempt::Done) };
    let Some(TransactWriteItemsError::TransactionCanceledException(cancelled)) =
        error.as_service_error()
    else {
        return Err(error.into());
    };
    let reasons = cancelled.cancellation_reasons();
    let first_with = |code: &str| reasons.iter().position(|reason| reason.code() == Some(code));
    // While another transaction is in the way, the conditions that did fail are not the whole story.
    if first_with("TransactionConflict").or(first_with("ThrottlingError")).is_some() {
        return Ok(Attempt::Conflict);
    }
    match first_with("ConditionalCheckFailed") {
        Some(change) => Ok(Attempt::Failed { change, found: reasons[change].item.clone() }),
        None => Err(error.into()),
    }
}

fn part(table: &str, change: &Change) -> Result<TransactWriteItem> {
    let part = TransactWriteItem::builder();
    let expressions = Expressions::of(change)?;
    let key = || Some(attributes::of_key(change.key().clone()));
    let part = match change {
        Change::Put(item, _) => {
            let put = Put::builder().set_item(Some(attributes::of_item(item)?));
            part.put(conditional!(put, table, expressions).build()?)
        }
        Change::Delete(..) => {
            part.delete(conditional!(Delete::builder().set_key(key()), table, expressions).build()?)
        }
        Change::Check(..) => {
            let check = ConditionCheck::builder().set_key(key());
            part.condition_check(conditional!(check, table, expressions).build()?)
        }
        Change::Set(..) | Change::Add(..) => {
            let update = Update::builder().set_key(key()).set_update_expression(expressions.update);
            part.update(conditional!(update, table, expressions).build()?)
        }
    };
    Ok(part.build())
}
