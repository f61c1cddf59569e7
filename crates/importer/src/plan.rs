//! Decides what to ask of the server for each row.

use std::sync::Arc;

use jiff::Timestamp;
use linnet_domain::{Code, Host, Target, Workspace};
use linnet_link_files::{OldLink, OldName, Owner, Position, Record, Row};
use linnet_wire::{CreateRequest, DomainEditRequest, Patch};
use sha2::{Digest, Sha256};

use crate::repeats::{Repeat, Repeats};
use crate::request::{self, Overrides};
use crate::{Claim, Places, update};

/// One of a row's links, or a row that could not be read.
pub struct Entry {
    pub(crate) position: Position,
    pub(crate) record: Arc<Record>,
    pub(crate) old_host: Option<Host>,
    pub(crate) code: Option<Code>,
    pub(crate) target: Option<Target>,
    pub(crate) notes: Vec<String>,
    /// Notes on why the link is disabled. They are shown only if it does end up disabled.
    pub(crate) why_disabled: Vec<String>,
    pub(crate) step: Step,
}

pub enum Step {
    Send(Box<CreateRequest>),
    Reject(String),
    /// The target is for this domain's bare address.
    Root(Claim),
    /// With a request, if the row has a restriction or a host to add to the earlier row's link.
    Repeat(Repeat, Option<Box<CreateRequest>>),
}

pub struct Settings {
    /// It overrules the file's.
    pub workspace: Option<Workspace>,
    pub run: Option<String>,
    /// Whether links that are here already take their rows' changes.
    pub update: bool,
    pub lift_restrictions: bool,
    pub now: Timestamp,
}

pub struct Planner {
    places: Places,
    settings: Settings,
    repeats: Repeats,
}

impl Entry {
    /// `None` if nothing is to be asked of the server.
    pub fn request(&self) -> Option<&CreateRequest> {
        match &self.step {
            Step::Send(request) | Step::Repeat(_, Some(request)) => Some(request),
            Step::Reject(_) | Step::Root(_) | Step::Repeat(_, None) => None,
        }
    }

    /// A domain that is to be given its root URL. One that has some already keeps it.
    pub fn root_to_set(&self) -> Option<(&Claim, DomainEditRequest)> {
        let (Step::Root(claim @ Claim { root_url: None, .. }), Some(target)) =
            (&self.step, &self.target)
        else {
            return None;
        };
        Some((
            claim,
            DomainEditRequest {
                root_url: Patch::Set(target.to_string()),
                ..DomainEditRequest::default()
            },
        ))
    }

    pub fn reject(&mut self, cause: impl ToString) {
        self.step = Step::Reject(cause.to_string());
    }

    fn without_link(
        position: Position,
        record: Arc<Record>,
        target: Option<Target>,
        step: Step,
    ) -> Self {
        let (notes, why_disabled) = (Vec::new(), Vec::new());
        Self { position, record, old_host: None, code: None, target, notes, why_disabled, step }
    }
}

impl Planner {
    pub fn new(places: Places, settings: Settings) -> Self {
        Self { places, settings, repeats: Repeats::default() }
    }

    /// The workspace to name for a row. Only root can choose one.
    pub(crate) fn workspace_of(&self, row: &Row) -> Option<Workspace> {
        match (&self.settings.workspace, row.link.as_ref().map(|link| &link.owner)) {
            (None, Ok(Some(Owner::Workspace(own)))) if self.places.is_root => Some(own.clone()),
            (named, _) => named.clone(),
        }
    }

