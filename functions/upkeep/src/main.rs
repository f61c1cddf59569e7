//! Does the work that no request asks for, on a schedule.

use jiff::SignedDuration;
use lambda_runtime::{LambdaEvent, service_fn};
use linnet_domain::Clock;
use linnet_runtime::aws::{self, CallTimeout};
use linnet_runtime::{Error, logs};
use serde::de::IgnoredAny;

/// It ends before the next run begins.
const TIME_FOR_A_RUN: SignedDuration = SignedDuration::from_mins(4);

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    logs::start_for_lambda();
    let store = aws::store(&aws::load_config(CallTimeout::BACKGROUND).await)?;
    lambda_runtime::run(service_fn(async |_: LambdaEvent<IgnoredAny>| {
        let is_done = store.backfill(&Clock::system(), TIME_FOR_A_RUN).await;
        is_done.map_err(|error| logs::with_causes(&error))
    }))
    .await
}
