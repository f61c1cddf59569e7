//! A link as the API shows it.

use linnet_domain::{Card, Link, Rule, Variant};
use linnet_wire::{CardBody, ImportedReply, LinkHealthReply, LinkReply, RuleBody, VariantBody};

use crate::LinkDetails;

impl From<LinkDetails> for LinkReply {
    fn from(
        LinkDetails { link, short_url, status, clicks, clicks_left, health }: LinkDetails,
    ) -> Self {
        let health = health.map(|health| LinkHealthReply {
            status: health.status.to_string(),
            checked_at: health.checked_at,
            url: health
                .detail
                .as_ref()
                .and(link.routing.targets().nth(health.place))
                .map(ToString::to_string),
            detail: health.detail,
        });
        let Link { key, routing, access, labels, origin, state, .. } = link;
        Self {
            id: link.id.to_string(),
            code: key.code.to_string(),
            short_url,
            alias: link.is_alias.then(|| key.code.to_string()),
            domain: key.domain.host().map(ToString::to_string),
            workspace: link.workspace.map(|workspace| workspace.to_string()),
            editable: link.editable,
            permanent: link.permanent,
            url: (!state.erased).then(|| routing.target.to_string()),
            rules: routing.rules.into_iter().map(rule_body).collect(),
            variants: routing.variants.into_iter().map(variant_body).collect(),
            expired_url: routing.fallback.map(|target| target.to_string()),
            forward_query: routing.forward_query,
            query_precedence: routing.query_precedence.to_string(),
            forward_path: routing.forward_path,
            has_password: access.password.is_some(),
            max_clicks: access.click_limit.map(|limit| limit.max),
            starts_at: access.starts_at,
            expires_at: access.expires_at,
            title: labels.title.map(|title| title.to_string()),
            tags: texts(&labels.tags),
            card: labels.card.map(|card| card_body(*card)),
            external_id: labels.external_id.map(|id| id.to_string()),
            archived: labels.archived,
            check: !labels.no_check,
            health,
            metadata: labels.metadata.map(|metadata| metadata.to_object()),
            track_conversions: labels.track_conversions,
            created_at: origin.created_at,
            created_by: origin.created_by.map(|actor| actor.to_string()),
            imported: origin.imported_clicks.map(|clicks| ImportedReply {
                created_at: origin.created_at,
                clicks,
                run: origin.import_run.map(|run| run.to_string()),
            }),
            old_hosts: texts(&origin.old_hosts),
            disabled: state.disabled,
            blocked: state.blocked,
            erased: state.erased,
            held_for: texts(&state.held_for),
            status: status.to_string(),
            clicks,
            clicks_left,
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
