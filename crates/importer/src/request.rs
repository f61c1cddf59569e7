//! The request that makes an old link here.

use jiff::Timestamp;
use linnet_domain::{Code, Hold, Host, whole_milliseconds};
use linnet_link_files::{OldLink, OldPassword};
use linnet_wire::{CreateRequest, ImportedRequest, LinkPatch, LinkReply, UpdatedField};
use serde_json::{Value, json};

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
    let Overrides { code, domain, may_block, .. } = overrides;
    let (password, password_hash) = match link.password.clone() {
        Some(OldPassword::Plain(text)) => (Some(text), None),
        Some(OldPassword::Hash(hash)) => (None, Some(hash)),
        Some(OldPassword::Withheld) | None => (None, None),
    };
    let is_stopped = link.disabled || (link.blocked && !may_block);
    let holds =
        link.holds.iter().map(|(hold, _)| *hold).chain(is_stopped.then_some(Hold::Disabled));
    let own_names = link.names.iter().filter(|name| name.code.as_ref() == code);
    let hosts = own_names.filter_map(|name| name.host.as_ref()).chain(&link.old_hosts);
    let hosts: Vec<_> = hosts.map(Host::to_string).collect();
    CreateRequest {
        url: link.target.to_string(),
        alias: code.map(Code::to_string),
        domain: domain.map(Host::to_string),
        starts_at: link.starts_at.map(time),
        expires_at: link.expires_at.map(time),
        editable: link.editable.then_some(true),
        disabled: (is_stopped || !link.holds.is_empty()).then_some(true),
        external_id: overrides.external_id,
        max_clicks: link.max_clicks,
        password,
        imported: Some(ImportedRequest {
            password_hash,
            // A row's second link has none of its clicks, and must not start its limit afresh.
            clicks_left: link.clicks_allowed(),
            created_at: link.created_at.map(time),
            clicks: overrides.clicks,
            short_url: link.linnet_url.clone(),
            anonymous: overrides.is_anonymous.then_some(true),
            blocked: (link.blocked && may_block).then_some(true),
            erased: link.erased.then_some(true),
            run: overrides.run,
            update: overrides.update,
            held_for: (!link.holds.is_empty())
                .then(|| holds.map(|hold| hold.to_string()).collect()),
            hosts: Some(hosts).filter(|hosts| domain.is_none() && !hosts.is_empty()),
            lift_restrictions: overrides.lift_restrictions.then_some(true),
            repeated: None,
        }),
        ..link.options.clone().into()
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
pub fn differences(request: &CreateRequest, stored: &LinkReply) -> Vec<String> {
    let CreateRequest { imported, starts_at, expires_at, disabled, password, .. } = request;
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
        ("password", !has_password || stored.has_password),
    ];
    let others =
        is_kept.into_iter().filter(|(_, is_kept)| !is_kept).map(|(field, _)| field.to_owned());
    let options =
        request.patch(|field| !matches!(field, UpdatedField::StartsAt | UpdatedField::ExpiresAt));
    unmet_options(&options, stored).into_iter().chain(others).collect()
}

/// The options that are set, and that the link lacks. It may have more of a list.
pub fn unmet_options(options: &LinkPatch, stored: &LinkReply) -> Vec<String> {
    let stored = json!(stored);
    let is_met = |name: &str, asked: &Value| match (asked, &stored[name]) {
        (Value::Null | Value::Bool(false), _) => true,
        (Value::Array(asked), Value::Array(held)) => asked.iter().all(|item| held.contains(item)),
        (asked, held) => asked == "" || asked == held,
    };
    let options = json!(options);
    let options = options.as_object().into_iter().flatten();
    options.filter(|(name, asked)| !is_met(name, asked)).map(|(name, _)| name.clone()).collect()
}

/// As the server will keep it, so that the two can be compared.
fn time(time: Timestamp) -> String {
    whole_milliseconds(time).to_string()
}
