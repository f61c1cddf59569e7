//! Finds the day that each click of a batch is counted in.

use std::collections::BTreeSet;

use foldhash::HashMap;
use jiff::Timestamp;
use linnet_domain::{Calendar, Day, Workspace};
use linnet_runtime::{Metric, logs};
use linnet_store::StoreError;

use crate::Aggregator;

/// Each workspace's calendar, read afresh for every batch. A change of time zone is stored before it
/// takes effect, so the calendar is always new enough for the batch's clicks.
#[derive(Default)]
pub struct Days(HashMap<Option<Workspace>, (Calendar, Option<Day>)>);

impl Days {
    pub async fn learn(
        &mut self,
        aggregator: &Aggregator,
        mut workspaces: BTreeSet<&Workspace>,
    ) -> Result<(), StoreError> {
        workspaces.retain(|&workspace| !self.0.contains_key(&Some(workspace.clone())));
        for (workspace, calendar) in aggregator.store.calendars(workspaces).await? {
            let calendar = match calendar {
                // A damaged item stays damaged. Failing the batch for it would stop this shard's counting
                // for good.
                Err(error @ StoreError::Malformed(_)) => {
                    tracing::error!(error = logs::with_causes(&error), %workspace, "a damaged time zone was taken as UTC");
                    aggregator.metrics.count(Metric::ItemsDamaged, 1);
                    Calendar::default()
                }
                calendar => calendar?,
            };
            self.0.insert(Some(workspace), (calendar, None));
        }
        Ok(())
    }

    /// Most clicks are in the same day as the one before.
    pub fn of(&mut self, workspace: Option<&Workspace>, at: Timestamp) -> Day {
        let (calendar, last) = self.0.entry(workspace.cloned()).or_default();
        let day = last.filter(|day| day.contains(at)).unwrap_or_else(|| calendar.day_of(at));
        *last.insert(day)
    }
}
