//! One change to the selected links: first a question that shows them, then the work.

use std::convert::Infallible;

use askama::Template;
use linnet_domain::{Host, Link, Role, Target};
use linnet_service::{Edited, ErrorKind, Filter, Flag, LinkEdit, LinkName, Matches, Result};
use linnet_wire::{LinkPatch, RowName};

use super::action::Action;
use super::progress::Progress;
use super::selection::Selection;
use crate::filters;
use crate::forms::Form;
use crate::reply::Failure;
use crate::reply::outcome::{Outcome, see_other};
use crate::request::PageContext;

/// Few enough that the progress bar moves every second or so.
const LINKS_A_STEP: usize = 250;
const LINKS_SHOWN: usize = 25;

#[derive(Template)]
#[template(path = "bulk/ask.html")]
struct QuestionPage<'a> {
    context: &'a PageContext,
    action: Action,
    selection: &'a Selection<'a>,
    form: &'a Form,
    /// `None` while it is not yet known which host is to be replaced.
    preview: Option<Preview>,
}

impl QuestionPage<'_> {
    /// Whether the hosts were changed after the last preview, and the button pressed that would replace them.
    fn is_second_look(&self) -> bool {
        self.context.sent.has("previewed") && !self.context.sent.has("preview")
    }

    fn expiry_hint(&self) -> String {
        format!("In {}. Leave it empty for never.", self.context.time.zone_name())
    }
}

struct Preview {
    count: u64,
    /// How many of them have the host, but are not editable.
    fixed: u64,
    /// The first few, each with its targets that would move: as they are, and as they would be.
    links: Vec<(Link, Vec<[String; 2]>)>,
}

pub async fn ask(context: PageContext) -> Outcome {
    let (action, selection) = read(&context, Role::Read)?;
    if action == Action::Export {
        return Ok(see_other(&selection.fields().at("/app/bulk/links.csv")));
    } else if action == Action::QrCodes {
        return Ok(see_other(&selection.fields().at("/app/bulk/qr-codes")));
    }
    context.caller.require_role(Role::Write, "changing links")?;
    let form = Form::opened(&context, Action::inputs(&context.query));
    question(&context, action, &selection, form).await
}

pub async fn step(context: PageContext) -> Outcome {
    let (action, selection) = read(&context, Role::Write)?;
    let PageContext { service, caller, sent, time, .. } = &context;
    let inputs = Action::inputs(sent);
    let edit = action.edit(sent, time);
    if let Err(error) = service.links().check_values(&edit) {
        return question(&context, action, &selection, Form::refused(inputs, error)?).await;
    }

    // Only the hosts that a preview has shown are replaced.
    if sent.has("preview")
        || sent.given("previewed").is_some_and(|shown| shown != Action::hosts(sent))
    {
        return question(&context, action, &selection, Form::of(inputs)).await;
    }
    let affected = affected_by(hosts_to_replace(&edit).as_ref());
    let page = selection.page(affected, sent.given("cursor"), LINKS_A_STEP).await?.page;
    let names = page.items.iter().map(|link| {
        let LinkName { code, domain } = LinkName::from(&link.key);
        Ok::<_, Infallible>(RowName { code: Some(code), domain, external_id: None })
    });
    let outcomes = if action == Action::Erase {
        service.links().erase_many(caller, None, false, names.collect()).await?
    } else {
        let rows = names.map(|name| name.map(|name| LinkEdit { name, edit: edit.clone() }));
        service.links().edit_many(caller, None, false, rows.collect()).await?
    };

    // If time ran out, the same links come again, and only then are those that did not change counted.
    let is_cut_short = outcomes
        .iter()
        .any(|outcome| matches!(outcome, Ok(Err(error)) if error.kind() == ErrorKind::NotBegun));
    let mut progress = Progress::so_far(&context, selection.list_address());
    for (link, Ok(outcome)) in page.items.iter().zip(outcomes) {
        match outcome {
            Ok(Edited { changed, .. }) if !changed.is_empty() => progress.changed += 1,
            _ if is_cut_short => {}
            Ok(_) => progress.unchanged += 1,
            Err(error) => progress.fail(&link.key, error),
        }
    }
    progress.show(match page.next {
        _ if is_cut_short => Some(inputs.with_all("cursor", sent.given("cursor"))),
        next => next.map(|cursor| inputs.with("cursor", cursor)),
    })
}

fn read(context: &PageContext, needed: Role) -> Result<(Action, Selection<'_>), Failure> {
    context.caller.require_role(needed, "changing links")?;
    let action = context.query.text("action").parse().map_err(|_| Failure::not_found())?;
    Ok((action, Selection::read(context)?))
}

async fn question(
    context: &PageContext,
    action: Action,
    selection: &Selection<'_>,
    mut form: Form,
) -> Outcome {
    let edit = action.edit(&form.fields, &context.time);
    let is_replacing = action == Action::ReplaceHost;
    let preview = if is_replacing && Action::hosts(&form.fields).is_empty() {
        None
    } else {
        match preview(context, selection, &edit).await {
            Err(error) if error.field().is_some_and(|field| field.starts_with("replace_host.")) => {
                form = Form::refused(form.fields, error)?;
                None
            }
            preview => Some(preview?),
        }
    };
    form.send(&QuestionPage { context, action, selection, form: &form, preview })
}

async fn preview(
    context: &PageContext,
    selection: &Selection<'_>,
    edit: &LinkPatch,
) -> Result<Preview> {
    if let Some(hosts) = &edit.replace_host {
        context.service.links().check_hosts(hosts).await?;
    }
    let hosts = hosts_to_replace(edit);
    let affected = affected_by(hosts.as_ref());
    let Matches { page, count, .. } = selection.page(affected.clone(), None, LINKS_SHOWN).await?;
    let mut fixed = 0;
    if hosts.is_some() {
        fixed = selection
            .page(Filter::all([affected, !Filter::flag(Flag::Editable)]), None, 1)
            .await?
            .count;
    }
    let with_moves = |link: Link| {
        let moves = hosts.as_ref().map(|hosts| moves_of(&link, hosts)).unwrap_or_default();
        (link, moves)
    };
    let links = page.items.into_iter().take(LINKS_SHOWN).map(with_moves).collect();
    Ok(Preview { count, fixed: fixed.min(count), links })
}

/// The old and the new host. If either is malformed, the use case has refused the edit already.
fn hosts_to_replace(edit: &LinkPatch) -> Option<(Host, Host)> {
    let hosts = edit.replace_host.as_ref()?;
    hosts.from.parse().ok().zip(hosts.to.parse().ok())
}

fn affected_by(hosts: Option<&(Host, Host)>) -> Filter {
    match hosts {
        Some((from, to)) => Filter::any((from != to).then(|| Filter::movable_from(from))),
        None => !Filter::flag(Flag::Erased),
    }
}

/// The targets that would move, before and after.
fn moves_of(link: &Link, (from, to): &(Host, Host)) -> Vec<[String; 2]> {
    let moved = |target: &Target| Some([target.to_string(), target.moved(from, to)?]);
    link.routing.targets().filter_map(moved).collect()
}
