use std::sync::Arc;

use linnet_domain::{AddressHash, Clock, LinkId};
use linnet_store::{Allowance, Limited, Store};

use crate::{Caller, ErrorKind, Policy, Result};

const GUESSES_A_MINUTE: u32 = 10;
/// A sign-in takes two. Each makes the server call the provider.
const SIGN_ON_STEPS_A_MINUTE: u32 = 240;

/// Admits a request, or says when to come back.
#[derive(Clone)]
pub struct RateLimits {
    pub(crate) store: Store,
    pub(crate) clock: Clock,
    pub(crate) policy: Arc<Policy>,
}

impl RateLimits {
    pub(crate) async fn admit_anonymous_create(&self, network: AddressHash) -> Result<()> {
        self.admit(Limited::AnonymousCreates(network), self.policy.settings.rate_limit).await
    }

    pub(crate) async fn admit_abuse_report(&self, network: AddressHash) -> Result<()> {
        self.admit(Limited::AbuseReports(network), self.policy.settings.rate_limit).await
    }

    pub(crate) async fn admit_sign_on(&self, network: AddressHash) -> Result<()> {
        self.admit(Limited::SignOns(network), SIGN_ON_STEPS_A_MINUTE).await
    }

    pub(crate) async fn admit_guess(&self, link: &LinkId, network: AddressHash) -> Result<()> {
        self.admit(Limited::Guesses(link, network), GUESSES_A_MINUTE).await
    }

    /// Only wrong guesses count, so a whole office behind one address can give the right one.
    pub(crate) async fn forget_guesses(&self, link: &LinkId, network: AddressHash) -> Result<()> {
        Ok(self.store.renew_allowance(Limited::Guesses(link, network), self.clock.now()).await?)
    }

    pub(crate) async fn admit_write(&self, caller: &Caller) -> Result<()> {
        let Some(actor) = caller.actor() else { return Ok(()) };
        self.admit(Limited::KeyWrites(&actor), self.policy.settings.key_rate_limit).await
    }

    async fn admit(&self, limited: Limited<'_>, limit: u32) -> Result<()> {
        let what = match limited {
            _ if limit == 0 => return Ok(()),
            Limited::AnonymousCreates(_) => "links from one address",
            Limited::AbuseReports(_) => "reports from one address",
            Limited::SignOns(_) => "sign-in requests from one address",
            Limited::Guesses(..) => "wrong passwords from one address",
            Limited::KeyWrites(actor) if actor.as_str().contains('@') => "changes by one person",
            Limited::KeyWrites(_) => "write requests with one key",
        };
        match self.store.take_allowance(limited, limit, self.clock.now()).await? {
            Allowance::Granted => Ok(()),
            Allowance::Spent { renewed_in } => {
                let seconds = renewed_in.as_secs_f64().ceil() as u32;
                let reason =
                    format!("the limit is {limit} {what} a minute; try again in {seconds} s");
                Err(ErrorKind::RateLimited { seconds }.because(reason))
            }
        }
    }
}
