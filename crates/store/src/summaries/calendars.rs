//! The time zones that each workspace has had.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use linnet_domain::{Calendar, Workspace, ZoneChange};
use serde::{Deserialize, Serialize};

use crate::backend::{Change, Condition, Item, Key, Read, Table};
use crate::{Result, Store, StoreError, Write};

#[derive(Serialize, Deserialize)]
struct CalendarItem {
    /// Changes are only ever added, so this is their number.
    rev: u64,
    changes: Vec<ChangeItem>,
}

#[derive(Serialize, Deserialize)]
struct ChangeItem {
    /// In epoch seconds.
    since: i64,
    zone: String,
}

impl Store {
    pub async fn calendar(&self, workspace: &Workspace) -> Result<Calendar> {
        let item = self.backend.get(Table::Links, key(workspace), Read::Consistent).await?;
        item.as_ref().map_or(Ok(Calendar::default()), decode)
    }

    /// One for each workspace, as it is now. One that is damaged is an error of its own.
    pub async fn calendars(
        &self,
        workspaces: BTreeSet<&Workspace>,
    ) -> Result<Vec<(Workspace, Result<Calendar>)>> {
        let keys = workspaces.iter().map(|workspace| key(workspace)).collect();
        let items = self.backend.get_many(Table::Links, keys, Read::Consistent).await?;
        let items: HashMap<_, _> = items.iter().map(|item| (&item.key, item)).collect();
        let calendar =
            |workspace| items.get(&key(workspace)).copied().map_or(Ok(Calendar::default()), decode);
        Ok(workspaces
            .into_iter()
            .map(|workspace| (workspace.clone(), calendar(workspace)))
            .collect())
    }

    /// Stores a calendar that has one change more than the one that was read, unless another came first.
    pub async fn extend_calendar(
        &self,
        workspace: &Workspace,
        calendar: &Calendar,
    ) -> Result<Write> {
        let changes = calendar.changes.iter().map(|ZoneChange { since, zone }| ChangeItem {
            since: since.as_second(),
            zone: zone.iana_name().unwrap_or("UTC").to_owned(),
        });
        let fields =
            CalendarItem { rev: calendar.changes.len() as u64, changes: changes.collect() };
        let unchanged = Condition::unchanged(fields.rev.saturating_sub(1));
        self.commit(vec![Change::Put(Item::new(key(workspace), &fields)?, unchanged)]).await
    }
}

fn key(workspace: &Workspace) -> Key {
    Key::new(format!("calendar#{workspace}"), "calendar")
}

fn decode(item: &Item) -> Result<Calendar> {
    let change = |ChangeItem { since, zone }| {
        Ok(ZoneChange { since: Timestamp::from_second(since)?, zone: TimeZone::get(&zone)? })
    };
    let changes = item.decode::<CalendarItem>()?.changes.into_iter().map(change);
    Ok(Calendar {
        changes: changes.collect::<Result<_, jiff::Error>>().map_err(StoreError::malformed)?,
    })
}
