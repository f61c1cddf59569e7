//! The way to the sign-on provider, and back.

use axum::http::HeaderMap;
use axum::response::{AppendHeaders, IntoResponse};
use linnet_domain::{AddressHash, Secret};
use linnet_http::{ApiError, Network};
use linnet_service::{SIGN_ON_LIFE, ServiceError, SignOnOptions, SignOnStart};

use super::sign_in;
use crate::forms::Form;
use crate::reply::outcome::{Outcome, see_other};
use crate::request::{Fields, PageContext, cookies};

/// Encoded, it still fits in a cookie.
const MAX_NEXT_BYTES: usize = 1_000;
const DECLINED: &str = "the sign-in was cancelled, or the sign-on provider did not allow it";

const NO_SCOPE: &str = "the sign-on provider does not let Linnet ask for your mail address and name; \
                        whoever runs it has to allow the scopes email and profile";
/// Names in the address of a start, and in its cookie.
pub(super) const CHOOSE_ACCOUNT: &str = "choose";
/// Only in the cookie. Signing in without one's groups can revoke one's keys, so no address may ask for it.
const WITHOUT_GROUPS: &str = "without_groups";

pub async fn start(Network(network): Network, context: PageContext) -> Outcome {
    let next = context.query.given("next").filter(|next| next.len() <= MAX_NEXT_BYTES);
    let choice = context.query.has(CHOOSE_ACCOUNT).then_some("on");
    let kept = Fields::default().with_all("next", next).with_all(CHOOSE_ACCOUNT, choice);
    send_to_provider(&context, network, kept).await
}

/// `kept` waits in a cookie until the browser is back.
async fn send_to_provider(context: &PageContext, network: AddressHash, kept: Fields) -> Outcome {
    let options = SignOnOptions {
        choose_account: kept.has(CHOOSE_ACCOUNT),
        without_groups: kept.has(WITHOUT_GROUPS),
    };
    let SignOnStart { url, state, secret } =
        match context.service.access().start_sign_on(network, options).await {
            Ok(start) => start,
            Err(error) => return refuse(context, kept.only(&["next"]), error),
        };
    let value = kept.with("secret", secret.reveal()).encoded();
    let base_url = &context.service.policy().base_url;
    let cookie = cookies::write_for(SIGN_ON_LIFE, &cookie_name(&state), Some(&value), base_url);
    Ok(([cookie], see_other(&url)).into_response())
}

pub async fn finish(
    Network(network): Network,
    headers: HeaderMap,
    context: PageContext,
) -> Outcome {
    let PageContext { service, query, .. } = &context;
    let state = query.text("state");
    let code = query.text("code");
    let kept =
        Fields::parse(cookies::read(&headers, &cookie_name(state)).unwrap_or_default().as_bytes());
    let lacks_scope = query.text("error") == "invalid_scope" && kept.has("secret");
    if lacks_scope && !kept.has(WITHOUT_GROUPS) {
        let again = kept.without("secret").with(WITHOUT_GROUPS, "on");
        return send_to_provider(&context, network, again).await;
    }
    // The provider's own words are left out: anyone can put words in this address.
    if query.has("error") && context.has_sign_on() {
        let cause = if lacks_scope { NO_SCOPE } else { DECLINED };
        return sign_in::page(&context, &Form::faulted(kept.only(&["next"]), "", cause));
    }
    let secret = Secret::offered(kept.text("secret"));
    let session = match service.access().finish_sign_on(network, &secret, state, code).await {
        Ok(session) => session,
        Err(error) => return refuse(&context, kept.only(&["next"]), error),
    };
    let [entry] = sign_in::replace_session(&context, &session).await?;
    let [removal] = cookies::write(&cookie_name(state), None, &service.policy().base_url);
    Ok((AppendHeaders([entry, removal]), see_other(&sign_in::next_page(&kept))).into_response())
}

/// Each attempt has its own, so that two tabs can sign in at once.
fn cookie_name(state: &str) -> String {
    format!("linnet_sso_{}", state.chars().take(8).collect::<String>())
}

/// Shows the sign-in page again, where a key still works.
fn refuse(context: &PageContext, kept: Fields, error: ServiceError) -> Outcome {
    let ApiError(problem) = error.into();
    sign_in::page(context, &Form::failed(kept, problem))
}
