//! The public page, where anyone makes a link without a key.

use askama::Template;
use linnet_api::Network;
use linnet_domain::Retention;
use linnet_service::{Caller, LinkDetails, NewLink};

use crate::filters;
use crate::form::Form;
use crate::link_path::LinkPath;
use crate::outcome::{Outcome, render, see_other};
use crate::visit::Visit;

const LIVES: [(i64, &str); 4] =
    [(1, "After a day"), (7, "After a week"), (30, "After 30 days"), (365, "After a year")];

#[derive(Template)]
#[template(path = "shorten.html")]
struct ShortenPage<'a> {
    visit: &'a Visit,
    form: &'a Form,
    lives: Vec<(String, String)>,
}

#[derive(Template)]
#[template(path = "links/ready.html")]
struct ReadyPage<'a> {
    visit: &'a Visit,
    details: LinkDetails,
    path: LinkPath,
}

pub async fn show(visit: Visit) -> Outcome {
    if visit.session.is_some() {
        Ok(see_other("/app/links"))
    } else if visit.service.policy().anonymous {
        page(&visit, &Form::default())
    } else {
        Ok(see_other("/app/sign-in"))
    }
}

pub async fn submit(Network(network): Network, visit: Visit) -> Outcome {
    let sent = &visit.sent;
    let new = NewLink {
        url: sent.text("url").to_owned(),
        alias: sent.given("alias"),
        ttl_days: sent.given("ttl_days").map(|days| days.parse().unwrap_or(0)),
        ..NewLink::default()
    };
    match visit.service.create_link(&Caller::ANONYMOUS, network, &new).await {
        Ok(created) => {
            let token = created.manage_token.map(|token| token.reveal().to_owned());
            Ok(see_other(
                &LinkPath { token, ..LinkPath::of(&created.details.link.key) }.to("/ready"),
            ))
        }
        Err(error) => page(&visit, &Form::refused(sent.clone(), error)?),
    }
}

pub async fn ready(path: LinkPath, visit: Visit) -> Outcome {
    if path.token.is_none() {
        return Ok(see_other(&path.page()));
    }
    let details = visit.service.link_details(&visit.caller, &path.name).await?;
    render(&ReadyPage { visit: &visit, details, path })
}

fn page(visit: &Visit, form: &Form) -> Outcome {
    let cap = visit.service.policy().anonymous_life.map(Retention::days);
    let longest = cap.map_or_else(|| "Never".to_owned(), |days| format!("After {days} days"));
    let shorter = LIVES.iter().filter(|(days, _)| cap.is_none_or(|cap| *days < cap));
    let shorter = shorter.map(|(days, label)| (days.to_string(), (*label).to_owned()));
    let lives = std::iter::once((String::new(), longest)).chain(shorter).collect();
    form.send(&ShortenPage { visit, form, lives })
}
