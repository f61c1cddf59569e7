//! A visitor sends the form that stands before a link.

use linnet_domain::{AddressHash, Brand, Link, Lookup, Status, pass};
use tracing::instrument;

use super::guesses::PlaceInLine;
use super::passwords;
use crate::{ErrorKind, Links, Result, boxed};

pub enum Unlocked {
    /// The visitor goes back to the link, with this added to the query if there is a pass.
    Onward(Option<String>),
    /// With the seconds to wait, if there have been too many guesses.
    Refused { link: Box<Link>, brand: Brand, wait: Option<u32> },
}

impl Links {
    /// Only the password is checked here. Whatever else stops a link, the redirect says so.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn unlock(
        &self,
        network: AddressHash,
        host_header: &str,
        path: &str,
        attempt: pass::Attempt,
        password: &str,
    ) -> Result<Unlocked> {
        let site = self.site(host_header).await?;
        let link = match Lookup::from_path(path) {
            Some(lookup) => self.visited(site.as_ref(), &lookup).await?,
            None => None,
        };
        let Some(link) = link.filter(|link| link.status(self.clock.now()) == Status::Active) else {
            return Ok(Unlocked::Onward(None));
        };
        let wait = match self.is_let_in(&link, network, password).await {
            Ok(true) => {
                return Ok(Unlocked::Onward(Some(pass::issue(&link, attempt, self.clock.now()))));
            }
            Ok(false) => None,
            Err(error) if let ErrorKind::RateLimited { seconds } = error.kind() => Some(seconds),
            Err(error) => return Err(error),
        };
        let mut brand = match site {
            Some(site) => site.settings.brand.clone(),
            None => self.store.default_domain().await?.settings.brand,
        };
        let help_host = brand.help_url.as_ref().and_then(|url| url.host());
        if let Some(host) = help_host
            && !self.store.entries_over(&host).await?.is_empty()
        {
            brand.help_url = None;
        }
        Ok(Unlocked::Refused { link: Box::new(link), brand, wait })
    }

    async fn is_let_in(&self, link: &Link, network: AddressHash, guess: &str) -> Result<bool> {
        let Some(hash) = &link.access.password else { return Ok(true) };
        let place = PlaceInLine::take(&link.id)?;
        self.rate_limits.admit_guess(&link.id, network).await?;
        let turn = place.turn().await;
        let is_right = passwords::matches(hash, guess).await?;
        drop(turn);
        if is_right {
            self.rate_limits.forget_guesses(&link.id, network).await?;
        }
        Ok(is_right)
    }
}
