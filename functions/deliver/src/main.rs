//! Sends the webhooks' messages that are due, once a minute.

use jiff::SignedDuration;
use lambda_runtime::{LambdaEvent, service_fn};
use linnet_domain::Clock;
use linnet_lambda::Error;
use linnet_lambda::aws::{self, CallTimeout};
use linnet_outbound::Sender;
use linnet_runtime::logs;
use linnet_service::Deliverer;
use linnet_settings::{Settings, variables};
use serde::de::IgnoredAny;

/// With the longest wait for a receiver, it ends before the next run begins.
const TIME_FOR_A_RUN: SignedDuration = SignedDuration::from_secs(40);

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    logs::start_for_lambda();
    let deliverer = Deliverer {
        attempts: Default::default(),
        store: aws::store(&aws::load_config(CallTimeout::API).await)?,
        clock: Clock::system(),
        base_url: variables::BASE_URL.required()?,
        sender: Sender::new(Settings::from_env(&[])?.webhook_networks),
    };
    lambda_runtime::run(service_fn(async |_: LambdaEvent<IgnoredAny>| {
        let deadline = deliverer.clock.deadline_in(TIME_FOR_A_RUN);
        deliverer.deliver_all(&deadline).await.map_err(|error| logs::with_causes(&error))
    }))
    .await
}
