//! What became of each link.

use std::collections::BTreeSet;
use std::sync::Arc;

use linnet_domain::Host;
use linnet_link_files::{Position, Record};
use linnet_wire::{CreateRequest, LinkReply, ProblemReply, RowReply};
use serde::{Deserialize, Serialize};
use strum::{Display, VariantArray};

use crate::Claim;
use crate::plan::{Entry, Step};
use crate::repeats::Repeat;
use crate::request::differences;

pub struct Answered {
    pub entry: Entry,
    /// Its part of the batch's reply. `None` if it was not sent.
    pub result: Option<RowReply>,
}

#[derive(Clone, Copy, PartialEq, Eq, Display, VariantArray, Serialize, Deserialize)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Created,
    Updated,
    Unchanged,
    Conflict,
    Rejected,
}

#[derive(Serialize)]
pub struct Outcome {
    #[serde(flatten)]
    pub position: Position,
    #[serde(rename = "status")]
    pub verdict: Verdict,
    pub code: Option<String>,
    pub short_url: Option<String>,
    pub url: Option<String>,
    /// Why it did not go in.
    pub detail: Option<String>,
    pub notes: Vec<String>,
    #[serde(skip)]
    pub old_host: Option<Host>,
    #[serde(skip)]
    pub had_code: bool,
    #[serde(skip)]
    pub record: Arc<Record>,
    /// The link as it is here.
    #[serde(skip)]
    pub link: Option<LinkReply>,
}

impl Verdict {
    pub fn went_in(self) -> bool {
        matches!(self, Self::Created | Self::Updated | Self::Unchanged)
    }
}

impl Answered {
    /// `failed` are the earlier rows that did not go in.
    pub(crate) fn judge(self, failed: &BTreeSet<u64>, dry_run: bool) -> Outcome {
        let Entry { position, record, old_host, code, target, mut notes, why_disabled, step } =
            self.entry;
        let unit = position.unit();
        let link = self.result.as_ref().and_then(|result| result.link.as_ref());
        notes.extend(why_disabled.into_iter().filter(|_| link.is_some_and(|link| link.disabled)));
        let mut root = None;
        let (verdict, detail) = match step {
            Step::Send(request) => judge_reply(&request, self.result.as_ref(), &mut notes),
            Step::Reject(cause) => (Verdict::Rejected, Some(cause)),
            Step::Root(Claim { host, root_url, .. }) => {
                notes.push(format!("it is the root URL of {host}, which an undo leaves as it is"));
                root = Some(format!("https://{host}/"));
                match root_url {
                    None => (Verdict::Updated, None),
                    Some(own) if target.as_ref().is_some_and(|target| target.as_str() == own) => {
                        (Verdict::Unchanged, None)
                    }
                    Some(own) => {
                        (Verdict::Conflict, Some(format!("{host} has the root URL {own} already")))
                    }
                }
            }
            Step::Repeat(Repeat { first, field, agrees: false, .. }, _) => {
                let advice = old_host.as_ref().map(|host| {
                    format!(
                        "; if they were on two hosts and {host} is yours, add that domain first"
                    )
                });
                (
                    Verdict::Conflict,
                    Some(format!(
                        "{unit} {first} has the same {field}, for another link{}",
                        advice.unwrap_or_default()
                    )),
                )
            }
            Step::Repeat(Repeat { first, .. }, _) if failed.contains(&first) => {
                (Verdict::Rejected, Some(format!("it repeats {unit} {first}, which did not go in")))
            }
            Step::Repeat(Repeat { first, .. }, request) => {
                let kept = match request {
                    Some(_) => {
                        "whose cells were kept, apart from any restriction that this row adds"
                    }
                    None => "whose other cells were kept",
                };
                notes.push(format!("it repeats {unit} {first}, {kept}"));
                match request.zip(self.result.as_ref()) {
                    // In a dry run, the earlier row has made no link to add to.
                    Some((_, reply)) if dry_run && reply.status == 404 => {
                        (Verdict::Unchanged, None)
                    }
                    Some((request, reply)) => judge_reply(&request, Some(reply), &mut notes),
                    None => (Verdict::Unchanged, None),
                }
            }
        };
        // A code that was drawn in a dry run is not the one that a real run will draw.
        let is_real =
            verdict.went_in() && !(dry_run && verdict == Verdict::Created && code.is_none());
        let stored = link.filter(|_| is_real);
        Outcome {
            position,
            record,
            link: stored.cloned(),
            verdict,
            had_code: code.is_some(),
            code: code.map(|code| code.to_string()).or_else(|| Some(stored?.code.clone())),
            short_url: stored.map(|link| link.short_url.clone()).or(root),
            url: target.map(|target| target.to_string()),
            detail,
            notes,
            old_host,
        }
    }
}

