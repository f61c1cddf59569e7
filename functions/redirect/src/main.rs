//! Answers visitors.

use jiff::SignedDuration;
use linnet_domain::{Clock, staleness};
use linnet_redirector::{ClickSource, Config, Lifetime, Redirector};
use linnet_runtime::aws::{self, CallTimeout};
use linnet_runtime::{Error, Front, HttpFunction, Metrics, logs, settings};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    logs::start_for_lambda();
    let front = Front::from_env()?;
    let sdk = aws::load_config(CallTimeout::VISITOR).await;
    let metrics = Metrics::embedded();
    let config = Config {
        store: aws::store(&sdk)?,
        home: aws::home_store(&sdk)?,
        clock: Clock::system(),
        base_url: settings::BASE_URL.required()?,
        click_source: ClickSource::from_env(&sdk, &metrics)?,
        cache_lifetime: Lifetime {
            fresh: staleness::FUNCTION_CACHE,
            grace: (settings::OUTAGE_GRACE_SECONDS.optional()?)
                .map_or(staleness::OUTAGE_GRACE, |seconds| {
                    SignedDuration::from_secs(seconds.into())
                }),
        },
        metrics,
        countries: None,
    };
    let store = config.store.clone();
    let redirector = Redirector::new(config);
    // Lambda gives a starting function more CPU, so the TLS handshake is quicker now than later.
    if let Err(error) = tokio::try_join!(store.denylist_revision(), redirector.is_base_branded()) {
        tracing::warn!(error = logs::with_causes(&error), "the store cannot be read yet");
    }
    HttpFunction::new(front, redirector.router()).run().await
}
