use jiff::Timestamp;

use crate::{Email, Grant, Person, PersonId, Role, Workspace};

/// One mail address's membership of a workspace. Comments call it the address's *place*.
#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub workspace: Workspace,
    pub email: Email,
    pub standing: Standing,
    /// The first person who signed in with the address. From then on the membership is theirs, even if
    /// the address is given to someone else.
    pub person: Option<PersonId>,
    pub added_at: Timestamp,
    /// 0 until it is stored.
    pub revision: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// An admin gave this role. It holds whatever the grants say.
    Own(Role),
    /// They came in by a grant, and have what the grants give them now.
    Granted,
    /// They were removed. The record is kept, so that no grant lets them back in.
    Removed,
}

impl Member {
    /// A place that nobody has taken yet.
    pub fn new(workspace: Workspace, email: Email, standing: Standing, now: Timestamp) -> Self {
        Self { workspace, email, standing, person: None, added_at: now, revision: 0 }
    }

    /// `person` is who holds the place, if anyone does yet.
    pub fn role(&self, person: Option<&Person>, grants: &[Grant]) -> Option<Role> {
        match self.standing {
            Standing::Own(role) => Some(role),
            Standing::Granted => Grant::best_role(grants, &self.workspace, person?),
            Standing::Removed => None,
        }
    }
}
