//! Which domain an old link belongs on.

use linnet_domain::{Host, Workspace};

pub struct Places {
    /// One domain for every row.
    pub chosen: Option<Host>,
    /// The domains that the key can see. For root, those of every workspace unless it names one.
    pub claims: Vec<Claim>,
    pub is_root: bool,
}

#[derive(Clone)]
pub struct Claim {
    pub host: String,
    pub workspace: String,
    pub is_pending: bool,
    pub root_url: Option<String>,
}

impl Places {
    /// The domain whose bare address an old host's is.
    pub fn claim_for(&self, old: Option<&Host>, workspace: Option<&Workspace>) -> Option<&Claim> {
        let domain = self.domain_for(old, workspace)?;
        self.claims
            .iter()
            .filter(|claim| claim.host == domain.as_str())
            .min_by_key(|claim| claim.is_pending)
    }
    /// `None` is the default domain. A domain of one's own that is not active is still the place,
    /// so that the row is refused and not quietly put elsewhere.
    pub fn domain_for(&self, old: Option<&Host>, workspace: Option<&Workspace>) -> Option<Host> {
        let workspace = workspace.cloned().unwrap_or_default();
        let is_ours = |host: &&Host| {
            self.claims.iter().filter(|claim| claim.host == host.as_str()).any(|claim| {
                // Anyone can claim a host. Root heeds another workspace's claim only once it is proved.
                !self.is_root || !claim.is_pending || claim.workspace == workspace.as_str()
            })
        };
        self.chosen.as_ref().or(old.filter(is_ours)).cloned()
    }
}
