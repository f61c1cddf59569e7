//! Making a link.

use axum::Json;
use axum::http::HeaderMap;
use axum::http::header::ACCEPT;
use axum::response::{IntoResponse, Response};
use linnet_domain::{AddressHash, ClickTotals, Code, CodeLength, Domain, Host, Link, Role, Target};
use linnet_http::Network;
use linnet_runtime::header_text;
use linnet_service::{CountedLink, ErrorKind, Filter, Flag, LinkName, NewLink, Result};
use linnet_wire::CreateRequest;

use super::{check_fixed_switches, describe, read_tags};
use crate::call::Call;
use crate::error::{Error, Outcome};
use crate::input::Input;

const MAX_DRAWS: usize = 8;

struct Creation {
    request: CreateRequest,
    domain: Domain,
    /// What begins a random code, and how long the rest is, if the caller has a say in either.
    pattern: Option<(String, CodeLength)>,
    finds_existing: bool,
}

pub async fn create(Network(network): Network, mut call: Call, body: Input) -> Outcome {
    call.finish_query()?;
    let link = make(&call, network, Creation::read(&call, body)?).await?;
    Ok(Json(describe(&call, &link)))
}

/// For tools that can only send a GET.
pub async fn shorten(
    Network(network): Network,
    headers: HeaderMap,
    mut call: Call,
) -> Result<Response, Error> {
    let mut query = std::mem::take(&mut call.query);
    let wants_text = match query.text("format")?.as_deref() {
        None => header_text(&headers, ACCEPT).starts_with("text/plain"),
        Some(format @ ("txt" | "json")) => format == "txt",
        Some(_) => return Err(Error::invalid("format", "must be txt or json")),
    };
    let link = make(&call, network, Creation::read(&call, query)?).await?;
    Ok(if wants_text {
        call.service.policy().base_url.short_url(&link.link.key).into_response()
    } else {
        Json(describe(&call, &link)).into_response()
    })
}

async fn make(call: &Call, network: AddressHash, creation: Creation) -> Result<CountedLink, Error> {
    let Call { service, caller, .. } = call;
    caller.require_role(Role::Write, "creating a link")?;
    if creation.finds_existing
        && let Some(link) = creation.existing(call).await?
    {
        return Ok(link);
    }
    let Creation { request, pattern, .. } = creation;
    let mut new = NewLink::new(request, None, None);
    for _ in 0..MAX_DRAWS {
        if let Some((prefix, length)) = &pattern {
            new.request.alias =
                Some(format!("{prefix}{}", Code::random(&mut rand::rng(), *length)));
        }
        match service.links().create(caller, network, &new).await {
            Err(error)
                if pattern.is_some()
                    && matches!(error.kind(), ErrorKind::AliasTaken | ErrorKind::AliasShadows) => {}
            created => {
                return Ok(CountedLink {
                    link: created?.details.link,
                    clicks: ClickTotals::default(),
                });
            }
        }
    }
    Err(Error::invalid(
        "shortCodeLength",
        "must be greater, since most codes of this length are taken",
    ))
}

impl Creation {
    fn read(call: &Call, mut body: Input) -> Result<Self, Error> {
        check_fixed_switches(&mut body)?;
        let domain =
            body.text("domain")?.map_or(Ok(call.home.clone()), |text| call.domain_named(&text))?;
        let slug = |text: String| text.trim().replace(' ', "-");
        let prefix = body.text("pathPrefix")?.map(slug);
        let custom = body.text("customSlug")?.map(slug);
        let length =
            body.text("shortCodeLength")?.map(|text| text.parse::<CodeLength>()).transpose();
        let length = length.map_err(|complaint| Error::invalid("shortCodeLength", complaint))?;
        let has_pattern = custom.is_none() && (prefix.is_some() || length.is_some());
        let prefix = prefix.unwrap_or_default();
        let request = CreateRequest {
            url: body.required("longUrl")?,
            alias: custom.map(|custom| format!("{prefix}{custom}").trim_matches('/').to_owned()),
            domain: domain.host().map(Host::to_string),
            title: body.text("title")?,
            tags: read_tags(&mut body)?,
            starts_at: body.time("validSince")?.map(|time| time.to_string()),
            expires_at: body.time("validUntil")?.map(|time| time.to_string()),
            max_clicks: body.number("maxVisits")?,
            forward_query: body.flag("forwardQuery")?.or(Some(true)),
            query_precedence: Some("visit".to_owned()),
            editable: Some(true),
            ..CreateRequest::default()
        };
        let finds_existing = body.flag("findIfExists")?.unwrap_or(false);
        body.finish()?;
        let pattern = has_pattern
            .then(|| (prefix, length.unwrap_or(call.service.policy().settings.code_length)));
        Ok(Self { request, domain, pattern, finds_existing })
    }

    async fn existing(&self, Call { service, caller, .. }: &Call) -> Result<Option<CountedLink>> {
        let Ok(target) = Target::parse_with_any_scheme(&self.request.url) else { return Ok(None) };
        let is_same = |link: &Link| link.routing.target == target && self.has_options_of(link);
        let Some(code) = self.request.alias.clone() else {
            let CreateRequest { tags, starts_at, expires_at, max_clicks, .. } = &self.request;
            let is_restricted = starts_at.is_some() || expires_at.is_some() || max_clicks.is_some();
            let restricted = Filter::flag(Flag::Restricted);
            let mut filters = vec![Filter::url(&target), Filter::domain(&self.domain)];
            filters.push(if is_restricted { restricted } else { !restricted });
            filters.extend(
                tags.iter().flatten().filter_map(|tag| Some(Filter::tag(&tag.parse().ok()?))),
            );
            return service.links().existing(caller, Filter::all(filters), &is_same).await;
        };
        let name = LinkName { code, domain: self.request.domain.clone() };
        Ok(service.links().in_use(caller, &name).await?.filter(|holder| is_same(&holder.link)))
    }

    /// Stricter than Shlink, which would hand out a link that ends to someone who asked for one that does not.
    fn has_options_of(&self, link: &Link) -> bool {
        let CreateRequest { tags, starts_at, expires_at, max_clicks, forward_query, .. } =
            &self.request;
        let has_tags = |asked: &Vec<String>| {
            asked.iter().all(|text| link.labels.tags.iter().any(|tag| tag.as_str() == text))
                && (asked.is_empty() || link.labels.tags.len() <= asked.len())
        };
        link.key.domain == self.domain
            && link.access.password.is_none()
            && !link.state.blocked
            && Some(link.routing.forward_query) == *forward_query
            && self
                .pattern
                .as_ref()
                .is_none_or(|(prefix, _)| link.key.code.as_str().starts_with(prefix))
            && link.access.starts_at.map(|time| time.to_string()) == *starts_at
            && link.access.expires_at.map(|time| time.to_string()) == *expires_at
            && link.access.click_limit.map(|limit| limit.max) == *max_clicks
            && tags.as_ref().is_none_or(has_tags)
    }
}
