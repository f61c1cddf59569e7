//! Asks an OpenID Connect provider who someone is, by the code flow with PKCE.
//!
//! Each sign-in fetches all that it needs, and nothing is kept after it. So the provider may be down at any other
//! time, and may change its keys when it likes.

mod claims;
mod discovery;
mod flow;
mod transport;

use linnet_domain::{Issuer, Secret, SecretHash};
use std::error::Error;

pub use claims::Account;
pub use flow::{SignOnAttempt, SignOnOptions};

type Cause = Box<dyn Error + Send + Sync>;

/// The provider, and how Linnet is registered there.
#[derive(Clone, Debug)]
pub struct Provider {
    pub issuer: Issuer,
    pub client_id: String,
    /// A client that is registered as public has none.
    pub client_secret: Option<Secret>,
    /// The claim that lists a person's groups.
    pub groups_claim: String,
}

/// Each message is fit to show the person; sources are for the log.
#[derive(Debug, thiserror::Error)]
pub enum OidcError {
    #[error("the sign-on provider cannot be reached, or is not set up correctly; keys still work")]
    Unavailable(#[source] Cause),
    #[error(
        "the sign-on issuer is wrong: {address} answers {status}, and describes no provider; keys still work"
    )]
    NoProvider { address: String, status: u16, source: serde_json::Error },
    #[error(
        "the sign-on issuer is wrong: it is set to {given}, but the provider calls itself {name:?}; keys still work"
    )]
    WrongIssuer { given: Issuer, name: String },
    #[error("the sign-on provider's answer could not be accepted; try again")]
    Rejected(#[source] Cause),
    #[error("the sign-on provider gave no mail address for you")]
    NoEmail,
    #[error("the sign-on provider has not verified your mail address")]
    Unverified,
}

impl Provider {
    /// Differs for another provider, or another registration there.
    pub fn fingerprint(&self) -> SecretHash {
        Secret::offered(&format!("{} {}", self.issuer, self.client_id)).hash()
    }
}

impl OidcError {
    fn unavailable(cause: impl Into<Cause>) -> Self {
        Self::Unavailable(cause.into())
    }

    fn rejected(cause: impl Into<Cause>) -> Self {
        Self::Rejected(cause.into())
    }
}
