//! The request that makes an old link here.

use jiff::Timestamp;
use linnet_domain::{Code, Hold, Host, QueryPrecedence, whole_milliseconds};
use linnet_link_files::{OldLink, OldPassword};
use linnet_wire::{CreateRequest, ImportedRequest, LinkReply, UpdatedField};

/// What differs between the links of one row, or depends on who imports it.
pub struct Overrides<'a> {
    pub code: Option<&'a Code>,
    pub domain: Option<&'a Host>,
    pub external_id: Option<String>,
    pub clicks: Option<u64>,
    pub is_anonymous: bool,
    pub may_block: bool,
    pub run: Option<String>,
    pub update: Option<Vec<UpdatedField>>,
    pub lift_restrictions: bool,
}

pub fn build(link: &OldLink, overrides: Overrides<'_>) -> CreateRequest {
    let Overrides {
        code,
        domain,
        external_id,
        clicks,
        is_anonymous,
        may_block,
        run,
        update,
        lift_restrictions,
    } = overrides;
    #[rustfmt::skip]
    let &OldLink {
        ref target, ref title, ref tags, ref rules, ref variants, ref linnet_url, created_at, starts_at,
        expires_at, disabled, ref holds, blocked, erased, permanent, forward_query, editable, ref fallback, query_precedence,
        forward_path, max_clicks, ref card, ref password, ref names, ref old_hosts,
        // These are not sent as they are. They go into the overrides and the report.
        owner: _, clicks: _, external_id: _, notes: _,
        // `clicks_allowed` reads this.
        clicks_left: _,
    } = link;
    let (password, password_hash) = match password.clone() {
        Some(OldPassword::Plain(text)) => (Some(text), None),
        Some(OldPassword::Hash(hash)) => (None, Some(hash)),
        Some(OldPassword::Withheld) | None => (None, None),
    };
    let is_stopped = disabled || (blocked && !may_block);
    let held_for = holds.iter().map(|(hold, _)| *hold).chain(is_stopped.then_some(Hold::Disabled));
    let held_for = (!holds.is_empty()).then(|| held_for.map(|hold| hold.to_string()).collect());
    let own_hosts = names
        .iter()
        .filter(|name| name.code.as_ref() == code)
        .filter_map(|name| name.host.as_ref());
    let hosts: Vec<_> = own_hosts.chain(old_hosts).map(Host::to_string).collect();
    CreateRequest {
        url: target.to_string(),
        alias: code.map(Code::to_string),
        expires_at: expires_at.map(time),
        ttl_days: None,
        domain: domain.map(Host::to_string),
        title: title.clone(),
        tags: unless_empty(tags),
        starts_at: starts_at.map(time),
        permanent: permanent.then_some(true),
        forward_query: forward_query.then_some(true),
        editable: editable.then_some(true),
        disabled: (is_stopped || !holds.is_empty()).then_some(true),
        rules: unless_empty(rules),
        variants: unless_empty(variants),
        external_id,
        expired_url: fallback.as_ref().map(ToString::to_string),
        query_precedence: query_precedence
            .filter(|&each| each != QueryPrecedence::default())
            .map(|each| each.to_string()),
        forward_path: forward_path.then_some(true),
        max_clicks,
        card: card.clone(),
        password,
        imported: Some(ImportedRequest {
            password_hash,
            // A row's second link has none of its clicks, and must not start its limit afresh.
            clicks_left: link.clicks_allowed(),
            created_at: created_at.map(time),
            clicks,
            short_url: linnet_url.clone(),
            anonymous: is_anonymous.then_some(true),
            blocked: (blocked && may_block).then_some(true),
            erased: erased.then_some(true),
            run,
            update,
            held_for,
            hosts: unless_empty(&hosts).filter(|_| domain.is_none()),
            lift_restrictions: lift_restrictions.then_some(true),
            repeated: None,
        }),
    }
}

/// For a row whose link an earlier row has made. That row's total stands.
pub fn as_repeated(mut request: Box<CreateRequest>) -> Box<CreateRequest> {
    if let Some(imported) = &mut request.imported {
        imported.repeated = Some(true);
        imported.clicks = None;
    }
    request
}

/// The fields in which a link that was here already differs from its row.
pub fn differences(request: &CreateRequest, stored: &LinkReply) -> Vec<&'static str> {
    #[rustfmt::skip]
    let CreateRequest {
        url, title, tags, imported, starts_at, expires_at, disabled, permanent, forward_query, rules,
        variants, expired_url, query_precedence, forward_path, max_clicks, card, password,
        // The link was found by these.
        alias: _, domain: _, external_id: _,
        ttl_days: _, editable: _,
    } = request;
    if stored.erased {
        return Vec::new();
    }
    let created_at = imported.as_ref().and_then(|imported| imported.created_at.as_ref());
    let has_password =
        password.is_some() || imported.as_ref().is_some_and(|each| each.password_hash.is_some());
    let held_for = imported.as_ref().and_then(|imported| imported.held_for.as_ref());
    let lacks_only_password =
        held_for.is_some_and(|causes| *causes == [Hold::Password.to_string()]);
    let is_kept = [
        ("url", stored.url.as_ref() == Some(url)),
        ("title", title.is_none() || *title == stored.title),
        ("tags", has_all(&stored.tags, tags)),
        ("created_at", created_at.is_none_or(|asked| *asked == time(stored.created_at))),
        // These stop a link, so they matter even where the row has none.
        ("starts_at", *starts_at == stored.starts_at.map(time)),
        ("expires_at", *expires_at == stored.expires_at.map(time)),
        (
            if stored.disabled { "state (disabled)" } else { "state (not disabled)" },
            disabled.unwrap_or(false) == stored.disabled
                || (lacks_only_password && stored.has_password),
        ),
        (
            "state (not blocked)",
            stored.blocked || imported.as_ref().is_none_or(|each| each.blocked.is_none()),
        ),
        ("permanent", permanent.is_none() || stored.permanent),
        ("forward_query", forward_query.is_none() || stored.forward_query),
        ("rules", has_all(&stored.rules, rules)),
        ("variants", has_all(&stored.variants, variants)),
        ("expired_url", expired_url.is_none() || *expired_url == stored.expired_url),
        (
            "query_precedence",
            query_precedence.as_ref().is_none_or(|asked| *asked == stored.query_precedence),
        ),
        ("forward_path", forward_path.is_none() || stored.forward_path),
        ("max_clicks", max_clicks.is_none() || *max_clicks == stored.max_clicks),
        ("card", card.is_none() || *card == stored.card),
        ("password", !has_password || stored.has_password),
    ];
    is_kept.into_iter().filter_map(|(field, is_kept)| (!is_kept).then_some(field)).collect()
}

fn has_all<T: PartialEq>(held: &[T], asked: &Option<Vec<T>>) -> bool {
    asked.iter().flatten().all(|item| held.contains(item))
}

fn unless_empty<T: Clone>(items: &[T]) -> Option<Vec<T>> {
    (!items.is_empty()).then(|| items.to_vec())
}

/// As the server will keep it, so that the two can be compared.
fn time(time: Timestamp) -> String {
    whole_milliseconds(time).to_string()
}
