//! Admins add, change and remove a workspace's members.

use linnet_domain::{
    Action, Email, Grant, Grantee, Member, Page, Person, Role, Standing, Workspace,
};
use linnet_store::Write;
use tracing::instrument;

use crate::{
    Access, Caller, Cascade, ErrorKind, Fallout, Result, ServiceError, boxed, parse_cursor,
    parse_role, pauses,
};

pub(super) const ACTION: &str = "managing members";

pub struct MemberDetails {
    pub member: Member,
    pub role: Role,
    /// `None` until they have signed in.
    pub person: Option<Person>,
}

pub struct MemberChange {
    pub details: MemberDetails,
    /// `None` if they were no member.
    pub previous_role: Option<Role>,
    pub fallout: Fallout,
}

impl Access {
    /// Those who have a role now, by address.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn list_members(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
        cursor: Option<&str>,
    ) -> Result<Page<MemberDetails>> {
        let workspace = caller.administered(workspace, ACTION)?;
        let Page { items, next } =
            self.store.members(&workspace, parse_cursor(cursor)?.as_ref()).await?;
        Ok(Page { items: self.with_roles(&workspace, items).await?, next })
    }

    /// Adds a member, or changes their role. No grant can overrule it.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn set_member(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
        email: &str,
        role: &str,
        cascade: Cascade,
    ) -> Result<MemberChange> {
        let workspace = caller.administered(workspace, ACTION)?;
        let email: Email = email.parse()?;
        let role = parse_role(role)?;
        let present = self.present_member(&workspace, &email).await?;
        let previous_role = present.as_ref().map(|present| present.role);
        let (member, person) = match present {
            Some(present) => (present.member, present.person),
            None => (self.new_place(&workspace, &email, Standing::Own(role)).await?, None),
        };
        let mut losses = Vec::new();
        if previous_role > Some(role) {
            losses = self.losses_of(&member, person.as_ref(), Some(role)).await?;
        }
        if !cascade.dry_run {
            self.rate_limits.admit_write(caller).await?;
        }
        let change = self.save_role(caller, &workspace, &email, role);
        let fallout = self.with_fallout(caller, &workspace, &losses, cascade, change).await?;
        let member = Member { standing: Standing::Own(role), ..member };
        Ok(MemberChange { details: MemberDetails { member, role, person }, previous_role, fallout })
    }

    /// Whether no other member could manage the workspace.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn is_only_admin(&self, caller: &Caller, member: &Member) -> Result<bool> {
        let workspace = caller.administered(Some(member.workspace.as_str()), ACTION)?;
        let members = self.all_members(&workspace).await?;
        let admins = members.iter().filter(|each| each.role == Role::Admin);
        Ok(admins.map(|each| &each.member.email).eq([&member.email]))
    }

    async fn save_role(
        &self,
        caller: &Caller,
        workspace: &Workspace,
        email: &Email,
        role: Role,
    ) -> Result<()> {
        self.store.note_workspace(workspace).await?;
        let standing = Standing::Own(role);
        for pause in pauses() {
            let (action, member) = match self.present_member(workspace, email).await? {
                Some(present) if present.member.standing == standing => return Ok(()),
                Some(present) => (Action::MemberChanged, Member { standing, ..present.member }),
                None => (Action::MemberAdded, self.new_place(workspace, email, standing).await?),
            };
            let entry = caller.did(action, &member.email, Some(workspace), self.clock.now());
            let entry = entry.with_detail(format_args!("{role} role"));
            if self.store.save_member(&member, None, &entry).await? == Write::Done {
                return Ok(());
            }
            tokio::time::sleep(pause).await;
        }
        Err(ServiceError::contended())
    }

    /// The membership that removing this address would end. Someone who has never signed in has one if a
    /// grant may cover them.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn find_member(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
        email: &str,
    ) -> Result<Member> {
        let workspace = caller.administered(workspace, ACTION)?;
        let email = email.parse()?;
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
            Err(ErrorKind::MemberNotFound
                .because(format!("{email} is not a member of this workspace")))
        }
    }

    /// It holds from their next request on, whatever the grants say. Repeating it stops what an earlier
    /// removal left running.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn remove_member(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
        email: &str,
        cascade: Cascade,
    ) -> Result<Fallout> {
        let member = self.find_member(caller, workspace, email).await?;
        let person = match &member.person {
            Some(id) => self.store.person(id).await?,
            None => None,
        };
        let losses = self.losses_of(&member, person.as_ref(), None).await?;
        let change = self.save_removal(caller, workspace, email);
        self.with_fallout(caller, &member.workspace, &losses, cascade, change).await
    }

    /// Those who have a role now.
    pub(super) async fn all_members(&self, workspace: &Workspace) -> Result<Vec<MemberDetails>> {
        let mut members = Vec::new();
        let mut after = None;
        loop {
            let Page { items, next } = self.store.members(workspace, after.as_ref()).await?;
            members.extend(items);
            if next.is_none() {
                return self.with_roles(workspace, members).await;
            }
            after = next;
        }
    }

    async fn save_removal(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
        email: &str,
    ) -> Result<()> {
        for pause in pauses() {
            let member = self.find_member(caller, workspace, email).await?;
            let now = self.clock.now();
            let entry =
                caller.did(Action::MemberRemoved, &member.email, Some(&member.workspace), now);
            let removed = Member { standing: Standing::Removed, ..member.clone() };
            if removed == member
                || self.store.save_member(&removed, None, &entry).await? == Write::Done
            {
                return Ok(());
            }
            tokio::time::sleep(pause).await;
        }
        Err(ServiceError::contended())
    }

    /// Whoever has a role under this address, or signs in with it now.
    async fn present_member(
        &self,
        workspace: &Workspace,
        email: &Email,
    ) -> Result<Option<MemberDetails>> {
        let mut places: Vec<_> = self.store.member(workspace, email).await?.into_iter().collect();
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
    ) -> Result<Member> {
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
    ) -> Result<Vec<MemberDetails>> {
        let ids: Vec<_> = members.iter().filter_map(|member| member.person.as_ref()).collect();
        let people = self.store.people(&ids).await?;
        let grants = self.store.grants(Some(workspace)).await?;
        let details = members.into_iter().filter_map(|member| {
            let person = member.person.as_ref().and_then(|id| people.get(id)).cloned();
            Some(MemberDetails { role: member.role(person.as_ref(), &grants)?, member, person })
        });
        Ok(details.collect())
    }
}
