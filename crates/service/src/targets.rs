use std::sync::Arc;

use linnet_domain::{Link, Schemes, Target, TargetError};
use linnet_store::Store;

use crate::{ErrorKind, Policy, Result};

/// An edit's history holds the old targets and the new in one item.
const MAX_TARGET_BYTES: usize = 64_000;

/// A target with the name of the field that it came in.
pub(crate) type Named<'a> = (String, &'a Target);

/// The checks that every target passes, wherever it is given.
#[derive(Clone)]
pub struct Targets {
    pub(crate) store: Store,
    pub(crate) policy: Arc<Policy>,
}

impl Targets {
    pub(crate) fn parse(&self, field: &str, text: &str) -> Result<Target> {
        self.parse_with(field, text, &self.policy.settings.schemes)
    }

    /// For an address that must be http or https, whatever the operator lists.
    pub(crate) fn parse_web(&self, field: &str, text: &str) -> Result<Target> {
        self.parse_with(field, text, Schemes::NONE)
    }

    /// Checks all of a link's targets together.
    pub(crate) async fn screen_link(&self, link: &Link) -> Result<()> {
        if link.target_bytes() > MAX_TARGET_BYTES {
            return Err(ErrorKind::InvalidUrl.because(format!(
                "a link's targets may have at most {MAX_TARGET_BYTES} bytes together"
            )));
        }
        self.screen(link.named_targets().collect()).await
    }

    /// The checks that need the store: denied hosts, and branded domains, where a link could loop.
    pub(crate) async fn screen(&self, targets: Vec<Named<'_>>) -> Result<()> {
        let screening = self
            .store
            .screen(&targets.iter().filter_map(|(_, target)| target.host()).collect())
            .await?;
        for (field, target) in targets {
            let Some(host) = target.host() else { continue };
            if let Some(listed) = screening.denial(&host) {
                return Err(ErrorKind::HostDenied.on(field, TargetError::Denied(listed)));
            }
            let is_ours = |host| {
                screening.domains.contains_key(&host)
                    || self.policy.settings.other_hosts.contains(&host)
            };
            if target.is_web() && host.and_without_www().any(is_ours) {
                return Err(ErrorKind::InvalidUrl.on(field, TargetError::OwnDomain));
            }
        }
        Ok(())
    }

    fn parse_with(&self, field: &str, text: &str, schemes: &Schemes) -> Result<Target> {
        Target::parse(text, &self.policy.base_url, schemes)
            .map_err(|error| ErrorKind::InvalidUrl.on(field, error))
    }
}
