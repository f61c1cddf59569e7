//! Editing a link.

use axum::Json;
use jiff::Timestamp;
use linnet_domain::Tag;
use linnet_http::Segment;
use linnet_service::{CountedLink, LinkName};
use linnet_wire::{LinkPatch, Patch};

use super::{check_fixed_switches, describe};
use crate::call::Call;
use crate::error::{Error, Outcome};
use crate::input::Input;
use crate::tags;

/// A client's form sends back every field. Those that are as they were shown must change nothing,
/// even on a link that is not editable.
pub async fn edit(Segment(code): Segment, mut call: Call, mut body: Input) -> Outcome {
    let CountedLink { link, clicks } = call.link(code).await?;
    check_fixed_switches(&mut body)?;
    let domain = body.text("domain")?.map(|text| call.domain_named(&text)).transpose()?;
    if domain.is_some_and(|domain| domain != link.key.domain) {
        return Err(Error::invalid("domain", "cannot be changed"));
    }
    let keep_or_normalise = |text: String| {
        if link.labels.tags.iter().map(Tag::as_str).any(|own| own == text) {
            text
        } else {
            tags::normalised(&text)
        }
    };
    let edit = LinkPatch {
        url: body.text("longUrl")?.filter(|url| url != link.routing.target.as_str()),
        forward_query: body
            .flag("forwardQuery")?
            .filter(|&forwards| forwards != link.routing.forward_query),
        title: match body.patch("title", Input::text)? {
            Patch::Keep => None,
            title => Some(title.value().cloned().unwrap_or_default()),
        },
        tags: body.texts("tags")?.map(|texts| texts.into_iter().map(keep_or_normalise).collect()),
        starts_at: changed_time(body.patch("validSince", Input::time)?, link.access.starts_at),
        expires_at: changed_time(body.patch("validUntil", Input::time)?, link.access.expires_at),
        max_clicks: body.patch("maxVisits", Input::number)?,
        ..LinkPatch::default()
    };
    body.finish()?;
    let link =
        call.service.links().edit(&call.caller, &LinkName::from(&link.key), &edit).await?.link;
    Ok(Json(describe(&call, &CountedLink { link, clicks })))
}

/// Times are shown in whole seconds.
fn changed_time(sent: Patch<Timestamp>, present: Option<Timestamp>) -> Patch<String> {
    match sent {
        Patch::Set(time) if present.is_none_or(|own| own.as_second() != time.as_second()) => {
            Patch::Set(time.to_string())
        }
        Patch::Clear => Patch::Clear,
        Patch::Set(_) | Patch::Keep => Patch::Keep,
    }
}
