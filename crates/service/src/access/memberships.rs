//! Which workspaces a person is in, and in what role. It is worked out afresh for every request.
//!
//! A membership belongs to the provider's account that first signed in with it, and not to the mail address.

use std::collections::{BTreeMap, BTreeSet};

use linnet_domain::{Action, Actor, Grant, Member, Person, Role, Standing, Workspace};
use tracing::instrument;

use crate::access::caller::Identity;
use crate::{Access, Caller, Result, boxed};

impl Access {
    /// The workspaces that a person can switch to, with any that they were added to since they signed in.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn own_workspaces(&self, caller: &Caller) -> Result<Vec<(Workspace, Role)>> {
        let callers = self.in_each_workspace(caller).await?;
        Ok(callers
            .iter()
            .filter_map(Caller::membership)
            .map(|(_, workspace, role)| (workspace.clone(), role))
            .collect())
    }

    /// The same person as a caller in each of those workspaces. Empty for anyone but a person.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn in_each_workspace(&self, caller: &Caller) -> Result<Vec<Caller>> {
        let Some(id) = caller.person() else { return Ok(Vec::new()) };
        let Some(person) = self.store.person(id).await? else { return Ok(Vec::new()) };
        self.take_places(&person).await?;
        Ok(self.memberships(&person).await?.into_values().collect())
    }

    /// The person as a caller in each workspace where they have a role.
    pub(super) async fn memberships(&self, person: &Person) -> Result<BTreeMap<Workspace, Caller>> {
        let places = self.places_of(person).await?;
        let needs_grants = places.values().any(|member| member.standing == Standing::Granted);
        let grants = if needs_grants { self.store.grants(None).await? } else { Vec::new() };
        let callers = places.into_iter().filter_map(|(workspace, member)| {
            Some((workspace, caller_for(person, &member, member.role(Some(person), &grants)?)))
        });
        Ok(callers.collect())
    }

    /// At sign-in, ties to this person the memberships that wait for their address, and those that grants
    /// give them.
    ///
    /// A person has one membership in a workspace. One that an admin gave to their present address
    /// replaces an older one.
    pub(super) async fn take_places(&self, person: &Person) -> Result<()> {
        let addressed = self.store.memberships(&person.email).await?;
        let held = self.places_of(person).await?;
        let grants = self.store.grants(None).await?;
        let removals = self.store.removals(&person.id).await?;
        let mut open: BTreeSet<_> = grants.iter().map(|grant| &grant.workspace).collect();
        open.retain(|&workspace| {
            Grant::best_role(&grants, workspace, person).is_some()
                && !(held.contains_key(workspace) || removals.contains(workspace))
                && addressed.iter().all(|member| member.workspace != *workspace)
        });
        let now = self.clock.now();
        let granted = open.into_iter().map(|workspace| {
            Member::new(workspace.clone(), person.email.clone(), Standing::Granted, now)
        });
        let waiting = addressed.into_iter().filter(|member| member.person.is_none());
        for member in waiting.chain(granted).collect::<Vec<_>>() {
            self.take_place(person, held.get(&member.workspace), member, &grants).await?;
        }
        Ok(())
    }

    async fn take_place(
        &self,
        person: &Person,
        older: Option<&Member>,
        member: Member,
        grants: &[Grant],
    ) -> Result<()> {
        let role = member.role(Some(person), grants);
        let (action, mut detail) = match (role, member.standing) {
            (Some(role), Standing::Granted) => {
                (Action::MemberJoined, format!("{role} role, by a grant"))
            }
            (Some(role), _) => (Action::MemberJoined, format!("{role} role")),
            (None, _) => (Action::MemberRemoved, "the address had been removed".to_owned()),
        };
        detail.extend(older.map(|older| format!(", in place of {}", older.email)));
        let caller = caller_for(person, &member, role.unwrap_or(Role::Read));
        let entry = caller
            .did(action, &member.email, Some(&member.workspace), self.clock.now())
            .with_detail(detail);
        let taken = Member { person: Some(person.id.clone()), ..member };
        // If this write loses a race, an admin or another sign-in has decided meanwhile, and that stands.
        Ok(self.store.save_member(&taken, older, &entry).await.map(drop)?)
    }

    /// A person's memberships, including those made under an earlier mail address.
    pub(super) async fn places_of(&self, person: &Person) -> Result<BTreeMap<Workspace, Member>> {
        let mut places = BTreeMap::new();
        for email in person.emails() {
            let members = self.store.memberships(email).await?.into_iter();
            let own = members.filter(|member| member.person.as_ref() == Some(&person.id));
            places.extend(own.map(|member| (member.workspace.clone(), member)));
        }
        Ok(places)
    }
}

fn caller_for(person: &Person, member: &Member, role: Role) -> Caller {
    Caller(Identity::Member {
        actor: Actor::from(&member.email),
        person: Some(person.id.clone()),
        name: person.name.clone(),
        workspace: member.workspace.clone(),
        role,
        expires_at: None,
    })
}
