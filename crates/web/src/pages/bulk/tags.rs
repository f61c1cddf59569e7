//! The workspace's tags: listing them, and changing one on every link.

use std::cmp::Reverse;

use askama::Template;
use linnet_domain::{Cursor, Page, Role, Tag};
use linnet_service::Result;

use super::progress::Progress;
use crate::filters;
use crate::forms::Form;
use crate::pager::Pager;
use crate::pages::confirm::Question;
use crate::reply::{Outcome, render};
use crate::request::{Fields, PageContext};

const PATH: &str = "/app/tags";
const PAGE_SIZE: usize = 50;

#[derive(Template)]
#[template(path = "bulk/tags.html")]
struct TagsPage<'a> {
    context: &'a PageContext,
    tags: Vec<(Tag, u64)>,
    pager: Pager,
}

#[derive(Template)]
#[template(path = "bulk/rename_tag.html")]
struct RenamePage<'a> {
    context: &'a PageContext,
    form: &'a Form,
}

impl TagsPage<'_> {
    fn address(&self, action: &str, tag: &Tag) -> String {
        let named = Fields::default()
            .with("tag", tag)
            .with_all("workspace", &self.context.chosen_workspace);
        named.at(&format!("{PATH}/{action}"))
    }
}

pub async fn list(context: PageContext) -> Outcome {
    let mut sorted = all_tags(&context).await?;
    let search = context.query.text("q").to_lowercase();
    sorted.retain(|(tag, _)| tag.as_str().to_lowercase().contains(&search));
    sorted.sort_by_cached_key(|(tag, _)| tag.as_str().to_lowercase());
    if context.query.text("sort") == "links" {
        sorted.sort_by_key(|&(_, links)| Reverse(links));
    }
    let read = async |cursor: Option<String>| {
        let passed = cursor.and_then(|text| text.parse::<Cursor>().ok()?.0.parse().ok());
        let mut rest = sorted.iter().enumerate().skip(passed.unwrap_or(0));
        let items: Vec<_> = rest.by_ref().take(PAGE_SIZE).map(|(_, each)| each.clone()).collect();
        Ok(Page { items, next: rest.next().map(|(place, _)| Cursor(place.to_string())) })
    };
    let kept = context.query.only(&["q", "sort"]);
    let (tags, pager) = Pager::read(&context, PATH, &kept, read).await?;
    render(&TagsPage { context: &context, tags, pager })
}

pub async fn ask_to_rename(context: PageContext) -> Outcome {
    context.caller.require_role(Role::Write, "changing a tag")?;
    let form = Form::opened(&context, Fields::default().with("name", context.query.text("tag")));
    form.send(&RenamePage { context: &context, form: &form })
}

pub async fn rename(context: PageContext) -> Outcome {
    let name = context.sent.text("name");
    match step(&context, Some(name)).await {
        Err(error) if error.field() == Some("name") => {
            let form = Form::refused(Fields::default().with("name", name), error)?;
            form.send(&RenamePage { context: &context, form: &form })
        }
        page => page?,
    }
}

pub async fn ask_to_remove(context: PageContext) -> Outcome {
    context.caller.require_role(Role::Write, "changing a tag")?;
    let question = Question {
        verb: "Remove",
        kind: "tag",
        subject: context.query.text("tag").to_owned(),
        consequence: "It is taken off every link that has it. The links themselves keep working."
            .to_owned(),
        action: context.address.clone(),
        cancel: PATH.to_owned(),
    };
    question.ask(&context)
}

pub async fn remove(context: PageContext) -> Outcome {
    step(&context, None).await?
}

async fn step(context: &PageContext, new_name: Option<&str>) -> Result<Outcome> {
    let PageContext { service, caller, query, sent, .. } = context;
    let workspace = caller.is_root().then(|| context.named_workspace());
    let cursor = sent.given("cursor");
    let step = service
        .links()
        .change_tag(caller, workspace, query.text("tag"), new_name, cursor.as_deref())
        .await?;
    let mut progress = Progress::so_far(context, PATH.to_owned());
    progress.changed += step.changed;
    step.failed.into_iter().for_each(|(link, error)| progress.fail(&link, error));
    Ok(progress.show(step.next.map(|cursor| sent.only(&["name"]).with("cursor", cursor))))
}

async fn all_tags(context: &PageContext) -> Result<Vec<(Tag, u64)>> {
    let PageContext { service, caller, chosen_workspace, .. } = context;
    let mut tags = Vec::new();
    let mut cursor = None;
    loop {
        let page =
            service.links().tags(caller, chosen_workspace.as_deref(), cursor.as_deref()).await?;
        tags.extend(page.items);
        cursor = page.next.map(|next| next.to_string());
        if cursor.is_none() {
            return Ok(tags);
        }
    }
}
