mod moves;

use linnet_domain::{
    Domain, ExpiryError, Link, LinkKey, PasswordHash, Role, Target, Workspace, check_schedule,
};
use linnet_wire::{HostReplacement, LinkPatch, Patch};
use tracing::instrument;

use super::passwords;
use super::patch::{NEW_HOST, parse_hosts};
use crate::{Caller, ErrorKind, LinkDetails, LinkName, Links, Result, ServiceError, boxed};

const ACTION: &str = "editing a link";
const NOT_EDITABLE: &str = "the link was not made editable, so its url, rules, variants, expired_url and forwarding are fixed";
const PASSWORD_NEEDED: &str = "the link had a password before it was imported; to enable it, give it one, \
    or remove its password in the same change";

/// An edit that has passed the checks which need the store, and the work that is slow.
pub(crate) struct CheckedEdit<'a> {
    edit: &'a LinkPatch,
    password: Patch<PasswordHash>,
    workspace: Option<Workspace>,
}

impl Links {
    #[instrument(name = "edit_link", skip_all)]
    #[boxed]
    pub async fn edit(
        &self,
        caller: &Caller,
        name: &LinkName,
        edit: &LinkPatch,
    ) -> Result<LinkDetails> {
        if edit.url.is_some()
            && let Some(stand_in) = self.stand_in(caller, name).await?
        {
            return self.replace_damaged(caller, stand_in, edit).await;
        }
        self.edit_revision(caller, name, None, edit).await
    }

    /// For an edit that was worked out from one `revision` of the link, and holds for no other.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn edit_revision(
        &self,
        caller: &Caller,
        name: &LinkName,
        revision: Option<u64>,
        edit: &LinkPatch,
    ) -> Result<LinkDetails> {
        caller.require_role(Role::Read, ACTION)?;
        let link = self.reachable(caller, name).await?;
        caller.require_role(Role::Write, ACTION)?;
        if edit.blocked.is_none() {
            self.rate_limits.admit_write(caller).await?;
        }
        let (checked, _) = self.check_edit(caller, &link, edit).await?;
        let apply = |link: &mut Link| {
            if revision.is_some_and(|revision| revision != link.revision) {
                return Err(ServiceError::changed("the link"));
            }
            self.apply_edit(&checked, link)
        };
        self.describe(self.change(caller, link, &apply).await?).await
    }

    /// Ends a test, and sends everyone where one of its variants led.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn choose_winner(
        &self,
        caller: &Caller,
        name: &LinkName,
        variant: &str,
    ) -> Result<LinkDetails> {
        let (link, target) = self.winner(caller, name, variant).await?;
        let edit = LinkPatch {
            url: Some(target.to_string()),
            variants: Some(Vec::new()),
            ..LinkPatch::default()
        };
        self.edit_revision(caller, name, Some(link.revision), &edit).await
    }

    /// The link, and where it would lead if this variant won.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn winner(
        &self,
        caller: &Caller,
        name: &LinkName,
        variant: &str,
    ) -> Result<(Link, Target)> {
        caller.require_role(Role::Read, ACTION)?;
        let link = self.reachable(caller, name).await?;
        caller.require_role(Role::Write, ACTION)?;
        let variants = &link.routing.variants;
        let Some(winner) = variants.iter().find(|each| each.name.as_str() == variant.trim()) else {
            let names: Vec<_> = variants.iter().map(|each| each.name.as_str()).collect();
            let reason = match names.join(", ").as_str() {
                "" => "cannot win, since the link has no test running".to_owned(),
                names => format!("must be one of {names}"),
            };
            return Err(ErrorKind::InvalidField.on("variant", reason));
        };
        let target = winner.target.clone();
        Ok((link, target))
    }

    /// Finds what would be wrong with an edit of any link, so that it need not fail once for each.
    pub fn check_values(&self, edit: &LinkPatch) -> Result<()> {
        let key = LinkKey { domain: Domain::Default, code: self.draw_code(None) };
        let mut blank = Link::new(key, Target::none(), self.clock.now(), &mut rand::rng());
        blank.editable = true;
        self.apply_edit(&CheckedEdit { edit, password: Patch::Keep, workspace: None }, &mut blank)
    }

    /// Finds out beforehand whether links may lead to the new host at all.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn check_hosts(&self, hosts: &HostReplacement) -> Result<()> {
        let target =
            self.targets.parse(NEW_HOST, &format!("https://{}/", parse_hosts(hosts)?.1))?;
        self.targets.screen(vec![(NEW_HOST.to_owned(), &target)]).await
    }

    /// Also returns the link as the edit would leave it.
    pub(crate) async fn check_edit<'a>(
        &self,
        caller: &Caller,
        link: &Link,
        edit: &'a LinkPatch,
    ) -> Result<(CheckedEdit<'a>, Link)> {
        if edit.blocked.is_some() {
            caller.require_root("changing blocked")?;
        }
        let workspace = match &edit.workspace {
            Some(name) => Some(self.destination(caller, link, name).await?),
            None => None,
        };
        if edit.sets_routing() && !link.editable {
            return Err(ErrorKind::NotEditable.because(NOT_EDITABLE));
        }
        let password = match &edit.password {
            Patch::Set(text) => Patch::Set(passwords::hash(text).await?),
            Patch::Clear => Patch::Clear,
            Patch::Keep => Patch::Keep,
        };
        let checked = CheckedEdit { edit, password, workspace };
        let mut edited = link.clone();
        self.apply_edit(&checked, &mut edited)?;
        if edit.sets_routing() || edit.card.value().is_some() || edited.routing != link.routing {
            self.targets.screen_link(&edited).await?;
        }
        Ok((checked, edited))
    }

    pub(crate) fn apply_edit(
        &self,
        CheckedEdit { edit, password, workspace }: &CheckedEdit<'_>,
        link: &mut Link,
    ) -> Result<()> {
        let fixed = (!link.editable).then(|| link.routing.clone());
        let old_expiry = link.access.expires_at;
        self.apply(edit, false, link)?;
        if fixed.is_some_and(|routing| routing != link.routing) {
            return Err(ErrorKind::NotEditable.because(NOT_EDITABLE));
        }
        // A form sends back the expiry that it was shown, past or not.
        if let Some(end) = link.access.expires_at.filter(|&end| Some(end) != old_expiry)
            && end <= self.clock.now()
        {
            return Err(ExpiryError::Past(end).into());
        }
        check_schedule(link.access.starts_at, link.access.expires_at)?;

        if workspace.is_some() {
            link.workspace = workspace.clone();
            // Whoever made it anonymously has no say in a workspace.
            link.origin.manage_token = None;
        }
        password.clone().apply(&mut link.access.password);
        if let Some(disabled) = edit.disabled {
            if !disabled && link.awaits_password() && password.is_keep() {
                return Err(ErrorKind::PasswordNeeded.because(PASSWORD_NEEDED));
            }
            link.state.disabled = disabled;
            link.state.held_for.retain(|_| disabled);
        }
        link.state.blocked = edit.blocked.unwrap_or(link.state.blocked);
        Ok(())
    }
}
