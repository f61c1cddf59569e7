use jiff::Timestamp;

use crate::{Actor, LinkId, LinkKey, SecretHash, Workspace};

text_type! {
    /// Names a share in lists. It opens nothing.
    ShareId
}

/// An address that opens one report with no key.
#[derive(Clone, Debug)]
pub struct Share {
    pub id: ShareId,
    pub token: SecretHash,
    pub workspace: Workspace,
    /// `None` for the whole workspace. The id keeps a later link with the same code out of it.
    pub link: Option<(LinkKey, LinkId)>,
    /// The report's parameters, as the API names them.
    pub filters: Vec<(String, String)>,
    pub created_at: Timestamp,
    pub created_by: Actor,
    pub expires_at: Timestamp,
}
