//! A link, and everything that it is made of.

pub mod card;
pub mod code;
pub mod expiry;
pub mod history;
pub mod import_run;
pub mod label;
pub mod protection;
pub mod rule;
pub mod schemes;
pub mod status;
pub mod target;
pub mod variant;

use std::collections::BTreeSet;

use jiff::Timestamp;
use rand::Rng;

use crate::text::random_text::random_text_after;
use crate::{
    Actor, Card, ClickLimit, Code, Domain, ExternalId, Hold, Host, PasswordHash, QueryPrecedence,
    Retention, Rule, RunId, SecretHash, Tag, Target, Title, Variant, Workspace,
};

/// Code that must decide about every field names them all, with no `..`. So a new field fails to
/// compile until each of those places has had its say.
#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub key: LinkKey,
    pub id: LinkId,
    /// Someone chose the code, so it may be printed, and is never given out again.
    pub is_alias: bool,

    pub target: Target,
    pub rules: Vec<Rule>,
    pub variants: Vec<Variant>,
    /// Where visitors go once it has expired or is used up.
    pub fallback: Option<Target>,
    pub permanent: bool,
    pub forward_query: bool,
    pub query_precedence: QueryPrecedence,
    pub forward_path: bool,
    /// Whether its targets can change. Swapping a shared link's target is a phishing trick, so
    /// this is settled at creation.
    pub editable: bool,
    pub password: Option<PasswordHash>,
    pub click_limit: Option<ClickLimit>,
    pub card: Option<Box<Card>>,

    pub title: Option<Title>,
    pub tags: Vec<Tag>,
    pub external_id: Option<ExternalId>,
    /// `None` for an anonymous link.
    pub workspace: Option<Workspace>,
    pub created_by: Option<Actor>,
    pub manage_token: Option<SecretHash>,

    /// For an imported link, when it was made elsewhere.
    pub created_at: Timestamp,
    pub stored_at: Timestamp,
    /// Its total at the service that it came from. `None` if it was made here.
    pub imported_clicks: Option<u64>,
    /// The import that made it.
    pub import_run: Option<RunId>,
    /// For a link that was imported to the default domain: the hosts that it had in its files.
    pub old_hosts: BTreeSet<Host>,
    pub starts_at: Option<Timestamp>,
    pub expires_at: Option<Timestamp>,
    /// When the store may delete the row.
    pub reclaim_at: Option<Timestamp>,

    /// Stopped by its owner.
    pub disabled: bool,
    /// Why an import disabled it, such as a missing password. Empty if no import did, or it was merely
    /// disabled at its old service.
    pub held_for: BTreeSet<Hold>,
    /// Stopped by root. The owner cannot undo this.
    pub blocked: bool,
    /// Its content is gone, and its target is empty. Only the code remains taken.
    pub erased: bool,
    /// Counts the link's writes. A change is conditional on it.
    pub revision: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LinkKey {
    pub domain: Domain,
    pub code: Code,
}

text_type! {
    /// The id under which a link's clicks are stored. A code that is used again later therefore
    /// starts with none.
    LinkId
}

impl Link {
    /// An anonymous link with a random code and no options.
    pub fn new(key: LinkKey, target: Target, now: Timestamp, rng: &mut impl Rng) -> Self {
        Self {
            key,
            // With the time first, links that are made together are neighbours in every index by id,
            // and share its pages. The rest is 70 bits, so no two in a millisecond draw the same.
            id: LinkId(random_text_after(now, rng, 12).into()),
            is_alias: false,
            target,
            rules: Vec::new(),
            variants: Vec::new(),
            fallback: None,
            permanent: false,
            forward_query: false,
            query_precedence: QueryPrecedence::Target,
            forward_path: false,
            editable: false,
            password: None,
            click_limit: None,
            card: None,
            title: None,
            tags: Vec::new(),
            external_id: None,
            workspace: None,
            created_by: None,
            manage_token: None,
            created_at: now,
            stored_at: now,
            imported_clicks: None,
            import_run: None,
            old_hosts: BTreeSet::new(),
            held_for: BTreeSet::new(),
            starts_at: None,
            expires_at: None,
            reclaim_at: None,
            disabled: false,
            blocked: false,
            erased: false,
            revision: 1,
        }
    }

