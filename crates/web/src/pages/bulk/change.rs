//! One change to the selected links: first a question that shows them, then the work.

use std::convert::Infallible;

use askama::Template;
use jiff::SignedDuration;
use linnet_domain::{Host, Link, Role, Target};
use linnet_service::{Edited, ErrorKind, LinkEdit, LinkName, MAX_BATCH_ROWS, Result};
use linnet_wire::LinkPatch;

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
const TIME_TO_COUNT: SignedDuration = SignedDuration::from_secs(10);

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

#[derive(Default)]
struct Preview {
    count: u64,
    /// There was no time to count them all.
    has_more: bool,
    /// How many of them have the host, but are not editable.
    fixed: u64,
    /// The first few, each with its targets that would move: as they are, and as they would be.
    links: Vec<(Link, Vec<[String; 2]>)>,
}

pub async fn ask(context: PageContext) -> Outcome {
    let (action, selection) = read(&context, Role::Read)?;
    if action == Action::Export {
        return Ok(see_other(&selection.fields().at("/app/bulk/links.csv")));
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
    let mut page = selection.page(sent.given("cursor"), LINKS_A_STEP).await?;
    let hosts = hosts_to_replace(&edit);
    page.items.retain_mut(|link| effect_on(link, hosts.as_ref()).is_some());
    let rows = page.items.iter().map(|link| {
        Ok::<_, Infallible>(LinkEdit { name: LinkName::from(&link.key), edit: edit.clone() })
    });
    let outcomes = service.links().edit_many(caller, None, false, rows.collect()).await?;

    // If time ran out, the same links come again, and only then are those that did not change counted.
    let is_cut_short = outcomes
        .iter()
        .any(|outcome| matches!(outcome, Ok(Err(error)) if error.kind() == ErrorKind::NotBegun));
    let mut progress = Progress::so_far(&context, selection.filters.at("/app/links"));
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
    let deadline = context.service.deadline_in(TIME_TO_COUNT);
    let mut preview = Preview::default();
    let mut cursor = None;
    loop {
        let page = selection.page(cursor, MAX_BATCH_ROWS).await?;
        for mut link in page.items {
            let Some(moves) = effect_on(&mut link, hosts.as_ref()) else { continue };
            preview.count += 1;
            preview.fixed += u64::from(!moves.is_empty() && !link.editable);
            if preview.links.len() < LINKS_SHOWN {
                preview.links.push((link, moves));
            }
        }
        cursor = page.next.map(|next| next.to_string());
        if cursor.is_none() || deadline.has_passed() {
            return Ok(Preview { has_more: cursor.is_some(), ..preview });
        }
        tokio::task::yield_now().await;
    }
}

/// The old and the new host. If either is malformed, the use case has refused the edit already.
fn hosts_to_replace(edit: &LinkPatch) -> Option<(Host, Host)> {
    let hosts = edit.replace_host.as_ref()?;
    hosts.from.parse().ok().zip(hosts.to.parse().ok())
}

/// `None` if the edit passes the link by. Otherwise, the targets that would move, before and after.
fn effect_on(link: &mut Link, hosts: Option<&(Host, Host)>) -> Option<Vec<[String; 2]>> {
    if link.state.erased {
        return None;
    }
    let Some((from, to)) = hosts else { return Some(Vec::new()) };
    let moved = |target: &mut Target| Some([target.to_string(), target.moved(from, to)?]);
    Some(link.routing.targets_mut().filter_map(moved).collect::<Vec<_>>())
        .filter(|moves| !moves.is_empty())
}
