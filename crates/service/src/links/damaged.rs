//! Gives the address of a link that cannot be read a new link, or an erased one. Only root may, since nobody
//! knows any longer whether the link was blocked, or what protected it.

use linnet_domain::{Link, Target, Workspace};
use linnet_store::{Notices, StoreError, Write};
use linnet_wire::LinkPatch;

use crate::{Caller, LinkDetails, LinkName, Links, Result, ServiceError};

impl Links {
    /// A link with no target, to take the named one's place. `None` unless that is damaged, and the caller is root.
    pub(super) async fn stand_in(&self, caller: &Caller, name: &LinkName) -> Result<Option<Link>> {
        let Some(key) = self.key_named(name)?.filter(|_| caller.is_root()) else { return Ok(None) };
        let Err(StoreError::Malformed(_)) = self.store.link(&key).await else { return Ok(None) };
        let known = self.index.trace(&key).await?;
        let mut link = Link::new(key, Target::none(), self.clock.now(), &mut rand::rng());
        link.is_alias = true;
        link.workspace = Some(Workspace::default());
        if let Some(known) = known {
            link.workspace = known.workspace;
            link.origin.created_at = known.created_at;
        }
        Ok(Some(link))
    }

    pub(super) async fn replace_damaged(
        &self,
        caller: &Caller,
        stand_in: Link,
        edit: &LinkPatch,
    ) -> Result<LinkDetails> {
        let blank = Link { editable: true, ..stand_in };
        let link = Link { editable: false, ..self.check_edit(caller, &blank, edit).await?.1 };
        let notices = self.notices_of_changing(caller, &blank, &link).await?;
        self.put_in_place(&link, &notices).await?;
        self.describe(link).await
    }

    pub(super) async fn erase_damaged(&self, caller: &Caller, stand_in: Link) -> Result<()> {
        let notices = self.notices_of_erasing(caller, &stand_in).await?;
        self.put_in_place(&stand_in.without_content(), &notices).await
    }

    async fn put_in_place(&self, link: &Link, notices: &Notices) -> Result<()> {
        match self.store.replace_damaged_link(link, notices).await? {
            Write::Done => Ok(()),
            Write::Lost => Err(ServiceError::contended()),
        }
    }
}