    /// Where visitors are sent. With variants, nobody is sent to the link's own target.
    pub fn served_targets(&self) -> impl Iterator<Item = &Target> {
        let own = self.variants.is_empty().then_some(&self.target);
        let running = self.variants.iter().filter(|variant| variant.weight > 0);
        (own.into_iter().chain(self.rules.iter().map(|rule| &rule.target)))
            .chain(running.map(|variant| &variant.target))
            .chain(&self.fallback)
    }

    /// Every target that the link holds, its own first. The denylist is checked against these.
    pub fn targets(&self) -> impl Iterator<Item = &Target> {
        let Self {
            target,
            rules,
            variants,
            fallback,
            card,
            // These send no visitor anywhere.
            key: _,
            id: _,
            is_alias: _,
            permanent: _,
            forward_query: _,
            query_precedence: _,
            forward_path: _,
            editable: _,
            password: _,
            click_limit: _,
            title: _,
            tags: _,
            external_id: _,
            workspace: _,
            created_by: _,
            manage_token: _,
            created_at: _,
            stored_at: _,
            imported_clicks: _,
            import_run: _,
            held_for: _,
            old_hosts: _,
            starts_at: _,
            expires_at: _,
            reclaim_at: _,
            disabled: _,
            blocked: _,
            erased: _,
            revision: _,
        } = self;
        std::iter::once(target)
            .chain(rules.iter().map(|rule| &rule.target))
            .chain(variants.iter().map(|variant| &variant.target))
            .chain(fallback)
            .chain(card.iter().flat_map(|card| &card.image))
    }

    /// As [`Self::targets`], each with the name of its field in the API.
    pub fn named_targets(&self) -> impl Iterator<Item = (String, &Target)> {
        let rules = (0..self.rules.len()).map(|index| format!("rules[{index}].url"));
        let variants = (0..self.variants.len()).map(|index| format!("variants[{index}].url"));
        let rest = self.fallback.iter().map(|_| "expired_url").chain(["card.image_url"]);
        (std::iter::once("url".to_owned()).chain(rules).chain(variants))
            .chain(rest.map(str::to_owned))
            .zip(self.targets())
    }

    /// The targets that a visitor can be sent to, which only an editable link lets change.
    pub fn destinations_mut(&mut self) -> impl Iterator<Item = &mut Target> {
        (std::iter::once(&mut self.target))
            .chain(self.rules.iter_mut().map(|rule| &mut rule.target))
            .chain(self.variants.iter_mut().map(|variant| &mut variant.target))
            .chain(&mut self.fallback)
    }

    /// Whether it sends every visitor to its target, now and for good.
    pub fn is_unconditional(&self) -> bool {
        self.rules.is_empty()
            && self.variants.is_empty()
            && self.starts_at.or(self.expires_at).is_none()
            && !(self.is_protected() || self.blocked)
    }

    /// Whether its owner has taken it out of use, which other shorteners call deleting.
    pub fn is_withdrawn(&self) -> bool {
        self.disabled || self.erased
    }

    pub fn target_hosts(&self) -> impl Iterator<Item = Host> {
        self.targets().filter_map(Target::host)
    }

    pub fn target_bytes(&self) -> usize {
        self.targets().map(|target| target.as_str().len()).sum()
    }

    /// Sets the expiry and the row's reclaim time together. An alias keeps its row for good.
    pub fn set_expiry(&mut self, expires_at: Option<Timestamp>, retention: Retention) {
        self.expires_at = expires_at;
        self.reclaim_at = expires_at.filter(|_| !self.is_alias).map(|end| retention.end(end));
    }

    /// What erasing leaves.
    pub fn without_content(self) -> Self {
        Self {
            target: Target::none(),
            rules: Vec::new(),
            variants: Vec::new(),
            fallback: None,
            password: None,
            click_limit: None,
            card: None,
            title: None,
            tags: Vec::new(),
            external_id: None,
            disabled: true,
            erased: true,

            key: self.key,
            id: self.id,
            is_alias: self.is_alias,
            permanent: self.permanent,
            forward_query: self.forward_query,
            query_precedence: self.query_precedence,
            forward_path: self.forward_path,
            editable: self.editable,
            workspace: self.workspace,
            created_by: self.created_by,
            manage_token: self.manage_token,
            created_at: self.created_at,
            stored_at: self.stored_at,
            imported_clicks: self.imported_clicks,
            import_run: self.import_run,
            old_hosts: self.old_hosts,
            held_for: BTreeSet::new(),
            starts_at: self.starts_at,
            expires_at: self.expires_at,
            reclaim_at: self.reclaim_at,
            blocked: self.blocked,
            revision: self.revision,
        }
    }
}