fn judge_reply(
    request: &CreateRequest,
    result: Option<&RowReply>,
    notes: &mut Vec<String>,
) -> (Verdict, Option<String>) {
    match result {
        Some(RowReply { status: 201, .. }) => (Verdict::Created, None),
        Some(RowReply { link: Some(link), .. }) if !is_in_place(request, link) => {
            (Verdict::Conflict, Some(format!("its external_id belongs to {}", link.short_url)))
        }
        Some(RowReply { link: Some(link), changed, kept, .. }) => {
            let is_kept = |field: &str| kept.iter().any(|name| field.contains(name.as_str()));
            let mut own = differences(request, link);
            own.retain(|field| !is_kept(field));
            if !own.is_empty() {
                let own = own.join(", ");
                let advice = how_to_change(request);
                notes.push(format!("the link here keeps its own {own}; {advice}"));
            }
            if !kept.is_empty() {
                notes.push(format!(
                    "not changed: {}, since that would lift a restriction; --lift-restrictions allows that",
                    kept.join(", ")
                ));
            }
            if changed.is_empty() {
                return (Verdict::Unchanged, None);
            }
            let changed =
                changed.join(", ").replace("imported_clicks", "its click total, to a lower one");
            notes.push(format!("changed: {changed}"));
            (Verdict::Updated, None)
        }
        Some(RowReply { error: Some(problem), .. }) => {
            let (verdict, detail) = judge_problem(request, problem);
            (verdict, Some(detail))
        }
        _ => (Verdict::Rejected, Some("the server gave no answer for it".to_owned())),
    }
}

fn judge_problem(request: &CreateRequest, problem: &ProblemReply) -> (Verdict, String) {
    let ProblemReply { status, code, detail, .. } = problem;
    match (status, code.as_str(), &request.alias) {
        (_, "alias_taken", Some(alias)) => {
            let cause = "is taken here, by another target or another workspace";
            let cause = format!("{cause}; {}", how_to_change(request));
            (Verdict::Conflict, format!("the code \"{alias}\" {cause}"))
        }
        (409, code, _) if code != "domain_inactive" => (Verdict::Conflict, detail.clone()),
        _ => (Verdict::Rejected, detail.clone()),
    }
}

fn how_to_change(request: &CreateRequest) -> &'static str {
    match request.imported.as_ref().and_then(|imported| imported.update.as_ref()) {
        None => "--update changes your own editable links",
        Some(_) => {
            "an update changes only your own editable links, and only what the file has a column for"
        }
    }
}

/// An external id can find a link at another address, which would leave this one unanswered.
fn is_in_place(request: &CreateRequest, link: &LinkReply) -> bool {
    let is_on_domain = match &request.domain {
        Some(host) => {
            // Without an external id, the server has found it by this very address.
            request.external_id.is_none()
                || link.old_hosts.contains(host)
                || host_of(&link.short_url).is_some_and(|on| on.as_str() == host)
        }
        None => link.domain.is_none(),
    };
    request.alias.as_ref().is_none_or(|alias| *alias == link.code && is_on_domain)
}

pub fn host_of(short_url: &str) -> Option<Host> {
    Host::of(&short_url.parse().ok()?)
}
