//! Sends one message in the [Standard Webhooks](https://www.standardwebhooks.com) format, to a receiver that is allowed.

mod signature;

use std::time::Duration;

use jiff::Timestamp;
use linnet_domain::{Networks, Webhook};
use reqwest::header::CONTENT_TYPE;
use url::Url;

use crate::ReceiverError;
use crate::guard::{Clients, Purpose, causes};

const TIMEOUT: Duration = Duration::from_secs(15);

#[derive(Clone, Debug)]
pub struct Sender(Clients);

/// Why no answer came. None of these names the receiver's address, whose path may be a secret.
#[derive(Debug, thiserror::Error)]
pub enum SendError {
    #[error("the receiver's address {0}")]
    Refused(#[from] ReceiverError),
    #[error("no answer came within {} seconds", TIMEOUT.as_secs())]
    Timeout,
    #[error("the connection failed: {0}")]
    Connection(String),
    #[error("the webhook's secret is damaged")]
    Secret,
}

impl Sender {
    /// `networks` are where receivers may be besides the public internet.
    pub fn new(networks: Networks) -> Self {
        Self(Clients::new(networks, Purpose::Webhooks))
    }

    /// Reads the address of a new receiver. It is judged again at every connection, since DNS can change.
    pub async fn admit(&self, text: &str) -> Result<Url, ReceiverError> {
        self.0.guard.admit(text).await
    }

    /// Returns the answer's status. Its body is never read.
    pub async fn send(&self, webhook: &Webhook, id: &str, body: String) -> Result<u16, SendError> {
        let client = self.0.get(self.0.guard.check(&webhook.url)?)?;
        // The receiver compares it with its own clock.
        let second = Timestamp::now().as_second();
        let signature =
            webhook.signing_key().and_then(|key| signature::sign(&key, id, second, &body));
        let request = (client.post(webhook.url.clone()).header(CONTENT_TYPE, "application/json"))
            .header("webhook-id", id)
            .header("webhook-timestamp", second)
            .header("webhook-signature", signature.ok_or(SendError::Secret)?);
        Ok(request.body(body).timeout(TIMEOUT).send().await?.status().as_u16())
    }
}

impl From<reqwest::Error> for SendError {
    fn from(error: reqwest::Error) -> Self {
        let error = error.without_url();
        let first_cause = causes(&error).last().unwrap_or(&error);
        match first_cause.downcast_ref::<ReceiverError>() {
            Some(&refusal) => Self::Refused(refusal),
            None if error.is_timeout() => Self::Timeout,
            None => Self::Connection(first_cause.to_string()),
        }
    }
}
