//! What a link brings along from another service, or from another Linnet.

use std::collections::BTreeSet;

use jiff::Timestamp;
use linnet_domain::{BaseUrl, Domain, ExpiryError, Host, Link, Lookup, parse_time};
use linnet_wire::ImportedRequest;

use crate::links::addresses::MAX_OLD_HOSTS;
use crate::links::passwords;
use crate::links::patch::routing::listed;
use crate::{Caller, ErrorKind, Result, ServiceError};

/// The largest whole number that every JSON reader keeps exactly.
const MAX_CLICKS: u64 = (1 << 53) - 1;

pub fn authorise(imported: &ImportedRequest, caller: &Caller) -> Result<()> {
    let for_root =
        [("imported.anonymous", imported.anonymous), ("imported.blocked", imported.blocked)];
    for_root
        .into_iter()
        .filter(|&(_, asked)| asked == Some(true))
        .try_for_each(|(field, _)| caller.require_root(field))
}

pub fn apply(imported: &ImportedRequest, mut link: Link, base_url: &BaseUrl) -> Result<Link> {
    let clicks = imported.clicks.unwrap_or(0);
    if clicks > MAX_CLICKS {
        let reason = format!("may be at most {MAX_CLICKS}");
        return Err(ErrorKind::InvalidField.on("imported.clicks", reason));
    }
    let is_on_default = link.is_alias && link.key.domain == Domain::Default;
    let Link { access, origin, state, .. } = &mut link;
    if let Some(limit) = &mut access.click_limit {
        limit.used_elsewhere =
            imported.clicks_left.map_or(clicks, |left| limit.max.saturating_sub(left));
    }
    access.password =
        imported.password_hash.as_deref().map(passwords::parse_imported).transpose()?;

    let holds: Result<_, _> = listed(&imported.held_for).iter().map(|hold| hold.parse()).collect();
    let reason = "may have password, restriction and disabled";
    state.held_for = holds.map_err(|_| ErrorKind::InvalidField.on("imported.held_for", reason))?;
    state.disabled |= !state.held_for.is_empty();
    state.blocked = imported.blocked.unwrap_or(false);

    origin.old_hosts = old_hosts(imported)?;
    origin.old_hosts.retain(|host| is_on_default && base_url.may_be_branded(host));
    origin.created_at = parse_created_at(imported.created_at.as_deref(), origin.stored_at)?;
    origin.imported_clicks = Some(clicks);
    origin.import_run = imported.run.as_deref().map(str::parse).transpose()?;
    Ok(if imported.erased == Some(true) { link.without_content() } else { link })
}

fn old_hosts(imported: &ImportedRequest) -> Result<BTreeSet<Host>> {
    let named = listed(&imported.hosts);
    if named.len() > MAX_OLD_HOSTS {
        return Err(ServiceError::too_many("imported.hosts", MAX_OLD_HOSTS));
    }
    let parse = |host: &String| {
        host.parse().map_err(|error| ErrorKind::InvalidHost.on("imported.hosts", error))
    };
    let exported = imported.short_url.as_deref().and_then(Lookup::from_short_url);
    named.iter().map(parse).chain(exported.map(|(host, _)| Ok(host))).take(MAX_OLD_HOSTS).collect()
}

fn parse_created_at(text: Option<&str>, now: Timestamp) -> Result<Timestamp, ExpiryError> {
    let time = text.map_or(Ok(now), |text| parse_time("imported.created_at", text))?;
    (Timestamp::UNIX_EPOCH..=now).contains(&time).then_some(time).ok_or(ExpiryError::CreatedAt)
}
