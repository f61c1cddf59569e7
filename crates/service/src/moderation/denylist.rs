use linnet_domain::{Host, Page};

use crate::{Caller, Moderation, ServiceError, parse_cursor};

const ACTION: &str = "the denylist";
/// About 50 transactions, which leaves a function plenty of its time.
const MAX_HOSTS: usize = 5_000;

impl Moderation {
    /// Adds all the hosts, or none if one is malformed. Returns how many different ones there were.
    pub async fn deny_hosts(
        &self,
        caller: &Caller,
        hosts: &[String],
    ) -> Result<usize, ServiceError> {
        caller.require_root(ACTION)?;
        if hosts.len() > MAX_HOSTS {
            return Err(ServiceError::TooMany("hosts", MAX_HOSTS));
        }
        let hosts = hosts.iter().map(|host| parse(host)).collect::<Result<_, _>>()?;
        self.store.deny(&hosts).await?;
        Ok(hosts.len())
    }

    /// Removes one entry. A parent's entry would still cover the host.
    pub async fn allow_host(&self, caller: &Caller, host: &str) -> Result<(), ServiceError> {
        caller.require_root(ACTION)?;
        Ok(self.store.allow(&parse(host)?).await?)
    }

    pub async fn denied_hosts(
        &self,
        caller: &Caller,
        cursor: Option<&str>,
    ) -> Result<Page<Host>, ServiceError> {
        caller.require_root(ACTION)?;
        Ok(self.store.denied_hosts(parse_cursor(cursor)?.as_ref()).await?)
    }
}

fn parse(text: &str) -> Result<Host, ServiceError> {
    Host::parse_listed(text)
        .map_err(|error| ServiceError::ListedHost(text.chars().take(100).collect(), error))
}
