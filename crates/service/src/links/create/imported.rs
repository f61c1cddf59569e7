//! What a link brings along from another service, or from another Linnet.

use std::collections::BTreeSet;

use jiff::Timestamp;
use linnet_domain::{BaseUrl, ClickLimit, Domain, ExpiryError, Host, Link, Lookup, parse_time};
use linnet_wire::ImportedRequest;

use crate::links::addresses::MAX_OLD_HOSTS;
use crate::links::options::routing::listed;
use crate::links::passwords;
use crate::{Caller, ServiceError};

/// The largest whole number that every JSON reader keeps exactly.
const MAX_CLICKS: u64 = (1 << 53) - 1;

pub fn authorise(imported: &ImportedRequest, caller: &Caller) -> Result<(), ServiceError> {
    let for_root =
        [("imported.anonymous", imported.anonymous), ("imported.blocked", imported.blocked)];
    for_root
        .into_iter()
        .filter(|&(_, asked)| asked == Some(true))
        .try_for_each(|(field, _)| caller.require_root(field))
}

pub fn apply(
    imported: &ImportedRequest,
    link: Link,
    base_url: &BaseUrl,
) -> Result<Link, ServiceError> {
    let &ImportedRequest {
        ref created_at,
        ref password_hash,
        clicks,
        clicks_left,
        blocked,
        erased,
        ref run,
        ref held_for,
        update: _,
        lift_restrictions: _,
        repeated: _,
        anonymous: _,
        // `old_hosts` reads these.
        hosts: _,
        short_url: _,
    } = imported;
    if clicks > Some(MAX_CLICKS) {
        return Err(ServiceError::ImportedClicks(MAX_CLICKS));
    }
    let with_use = |ClickLimit { max, .. }| ClickLimit {
        max,
        used_elsewhere: clicks_left.map_or(clicks.unwrap_or(0), |left| max.saturating_sub(left)),
    };
    let held_for =
        listed(held_for).iter().map(|cause| cause.parse().map_err(|_| ServiceError::Hold));
    let held_for: BTreeSet<_> = held_for.collect::<Result<_, _>>()?;
    let mut old_hosts = old_hosts(imported)?;
    let is_on_default = link.is_alias && link.key.domain == Domain::Default;
    old_hosts.retain(|host| is_on_default && base_url.may_be_branded(host));
    let link = Link {
        old_hosts,
        disabled: link.disabled || !held_for.is_empty(),
        held_for,
        password: password_hash.as_deref().map(passwords::parse_imported).transpose()?,
        click_limit: link.click_limit.map(with_use),
        created_at: parse_created_at(created_at.as_deref(), link.stored_at)?,
        imported_clicks: Some(clicks.unwrap_or(0)),
        import_run: run.as_deref().map(str::parse).transpose()?,
        blocked: blocked.unwrap_or(false),
        ..link
    };
    Ok(if erased == Some(true) { link.without_content() } else { link })
}

fn old_hosts(imported: &ImportedRequest) -> Result<BTreeSet<Host>, ServiceError> {
    let named = listed(&imported.hosts);
    if named.len() > MAX_OLD_HOSTS {
        return Err(ServiceError::TooMany("imported.hosts", MAX_OLD_HOSTS));
    }
    let parse =
        |host: &String| host.parse().map_err(|error| ServiceError::Host("imported.hosts", error));
    let exported = imported.short_url.as_deref().and_then(Lookup::from_short_url);
    named.iter().map(parse).chain(exported.map(|(host, _)| Ok(host))).take(MAX_OLD_HOSTS).collect()
}

fn parse_created_at(text: Option<&str>, now: Timestamp) -> Result<Timestamp, ExpiryError> {
    let time = text.map_or(Ok(now), |text| parse_time("imported.created_at", text))?;
    (Timestamp::UNIX_EPOCH..=now).contains(&time).then_some(time).ok_or(ExpiryError::CreatedAt)
}
