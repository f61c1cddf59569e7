//! A link as the API shows it.

use linnet_domain::{Card, Link, LinkKey, Rule, Variant};
use linnet_wire::{CardBody, ImportedReply, LinkReply, RuleBody, VariantBody};

use crate::LinkDetails;

impl From<LinkDetails> for LinkReply {
    fn from(LinkDetails { link, short_url, status, clicks, clicks_left }: LinkDetails) -> Self {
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
            import_run,
            held_for,
            old_hosts,

            starts_at,
            expires_at,
            disabled,
            blocked,
            erased,
            fallback,
            query_precedence,
            forward_path,
            password,
            click_limit,
            card,
            // These are not for callers.
            manage_token: _,
            stored_at: _,
            reclaim_at: _,
            revision: _,
        } = link;
        Self {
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
            imported: imported_clicks.map(|clicks| ImportedReply {
                created_at,
                clicks,
                run: import_run.map(|run| run.to_string()),
            }),
            created_at,
            created_by: created_by.map(|actor| actor.to_string()),
            starts_at,
            expires_at,
            expired_url: fallback.map(|target| target.to_string()),
            query_precedence: query_precedence.to_string(),
            forward_path,
            has_password: password.is_some(),
            max_clicks: click_limit.map(|limit| limit.max),
            clicks_left,
            card: card.map(|card| card_body(*card)),
            held_for: texts(&held_for),
            old_hosts: texts(&old_hosts),
            manage_token: None,
        }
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

fn card_body(Card { title, description, image }: Card) -> CardBody {
    CardBody {
        title: title.to_string(),
        description: description.map(|text| text.to_string()),
        image_url: image.map(|url| url.to_string()),
    }
}

fn texts<'a, T: ToString + 'a>(values: impl IntoIterator<Item = &'a T>) -> Vec<String> {
    values.into_iter().map(ToString::to_string).collect()
}
