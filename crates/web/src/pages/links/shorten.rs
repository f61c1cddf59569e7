//! The public page, where anyone makes a link without a key.

use askama::Template;
use linnet_api::Network;
use linnet_domain::Retention;
use linnet_service::{Caller, LinkDetails, NewLink};
use linnet_wire::CreateRequest;

use crate::filters;
use crate::forms::form::Form;
use crate::reply::outcome::{Outcome, render, see_other};
use crate::request::context::PageContext;
use crate::request::link_path::LinkPath;

const LIVES: [(i64, &str); 4] =
    [(1, "After a day"), (7, "After a week"), (30, "After 30 days"), (365, "After a year")];

#[derive(Template)]
#[template(path = "shorten.html")]
struct ShortenPage<'a> {
    context: &'a PageContext,
    form: &'a Form,
    lives: Vec<(String, String)>,
}

#[derive(Template)]
#[template(path = "links/ready.html")]
struct ReadyPage<'a> {
    context: &'a PageContext,
    details: LinkDetails,
    path: LinkPath,
}

pub async fn show(context: PageContext) -> Outcome {
    if context.session.is_some() {
        Ok(see_other("/app/links"))
    } else if context.service.policy().anonymous {
        page(&context, &Form::default())
    } else {
        Ok(see_other("/app/sign-in"))
    }
}

pub async fn submit(Network(network): Network, context: PageContext) -> Outcome {
    let sent = &context.sent;
    let request = CreateRequest {
        url: sent.text("url").to_owned(),
        alias: sent.given("alias"),
        ttl_days: sent.given("ttl_days").map(|days| days.parse().unwrap_or(0)),
        ..CreateRequest::default()
    };
    match context
        .service
        .links()
        .create(&Caller::ANONYMOUS, network, &NewLink::new(request, None, None))
        .await
    {
        Ok(created) => {
            let token = created.manage_token.map(|token| token.reveal().to_owned());
            Ok(see_other(
                &LinkPath { token, ..LinkPath::of(&created.details.link.key) }.to("/ready"),
            ))
        }
        Err(error) => page(&context, &Form::refused(sent.clone(), error)?),
    }
}

pub async fn ready(path: LinkPath, context: PageContext) -> Outcome {
    if path.token.is_none() {
        return Ok(see_other(&path.page()));
    }
    let details = context.service.links().details(&context.caller, &path.name).await?;
    render(&ReadyPage { context: &context, details, path })
}

fn page(context: &PageContext, form: &Form) -> Outcome {
    let cap = context.service.policy().anonymous_life.map(Retention::days);
    let longest = cap.map_or_else(|| "Never".to_owned(), |days| format!("After {days} days"));
    let shorter = LIVES.iter().filter(|(days, _)| cap.is_none_or(|cap| *days < cap));
    let shorter = shorter.map(|(days, label)| (days.to_string(), (*label).to_owned()));
    let lives = std::iter::once((String::new(), longest)).chain(shorter).collect();
    form.send(&ShortenPage { context, form, lives })
}
