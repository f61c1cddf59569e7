use lambda_runtime::{LambdaEvent, service_fn};
use linnet_aggregate::Aggregator;
use linnet_archive::Archive;
use linnet_runtime::aws::{self, Patience};
use linnet_runtime::{Error, Metrics, logs, secrets, settings};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    logs::start_for_lambda();
    let sdk = aws::load_config(Patience::BACKGROUND).await;
    let aggregator = Aggregator {
        store: aws::store(&sdk)?,
        archive: Archive::at(&settings::ARCHIVE.required()?)?,
        hasher: secrets::visitor_hasher(&sdk).await?,
        base_url: settings::BASE_URL.required()?,
        metrics: Metrics::embedded(),
    };
    lambda_runtime::run(service_fn(async |event: LambdaEvent<_>| {
        aggregator.handle(&event.payload).await.map(drop).map_err(|error| logs::with_causes(&error))
    }))
    .await
}