    pub(crate) fn entries(&mut self, row: Row) -> Vec<Entry> {
        let workspace = self.workspace_of(&row);
        let position = row.position;
        let record = Arc::new(row.record);
        let number = row.position.number();
        let mut link = match row.link {
            Ok(link) if link.is_root => {
                let step = self.root_step(&link, workspace.as_ref());
                return vec![Entry::without_link(position, record, Some(link.target), step)];
            }
            Ok(link) => link,
            Err(cause) => {
                return vec![Entry::without_link(
                    position,
                    record,
                    None,
                    Step::Reject(cause.to_string()),
                )];
            }
        };
        if link.created_at.take_if(|time| *time > self.settings.now).is_some() {
            link.notes.push("warning: it was made in the future, so it comes as made now; if the file's times are not UTC, add --tz".to_owned());
        }
        let mut entries = Vec::new();
        let mut taken = Vec::new();
        for OldName { host, code } in &link.names {
            let domain = self.places.domain_for(host.as_ref(), workspace.as_ref());
            // A row's two addresses may be one here.
            if taken.contains(&(domain.clone(), code)) {
                continue;
            }
            let is_first = taken.is_empty();
            let target = &link.target;
            let by_code = code
                .as_ref()
                .and_then(|code| self.repeats.claim(number, "code", (&domain, code), target, host));
            let repeat = by_code.or_else(|| {
                let id = link.external_id.as_ref().filter(|_| is_first)?;
                let link = (&domain, code, target);
                self.repeats.claim(number, "external_id", (&workspace, id), link, host)
            });
            let mut request =
                || self.request(&link, &record, domain.as_ref(), code.as_ref(), is_first);
            let step = match repeat {
                Some(repeat)
                    if repeat.agrees && (repeat.has_other_host || link.is_restricted()) =>
                {
                    Step::Repeat(repeat, Some(request::as_repeated(request())))
                }
                Some(repeat) => Step::Repeat(repeat, None),
                None => Step::Send(request()),
            };
            entries.push(Entry {
                position,
                record: record.clone(),
                old_host: host.clone(),
                code: code.clone(),
                target: Some(link.target.clone()).filter(|_| !link.erased),
                notes: link.notes.clone(),
                why_disabled: self.why_disabled(&link),
                step,
            });
            taken.push((domain, code));
        }
        entries
    }

    fn root_step(&self, link: &OldLink, workspace: Option<&Workspace>) -> Step {
        let cause = match self.places.claim_for(link.names[0].host.as_ref(), workspace) {
            Some(claim) if !link.is_restricted() => return Step::Root(claim.clone()),
            Some(_) => "is restricted, which a root URL cannot be",
            None => "needs a domain of your own; add that domain, and import again",
        };
        Step::Reject(format!("it is for a domain's bare address, and {cause}"))
    }

    /// A row's clicks and external id go to its first link alone.
    fn request(
        &mut self,
        link: &OldLink,
        record: &Record,
        domain: Option<&Host>,
        code: Option<&Code>,
        is_first: bool,
    ) -> Box<CreateRequest> {
        let external_id = match (&link.external_id, code) {
            (Some(own), _) => Some(own.clone()).filter(|_| is_first),
            (None, Some(_)) => None,
            (None, None) => Some(self.derived_id(domain, &link.target)),
        };
        let is_root = self.places.is_root;
        let overrides = Overrides {
            code,
            domain,
            external_id,
            // A row's second link gets 0, and not nothing, since an earlier import may have given the
            // row's clicks to it.
            clicks: link.clicks.map(|clicks| if is_first { clicks } else { 0 }),
            is_anonymous: is_root
                && self.settings.workspace.is_none()
                && link.owner == Some(Owner::Anonymous),
            may_block: is_root,
            run: self.settings.run.clone(),
            update: self.settings.update.then(|| update::fields(link, record, is_root)),
            lift_restrictions: self.settings.lift_restrictions,
        };
        Box::new(request::build(link, overrides))
    }

    /// Lets a later run find the link that a row without a code was given. The form may never change.
    fn derived_id(&mut self, domain: Option<&Host>, target: &Target) -> String {
        let name = format!("{} {target}", domain.map_or("", Host::as_str));
        let count = self.repeats.count(&name);
        format!("import:{}:{count}", hex::encode(&Sha256::digest(&name)[..16]))
    }

    fn why_disabled(&self, link: &OldLink) -> Vec<String> {
        let block = (link.blocked && !self.places.is_root)
            .then(|| "only root can block a link, so it was taken as disabled".to_owned());
        link.holds.iter().map(|(_, cause)| cause.clone()).chain(block).collect()
    }
}
