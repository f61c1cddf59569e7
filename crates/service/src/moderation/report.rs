//! Anyone reports a link.

use linnet_domain::{AbuseReport, AddressHash, Host, Link, Lookup, Reason, Target};
use linnet_store::Write;
use tracing::instrument;

use crate::{ErrorKind, Moderation, Result, ServiceError, boxed, pauses};

impl Moderation {
    #[instrument(skip_all)]
    #[boxed]
    pub async fn report_abuse(
        &self,
        network: AddressHash,
        short_url: &str,
        reason: &str,
    ) -> Result<()> {
        // People paste the whole message that the link came in.
        let in_message = || Lookup::from_short_url(Target::found_in(short_url)?.as_str());
        let (host, lookup) =
            Lookup::from_short_url(short_url).or_else(in_message).ok_or_else(|| {
                ErrorKind::InvalidUrl
                    .on("short_url", "must be a short link, such as https://short.example/abc")
            })?;
        let reason = Reason::parse(reason, self.clock.now())?;
        self.rate_limits.admit_abuse_report(network).await?;

        let link = self.visited_link(host, &lookup).await?;
        let report = AbuseReport::new(&link, reason, &mut rand::rng());
        for pause in pauses() {
            if self.store.add_abuse_report(&report).await? == Write::Done {
                return Ok(());
            }
            tokio::time::sleep(pause).await;
        }
        Err(ServiceError::contended())
    }

    async fn visited_link(&self, host: Host, lookup: &Lookup) -> Result<Link> {
        let site = self.links.site(host.as_str()).await?;
        if site.is_none() && !self.domains.is_default_name(&host).await? {
            let reason = format!("is on {host}, which is not one of this service's domains");
            return Err(ErrorKind::InvalidUrl.on("short_url", reason));
        }
        self.links.visited(site.as_ref(), lookup).await?.ok_or_else(ServiceError::link_not_found)
    }
}
