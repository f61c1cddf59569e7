//! Taking an import back, a step at a time.

use askama::Template;
use linnet_domain::{ImportRun, Role};

use crate::filters;
use crate::pages::confirm::Question;
use crate::reply::{Outcome, render};
use crate::request::{Fields, PageContext};

const KEPT_SHOWN: usize = 200;

#[derive(Template)]
#[template(path = "import/undo.html")]
struct UndoPage<'a> {
    context: &'a PageContext,
    removed: u64,
    restored: u64,
    kept: u64,
    /// Each with its reason.
    shown: Vec<[String; 2]>,
    /// What the next step needs, if there is one.
    next: Option<Fields>,
    wait_seconds: u64,
}

pub async fn ask(context: PageContext) -> Outcome {
    context.caller.require_role(Role::Write, "undoing an import")?;
    let question = Question {
        verb: "Undo",
        kind: "import",
        subject: context.query.text("run").to_owned(),
        consequence: format!(
            "The links that it made are removed, and their names are free again. Links that it changed get back \
             what they had. Whatever someone has clicked or edited since stays. This works for {} days after an import.",
            ImportRun::UNDO_DAYS
        ),
        action: context.address.clone(),
        cancel: "/app/import".to_owned(),
    };
    question.ask(&context)
}

pub async fn step(context: PageContext) -> Outcome {
    let PageContext { service, caller, query, sent, .. } = &context;
    let step = service
        .links()
        .undo_import(caller, query.text("run"), sent.given("cursor").as_deref(), false)
        .await?;
    let plus = |name, more: u64| more.saturating_add(sent.text(name).parse().unwrap_or(0));
    let removed = plus("removed", step.removed);
    let restored = plus("restored", step.restored);
    let kept = plus("kept", step.kept.len() as u64);
    let earlier = sent.rows(["link", "reason"]).into_iter().map(|row| row.map(str::to_owned));
    let new = step
        .kept
        .iter()
        .map(|(details, reason)| [context.short_name(&details.link.key), reason.to_string()]);
    let shown: Vec<_> = earlier.chain(new).take(KEPT_SHOWN).collect();
    let next = step.next.map(|cursor| {
        let counts = Fields::default()
            .with("cursor", cursor)
            .with("removed", removed)
            .with("restored", restored)
            .with("kept", kept);
        shown.iter().fold(counts, |fields, row| fields.with_row(&["link", "reason"], row))
    });
    render(&UndoPage {
        context: &context,
        removed,
        restored,
        kept,
        shown,
        next,
        wait_seconds: step.wait_seconds,
    })
}
