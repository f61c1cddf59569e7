//! What one visit cannot show: a protected link's target, and what will stop a link later.

use jiff::Timestamp;
use linnet_domain::{Code, Host, Target, whole_milliseconds};
use linnet_importer::unmet_options;
use linnet_link_files::OldLink;
use linnet_wire::{LinkReply, OnDomain, RuleBody};
use reqwest::StatusCode;

use crate::client::{Client, Failure};
use crate::output::or_blank;

/// The server may spell the first two its own way. The others do not change where a visitor ends up.
const NOT_COMPARED: [&str; 7] =
    ["rules", "variants", "title", "tags", "card", "metadata", "permanent"];

/// `None` if the key has no such link.
pub async fn read(
    client: &Client,
    domain: Option<&Host>,
    code: &Code,
) -> Result<Option<LinkReply>, Failure> {
    let name = OnDomain { domain: domain.map(Host::to_string), code: Some(code.to_string()) };
    match client.get(&["links", "-", "info"]).query(&name).json().await {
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
    let limit = or_blank(old.max_clicks);
    let left = or_blank(old.clicks_allowed());
    let rules = old.options.rules.as_deref().unwrap_or_default();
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
            rules.is_empty() || rules.iter().map(meaning).eq(here.rules.iter().map(meaning)),
            "has other rules than in the file",
        ),
        unmet_options(&old.options, here)
            .into_iter()
            .find(|name| !NOT_COMPARED.contains(&name.as_str()))
            .map(|name| format!("does not have the file's {name}")),
    ];
    differences.into_iter().flatten().next()
}

/// A rule without the spelling that the server settles.
fn meaning(RuleBody { countries, devices, languages, url }: &RuleBody) -> impl PartialEq {
    let plain = |value: &String| value.trim().to_lowercase().replace('_', "-");
    let conditions = [countries, devices, languages]
        .map(|values| values.iter().flatten().map(plain).collect::<Vec<_>>());
    (conditions, Target::parse_with_any_scheme(url).ok())
}
