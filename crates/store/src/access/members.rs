//! Members. Each is stored twice: under its workspace, and under its address.
//! A removal is also noted under the person, since their address may be given to someone else.

use std::collections::BTreeSet;

use linnet_domain::{AuditEntry, Cursor, Email, Member, Page, PersonId, Standing, Workspace};
use serde::{Deserialize, Serialize};

use crate::backend::item::time;
use crate::backend::{Change, Condition, Item, Key, Read};
use crate::{List, Result, Store, StoreError, Write};

const PAGE: usize = 50;
const GRANTED: &str = "granted";
const REMOVED: &str = "removed";

#[derive(Serialize, Deserialize)]
struct MemberItem {
    workspace: String,
    email: String,
    /// A role, or one of the two words above.
    standing: String,
    person: Option<String>,
    added_at: i64,
    rev: u64,
}

#[derive(Serialize, Deserialize)]
struct RemovalItem {
    workspace: String,
}

impl Store {
    pub async fn member(&self, workspace: &Workspace, email: &Email) -> Result<Option<Member>> {
        let key = Key::new(of_workspace(workspace), email.as_str());
        self.get::<MemberItem>(key, Read::Consistent).await?.map(Member::try_from).transpose()
    }

    /// By address. Those who were removed are among them.
    pub async fn members(
        &self,
        workspace: &Workspace,
        after: Option<&Cursor>,
    ) -> Result<Page<Member>> {
        let partition = &of_workspace(workspace);
        let list = List::new(partition, after, PAGE);
        self.list::<MemberItem>(list).await?.try_map(Member::try_from)
    }

    /// An address's place in each workspace that has one for it.
    pub async fn memberships(&self, email: &Email) -> Result<Vec<Member>> {
        let items: Vec<MemberItem> = self.list_all(&of_address(email), "").await?;
        items.into_iter().map(Member::try_from).collect()
    }

    /// The workspaces that have removed the person, and have not added them since.
    pub async fn removals(&self, person: &PersonId) -> Result<BTreeSet<Workspace>> {
        let items: Vec<RemovalItem> = self.list_all(&of_removals(person), "").await?;
        Ok(items.into_iter().map(|item| Workspace::from_stored(item.workspace)).collect())
    }

    /// Deletes the place that it `replaces`. Lost if either has changed since it was read.
    pub async fn save_member(
        &self,
        member: &Member,
        replaces: Option<&Member>,
        entry: &AuditEntry,
    ) -> Result<Write> {
        let [key, copy_key] = keys_of(member);
        let item = self.replacement(key, &MemberItem::from(member)).await?;
        let copy = Change::put(Item { key: copy_key, ..item.clone() });
        let mut changes = vec![Change::Put(item, Condition::unchanged(member.revision)), copy];
        changes
            .extend(member.person.as_ref().map(|person| removal_note(member, person)).transpose()?);
        if let Some(old) = replaces {
            let [key, copy_key] = keys_of(old);
            changes.push(Change::Delete(key, Condition::unchanged(old.revision)));
            changes.push(Change::delete(copy_key));
        }
        self.commit_audited(changes, entry).await
    }
}

fn keys_of(Member { workspace, email, .. }: &Member) -> [Key; 2] {
    [
        Key::new(of_workspace(workspace), email.as_str()),
        Key::new(of_address(email), workspace.as_str()),
    ]
}

fn removal_note(member: &Member, person: &PersonId) -> Result<Change> {
    let key = Key::new(of_removals(person), member.workspace.as_str());
    let workspace = member.workspace.to_string();
    Ok(match member.standing {
        Standing::Removed => Change::put(Item::new(key, &RemovalItem { workspace })?),
        Standing::Own(_) | Standing::Granted => Change::delete(key),
    })
}

fn of_removals(person: &PersonId) -> String {
    format!("removals#{person}")
}

fn of_workspace(workspace: &Workspace) -> String {
    format!("members#{workspace}")
}

fn of_address(email: &Email) -> String {
    format!("memberships#{email}")
}

impl From<&Member> for MemberItem {
    fn from(member: &Member) -> Self {
        let standing = match member.standing {
            Standing::Own(role) => role.into_str(),
            Standing::Granted => GRANTED,
            Standing::Removed => REMOVED,
        };
        Self {
            workspace: member.workspace.to_string(),
            email: member.email.to_string(),
            standing: standing.to_owned(),
            person: member.person.as_ref().map(PersonId::to_string),
            added_at: member.added_at.as_millisecond(),
            rev: member.revision + 1,
        }
    }
}

impl TryFrom<MemberItem> for Member {
    type Error = StoreError;

    fn try_from(item: MemberItem) -> Result<Self> {
        Ok(Self {
            workspace: Workspace::from_stored(item.workspace),
            email: Email::from_stored(item.email),
            standing: match item.standing.as_str() {
                GRANTED => Standing::Granted,
                REMOVED => Standing::Removed,
                role => Standing::Own(role.parse().map_err(StoreError::malformed)?),
            },
            person: item.person.map(PersonId::from_stored),
            added_at: time(item.added_at)?,
            revision: item.rev,
        })
    }
}
