//! Undoes a domain that was verified by mistake.

use linnet_domain::{Action, DomainState, Host};
use linnet_store::Write;
use tracing::instrument;

use crate::{Caller, DomainName, Domains, ErrorKind, Result, ServiceError, boxed};

impl Domains {
    /// Forgets a host that never had a link, so that links may lead to it and anyone may claim it.
    #[instrument(name = "release_domain", skip_all)]
    #[boxed]
    pub async fn release(&self, caller: &Caller, name: &DomainName) -> Result<()> {
        caller.require_root("releasing a domain")?;
        let claim = self.own_claim(caller, name).await?;
        if claim.state == DomainState::Pending {
            let name = DomainName { revision: Some(claim.revision), ..name.clone() };
            return self.retire(caller, &name).await;
        }

        // The links that 0.1.0 made left no note, so they have to be looked for.
        if !claim.notes_use && !self.links.some_links_on(&claim).await?.is_empty() {
            return Err(used(&claim.host));
        }

        let entry = self.entry(caller, Action::DomainReleased, &claim);
        if self.store.release_domain(&claim, &entry).await? == Write::Done {
            Ok(())
        } else if self.store.claim(&claim.workspace, &claim.host).await?.as_ref() == Some(&claim) {
            Err(used(&claim.host))
        } else {
            Err(ServiceError::contended())
        }
    }
}

fn used(host: &Host) -> ServiceError {
    let reason = format!("{host} has had links, which may be printed, so it cannot be released");
    ErrorKind::DomainUsed.because(reason)
}
