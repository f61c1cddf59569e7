//! Work on many links, in which each link's outcome is its own.
//!
//! Each row is an ordinary change. It says what to add, remove or replace, and not what the result should be,
//! so a repeat is harmless and a colleague's edit is not overwritten.

pub mod edits;
mod erasures;
pub mod runs;
pub mod tags;
pub mod undo;

use std::collections::{BTreeMap, HashMap};

use futures_util::{StreamExt, stream};
use jiff::SignedDuration;

use linnet_domain::{Code, Link, Workspace};
use linnet_wire::RowName;

use crate::{Caller, Links, Result, ServiceError};

pub const MAX_BATCH_ROWS: usize = 1_000;
/// No row is begun after this, so the reply leaves before API Gateway gives up at 30 s.
const TIME_TO_BEGIN: SignedDuration = SignedDuration::from_secs(15);

/// For each row, in order. A row that could not even be read stays an `E`.
pub type Outcomes<T, E> = Vec<Result<Result<T>, E>>;

impl Links {
    /// Runs rows side by side, except that of two with a name in common, the earlier goes first.
    pub(crate) async fn run_rows<Row, T, E, Running: Future<Output = Result<T>>>(
        &self,
        rows: Vec<Result<Row, E>>,
        names_of: impl Fn(&Row) -> Vec<String>,
        run: impl Fn(Row) -> Running,
    ) -> Outcomes<T, E> {
        let mut waves = BTreeMap::<usize, Vec<_>>::new();
        let mut next_wave = HashMap::new();
        let mut outcomes = Vec::new();
        for (index, row) in rows.into_iter().enumerate() {
            outcomes.push(row.map(|row| {
                let names = names_of(&row);
                let wave =
                    names.iter().filter_map(|name| next_wave.get(name)).copied().max().unwrap_or(0);
                next_wave.extend(names.into_iter().map(|name| (name, wave + 1)));
                waves.entry(wave).or_default().push((index, row));
                Err(ServiceError::not_begun())
            }));
        }

        let deadline = &self.clock.deadline_in(TIME_TO_BEGIN);
        let run = &run;
        for wave in waves.into_values() {
            // Begun as they are needed: each future is large.
            let running = stream::iter(wave).map(|(index, row)| async move {
                (
                    index,
                    if deadline.has_passed() {
                        Err(ServiceError::not_begun())
                    } else {
                        run(row).await
                    },
                )
            });
            let finished: Vec<_> =
                running.buffer_unordered(self.store.writes_at_once()).collect().await;
            finished.into_iter().for_each(|(index, outcome)| outcomes[index] = Ok(outcome));
        }
        outcomes
    }

    /// `workspace` is the caller's own, or the one that root has named.
    async fn link_of_row(
        &self,
        caller: &Caller,
        workspace: Option<&Workspace>,
        name: RowName,
    ) -> Result<Link> {
        let name = self.resolve_name(caller, workspace.map(Workspace::as_str), name).await?;
        let link = self.reachable(caller, &name).await?;
        let is_elsewhere = workspace.is_some() && link.workspace.as_ref() != workspace;
        if is_elsewhere { Err(ServiceError::link_not_found()) } else { Ok(link) }
    }
}

/// For [`Links::run_rows`].
fn names_in(name: &RowName) -> Vec<String> {
    let code = name.code.iter().filter_map(|code| code.parse::<Code>().ok());
    code.map(|code| code.to_string())
        .chain(name.external_id.iter().map(|id| format!("#{id}")))
        .collect()
}

pub(crate) fn check_size<T>(rows: &[T]) -> Result<()> {
    (rows.len() <= MAX_BATCH_ROWS)
        .then_some(())
        .ok_or_else(|| ServiceError::too_many("links", MAX_BATCH_ROWS))
}
