//! Admins give a role to everyone of a mail domain or a group.

use linnet_domain::{Action, AuditEntry, Grant, Grantee, Host, HostError, Workspace};
use linnet_wire::{GrantQuery, GrantRequest};
use tracing::instrument;

use super::fallout::Loss;
use super::members::ACTION;
use crate::{
    Access, Caller, Cascade, ErrorKind, Fallout, MemberDetails, Result, boxed, parse_role,
};

const MAX_GRANTS: usize = 100;
/// The largest services at which anyone can get an address.
#[rustfmt::skip]
const PUBLIC_MAIL_DOMAINS: [&str; 24] = [
    "gmail.com", "googlemail.com", "outlook.com", "hotmail.com", "live.com", "msn.com", "yahoo.com", "aol.com",
    "icloud.com", "me.com", "proton.me", "protonmail.com", "gmx.com", "gmx.de", "gmx.net", "web.de",
    "mail.com", "mail.ru", "yandex.com", "yandex.ru", "qq.com", "163.com", "126.com", "naver.com",
];

impl Access {
    #[instrument(skip_all)]
    #[boxed]
    pub async fn list_grants(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
    ) -> Result<Vec<Grant>> {
        Ok(self.store.grants(Some(&caller.administered(workspace, ACTION)?)).await?)
    }

    /// Makes a grant, or changes its role.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn set_grant(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
        GrantRequest { domain, group, role }: &GrantRequest,
        cascade: Cascade,
    ) -> Result<(Grant, Fallout)> {
        let workspace = caller.administered(workspace, ACTION)?;
        let grant =
            Grant { workspace, grantee: parse_grantee(domain, group)?, role: parse_role(role)? };
        if let Grantee::Domain(host) = &grant.grantee
            && PUBLIC_MAIL_DOMAINS.contains(&host.as_str())
        {
            return Err(ErrorKind::InvalidHost.because(format!("anyone can get an address at {host}, so it cannot be granted a role; add its people one by one")));
        }
        if !cascade.dry_run {
            self.rate_limits.admit_write(caller).await?;
        }
        let mut grants = self.store.grants(Some(&grant.workspace)).await?;
        if grants.contains(&grant) {
            return Ok((grant, Fallout::default()));
        }
        grants.retain(|other| other.grantee != grant.grantee);
        if grants.len() >= MAX_GRANTS {
            return Err(ErrorKind::WorkspaceFull
                .because(format!("a workspace may have at most {MAX_GRANTS} grants")));
        }
        grants.push(grant.clone());
        let losses = self.losses_under(&grant.workspace, &grants).await?;
        let change = async {
            self.store.note_workspace(&grant.workspace).await?;
            Ok(self
                .store
                .save_grant(&grant, &self.grant_entry(caller, Action::GrantSet, &grant))
                .await?)
        };
        let fallout = self.with_fallout(caller, &grant.workspace, &losses, cascade, change).await?;
        Ok((grant, fallout))
    }

    /// Those who had their role by it lose that role at once.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn remove_grant(&self, caller: &Caller, query: &GrantQuery) -> Result<Fallout> {
        let mut grants = self.list_grants(caller, query.workspace.as_deref()).await?;
        let grantee = parse_grantee(&query.domain, &query.group)?;
        let place = grants.iter().position(|grant| grant.grantee == grantee);
        let grant =
            grants.remove(place.ok_or_else(|| {
                ErrorKind::GrantNotFound.because("this workspace has no such grant")
            })?);
        let losses = self.losses_under(&grant.workspace, &grants).await?;
        let change = async {
            let entry = self.grant_entry(caller, Action::GrantRemoved, &grant);
            Ok(self.store.delete_grant(&grant, &entry).await?)
        };
        let cascade = Cascade::asked(query.cascade, query.dry_run);
        self.with_fallout(caller, &grant.workspace, &losses, cascade, change).await
    }

    /// What the members would lose if these were the workspace's grants.
    async fn losses_under(&self, workspace: &Workspace, grants: &[Grant]) -> Result<Vec<Loss>> {
        let mut losses = Vec::new();
        for MemberDetails { member, role, person } in self.all_members(workspace).await? {
            let left = member.role(person.as_ref(), grants);
            if left < Some(role) {
                losses.extend(self.losses_of(&member, person.as_ref(), left).await?);
            }
        }
        Ok(losses)
    }

    fn grant_entry(&self, caller: &Caller, action: Action, grant: &Grant) -> AuditEntry {
        let entry = caller.did(action, &grant.grantee, Some(&grant.workspace), self.clock.now());
        entry.with_detail(format_args!("{} role", grant.role))
    }
}

fn parse_grantee(domain: &Option<String>, group: &Option<String>) -> Result<Grantee> {
    match (domain, group) {
        (Some(domain), None) => {
            let host =
                domain.trim().trim_start_matches('@').parse().ok().filter(Host::is_domain_name);
            host.map(Grantee::Domain).ok_or_else(|| ErrorKind::InvalidHost.on("domain", HostError))
        }
        (None, Some(group)) => group
            .parse()
            .map(Grantee::Group)
            .map_err(|error| ErrorKind::InvalidText.on("group", error)),
        _ => Err(ErrorKind::InvalidField.because("give either domain or group")),
    }
}
