//! A link as the API shows it.

use linnet_domain::{Link, LinkKey, Rule, Variant};
use linnet_service::LinkDetails;
use linnet_wire::{ImportedReply, LinkReply, RuleBody, VariantBody};

pub fn link_reply(LinkDetails { link, short_url, status, clicks }: LinkDetails) -> LinkReply {
    let Link {
        key: LinkKey { domain, code },
        id,
        is_alias,
        target,
        rules,
        variants,
        permanent,
        forward_query,
        editable,
        title,
        tags,
        external_id,
        workspace,
        created_by,
        created_at,
        imported_clicks,
        starts_at,
        expires_at,
        disabled,
        blocked,
        erased,
        // These are not for callers.
        manage_token: _,
        stored_at: _,
        reclaim_at: _,
        revision: _,
    } = link;
    LinkReply {
        id: id.to_string(),
        code: code.to_string(),
        short_url,
        url: (!erased).then(|| target.to_string()),
        alias: is_alias.then(|| code.to_string()),
        domain: domain.host().map(ToString::to_string),
        workspace: workspace.map(|workspace| workspace.to_string()),
        title: title.map(|title| title.to_string()),
        tags: texts(&tags),
        status: status.to_string(),
        disabled,
        blocked,
        erased,
        permanent,
        forward_query,
        editable,
        rules: rules.into_iter().map(rule_body).collect(),
        variants: variants.into_iter().map(variant_body).collect(),
        external_id: external_id.map(|id| id.to_string()),
        clicks,
        imported: imported_clicks.map(|clicks| ImportedReply { created_at, clicks }),
        created_at,
        created_by: created_by.map(|key| key.to_string()),
        starts_at,
        expires_at,
        manage_token: None,
    }
}

fn rule_body(Rule { countries, devices, languages, target }: Rule) -> RuleBody {
    let [countries, devices, languages] = [texts(&countries), texts(&devices), texts(&languages)]
        .map(|values| Some(values).filter(|values| !values.is_empty()));
    RuleBody { countries, devices, languages, url: target.to_string() }
}

fn variant_body(Variant { name, target, weight }: Variant) -> VariantBody {
    VariantBody { name: name.to_string(), url: target.to_string(), weight: weight.into() }
}

fn texts(values: &[impl ToString]) -> Vec<String> {
    values.iter().map(ToString::to_string).collect()
}
