//! Someone opens the one-time link to their key.

use askama::Template;
use axum::response::IntoResponse;
use linnet_domain::{ApiKey, Secret};

use super::sign_in;
use crate::forms::Form;
use crate::reply::{Outcome, render};
use crate::request::{Fields, PageContext};

const SPENT: &str = "that link has been used or has expired. If you did not use it, tell whoever sent it, \
    so that they revoke its key and make you another";

#[derive(Template)]
#[template(path = "access/handover.html")]
struct HandoverPage<'a> {
    context: &'a PageContext,
    key: ApiKey,
    /// `None` until it is asked for.
    secret: Option<Secret>,
}

/// This only offers a button, so a mail scanner that fetches the page uses nothing up.
pub async fn show(context: PageContext) -> Outcome {
    match context
        .service
        .access()
        .key_behind(&Secret::offered(context.query.text("ticket")))
        .await?
    {
        Some(key) => render(&HandoverPage { context: &context, key, secret: None }),
        None => spent(&context),
    }
}

pub async fn take(context: PageContext) -> Outcome {
    let access = context.service.access();
    let Some((key, secret)) =
        access.take_key(&Secret::offered(context.sent.text("ticket"))).await?
    else {
        return spent(&context);
    };
    // The key cannot be shown again, so it is shown even if signing in with it fails.
    let sign_in =
        async { sign_in::replace_session(&context, &access.sign_in(&secret).await?).await };
    let cookie = sign_in.await.ok();
    Ok((cookie, render(&HandoverPage { context: &context, key, secret: Some(secret) }))
        .into_response())
}

fn spent(context: &PageContext) -> Outcome {
    sign_in::page(context, &Form::faulted(Fields::default(), "", SPENT))
}
