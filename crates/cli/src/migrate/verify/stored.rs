//! What one visit cannot show: a protected link's target, and what will stop a link later.

use jiff::Timestamp;
use linnet_domain::{Code, Host, Target, whole_milliseconds};
use linnet_link_files::OldLink;
use linnet_wire::{LinkReply, OnDomain, RuleBody};
use reqwest::StatusCode;

use crate::client::{Client, Failure};
use crate::output::or_blank;

/// `None` if the key has no such link.
pub async fn read(
    client: &Client,
    domain: Option<&Host>,
    code: &Code,
) -> Result<Option<LinkReply>, Failure> {
    let name = OnDomain { domain: domain.map(Host::to_string), code: Some(code.to_string()) };
    // A deployment of 0.1.0 knows a link only by its path, and has no code with a slash.
    let call = match code.as_str() {
        code if code.contains('/') || code == "-" => {
            client.get(&["links", "-", "info"]).query(&name)
        }
        code => client.get(&["links", code, "info"]).query(&OnDomain { code: None, ..name }),
    };
    match call.json().await {
        Err(failure) if failure.status() == Some(StatusCode::NOT_FOUND) => Ok(None),
        reply => reply.map(Some),
    }
}

/// The first way in which the link here is not as its row says.
pub fn difference(old: &OldLink, here: &LinkReply, may_block: bool) -> Option<String> {
    if old.erased || here.erased {
        return (old.erased != here.erased).then(|| "is erased on one side only".to_owned());
    }
    let time = |what: &str, old: Option<Timestamp>, here: Option<Timestamp>| {
        let when =
            |time: Option<Timestamp>| time.map_or("never".to_owned(), |time| format!("at {time}"));
        (old.map(whole_milliseconds) != here)
            .then(|| format!("{what} {}, but in the file {}", when(here), when(old)))
    };
    let unless = |holds: bool, fault: &str| (!holds).then(|| fault.to_owned());
    let (limit, left) = (or_blank(old.max_clicks), or_blank(old.clicks_allowed()));
    let differences = [
        unless(
            here.url.as_deref() == Some(old.target.as_str()),
            &format!("leads to {}, but should lead to {}", or_blank(here.url.as_ref()), old.target),
        ),
        unless(
            here.blocked || !(old.blocked && may_block),
            "is not blocked, but in the file it is",
        ),
        unless(
            here.disabled || here.blocked || !old.is_stopped(),
            "is not disabled, but in the file it is",
        ),
        unless(
            here.has_password || here.disabled || old.password.is_none(),
            "has no password, but in the file it has",
        ),
        time("expires", old.expires_at, here.expires_at),
        time("is set to start", old.starts_at, here.starts_at),
        unless(
            old.max_clicks.is_none() || old.max_clicks == here.max_clicks,
            &format!("does not have the file's limit of {limit} clicks"),
        ),
        unless(
            old.max_clicks.is_none() || here.clicks_left <= old.clicks_allowed(),
            &format!("allows more clicks than the {left} that are left in the file"),
        ),
        unless(
            here.forward_query || !old.forward_query,
            "does not pass the query on, but in the file it does",
        ),
        unless(
            here.forward_path || !old.forward_path,
            "does not pass the extra path on, but in the file it does",
        ),
        unless(
            old.query_precedence.is_none_or(|own| own.into_str() == here.query_precedence),
            "lets the other query win than in the file",
        ),
        unless(
            old.rules.is_empty()
                || old.rules.iter().map(meaning).eq(here.rules.iter().map(meaning)),
            "has other rules than in the file",
        ),
        unless(
            old.fallback
                .as_ref()
                .is_none_or(|url| here.expired_url.as_deref() == Some(url.as_str())),
            "has another fallback than in the file",
        ),
    ];
    differences.into_iter().flatten().next()
}

/// A rule without the spelling that the server settles.
fn meaning(RuleBody { countries, devices, languages, url }: &RuleBody) -> impl PartialEq {
    let plain = |value: &String| value.trim().to_lowercase().replace('_', "-");
    let conditions = [countries, devices, languages]
        .map(|values| Vec::from_iter(values.iter().flatten().map(plain)));
    (conditions, Target::parse_with_any_scheme(url).ok())
}
