//! Which domain an old link belongs on.

use linnet_domain::{Host, Workspace};
use linnet_wire::{DomainReply, DomainsReply};

use crate::client::{Client, Failure};

pub struct Places {
    /// `--domain`.
    chosen: Option<Host>,
    /// The domains that the key can see. For root, those of every workspace unless it names one.
    claims: Vec<DomainReply>,
    is_root: bool,
}

impl Places {
    pub async fn ask(client: &Client, chosen: Option<Host>) -> Result<Self, Failure> {
        let DomainsReply { domains: claims } =
            client.get(&["domains"]).in_workspace().json().await?;
        Ok(Self { chosen, claims, is_root: client.is_root().await? })
    }

    pub fn is_root(&self) -> bool {
        self.is_root
    }

    /// `None` is the default domain. A domain of one's own that is not active is still the place,
    /// so that the row is refused and not quietly put elsewhere.
    pub fn domain_for(&self, old: Option<&Host>, workspace: Option<&Workspace>) -> Option<Host> {
        let workspace = workspace.cloned().unwrap_or_default();
        let is_ours = |host: &&Host| {
            self.claims.iter().filter(|claim| claim.host == host.as_str()).any(|claim| {
                // Anyone can claim a host. Root heeds another workspace's claim only once it is proved.
                !self.is_root || claim.status != "pending" || claim.workspace == workspace.as_str()
            })
        };
        self.chosen.as_ref().or(old.filter(is_ours)).cloned()
    }
}
