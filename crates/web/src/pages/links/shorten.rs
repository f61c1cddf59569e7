//! The public page, where anyone makes a link without a key.
//!
//! The link's manage token is worked out from the form's secret `nonce` and what was typed. So a
//! form that is sent again, because its answer was lost, gives the same link and private link.

use askama::Template;
use axum::http::HeaderMap;
use axum::response::IntoResponse;
use linnet_domain::{Retention, Secret, SecretKind, Status};
use linnet_http::Network;
use linnet_service::{Idempotency, LinkDetails, NewLink};
use linnet_wire::CreateRequest;

use crate::filters;
use crate::forms::{Form, pasted};
use crate::reply::outcome::{Outcome, render, see_other};
use crate::request::{Fields, LinkPath, PageContext, cookies};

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
    brand: linnet_domain::Brand,
}

impl ReadyPage<'_> {
    /// A heading and a line under it, if the link no longer leads anywhere.
    fn stoppage(&self) -> Option<(&'static str, &'static str)> {
        Some(match self.details.status {
            _ if self.details.link.state.erased => {
                ("Your link is erased", "It will never work again.")
            }
            Status::Active => return None,
            Status::Scheduled => {
                ("Your link is not open yet", "Until it is, visitors see a notice.")
            }
            Status::Expired | Status::UsedUp => {
                ("Your link has expired", "Visitors now see a notice in its place.")
            }
            Status::Disabled | Status::Retired => {
                ("Your link is disabled", "Visitors now see a notice in its place.")
            }
            Status::Blocked => {
                ("Your link is blocked", "The people who run this service have stopped it.")
            }
        })
    }
}

/// The nonce outlives a reload, in a cookie, until the link that it made has been seen.
pub async fn show(headers: HeaderMap, context: PageContext) -> Outcome {
    let policy = context.service.policy();
    if context.session.is_some() {
        Ok(see_other("/app/links"))
    } else if policy.admits_anonymous(&context.stranger) {
        let nonce = nonce_or_new(&cookies::read(&headers, cookies::FORM).unwrap_or_default());
        let cookie = cookies::write(cookies::FORM, Some(nonce.reveal()), &policy.base_url);
        let form = Form::of(Fields::default().with("nonce", nonce.reveal()));
        Ok((cookie, page(&context, &form)?).into_response())
    } else {
        Ok(see_other("/app/sign-in"))
    }
}

pub async fn submit(Network(network): Network, context: PageContext) -> Outcome {
    let sent = &context.sent;
    if let Some(form) = pasted::offer_address(sent, &["url"]) {
        return page(&context, &form);
    }
    let request = CreateRequest {
        url: sent.text("url").to_owned(),
        alias: sent.given("alias"),
        ttl_days: sent.given("ttl_days").map(|days| days.parse().unwrap_or(0)),
        ..CreateRequest::default()
    };
    let nonce = nonce_or_new(sent.text("nonce"));
    let material = format!("{} {}", nonce.reveal(), Idempotency::canonical(&request));
    let token = Secret::derived(SecretKind::ManageToken, &material);
    let new = NewLink { manage_token: Some(token.clone()), ..NewLink::new(request, None, None) };
    match context.service.links().create(&context.stranger, network, &new).await {
        Ok(created) => {
            let token = Some(token.reveal().to_owned());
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
    let removal = cookies::write(cookies::FORM, None, &context.service.policy().base_url);
    let (brand, _) = context.service.domains().brand_of(&details.link).await?;
    Ok((removal, render(&ReadyPage { context: &context, details, path, brand })?).into_response())
}

fn nonce_or_new(text: &str) -> Secret {
    let offered = Some(Secret::offered(text)).filter(|nonce| nonce.looks_like(SecretKind::Form));
    offered.unwrap_or_else(|| Secret::random(&mut rand::rng(), SecretKind::Form))
}

fn page(context: &PageContext, form: &Form) -> Outcome {
    let cap = context.service.policy().settings.anonymous_life.map(Retention::days);
    let longest = cap.map_or_else(|| "Never".to_owned(), |days| format!("After {days} days"));
    let shorter = LIVES.iter().filter(|(days, _)| cap.is_none_or(|cap| *days < cap));
    let shorter = shorter.map(|(days, label)| (days.to_string(), (*label).to_owned()));
    let lives = std::iter::once((String::new(), longest)).chain(shorter).collect();
    form.send(&ShortenPage { context, form, lives })
}
