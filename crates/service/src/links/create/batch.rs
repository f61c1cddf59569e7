use std::collections::{BTreeMap, HashMap};

use futures_util::{FutureExt, StreamExt, stream};
use jiff::{SignedDuration, Timestamp};
use linnet_domain::{Code, Role};

use crate::{Caller, Created, Idempotency, Links, NewLink, ServiceError};

pub const MAX_BATCH_ROWS: usize = 1_000;
/// No row is begun after this, so the reply leaves before API Gateway gives up at 30 s.
const TIME_TO_BEGIN: SignedDuration = SignedDuration::from_secs(15);

#[derive(Debug)]
pub struct BatchOptions {
    pub workspace: Option<String>,
    pub idempotency: Option<Idempotency>,
    /// Say what each row would get if it came alone, and write nothing.
    pub dry_run: bool,
}

type Outcome = Result<Created, ServiceError>;

impl Links {
    /// Gives each row its own outcome, in order. A row that could not even be read stays an `E`.
    pub async fn create_many<E: Send + Sync>(
        &self,
        caller: &Caller,
        BatchOptions { workspace, idempotency, dry_run }: BatchOptions,
        rows: Vec<Result<NewLink, E>>,
    ) -> Result<Vec<Result<Outcome, E>>, ServiceError> {
        let workspace =
            caller.scope(Role::Write, workspace.as_deref(), "a batch")?.unwrap_or_default();
        if rows.len() > MAX_BATCH_ROWS {
            return Err(ServiceError::TooMany("links", MAX_BATCH_ROWS));
        }
        if !dry_run {
            self.rate_limits.admit_write(caller).await?;
            if let Some(Idempotency { key, body }) = idempotency
                && !self.store.claim_batch(&workspace, &key, body, self.clock.now()).await?
            {
                return Err(ServiceError::IdempotencyKeyUsed);
            }
        }

        let (began, mut outcomes) = (self.clock.now(), HashMap::new());
        for wave in waves(&rows) {
            // Begun as they are needed: each future is large.
            let creates = stream::iter(0..wave.len()).map(|place| {
                let (index, new) = wave[place];
                self.create_row(caller, new, began, dry_run).map(move |outcome| (index, outcome))
            });
            outcomes.extend(
                creates.buffer_unordered(self.store.writes_at_once()).collect::<Vec<_>>().await,
            );
        }
        let mut outcome_of = |index| outcomes.remove(&index).unwrap_or(Err(ServiceError::NotBegun));
        Ok(rows
            .into_iter()
            .enumerate()
            .map(|(index, row)| row.map(|_| outcome_of(index)))
            .collect())
    }

    async fn create_row(
        &self,
        caller: &Caller,
        new: &NewLink,
        began: Timestamp,
        dry_run: bool,
    ) -> Outcome {
        if self.clock.now().duration_since(began) > TIME_TO_BEGIN {
            return Err(ServiceError::NotBegun);
        }
        let draft = self.authorised_draft(caller, new).await?;
        if dry_run {
            self.rehearse_draft(new, draft).await
        } else {
            self.store_draft(caller, new, draft).await
        }
    }
}

/// Groups rows that can run at once. Of two with the same alias or external id, the earlier goes first.
fn waves<E>(rows: &[Result<NewLink, E>]) -> Vec<Vec<(usize, &NewLink)>> {
    let (mut waves, mut next_wave) = (BTreeMap::<usize, Vec<_>>::new(), HashMap::new());
    for (index, new) in
        rows.iter().enumerate().filter_map(|(index, row)| Some((index, row.as_ref().ok()?)))
    {
        let names = [
            new.request
                .alias
                .as_deref()
                .and_then(|alias| Some(alias.parse::<Code>().ok()?.folded().to_string())),
            new.request.external_id.as_ref().map(|id| format!("#{id}")),
        ];
        let wave = names
            .iter()
            .flatten()
            .filter_map(|name| next_wave.get(name))
            .copied()
            .max()
            .unwrap_or(0);
        next_wave.extend(names.into_iter().flatten().map(|name| (name, wave + 1)));
        waves.entry(wave).or_default().push((index, new));
    }
    waves.into_values().collect()
}
