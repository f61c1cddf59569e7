//! Admins add, change and remove a workspace's members.

use linnet_domain::{
    Action, Actor, Email, Grant, Grantee, Member, Page, Person, Role, Standing, Workspace,
};
use linnet_store::Write;

use crate::{Access, Caller, ServiceError, parse_cursor, parse_role, pauses};

pub(super) const ACTION: &str = "managing members";

pub struct MemberDetails {
    pub member: Member,
    pub role: Role,
    /// `None` until they have signed in.
    pub person: Option<Person>,
}

impl Access {
    /// Those who have a role now, by address.
    pub async fn list_members(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
        cursor: Option<&str>,
    ) -> Result<Page<MemberDetails>, ServiceError> {
        let workspace = caller.administered(workspace, ACTION)?;
        let Page { items, next } =
            self.store.members(&workspace, parse_cursor(cursor)?.as_ref()).await?;
        Ok(Page { items: self.with_roles(&workspace, items).await?, next })
    }

    /// Adds a member, or changes their role. No grant can overrule it.
    pub async fn set_member(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
        email: &str,
        role: &str,
    ) -> Result<MemberDetails, ServiceError> {
        let workspace = caller.administered(workspace, ACTION)?;
        let (email, role): (Email, _) = (email.parse()?, parse_role(role)?);
        self.rate_limits.admit_write(caller).await?;
        self.store.note_workspace(&workspace).await?;
        for pause in pauses() {
            let (action, member) = match self.present_member(&workspace, &email).await? {
                Some(present) if present.member.standing == Standing::Own(role) => {
                    return Ok(present);
                }
                Some(present) => (
                    Action::MemberChanged,
                    Member { standing: Standing::Own(role), ..present.member },
                ),
                None => (
                    Action::MemberAdded,
                    self.new_place(&workspace, &email, Standing::Own(role)).await?,
                ),
            };
            let entry = caller.did(action, &member.email, Some(&workspace), self.clock.now());
            let entry = entry.with_detail(format_args!("{role} role"));
            if self.store.save_member(&member, None, &entry).await? == Write::Done {
                let details = self.with_roles(&workspace, vec![member]).await?.pop();
                return details.ok_or(ServiceError::MemberNotFound(email));
            }
            tokio::time::sleep(pause).await;
        }
        Err(ServiceError::Contended)
    }

    /// The membership that removing this address would end. Someone who has never signed in has one if a
    /// grant may cover them.
    pub async fn find_member(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
        email: &str,
    ) -> Result<Member, ServiceError> {
        let (workspace, email) = (caller.administered(workspace, ACTION)?, email.parse()?);
        if let Some(present) = self.present_member(&workspace, &email).await? {
            return Ok(present.member);
        } else if let Some(former) = self.store.member(&workspace, &email).await? {
            return Ok(former);
        }
        let may_cover = |grant: &Grant| match &grant.grantee {
            Grantee::Domain(host) => *host == email.domain(),
            Grantee::Group(_) => true,
        };
        if self.store.grants(Some(&workspace)).await?.iter().any(may_cover) {
            Ok(Member::new(workspace, email, Standing::Granted, self.clock.now()))
        } else {
            Err(ServiceError::MemberNotFound(email))
        }
    }

    /// It holds from their next request on, whatever the grants say. `cascade` also revokes the keys that they made.
    pub async fn remove_member(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
        email: &str,
        cascade: bool,
    ) -> Result<(), ServiceError> {
        for pause in pauses() {
            let member = self.find_member(caller, workspace, email).await?;
            let entry = caller.did(
                Action::MemberRemoved,
                &member.email,
                Some(&member.workspace),
                self.clock.now(),
            );
            let removed = Member { standing: Standing::Removed, ..member.clone() };
            if removed == member
                || self.store.save_member(&removed, None, &entry).await? == Write::Done
            {
                if cascade {
                    self.revoke_keys_made_by(
                        caller,
                        &Actor::from(&member.email),
                        &member.workspace,
                    )
                    .await?;
                }
                return Ok(());
            }
            tokio::time::sleep(pause).await;
        }
        Err(ServiceError::Contended)
    }

    /// Whoever has a role under this address, or signs in with it now.
    async fn present_member(
        &self,
        workspace: &Workspace,
        email: &Email,
    ) -> Result<Option<MemberDetails>, ServiceError> {
        let mut places = Vec::from_iter(self.store.member(workspace, email).await?);
        if let Some(person) = self.store.person_at(email).await? {
            places.extend(self.places_of(&person).await?.remove(workspace));
        }
        Ok(self.with_roles(workspace, places).await?.into_iter().next())
    }

    /// A fresh membership for the address. Whoever had the address before gets nothing from it.
    async fn new_place(
        &self,
        workspace: &Workspace,
        email: &Email,
        standing: Standing,
    ) -> Result<Member, ServiceError> {
        let revision =
            self.store.member(workspace, email).await?.map_or(0, |former| former.revision);
        Ok(Member {
            revision,
            ..Member::new(workspace.clone(), email.clone(), standing, self.clock.now())
        })
    }

    /// Leaves out those who have none.
    async fn with_roles(
        &self,
        workspace: &Workspace,
        members: Vec<Member>,
    ) -> Result<Vec<MemberDetails>, ServiceError> {
        let ids = Vec::from_iter(members.iter().filter_map(|member| member.person.as_ref()));
        let (people, grants) =
            (self.store.people(&ids).await?, self.store.grants(Some(workspace)).await?);
        let details = members.into_iter().filter_map(|member| {
            let person = member.person.as_ref().and_then(|id| people.get(id)).cloned();
            Some(MemberDetails { role: member.role(person.as_ref(), &grants)?, member, person })
        });
        Ok(details.collect())
    }
}
