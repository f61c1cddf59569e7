//! Counts the clicks on the stream or, on a schedule, those in CloudFront's log files.

use std::sync::Arc;

use jiff::SignedDuration;
use lambda_runtime::{LambdaEvent, service_fn};
use linnet_aggregator::{Aggregator, KinesisEvent, KinesisRecord, LineCounter, LogFiles};
use linnet_lambda::aws::{self, CallTimeout};
use linnet_lambda::{Error, secrets};
use linnet_runtime::logs;
use linnet_settings::variables;
use serde::Deserialize;

/// It leaves time to finish the files that it has begun.
const TIME_FOR_A_RUN: SignedDuration = SignedDuration::from_mins(3);

/// The schedule's event has no records. While the source is being changed, either kind can come.
#[derive(Deserialize)]
struct Event {
    #[serde(rename = "Records")]
    records: Option<Vec<KinesisRecord>>,
}

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    logs::start_for_lambda();
    let sdk = aws::load_config(CallTimeout::BACKGROUND).await;
    let store = aws::store(&sdk)?;
    let aggregator = Aggregator::on_lambda(store.clone(), &variables::ARCHIVE.required()?)?;
    let base_url = variables::BASE_URL.required()?;
    let bucket = variables::LOG_BUCKET
        .optional()?
        .as_deref()
        .map(linnet_archive::open_bucket)
        .transpose()?
        .map(Arc::new);
    // A secret that cannot be had stops the function at start.
    secrets::visitor_hasher(&sdk, &store).await?;

    let count = async |records: Option<Vec<KinesisRecord>>| {
        // It is read for each run, since a restore replaces it.
        let hasher = secrets::visitor_hasher(&sdk, &store).await?;
        let counter =
            LineCounter { aggregator: aggregator.clone(), hasher, base_url: base_url.clone() };
        match (records, bucket.clone()) {
            (Some(records), _) => counter.count_records(&KinesisEvent { records }).await?,
            (None, Some(bucket)) => {
                LogFiles { bucket, counter }
                    .count(&aggregator.clock.deadline_in(TIME_FOR_A_RUN))
                    .await?;
            }
            (None, None) => {}
        }
        Ok::<_, Error>(())
    };
    lambda_runtime::run(service_fn(async |event: LambdaEvent<Event>| {
        count(event.payload.records).await.map_err(|error| logs::with_causes(&*error))
    }))
    .await
}
