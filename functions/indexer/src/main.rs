//! Keeps the link index current. The links table's stream tells it of changes, and a schedule has it do the rest.

use jiff::SignedDuration;
use lambda_runtime::{LambdaEvent, service_fn};
use linnet_domain::Clock;
use linnet_index::Index;
use linnet_lambda::Error;
use linnet_lambda::aws::{self, CallTimeout};
use linnet_runtime::logs;
use linnet_settings::variables;
use linnet_store::StreamEvent;

/// No step is begun after this, so a run mostly ends before the next begins.
const TIME_FOR_A_RUN: SignedDuration = SignedDuration::from_secs(50);
/// Writing a large segment again costs some cents, so erasures wait for each other.
const PURGE_AFTER: SignedDuration = SignedDuration::from_hours(24);

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    logs::start_for_lambda();
    variables::INDEX_TABLE.required()?;
    let index = Index::new(aws::store(&aws::load_config(CallTimeout::BACKGROUND).await)?);
    lambda_runtime::run(service_fn(async |event: LambdaEvent<StreamEvent>| {
        let clock = Clock::system();
        let outcome = if event.payload.has_records() {
            index.take_stream(event.payload, clock.now()).await
        } else {
            index.run_upkeep(PURGE_AFTER, &clock.deadline_in(TIME_FOR_A_RUN)).await
        };
        outcome.map_err(|error| logs::with_causes(&error))
    }))
    .await
}
